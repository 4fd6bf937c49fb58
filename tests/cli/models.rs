//! Saved models: new processes, single rows, damage, and the files of earlier releases.

use std::fs;
use std::path::Path;

use transom::Accepts;

use crate::sheet::{Sheet, blobs, pair};
use crate::support::{Folder, each_method, in_repository, predictions, shallow_methods};

#[test]
fn a_saved_model_predicts_the_same_in_a_batch_and_row_by_row() {
    let ((_, target), folder) = (pair(), Folder::new());
    each_method(|method| {
        let fitted = folder.fit(method, "--save m").csv;
        assert_eq!(folder.run("predict m target.csv").ok().stdout, fitted, "{method}");
        assert_eq!(folder.run("predict m target.npy").ok().stdout, fitted, "{method}");
        for (row, expected) in predictions(&fitted).into_iter().enumerate().step_by(4) {
            folder.write("one.csv", target.without("label").rows([row]).csv());
            assert_eq!(predictions(&folder.run("predict m one.csv").ok().stdout), [expected], "{method}");
        }
    });
}

#[test]
fn threads_change_nothing() {
    let folder = Folder::with(
        &Sheet::of(&blobs(700, 90, 1).mapv(f64::sin)),
        &Sheet::of(&blobs(600, 90, 2).mapv(f64::sin)),
    );
    each_method(|method| {
        let on = |threads| {
            (folder.fit(method, &format!("--seed 7 --save m --threads {threads}")).csv, folder.bytes("m"))
        };
        let first = on(1);
        assert!(on(2) == first && on(3) == first, "{method}");
    });
}

#[test]
fn a_long_file_is_predicted_piece_by_piece() {
    let ((_, target), folder) = (pair(), Folder::new());
    let target = target.set(0, "mass", "");
    folder.fit("1nn", "--save m");
    folder.write("short.csv", target.csv());
    folder.write("long.csv", target.rows((0..45 * 5000).map(|row| row % 45)).csv());
    let [short, long] = ["short", "long"].map(|name| folder.run(&format!("predict m {name}.csv")).ok());
    assert!(predictions(&long.stdout) == vec![predictions(&short.stdout); 5000].concat());
    assert!(long.stderr.contains("5000 missing cells"), "{}", long.stderr);
}

#[test]
fn a_new_row_of_huge_values_gives_an_error_or_a_number() {
    let ((_, target), folder) = (pair(), Folder::new());
    each_method(|method| {
        folder.fit(method, "--save m");
        folder.write("huge.csv", target.set(3, "mass", "1e308").csv());
        folder.run("predict m huge.csv").refused(&["huge.csv", "row 4", "too large"]);
        let clean = predictions(&folder.text("out.csv"));
        for value in ["1e12", "-1e25", "1e45", "1e140"] {
            folder.write("huge.csv", target.set(0, "mass", value).csv());
            let run = folder.run("predict m huge.csv");
            if run.status == Some(2) {
                run.refused(&["row 1", "too large"]);
            } else {
                let rows = predictions(&run.ok().stdout);
                assert!(rows[0].1.is_finite() && rows[1..] == clean[1..], "{method} {value}");
            }
        }
    });
}

#[test]
fn a_damaged_or_newer_model_is_refused_by_name() {
    let folder = Folder::new();
    folder.fit("1nn", "--save m");
    let whole = folder.bytes("m");
    let refused = |bytes: &[u8], cause: &str| {
        folder.write("bad.model", bytes);
        folder.run("predict bad.model target.csv").refused(&["bad.model", cause]);
    };
    let changed = |index: usize| [&whole[..index], &[whole[index] ^ 0x40], &whole[index + 1..]].concat();
    [0, 5, 20, whole.len() / 2, whole.len() - 1]
        .into_iter()
        .for_each(|length| refused(&whole[..length], "cut off"));
    refused(&changed(whole.len() / 2), "checksum");
    refused(&[&whole[..], b"more"].concat(), "checksum");
    refused(&changed(8), "newer transom");
    refused(&changed(19), "cut off");
}

