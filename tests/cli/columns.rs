//! Which columns are features, and what becomes of their cells.

use crate::sheet::{Sheet, pair};
use crate::support::{Folder, each_method};

/// The edited pair must give the clean pair's predictions, and each of these notices.
fn same_as_clean(source: &Sheet, target: &Sheet, options: &str, notices: &[&[&str]]) {
    let (clean, edited) = (Folder::new(), Folder::with(source, target));
    each_method(|method| {
        let fit = edited.fit(method, options);
        assert_eq!(fit.csv, clean.fit(method, "").csv, "{method}");
        for notice in notices {
            fit.noted(notice);
        }
    });
}

#[test]
fn target_columns_are_matched_by_name() {
    let (source, mut target) = pair();
    target.0.iter_mut().for_each(|row| row.reverse());
    same_as_clean(&source, &target.renamed("mass", "MASS"), "", &[]);
    same_as_clean(&source, &target.with(2, "extra", |row| row % 4), "", &[&["target.csv", "'extra'"]]);
}

#[test]
fn a_missing_target_column_is_named() {
    let (source, target) = pair();
    for target in [target.without("mass"), target.without("mass").without("label")] {
        let folder = Folder::with(&source, &target);
        each_method(|method| folder.adapt(method, "").refused(&["target.csv", "'mass'"]));
    }
    Folder::with(&source, &target.renamed("mass", "mas")).adapt("1nn", "").refused(&["'mass'", "'mas'"]);
}

#[test]
fn indices_and_ids_are_not_features() {
    let (source, target) = pair();
    let padded = |sheet: &Sheet, start: usize| {
        let ids = sheet
            .with(3, "sample", |row| format!("s-{}", start + row))
            .with(1, "user_id", |row| row * 7 % 50);
        ids.with(0, "", |row| row)
    };
    let notices: [&[&str]; 2] = [&["index", "1, 'user_id'"], &["ids", "'sample'"]];
    same_as_clean(&padded(&source, 0), &padded(&target, 100), "", &notices);
}

#[test]
fn an_index_on_one_side_is_neither_a_feature_nor_the_label() {
    let (source, target) = pair();
    let (clean, unlabelled) = (Folder::new().fit("1nn", "").csv, target.without("label"));
    for name in ["", "Unnamed: 0", "id", "No"] {
        let numbered = |sheet: &Sheet| sheet.with(0, name, |row| row + 1);
        let source = source.renamed("label", "kind");
        assert_eq!(Folder::with(&numbered(&source), &unlabelled).fit("1nn", "").csv, clean, "{name}");
        assert_eq!(Folder::with(&source, &numbered(&unlabelled)).fit("1nn", "").csv, clean, "{name}");
    }
}

#[test]
fn ignored_columns_are_not_features() {
    let (source, target) = pair();
    let source = source.with(2, "batch", |row| row % 5).with(0, "site", |row| row % 2);
    same_as_clean(&source, &target.with(0, "batch", |row| row % 7), "--ignore batch,site", &[]);
    Folder::new().adapt("1nn", "--ignore masss").refused(&["'masss'", "did you mean 'mass'"]);
    Folder::new().adapt("1nn", "--ignore 1,2,3,4,5,6").refused(&["no column is left"]);
}

#[test]
fn missing_cells_take_the_median_of_the_source() {
    let (source, target) = pair();
    let mut rest: Vec<f64> = source.column("depth")[4..].iter().map(|cell| cell.parse().unwrap()).collect();
    rest.sort_by(f64::total_cmp);
    let median = ((rest[27] + rest[28]) / 2.0).to_string();
    let holed = |sheet: &Sheet, fill: &[&str]| {
        sheet.edit("depth", |row, old| fill.get(row).unwrap_or(&old).to_string())
    };
    let marks = ["", "NA", "?", "NaN"];
    let missing = Folder::with(&holed(&source, &marks), &holed(&target, &marks[..3]));
    let filled = Folder::with(&holed(&source, &[median.as_str(); 4]), &holed(&target, &[median.as_str(); 3]));
    each_method(|method| {
        let fit = missing.fit(method, "");
        fit.noted(&["source.csv", "4 missing"]).noted(&["target.csv", "3 missing"]);
        assert_eq!(fit.csv, filled.fit(method, "").csv, "{method}");
    });
}

#[test]
fn an_empty_column_is_left_out() {
    let (source, target) = pair();
    same_as_clean(&source.with(2, "remark", |_| ""), &target, "", &[&["empty", "'remark'"]]);
}

#[test]
fn infinity_is_refused_with_its_place() {
    let (source, target) = pair();
    let in_source = Folder::with(&source.set(0, "label", "").set(6, "speed", "inf"), &target);
    let in_target = Folder::with(&source, &target.set(2, "width", "-1e999"));
    each_method(|method| {
        in_source.adapt(method, "").refused(&["source.csv", "row 7", "'speed'", "infinite"]);
        in_target.adapt(method, "").refused(&["target.csv", "row 3", "'width'", "infinite"]);
    });
}

#[test]
fn a_stray_word_among_numbers_is_refused() {
    let (source, target) = pair();
    Folder::with(&source.set(5, "mass", "heavy"), &target).adapt("1nn", "").refused(&[
        "source.csv",
        "heavy",
        "'mass'",
    ]);
    Folder::with(&source, &target.set(5, "mass", "heavy")).adapt("1nn", "").refused(&[
        "target.csv",
        "heavy",
        "'mass'",
    ]);
    Folder::with(&source.set(5, "mass", "heavy"), &target).fit("1nn", "--ignore mass");
}

#[test]
fn a_text_column_becomes_one_indicator_per_value() {
    let (source, target) = pair();
    // The target meets the values in another order.
    let worded = |sheet: &Sheet, start: usize| {
        sheet.with(0, "colour", |row| ["red", "green", "blue"][(start + row / 2) % 3])
    };
    let spelled_out = |sheet: &Sheet, start: usize| {
        let indicator = |level: usize| move |row: usize| u8::from((start + row / 2) % 3 == level);
        sheet.with(0, "red", indicator(0)).with(1, "green", indicator(1)).with(2, "blue", indicator(2))
    };
    let words = Folder::with(&worded(&source, 0), &worded(&target, 2));
    let indicators = Folder::with(&spelled_out(&source, 0), &spelled_out(&target, 2));
    each_method(|method| {
        let fit = words.fit(method, "");
        assert_eq!(fit.noted(&["indicator", "'colour'"]).csv, indicators.fit(method, "").csv, "{method}");
    });
    let odd = worded(&target, 0).set(0, "colour", "pink").set(1, "colour", "").set(2, "colour", "GREEN");
    Folder::with(&worded(&source, 0), &odd)
        .fit("1nn", "")
        .noted(&["1 text cell", "'pink' in column 'colour'"])
        .noted(&["1 missing cell"]);
}

#[test]
fn formulas_in_labels_stay_text() {
    let (source, target) = pair();
    let name = |_, old: &str| ["=1+1", "<script>", "-1"][old.parse::<usize>().unwrap() - 1];
    let hostile = |sheet: &Sheet| sheet.edit("label", name).renamed("mass", "=1+1");
    let folder = Folder::with(&hostile(&source), &hostile(&target));
    each_method(|method| {
        let mut labels = folder.fit(method, "").labels();
        labels.sort();
        labels.dedup();
        assert_eq!(labels, ["'=1+1", "-1", "<script>"], "{method}");
    });
}
