//! Several sources, weights, and labelled target rows.

use transom::Accepts;

use crate::sheet::{Sheet, blobs, pair};
use crate::support::{Folder, each_accepting, each_of, shallow_methods};

#[test]
fn sources_in_several_files_or_one_column_give_what_the_pooled_rows_give() {
    let ((source, target), folder) = (pair(), Folder::new());
    let numbered = |sheet: Sheet| sheet.with(0, "n", |row| row);
    let later = source.rows(25..60);
    let reordered = later.without("mass").with(0, "Mass", |row| later.column("mass")[row].clone());
    folder.write("a.csv", numbered(source.rows(0..25)).csv());
    folder.write("b.csv", numbered(reordered).csv());
    folder.write("sites.csv", source.with(2, "site", |row| if row < 25 { 7 } else { 3 }).csv());
    folder.write("with-site.csv", target.with(0, "site", |_| "new").csv());
    let pooled = folder.fit("jda", "").csv;
    for (source, options) in [("a.csv", "--source b.csv"), ("sites.csv", "--domain site")] {
        let fit = folder.fit_files(source, "target.csv", &format!("{options} --method jda --save m"));
        assert_eq!(
            (&fit.csv, &fit.summary["sources"], &fit.summary["features"]),
            (&pooled, &2.into(), &6.into())
        );
        for rows in ["target.csv", "with-site.csv", "target.npy"] {
            assert_eq!(folder.run(&format!("predict m {rows}")).ok().stdout, pooled);
        }
    }
    folder.write("b.csv", source.without("mass").csv());
    folder.adapt("1nn", "--source b.csv").refused(&["b.csv", "'mass'"]);
    folder.adapt("1nn", "--domain sight").refused(&["no column 'sight'"]);
    folder.adapt("1nn", "--source b.csv --out b.csv").refused(&["also an input"]);
}

#[test]
fn labelled_target_rows_teach_a_class_that_the_source_lacks() {
    let (source, target) = (Sheet::of(&blobs(90, 6, 1)), Sheet::of(&blobs(90, 6, 2)));
    let folder = Folder::with(&source.rows((0..90).filter(|row| row % 3 < 2)), &target.rows(30..90));
    folder.write("few.csv", target.rows(0..30).set(0, "label", "").csv());
    each_accepting(Accepts::LabelledTarget, |method| {
        let fit = folder.fit(method, "--target-train few.csv --preprocess zscore-source --save m");
        fit.noted(&["few.csv", "class '2'"]).noted(&["few.csv", "1 row with no label"]);
        assert!(fit.accuracy() > 0.8 && fit.summary["labelled_target_rows"] == 29, "{}", fit.summary);
        assert_eq!(folder.run("predict m target.csv").ok().stdout, fit.csv);
    });
    each_of(shallow_methods().filter(|method| !method.accepts(Accepts::LabelledTarget)), |method| {
        folder.adapt(method, "--target-train few.csv").refused(&["labelled target rows", "1nn"]);
    });
    folder.write("few.csv", target.without("label").csv());
    folder.adapt("1nn", "--target-train few.csv").refused(&["few.csv", "need labels"]);
    folder.fit("1nn", "--target-train target.csv").noted(&["scores are too good"]);
}

#[test]
fn labelled_target_rows_are_scaled_as_the_target() {
    let far = Sheet::of(&(blobs(60, 6, 2) * 50.0 + 900.0)).edit("label", |row, _| ["a", "b", "c"][row % 3]);
    let folder = Folder::with(&Sheet::of(&blobs(60, 6, 1)), &far);
    folder.write("few.csv", far.csv());
    assert_eq!(folder.fit("1nn", "--target-train few.csv --preprocess zscore").accuracy(), 1.0);
}

#[test]
fn weights_decide_between_rows_that_disagree() {
    let (rows, target) = (Sheet::of(&blobs(90, 6, 1)), Sheet::of(&blobs(63, 6, 2)));
    let twice = rows.rows((0..180).map(|row| row % 90));
    let source = twice
        .edit("label", |row, _| (row + row / 90) % 3)
        .with(0, "right", |row| if row < 90 { 50 } else { 1 })
        .with(0, "wrong", |row| if row < 90 { 1 } else { 50 });
    let folder = Folder::with(&source, &target.rows(3..63));
    folder.write("few.csv", target.rows(0..3).csv());
    let weighing = shallow_methods()
        .filter(|method| method.suits(&[Accepts::Classes, Accepts::Weights, Accepts::LabelledTarget]));
    each_of(weighing, |method| {
        let needs_few = transom::method(method).unwrap().needs_labelled_target;
        let few = if needs_few { "--target-train few.csv" } else { "" };
        let [right, wrong] = ["--weight right --ignore wrong", "--weight wrong --ignore right"]
            .map(|options| folder.fit(method, &format!("{options} {few}")));
        assert!(right.accuracy() > 0.85 && right.csv != wrong.csv, "{}", right.summary);
        // Labelled target rows may outvote the weights.
        assert!(needs_few || wrong.accuracy() < 0.15, "{}", wrong.summary);
    });
}

#[test]
fn weights_are_checked_and_never_ignored() {
    let (source, target) = pair();
    let weighted = source.with(1, "w", |row| row % 3 + 1);
    let folder = Folder::with(&weighted, &target);
    each_of(shallow_methods().filter(|method| !method.accepts(Accepts::Weights)), |method| {
        folder.adapt(method, "--weight w").refused(&["cannot take weights"]);
    });
    for (cell, cause) in [("-1", "is -1"), ("", "is missing"), ("heavy", "'heavy'")] {
        Folder::with(&weighted.set(4, "w", cell), &target)
            .adapt("1nn", "--weight w")
            .refused(&["row 5", cause]);
    }
    Folder::with(&weighted.edit("w", |_, _| 0), &target).adapt("1nn", "--weight w").refused(&["all zero"]);
}
