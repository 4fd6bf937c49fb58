//! `--report` and `--svg`.

use std::fs;

use crate::sheet::{Sheet, blobs, noise, pair};
use crate::support::{Folder, each_method, in_repository};

/// Markup that would run, load a file or close an element if it were not kept as text.
pub const MARKUP: &str = "</title></svg><script>alert(1)</script><img src=x>'&%23#";

/// The small pair, with [`MARKUP`] in the name of every feature and class.
pub fn marked_up() -> Folder {
    let mark = |sheet: Sheet| {
        let mut sheet = sheet.edit("label", |_, label| format!("{label}{MARKUP}"));
        sheet.0[0]
            .iter_mut()
            .filter(|name| *name != "label")
            .for_each(|name| *name = format!("<b>{name}{MARKUP}"));
        sheet
    };
    let (source, target) = pair();
    Folder::with(&mark(source), &mark(target))
}

/// Runs an experiment with a grid on source.csv and target.csv, and writes page.html.
pub fn report_experiment(folder: &Folder, title: &str) {
    let file = format!(
        r#"title = "{title}"
        data.pair.domains = {{ S = "source.csv", T = "target.csv" }}
        method = [
            {{ name = "1nn" }},
            {{ name = "jda", label = "{title}", grid = {{ lambda = [0.01, 0.1, 10], kernel = ["primal", "rbf"] }} }},
        ]"#
    );
    folder.write("grid.toml", file);
    folder.run("run grid.toml --data . --out results").ok();
    folder.run("report results --report page.html --svg plots").ok();
}

pub fn demo_pair() -> Folder {
    let read = |name| Sheet::parse(&fs::read_to_string(in_repository(name)).unwrap());
    Folder::with(&read("data/uci-digits.csv"), &read("data/mnist-digits.csv"))
}

/// Rows of `count` classes with long names.
pub fn many_classes(count: usize) -> Folder {
    let centers = noise(count, 9, 0) * 3.0;
    let sheet = |seed| {
        let mut rows = noise(8 * count, 9, seed);
        rows.indexed_iter_mut().for_each(|((row, column), value)| *value += centers[[row % count, column]]);
        Sheet::of(&rows).edit("label", |row, _| format!("desktop_computer_of_model_{}", row % count))
    };
    Folder::with(&sheet(1), &sheet(2))
}

/// The names of the files in `plots`, each of which must be in page.html too.
fn plots(folder: &Folder) -> Vec<String> {
    let page = folder.text("page.html");
    let files = fs::read_dir(folder.path("plots"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = files.collect();
    assert!(names.iter().all(|name| page.contains(&folder.text(&format!("plots/{name}")))));
    assert_eq!(page.matches("Save as SVG").count(), names.len());
    assert!(!page.contains("NaN"));
    names
}

#[track_caller]
fn assert_plots(folder: &Folder, expected: &[&str]) {
    let names = plots(folder);
    assert!(
        expected.iter().all(|start| names.iter().any(|name| name.starts_with(start))),
        "{expected:?} in {names:?}"
    );
    fs::remove_dir_all(folder.path("plots")).unwrap();
}

const BOTH: &str = "--report page.html --svg plots";

#[test]
fn every_method_has_a_page_in_which_names_stay_text() {
    each_method(|method| {
        let folder = marked_up();
        folder.fit(method, BOTH);
        let page = folder.text("page.html");
        assert!(
            page.contains("&lt;script&gt;")
                && !["<script", "<img", "<b>"].iter().any(|tag| page.contains(tag))
        );
        assert_plots(&folder, &["before-by-domain-pca", "after-by-class-t-sne", "confusion-matrix"]);
    });
}

#[test]
fn pages_show_what_their_method_found() {
    let folder = demo_pair();
    folder.fit("fimr", &format!("--save m {BOTH}"));
    assert_plots(&folder, &["shift-per-round", "changed-labels-per-round", "coverage-per-domain"]);
    folder.run(&format!("rules m {BOTH}")).ok();
    assert_plots(&folder, &["coverage-per-domain", "centres-and-consequents", "membership-in-r"]);

    let (source, target) = pair();
    let folder = Folder::with(&source, &target.without("label"));
    folder.fit("sot", BOTH);
    assert_plots(
        &folder,
        &["bic-in-each-source", "bic-in-the-target", "centres-of", "the-transport-plan", "class-shares"],
    );
}

#[test]
fn a_square_number_of_features_is_not_taken_for_pixels() {
    let folder = Folder::with(&Sheet::of(&blobs(90, 64, 1)), &Sheet::of(&blobs(90, 64, 2)));
    folder.fit("fimr", BOTH);
    assert!(!plots(&folder).contains(&"centres-and-consequents.svg".to_owned()));
}

#[test]
fn an_experiment_has_its_table_ranks_times_and_curves() {
    let folder = Folder::new();
    report_experiment(&folder, "<script>");
    let page = folder.text("page.html");
    assert!(
        page.contains("<h1>&lt;script&gt;</h1>") && page.contains("mean rank") && !page.contains("<script")
    );
    assert_plots(
        &folder,
        &[
            "ranks",
            "accuracy-against-time",
            "sensitivity-of-script-to-lambda",
            "sensitivity-of-script-to-kernel",
        ],
    );
}

#[test]
fn a_page_for_200_000_rows_is_sampled_and_small() {
    let folder = Folder::with(&Sheet::of(&blobs(100_000, 3, 1)), &Sheet::of(&blobs(100_000, 3, 2)));
    folder.fit("fimr", "--set rounds=2 --report page.html");
    let page = folder.text("page.html");
    assert!(
        page.contains("sample of 600 of the 100000 source rows") && page.contains("sample of 5000 source")
    );
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
}

#[test]
fn a_page_for_many_classes_and_rules_is_small() {
    let folder = many_classes(300);
    for (method, options) in [("fimr", "--set rules=60 --set rounds=1"), ("sot", "")] {
        folder.fit(method, &format!("{options} --report page.html"));
        let page = folder.text("page.html");
        assert!(
            page.contains("35 largest of the 300 classes") && page.len() < 5_000_000,
            "{} bytes",
            page.len()
        );
    }
}

#[test]
fn tiny_and_flat_data_have_pages() {
    let (source, target) = pair();
    let one_column = Sheet::of(&blobs(30, 1, 1));
    for (source, target) in [
        (&source, &target.rows([0])),
        (&one_column, &one_column),
        (&one_column.rows(0..3), &one_column.rows(0..2)),
    ] {
        for method in ["1nn", "fimr", "sot"] {
            let folder = Folder::with(source, target);
            folder.fit(method, BOTH);
            assert_plots(&folder, &["after-by-class-pca"]);
        }
    }
}

#[test]
fn threads_change_no_plot() {
    let folder = Folder::with(&Sheet::of(&blobs(300, 9, 1)), &Sheet::of(&blobs(300, 9, 2)));
    let on = |threads| {
        folder.fit("jda", &format!("--svg plots --threads {threads}"));
        folder.text("plots/after-by-class-t-sne.svg")
    };
    assert!(on(1) == on(3));
}

#[test]
fn a_report_replaces_no_input() {
    let folder = Folder::new();
    folder.adapt("fimr", "--report source.csv").refused(&["source.csv", "an input"]);
    folder.adapt("fimr", "--svg source.csv/plots").refused(&["source.csv", "folder"]);
    folder.adapt("fimr", "--report same --save same").refused(&["another output"]);
    folder.fit("fimr", "--save m");
    folder.run("rules m --report m").refused(&["an input"]);
}