/// Each stored model's name and the options that made it: one per method, one with every kind of
/// column and preprocessing stage, and one for each form that `auto` takes. Those of format version 1 keep their plain names.
fn stored_models() -> Vec<(String, String)> {
    let steps = "--method 1nn --ignore site --preprocess l1,sqrt,zscore,pca:4,damp-source,l2";
    let plain = shallow_methods().flat_map(|method| {
        let few = if method.needs_labelled_target { "--target-train few.csv" } else { "" };
        let options = format!("--method {} --ignore site,sex {few}", method.name);
        let values = (format!("{}-values", method.name), format!("{options} --task values"));
        // One of each form that a model of values takes.
        let has_own_form =
            ["sa", "coral", "fimr", "di-pls", "augment", "kmm", "tradaboost"].contains(&method.name);
        let classes = method.accepts(Accepts::Classes).then(|| (method.name.into(), options));
        classes.into_iter().chain(has_own_form.then_some(values))
    });
    let others = [
        ("every-stage", steps),
        ("auto-2", "--ignore site --set recipe=rescale-clusters --costs balanced"),
        ("auto-consensus-2", "--ignore site,sex --set recipe=consensus"),
        ("auto-values", "--domain site --task values --target-train few.csv"),
        ("fimr-2", "--method fimr --ignore site"),
    ];
    plain.chain(others.map(|(name, options)| (name.into(), options.into()))).collect()
}

pub fn stored_pair() -> Folder {
    let (source, target) = pair();
    let richer =
        |sheet: &Sheet| sheet.with(6, "sex", |row| ["f", "m"][row % 2]).with(0, "site", |row| row % 4);
    // The serial number is there to be screened.
    let [source, target] =
        [(source, 1), (target, 61)].map(|(sheet, first)| richer(&sheet).with(3, "serial", |row| first + row));
    let folder = Folder::with(&source, &target.set(1, "mass", ""));
    folder.write("few.csv", target.rows((0..45).step_by(4)).csv());
    folder
}

#[test]
fn stored_models_still_predict_the_same() {
    let (folder, stored) = (stored_pair(), in_repository("tests/models"));
    for (name, _) in stored_models() {
        assert!(
            stored.join(format!("{name}.model")).exists(),
            "tests/models lacks {name}; run tests/refresh"
        );
    }
    let files = fs::read_dir(&stored).unwrap().map(|entry| entry.unwrap().path());
    for model in files.filter(|path| path.extension().is_some_and(|extension| extension == "model")) {
        assert_predicts(&folder, &fs::read(&model).unwrap(), "target.csv", &model.with_extension("csv"));
    }
}

/// The model must give for `rows` what the file `expected` holds.
pub fn assert_predicts(folder: &Folder, model: &[u8], rows: &str, expected: &Path) {
    folder.write("stored.model", model);
    let found = folder.run(&format!("predict stored.model {rows}")).ok().stdout;
    let [found, stored] =
        [found, fs::read_to_string(expected).unwrap()].map(|csv| Sheet::parse(&csv).0.concat());
    let agree = |(a, b): (&String, &String)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => (a - b).abs() < 2e-4,
        _ => a == b,
    };
    assert!(found.len() == stored.len() && found.iter().zip(&stored).all(agree), "{}", expected.display());
}

#[test]
#[ignore = "writes to tests/models"]
fn store_missing_models() {
    let folder = stored_pair();
    for (name, options) in stored_models() {
        let model = in_repository(&format!("tests/models/{name}.model"));
        if !model.exists() {
            let fit = folder
                .run(&format!("adapt --source source.csv --target target.csv {options} --save m --out -"));
            fs::write(model.with_extension("csv"), fit.ok().stdout).unwrap();
            fs::write(model, folder.bytes("m")).unwrap();
        }
    }
}
