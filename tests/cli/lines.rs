//! Every row of a target has its line, with the columns that are kept beside it.

use crate::sheet::{Sheet, pair};
use crate::support::{Folder, each_method};

/// With rows of this one cell put in, so that they stand at `places`.
fn with_empty_rows(sheet: &Sheet, places: &[usize], cell: &str) -> Sheet {
    let mut sheet = sheet.clone();
    places.iter().for_each(|&row| sheet.0.insert(row + 1, vec![cell.to_owned(); sheet.0[0].len()]));
    sheet
}

fn with_lines(text: &str, places: &[usize], line: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    places.iter().for_each(|&row| lines.insert(row + 1, line));
    lines.join("\n") + "\n"
}

const PLACES: [usize; 4] = [0, 7, 8, 48];

#[test]
fn an_empty_row_gets_an_empty_line_and_changes_no_other() {
    let ((source, target), clean) = (pair(), Folder::new());
    let holed = Folder::with(
        &with_empty_rows(&source, &[3], "NA").set(3, "label", "1"),
        &with_empty_rows(&target, &PLACES, ""),
    );
    holed.write("marked.csv", with_empty_rows(&target, &PLACES, "NA").set(7, "label", "2").csv());
    each_method(|method| {
        let expected = with_lines(&clean.fit(method, "").csv, &PLACES, ",");
        let run = holed.adapt(method, "--out - --save m --report page.html").ok();
        assert_eq!(run.stdout, expected, "{method}");
        assert!(
            run.stderr.contains("no prediction for 4 rows") && run.stderr.contains("1 row with no feature")
        );
        assert_eq!(holed.run("predict m marked.csv").ok().stdout, expected, "{method}");
    });
}

#[test]
fn values_and_transformed_rows_keep_their_lines_too() {
    let ((source, target), clean) = (pair(), Folder::new());
    let holed = Folder::with(&source, &with_empty_rows(&target, &PLACES, ""));
    let [whole, gaps] =
        [&clean, &holed].map(|folder| folder.adapt("1nn", "--task values --out - --save m").ok().stdout);
    assert_eq!(gaps, with_lines(&whole, &PLACES, ",,"));
    let [whole, gaps] =
        [&clean, &holed].map(|folder| folder.run("transform m target.csv --out -").ok().stdout);
    assert_eq!(gaps, with_lines(&whole, &PLACES, ",,,,,"));
    Folder::with(&source, &with_empty_rows(&target.rows([]), &[0], ""))
        .adapt("1nn", "")
        .refused(&["every feature is missing"]);
}

#[test]
fn kept_columns_are_copied_as_spelled_and_change_no_prediction() {
    let ((source, target), clean) = (pair(), Folder::new().fit("1nn", "").csv);
    let code = |row: usize| format!("{:04}", row * 37 % 101);
    let folder =
        Folder::with(&source.with(2, "code", code), &target.with(1, "code", code).with(0, "note", |_| "=1"));
    let lines = target.column("mass").into_iter().enumerate().zip(clean.lines().skip(1));
    let expected = lines
        .fold("code,note,mass,prediction,confidence\n".to_owned(), |text, ((row, mass), line)| {
            text + &format!("{},'=1,{mass},{line}\n", code(row))
        });
    assert_eq!(folder.adapt("1nn", "--keep code,note,mass --out - --save m").ok().stdout, expected);
    assert_eq!(folder.run("predict m target.csv --keep code,note,mass").ok().stdout, expected);
    folder.adapt("1nn", "--keep cdoe").refused(&["target.csv", "did you mean 'code'"]);
    folder.run("predict m target.csv --keep cdoe").refused(&["did you mean 'code'"]);
}

fn transposed(sheet: &Sheet) -> String {
    let named = sheet.with(0, "feature", |row| format!("sample {row}"));
    Sheet((0..named.0[0].len()).map(|j| named.0.iter().map(|row| row[j].clone()).collect()).collect()).csv()
}

