//! Bad usage and bad input get a message that names the cause, and nothing is lost.

use crate::sheet::pair;
use crate::support::{Folder, Run, each_method};

#[test]
fn mismatched_widths() {
    let ((_, target), folder) = (pair(), Folder::new());
    folder.write("narrow.csv", target.without("label").without("mass").headless().csv());
    each_method(|method| {
        let run = folder.run(&format!("adapt --source f32.npz --target narrow.csv --method {method}"));
        run.refused(&["narrow.csv", "5 columns", "6 features"]);
    });
}

#[test]
fn an_empty_domain() {
    let (source, target) = pair();
    Folder::with(&source.rows([]), &target).adapt("1nn", "").refused(&["source.csv", "no rows"]);
    Folder::with(&source, &target.rows([])).adapt("1nn", "").refused(&["target.csv", "no rows"]);
}

#[test]
fn a_file_that_is_missing_or_has_no_labels() {
    let folder = Folder::new();
    folder.run("adapt --source absent.csv --target target.csv").refused(&["absent.csv"]);
    folder.run("adapt --source target.npy --target target.csv").refused(&["target.npy", "labels"]);
    folder.run("predict absent.model target.csv").refused(&["absent.model"]);
    folder.run("predict source.csv target.csv").refused(&["source.csv", "not a transom model"]);
}

#[test]
fn bad_names_get_a_suggestion() {
    let folder = Folder::new();
    folder.adapt("1n", "").refused(&["did you mean '1nn'"]);
    folder.adapt("jda", "--set lamda=1").refused(&["did you mean 'lambda'"]);
    folder.adapt("1nn", "--preprocess zscor").refused(&["did you mean 'zscore'"]);
    folder.adapt("1nn", "--set search").refused(&["KEY=VALUE"]);
    folder.adapt("1nn", "--threads 0").refused(&["--threads"]);
    if transom::methods().all(|method| !transom::is_deep(method.name)) {
        folder.adapt("sacnet", "").refused(&["--features deep"]);
    }
}

#[test]
fn every_setting_refuses_a_bad_value_by_name() {
    let folder = Folder::new();
    each_method(|method| {
        let settings = transom::method(method).unwrap().settings.iter();
        for setting in settings.filter(|setting| setting.range != transom_core::Range::Text) {
            for value in ["NaN", "-1e300", ""] {
                folder.adapt(method, &format!("--set {}={value}", setting.name)).refused(&[setting.name]);
            }
        }
    });
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    folder.fit("1nn", "--save m");
    let contents = || ["source.csv", "target.csv", "f32.npz", "m"].map(|name| folder.bytes(name));
    let before = contents();
    folder.adapt("1nn", "--out ./target.csv").refused(&["also an input"]);
    folder.adapt("1nn", "--save source.csv").refused(&["also an input"]);
    folder.adapt("1nn", "--out same --save ./same").refused(&["another output"]);
    folder.run("adapt --source f32.npz:X,y --target target.npy --out f32.npz").refused(&["also an input"]);
    folder.run("predict m target.csv --out m").refused(&["also an input"]);
    folder.run("transform m target.csv --out target.csv").refused(&["also an input"]);
    assert!(contents() == before);
}

#[test]
fn outputs_are_checked_before_inputs_are_read() {
    let folder = Folder::new();
    for output in ["--out nowhere/out.csv", "--save nowhere/m"] {
        folder.run(&format!("adapt --source absent.csv --target absent.csv {output}")).refused(&["nowhere/"]);
    }
    folder.run("transform absent.model absent.csv --out rows.xlsx").refused(&["rows.xlsx", ".npy"]);
}

#[test]
fn a_failure_leaves_earlier_results_alone() {
    let ((_, target), folder) = (pair(), Folder::new());
    let earlier = folder.fit("1nn", "--save m").csv;
    // The fault lies past the first piece of the stream.
    let long = target.rows((0..200_000).map(|row| row % 45)).csv();
    folder.write("long.csv", long + "1,2,3,inf,5,6,1\n");
    let files = folder.count();
    folder.run("predict m long.csv --out out.csv").refused(&["long.csv", "row 200001", "'mass'"]);
    assert_eq!((folder.text("out.csv"), folder.count()), (earlier, files));
}

#[test]
fn a_fit_that_needs_too_much_memory_is_refused() {
    let folder = Folder::new();
    let limited = |gib: &str, arguments: &str| {
        Run::new(arguments, folder.command(arguments).env("TRANSOM_MEMORY_GIB", gib).output().unwrap())
    };
    // Tiny as a file, and 1.5 GiB once it is dense.
    folder.write(
        "wide",
        (0..500).map(|row| format!("{} {}:1 200000:1\n", row % 2, row + 1)).collect::<String>(),
    );
    each_method(|method| {
        let arguments = format!("adapt --source wide --target wide --method {method} --preprocess zscore");
        limited("1", &arguments).refused(&["needs about", "1.0 GiB is free", "pca:"]);
    });
    limited("plenty", "adapt --source source.csv --target target.csv").refused(&["TRANSOM_MEMORY_GIB"]);
}
