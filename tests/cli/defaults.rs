//! Flaws that real tables have, which default settings must cope with, and what a fit says of its own reliability.

use transom::Matrix;

use crate::sheet::{Sheet, noise};
use crate::support::{Fit, Folder};

/// The default, the baseline, and a paper's method for each default preprocessing.
const METHODS: [&str; 4] = ["auto", "unadapted", "1nn", "jda"];

/// Three classes that overlap a little. Row `i` is of class `i % 3`.
fn classes(rows: usize, seed: u64) -> Matrix {
    noise(rows, 6, seed) + Matrix::from_shape_fn((rows, 6), |(i, j)| if i % 3 == j % 3 { 2.2 } else { 0.0 })
}

fn fit(source: &Sheet, target: &Sheet, method: &str) -> Fit {
    Folder::with(source, target).fit(method, "")
}

#[test]
fn columns_that_cannot_carry_over_are_left_out_and_named() {
    let source = Sheet::of(&classes(240, 1)).rows((0..3).flat_map(|class| (class..240).step_by(3)));
    let target = Sheet::of(&classes(150, 2));
    type Cell = fn(usize) -> f64;
    let flaws: [(&str, Cell, Cell); 4] = [
        ("counter", |row| row as f64 + 1.0, |row| row as f64 + 241.0),
        ("clock", |row| 1.7e9 + 7.3 * row as f64, |row| 1.8e9 + 7.3 * row as f64),
        ("one value", |row| (row / 80) as f64 + (row % 7) as f64 / 7.0, |_| -999.0),
        ("--domain", |row| (row / 80) as f64, |row| 97.0 + (row % 2) as f64),
    ];
    for method in METHODS {
        let clean = fit(&source, &target, method).accuracy();
        for (cause, in_source, in_target) in flaws {
            let flawed =
                fit(&source.with(3, "extra", in_source), &target.with(3, "extra", in_target), method);
            let accuracy = flawed.noted(&["left out", cause, "'extra'"]).accuracy();
            assert!(accuracy > clean - 0.03, "{method} with {cause}: {accuracy} against {clean}");
        }
    }
}

#[test]
fn a_wild_cell_in_either_file_leaves_the_other_rows_alone() {
    let drifted = classes(300, 4) * transom::ndarray::array![0.6, 1.0, 1.8, 1.2, 0.8, 1.5]
        + transom::ndarray::array![4.0, -3.0, 2.0, 0.0, -4.0, 3.0];
    let (source, target) = (Sheet::of(&classes(300, 3)), Sheet::of(&drifted));
    for method in ["auto", "jda", "sot"] {
        let clean = fit(&source, &target, method).accuracy();
        let (in_source, in_target) = (source.set(5, "f1", "1e7"), target.set(7, "f0", "-999"));
        for (source, target, domain) in [(&in_source, &target, "source"), (&source, &in_target, "target")] {
            let accuracy = fit(source, target, method).noted(&["wild cells", domain]).accuracy();
            assert!(clean > 0.85 && accuracy > clean - 0.03, "{method}: {accuracy} against {clean}");
        }
    }
}

#[test]
fn a_rows_size_is_kept_where_it_is_the_signal() {
    let level = |rows: usize| Matrix::from_shape_fn((rows, 40), |(i, _)| (i % 3) as f64 - 1.0);
    let answers =
        |rows, seed| Sheet::of(&(level(rows) + noise(rows, 40, seed) * 0.8 + 3.0).round().clamp(1.0, 5.0));
    let amounts = |rows, seed| Sheet::of(&(level(rows) * 1.2 + noise(rows, 40, seed)).exp());
    for (source, target) in [(answers(300, 5), answers(150, 6)), (amounts(300, 7), amounts(150, 8))] {
        for (method, least) in [("auto", 0.97), ("1nn", 0.75), ("pca", 0.75)] {
            assert!(fit(&source, &target, method).accuracy() > least, "{method}");
        }
    }
}