#[test]
fn samples_may_be_columns_and_labels_may_lie_apart() {
    let ((source, target), folder) = (pair(), Folder::new());
    let clean = folder.fit("1nn", "");
    for (name, sheet) in [("s", &source), ("t", &target)] {
        folder.write(&format!("{name}.csv"), transposed(sheet));
        folder.write(&format!("{name}-bare.csv"), transposed(&sheet.without("label")));
        folder.write(&format!("{name}.txt"), sheet.column("label").join("\n"));
    }
    let apart = "--source-labels s.txt --target-labels t.txt";
    for (source, target, options) in [
        ("s.csv", "t.csv", "--transpose".to_owned()),
        ("s.csv:samples=columns", "target.csv", String::new()),
        ("s-bare.csv", "t-bare.csv", format!("--transpose {apart}")),
        ("source.csv", "target.npy", apart.to_owned()),
    ] {
        let fit = folder.fit_files(source, target, &format!("--method 1nn --save m {options}"));
        assert_eq!((&fit.csv, fit.accuracy()), (&clean.csv, clean.accuracy()), "{source}");
    }
    assert_eq!(folder.run("predict m t.csv --transpose").ok().stdout, clean.csv);
    folder.run("adapt --source s.csv --target t.csv").refused(&["s.csv", "--transpose"]);
    folder.run("predict m t.csv").refused(&["t.csv", "--transpose"]);
    folder.adapt("1nn", "--source-labels t.txt").refused(&["t.txt", "45 labels", "60 rows"]);
    folder.adapt("1nn", "--source-labels s.txt --out s.txt").refused(&["also an input"]);

    let domain = |name| format!("domains.{name} = {{ file = '{name}-bare.csv', labels = '{name}.txt' }}\n");
    folder.write(
        "e.toml",
        format!("[data.d]\ntranspose = true\ntasks = ['s-t']\n{}{}", domain("s"), domain("t")),
    );
    folder.run("run e.toml --methods 1nn --out out").ok();
    assert!(folder.text("out/results.csv").contains(&format!(",{},", clean.accuracy())));
}

const EXPERIMENT: &str = "[data.d]\ndomains = { s = 'source.csv', t = 'target.csv' }\n[[method]]\nname = 'sa'\n[[method]]\nname = 'coral'\n";

#[test]
fn a_part_of_a_run_leaves_the_other_results_in_its_folder() {
    let folder = Folder::new();
    folder.write("e.toml", EXPERIMENT);
    let table = folder.run("run e.toml --out out").ok().stdout;
    let rows = folder.text("out/results.csv");
    for part in ["--methods sa", "--tasks t-s", "--methods coral --tasks s-t"] {
        folder.run(&format!("run e.toml --out out {part}")).ok();
        assert_eq!(
            (folder.text("out/results.csv"), folder.run("report out").ok().stdout),
            (rows.clone(), table.clone()),
            "{part}"
        );
    }
    folder.run("run e.toml --out out --methods pca --tasks s-t").ok();
    assert_eq!(folder.text("out/results.csv").lines().count(), rows.lines().count() + 1);
    folder.run("report out").ok();
    folder.write("target.csv", pair().1.rows(1..45).csv());
    folder
        .run("run e.toml --out out --methods sa")
        .refused(&["target.csv has other contents", "another folder"]);
}

#[test]
fn no_output_replaces_a_file_of_a_run_or_a_part_of_an_input() {
    let folder = Folder::new();
    folder.write("e.toml", EXPERIMENT);
    folder.run("run e.toml --out out").ok();
    for name in ["out/run.json", "out/cells.jsonl", "out/results.csv", "source.csv", "e.toml"] {
        let before = folder.bytes(name);
        for option in ["--results", "--report"] {
            folder.run(&format!("report out {option} {name}")).refused(&[name, "choose another name"]);
        }
        assert_eq!(folder.bytes(name), before);
    }
    folder.write("day1.csv", folder.bytes("target.csv"));
    folder.run("adapt --source source.csv --target day*.csv --out day1.csv").refused(&["also an input"]);
}
