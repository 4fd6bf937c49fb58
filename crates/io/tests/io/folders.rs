//! Folders and patterns whose files are the parts of one table.

use std::fs;

use tempfile::TempDir;
use transom_io::read_chunks;

use crate::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn read_in(folder: &TempDir, spec: &str, hint: &Hint) -> Result<Table> {
    read_table(&format!("{}/{spec}", folder.path().display()), hint)
}

#[test]
fn partitions_become_a_column() {
    for spec in ["partitions", "partitions/*/*.parquet"] {
        let table = source(spec).unwrap();
        assert_eq!(names(&table), ["a", "b", "c", "label"]);
        assert_eq!(
            [column(&table, 0), column(&table, 3)],
            [["0", "0", "1.5", "7"], ["bird", "café", "cat", "cat"]]
        );
    }
}

#[test]
fn parts_are_matched_by_name_whatever_each_holds() {
    let days = folder(&[
        ("day1.csv", "x,label\n1,7\n2,08\n"),
        ("day2.csv", "x,label\n"),
        ("day3.csv", "Label;x\nother;3,5\n"),
        ("_SUCCESS", ""),
    ]);
    for spec in ["", "day*.csv"] {
        let table = read_in(&days, spec, &Hint::source()).unwrap();
        assert_eq!(cells(&table), [["1", "7"], ["2", "08"], ["3.5", "other"]]);
    }
    let mut starts = Vec::new();
    let note = |chunk: Table| {
        starts.push(chunk.rows_before);
        Ok(())
    };
    read_chunks(days.path().to_str().unwrap(), &Hint::target_of(&read("x,label\n1,u\n")), note).unwrap();
    assert_eq!(starts, [0, 2]);
    let unlike = folder(&[("a.csv", "x,label\n1,u\n"), ("b.csv", "z,label\n1,u\n")]);
    assert_refused(read_in(&unlike, "*.csv", &Hint::source()), "b.csv lacks the column 'x'");
}

#[test]
fn sparse_parts_stay_sparse() {
    let parts = folder(&[("a.svm", "u 1:1\n"), ("b.svm", "v 3:2\n")]);
    let table = read_in(&parts, "", &Hint::source()).unwrap();
    assert_eq!(dense(&table), array![[0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 2.0]]);
    assert_eq!(spelled(&table.labels.unwrap()), ["u", "v"]);
    let cells = source("cs*.h5ad:kind").unwrap();
    assert!(matches!(cells.numbers, transom_linalg::Numbers::Sparse(_)));
    assert_eq!(column(&cells, 3), [WORDS, WORDS].concat());
}

#[test]
fn long_columns_of_measurements_are_still_recordings() {
    let signal = (0..2048)
        .fold("time,x,y\n".to_owned(), |text, i| text + &format!("{i},{},0.5\n", f64::from(i).sin()));
    let recordings = folder(&[("inner_0.csv", &signal), ("outer_0.csv", &signal)]);
    let windows = read_in(&recordings, "*_0.csv", &Hint::source()).unwrap();
    assert_eq!(spelled(windows.labels.as_ref().unwrap()), ["inner", "inner", "outer", "outer"]);
    assert_eq!(read_in(&recordings, "*_0.csv", &Hint::target_of(&windows)).unwrap().numbers, windows.numbers);
    assert_eq!(read_in(&recordings, "*_0.csv:as=table", &Hint::source()).unwrap().numbers.nrows(), 4096);
}

#[test]
fn parts_may_lack_an_ending_and_spell_truth_differently() {
    let parts =
        folder(&[("000_0", "x,label\n1,True\n2,False\n"), ("000_1", "x,label\n3,0\n"), ("_started_7", "")]);
    for spec in ["", "000_?", "000_[01]"] {
        assert_eq!(
            column(&read_in(&parts, spec, &Hint::source()).unwrap(), 1),
            ["True", "False", "False"],
            "{spec}"
        );
    }
    let cells = folder(&[("matrix.mtx", ""), ("barcodes.tsv", "")]);
    assert_refused(read_in(&cells, "", &Hint::source()), "name the matrix.mtx");
}

#[test]
fn long_files_of_independent_rows_are_a_table() {
    let noise = transom_linalg::random::normal((1024, 6), &mut transom_linalg::random::rng(1, 0));
    let rows = |cell: &dyn Fn(usize, usize) -> f64| {
        let line = |i| (0..6).map(|j| cell(i, j).to_string()).collect::<Vec<_>>().join(",") + "\n";
        let text = format!("a,b,c,d,e,f\n{}", (0..1024).map(line).collect::<String>());
        read_in(&folder(&[("d1.csv", &text), ("d2.csv", &text)]), "d*.csv", &Hint::source())
            .unwrap()
            .numbers
            .nrows()
    };
    assert_eq!(rows(&|i, j| noise[(i, j)]), 2048);
    assert_eq!(rows(&|i, j| noise[(i, j)] + (1.6 * i as f64).sin()), 2);
}