#[test]
fn categories_coded_as_numbers_are_learned_as_categories() {
    let effects = noise(3, 12, 9);
    let coded = |rows: usize, seed: u64| {
        let codes = noise(rows, 3, seed).mapv(|value| (1e6 * value.abs() % 12.0).floor());
        let class = |row: usize| {
            usize::from(
                (0..3).map(|column| effects[[column, codes[[row, column]] as usize]]).sum::<f64>() > 0.0,
            )
        };
        Sheet::of(&codes).edit("label", |row, _| class(row))
    };
    assert!(fit(&coded(900, 10), &coded(300, 11), "auto").accuracy() > 0.93);
}

#[test]
fn a_cell_being_missing_is_learned_from() {
    // Only the gaps tell class 0 from the others, and their filler lies among many ordinary cells.
    let gappy = |rows: usize, seed: u64| {
        let sheet = Sheet::of(&noise(rows, 3, seed)).edit("label", |row, _| usize::from(row % 10 != 0));
        sheet.edit("f1", |row, cell| if row % 10 == 0 { String::new() } else { cell.to_owned() })
    };
    assert!(fit(&gappy(600, 16), &gappy(300, 17), "auto").accuracy() > 0.995);
}

#[test]
fn a_column_that_names_domains_is_pointed_out() {
    let source =
        Sheet::of(&classes(240, 12)).with(0, "site", |row| ["north", "south", "east", "west"][row / 60]);
    let folder = Folder::with(&source, &Sheet::of(&classes(90, 13)).with(0, "site", |_| "centre"));
    folder.fit("auto", "").noted(&["--domain 'site'"]);
    assert_eq!(folder.fit("auto", "--domain site").summary["warnings"], serde_json::json!([]));
}

#[test]
fn a_named_method_that_strays_from_no_adaptation_says_so() {
    let folder =
        Folder::with(&Sheet::of(&classes(300, 14)), &Sheet::of(&classes(450, 15)).rows((0..450).step_by(3)));
    assert!(folder.fit("auto", "").accuracy() > 0.9);
    let run = folder.run("adapt --source source.csv --target target.csv --method jda --json").ok();
    let summary: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(
        summary["accuracy"].as_f64().unwrap() < 0.7 && summary["baseline_accuracy"].as_f64().unwrap() > 0.9
    );
    assert!(summary["warnings"].to_string().contains("differs from no adaptation"), "{summary}");
    assert_ne!(summary["assessment"]["verdict"], "good");
}

mod real_data {
    use super::*;

    fn table(name: &str) -> Sheet {
        let path = format!("{}/tables/{name}.csv.gz", std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA"));
        let unpacked = std::process::Command::new("gzip").args(["-dc", &path]).output().unwrap();
        assert!(unpacked.status.success(), "{path}");
        Sheet::parse(&String::from_utf8(unpacked.stdout).unwrap())
    }

    /// One domain as the target of all the others.
    fn task(name: &str, target: &str, options: &str) -> serde_json::Value {
        let all = table(name);
        let domains = all.column("domain");
        let part =
            |inside: bool| all.rows((0..domains.len()).filter(|&row| (domains[row] == target) == inside));
        let folder = Folder::with(&part(false), &part(true).without("domain"));
        let run = folder.run(&format!("adapt --source source.csv --target target.csv --json {options}")).ok();
        serde_json::from_str(&run.stdout).unwrap()
    }

    #[test]
    #[ignore = "needs TRANSOM_DATA"]
    fn auto_gains_where_there_is_something_to_gain_and_keeps_still_elsewhere() {
        let number = |summary: &serde_json::Value, name: &str| summary[name].as_f64().unwrap();
        for (name, target, least) in
            [("emg", "Male9", 0.1), ("penguins", "Adelie", 0.25), ("covertype", "Neota", 0.0)]
        {
            for options in ["--ignore domain", "--domain domain"] {
                let summary = task(name, target, options);
                assert!(
                    number(&summary, "accuracy") >= number(&summary, "baseline_accuracy") + least,
                    "{name}: {summary}"
                );
            }
        }
        assert!(number(&task("corn", "m5", "--ignore domain --label value"), "rmse") < 0.35);
    }
}
