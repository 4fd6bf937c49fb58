//! Readers and writers, through the crate's public functions. `../make_files.py` wrote `../files`.

mod damage;
mod folders;
mod formats;
mod label_files;
mod numbers;
mod real_data;
mod rows;
mod text;
mod weka_and_market;
mod writing;

use ndarray::array;
use transom_core::Result;
use transom_core::table::{Labels, Table};
use transom_io::{Hint, read_table};
use transom_linalg::Matrix;

/// The features that every file in `../files` holds.
fn features() -> Matrix {
    array![[1.5, 0.0, -2.0], [0.0, 4.0, 0.25], [7.0, 0.0, 0.0], [0.0, 8.0, 9.0]]
}

const WORDS: [&str; 4] = ["cat", "café", "cat", "bird"];

fn fixture(spec: &str) -> String {
    format!("{}/tests/files/{spec}", env!("CARGO_MANIFEST_DIR"))
}

/// Runs `read` on the path of a file with these contents.
fn with_file<T>(contents: impl AsRef<[u8]>, read: impl FnOnce(&str) -> T) -> T {
    let file = tempfile::Builder::new().prefix("table").tempfile().unwrap();
    std::fs::write(&file, contents).unwrap();
    read(file.path().to_str().unwrap())
}

fn read_bytes(contents: impl AsRef<[u8]>, hint: &Hint) -> Result<Table> {
    with_file(contents, |path| read_table(path, hint))
}

fn source(spec: &str) -> Result<Table> {
    read_table(&fixture(spec), &Hint::source())
}

fn read(text: impl AsRef<[u8]>) -> Table {
    read_bytes(text, &Hint::source()).unwrap()
}

/// The cells of one column, as [`cells`] gives them.
fn column(table: &Table, at: usize) -> Vec<String> {
    cells(table).into_iter().map(|mut row| row.remove(at)).collect()
}

fn dense(table: &Table) -> Matrix {
    table.numbers.clone().into_dense()
}

fn spelled(labels: &Labels) -> Vec<&str> {
    labels.codes.iter().map(|code| code.map_or("", |code| &labels.names[code])).collect()
}

fn names(table: &Table) -> Vec<&str> {
    table.columns.iter().filter_map(|column| column.name.as_deref()).collect()
}

/// Every cell as text, with a missing one empty.
fn cells(table: &Table) -> Vec<Vec<String>> {
    let cell =
        |(j, value): (usize, &f64)| match table.columns.get(j).and_then(|column| column.levels.as_ref()) {
            _ if value.is_nan() => String::new(),
            Some(levels) => levels[*value as usize].clone(),
            None => value.to_string(),
        };
    dense(table).outer_iter().map(|row| row.iter().enumerate().map(cell).collect()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    assert!(message.contains(cause), "'{message}' lacks '{cause}'");
}
