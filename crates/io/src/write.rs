//! Predictions and matrices as CSV and NumPy files.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use npyz::{DType, WriteOptions, WriterBuilder};
use transom_core::table::Labels;
use transom_core::{Error, Result};
use transom_linalg::View;
use zip::write::SimpleFileOptions;

use crate::atomic::write_with;

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Numbers such as `-1`, and a lone sign, stay.
fn csv_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !matches!(text, "+" | "-") && !text.parse().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Text as a field of a CSV line: safe from spreadsheets, and quoted if it has to be.
pub fn csv_field(text: &str) -> Cow<'_, str> {
    let text = csv_text(text);
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}

/// A line of CSV, with its line end.
pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let fields: Vec<String> = cells.into_iter().map(|cell| csv_field(cell.as_ref()).into_owned()).collect();
    fields.join(",") + "\n"
}

/// Writes `.npy`, `.npz` (`X` and `y`) or, under any other name, CSV with the labels in a last column `label`.
///
/// Columns without `names` are called `x1`, `x2` and so on.
pub fn write_matrix(
    path: impl AsRef<Path>,
    matrix: View,
    names: Option<&[String]>,
    labels: Option<&Labels>,
) -> Result<()> {
    let path = path.as_ref();
    check_matrix_path(path, labels.is_some())?;
    match extension(path).as_str() {
        "npy" => write_with(path, |file| write_npy(file, matrix)),
        "npz" => write_with(path, |file| write_npz(file, matrix, labels.map(spelled).as_deref())),
        _ => write_with(path, |file| write_csv(file, matrix, names, labels)),
    }
}

/// Refuses a name that [`write_matrix`] would, so that a caller can do so before the work.
pub fn check_matrix_path(path: &Path, labelled: bool) -> Result<()> {
    let refuse = |reason: &str| Err(Error::input(reason).at(path.display()));
    match extension(path).as_str() {
        "npy" if labelled => refuse("an .npy file has no place for labels; write .npz or .csv"),
        "mat" | "xlsx" | "parquet" | "gz" | "tsv" => refuse("tables are written as .csv, .npy or .npz"),
        _ => Ok(()),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn spelled(labels: &Labels) -> Vec<&str> {
    labels.codes.iter().map(|code| code.map_or("", |code| labels.names[code].as_str())).collect()
}

/// The CSV form of [`write_matrix`], to any output.
pub fn write_csv(
    out: &mut impl Write,
    matrix: View,
    names: Option<&[String]>,
    labels: Option<&Labels>,
) -> io::Result<()> {
    let labels = labels.map(spelled);
    let labels = labels.as_deref();
    let mut header: Vec<String> = match names {
        Some(names) => names.to_vec(),
        None => (1..=matrix.ncols()).map(|j| format!("x{j}")).collect(),
    };
    header.extend(labels.map(|_| "label".to_owned()));
    out.write_all(csv_line(header).as_bytes())?;
    for (i, row) in matrix.outer_iter().enumerate() {
        for (j, value) in row.iter().enumerate() {
            let comma = if j == 0 { "" } else { "," };
            match value.is_nan() {
                // A blank line would be no row to most readers.
                true if row.len() == 1 => write!(out, "\"\"")?,
                true => write!(out, "{comma}")?,
                false => write!(out, "{comma}{value:?}")?,
            }
        }
        match labels {
            Some(labels) => writeln!(out, ",{}", csv_field(labels[i]))?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}

fn write_npy(out: impl Write, matrix: View) -> io::Result<()> {
    let shape = [matrix.nrows() as u64, matrix.ncols() as u64];
    let mut npy =
        WriteOptions::<f64>::new().default_dtype().shape(&shape).writer(BufWriter::new(out)).begin_nd()?;
    npy.extend(matrix.iter().copied())?;
    npy.finish()
}

fn write_npz(out: &mut impl Write, matrix: View, labels: Option<&[&str]>) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new_stream(out);
    let options =
        SimpleFileOptions::default().large_file(true).compression_method(zip::CompressionMethod::Stored);
    archive.start_file("X.npy", options)?;
    write_npy(&mut archive, matrix)?;
    if let Some(labels) = labels {
        archive.start_file("y.npy", options)?;
        let longest = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
        let dtype = DType::Plain(format!("<U{longest}").parse().map_err(io::Error::other)?);
        let shape = [labels.len() as u64];
        let mut npy =
            WriteOptions::<str>::new().dtype(dtype).shape(&shape).writer(&mut archive).begin_nd()?;
        labels.iter().try_for_each(|label| npy.push(label))?;
        npy.finish()?;
    }
    archive.finish()?;
    Ok(())
}
