//! Finding labels, spelling them, and keeping the target's away from the fit.

use crate::sheet::{Sheet, pair};
use crate::support::{Folder, each_method};

fn relabelled(sheet: &Sheet, names: [&'static str; 3]) -> Sheet {
    sheet.edit("label", |_, old| names[old.parse::<usize>().unwrap() - 1])
}

#[test]
fn any_naming_of_the_labels_gives_the_same_predictions() {
    let (source, target) = pair();
    let families: [&[[&str; 3]]; 2] = [
        &[["1", "2", "3"], ["42", "7", "3"], ["walk", "run", "sit down"], ["01", "0.5", "1e3"]],
        &[["0", "1", "1"], ["+1", "-1", "-1"]],
    ];
    each_method(|method| {
        for namings in families {
            let outcome = |&names: &[&'static str; 3]| {
                let fit =
                    Folder::with(&relabelled(&source, names), &relabelled(&target, names)).fit(method, "");
                let class =
                    |label: &String| names.iter().position(|name| name == label).expect("spelled as given");
                (fit.labels().iter().map(class).collect::<Vec<_>>(), fit.accuracy())
            };
            let first = outcome(&namings[0]);
            namings[1..].iter().for_each(|names| assert_eq!(outcome(names), first, "{method} {names:?}"));
        }
    });
}

#[test]
fn two_spellings_of_a_number_are_one_label() {
    let (source, target) = pair();
    let source = source.edit("label", |row, old| if row < 30 { old.to_owned() } else { format!("{old}.0") });
    let (clean, mixed) = (Folder::new(), Folder::with(&source, &relabelled(&target, ["1.0", "2.0", "3.0"])));
    each_method(|method| {
        let (fit, expected) = (mixed.fit(method, ""), clean.fit(method, ""));
        assert_eq!((&fit.csv, fit.accuracy()), (&expected.csv, expected.accuracy()), "{method}");
    });
}

#[test]
fn labels_that_look_alike_are_one_class() {
    let (source, target) = pair();
    let (composed, decomposed) = (["\u{e9}meu", "sea lion", "cat"], ["e\u{301}meu", "sea\u{a0}lion", "cat"]);
    let (source, odd) = (relabelled(&source, composed), relabelled(&source, decomposed).column("label"));
    let clean = Folder::with(&source, &relabelled(&target, composed)).fit("1nn", "");
    let mixed = source.edit("label", |row, old| if row < 30 { old } else { &odd[row] }.to_owned());
    let fit = Folder::with(&mixed, &relabelled(&target, ["E\u{301}MEU", "Sea Lion", "cat"])).fit("1nn", "");
    assert_eq!((&fit.csv, fit.accuracy()), (&clean.csv, clean.accuracy()));
}

#[test]
fn target_labels_only_score() {
    let (source, target) = pair();
    let wrong = Folder::with(&source, &relabelled(&target, ["2", "3", "1"]));
    let (right, none) = (Folder::new(), Folder::with(&source, &target.without("label")));
    each_method(|method| {
        let [right_fit, wrong_fit, unscored] =
            [&right, &wrong, &none].map(|folder| folder.fit(method, "--save m"));
        assert!(right.bytes("m") == none.bytes("m") && wrong.bytes("m") == none.bytes("m"), "{method}");
        assert_eq!([&right_fit.csv, &wrong_fit.csv], [&unscored.csv; 2], "{method}");
        assert!(
            right_fit.accuracy() > 0.85 && wrong_fit.accuracy() < 0.15,
            "{method}: {}",
            right_fit.accuracy()
        );
        assert!(unscored.summary["accuracy"].is_null() && unscored.summary["baseline_accuracy"].is_null());
    });
}

#[test]
fn a_target_class_that_the_source_lacks_is_wrong_and_named() {
    let (source, target) = pair();
    let target = target.edit("label", |row, old| if row < 9 { "novel" } else { old }.to_owned());
    let folder = Folder::with(&source, &target);
    each_method(|method| {
        let fit = folder.fit(method, "");
        let right =
            fit.labels().into_iter().zip(target.column("label")).filter(|(own, truth)| own == truth).count();
        assert_eq!(fit.noted(&["'novel'", "9 target rows"]).accuracy(), right as f64 / 45.0, "{method}");
        assert_eq!(fit.summary["classes"][3]["recall"], 0.0);
    });
}

#[test]
fn rows_without_a_label_are_neither_learned_from_nor_scored() {
    let (source, target) = pair();
    let blanked = |sheet: &Sheet| sheet.edit("label", |row, old| if row < 5 { "" } else { old }.to_owned());
    let fit = Folder::with(&blanked(&source), &blanked(&target)).fit("1nn", "");
    assert_eq!(
        fit.noted(&["5 rows with no label"]).csv,
        Folder::with(&source.rows(5..60), &target).fit("1nn", "").csv
    );
    let scored = fit.labels().into_iter().zip(target.column("label")).skip(5);
    assert_eq!(fit.accuracy(), scored.filter(|(own, truth)| own == truth).count() as f64 / 40.0);
}

#[test]
fn an_evident_label_column_is_found() {
    let ((source, target), clean) = (pair(), Folder::new().fit("1nn", "").csv);
    let (species, unlabelled) = (source.renamed("label", "species"), target.without("label"));
    let moved = species.without("species").with(2, "species", |row| species.column("species")[row].clone());
    let coordinates = |sheet: &Sheet| sheet.renamed("length", "x").renamed("width", "y");
    let cases = [
        (source.renamed("label", "Class"), target.renamed("label", "Class")),
        (source.renamed("label", "y"), target.renamed("label", "y")),
        (moved, unlabelled.clone()),
        (species.clone(), unlabelled.with(6, "species", |_| "")),
        (coordinates(&species), coordinates(&unlabelled)),
        (source.headless(), unlabelled.headless()),
    ];
    for (source, target) in cases {
        assert_eq!(Folder::with(&source, &target).fit("1nn", "").csv, clean, "{:?}", source.0[0]);
    }
}

#[test]
fn an_unclear_label_column_is_asked_for() {
    let (source, target) = pair();
    let renamed = |sheet: &Sheet| sheet.renamed("label", "species").with(0, "sex", |row| ["f", "m"][row % 2]);
    let folder = Folder::with(&renamed(&source), &renamed(&target));
    folder.adapt("1nn", "").refused(&["--label", "'species'", "'sex'"]);
    folder.adapt("1nn", "--label specie").refused(&["did you mean 'species'"]);
    for label in ["species", "8", "last"] {
        assert!(folder.fit("1nn", &format!("--label {label}")).accuracy() > 0.85);
    }
    // A feature with a usual name, beside labels that only the source has.
    let classed = |sheet: &Sheet| sheet.with(0, "class", |row| row % 2);
    let folder =
        Folder::with(&classed(&source.renamed("label", "survived")), &classed(&target.without("label")));
    folder.adapt("1nn", "").refused(&["--label", "'class'", "'survived'"]);
}

#[test]
fn labels_that_are_no_classes_are_refused() {
    let (source, target) = pair();
    let refused =
        |source: Sheet, causes: &[&str]| Folder::with(&source, &target).adapt("1nn", "").refused(causes);
    let measured = Folder::with(&source.edit("label", |row, _| row as f64 * 0.37), &target);
    measured.adapt("1nn", "--task classes").refused(&["'label'", "continuous", "--task values"]);
    refused(source.edit("label", |row, _| format!("id{row}")), &["'label'", "60 values"]);
    refused(source.edit("label", |_, _| "same"), &["one class"]);
    refused(source.edit("label", |_, _| ""), &["missing"]);
}
