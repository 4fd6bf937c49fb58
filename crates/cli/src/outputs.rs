//! Where results go: checked before the work starts, and written whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use transom::{Coverage, Error, Labels, Model, Predictions, Result, Task};
use transom_io::{AtomicFile, csv_field, csv_line, files_of};
use transom_report::layout::{number, reading_order};

use crate::console::Console;

/// Whether the path stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Refuses predictions and JSON together on standard output.
pub fn check_json(json: bool, out: Option<&Path>) -> Result<()> {
    if json && out.is_some_and(is_stdout) {
        return Err(Error::input("--json takes standard output, so --out needs the name of a file"));
    }
    Ok(())
}

/// Refuses outputs that cannot be written, or that would replace an input or each other.
///
/// An input may name arrays or a sheet, as in `file.mat:X,y`, or be a folder or a pattern.
pub fn check<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[&str]) -> Result<()> {
    let inputs: Vec<PathBuf> =
        inputs.iter().flat_map(|spec| files_of(spec)).map(|path| resolved(&path)).collect();
    let mut earlier = Vec::new();
    // Opening a pipe only to close it would end its reader, and there is nothing in one to lose.
    let is_stream = |path: &Path| fs::metadata(path).is_ok_and(|kind| !kind.is_file() && !kind.is_dir());
    for path in outputs.into_iter().filter(|path| !is_stdout(path) && !is_stream(path)) {
        let file = resolved(path);
        let clashes = [
            (inputs.contains(&file), "also an input"),
            (earlier.contains(&file), "also another output"),
            (transom_lab::is_file_of_run(&file), "one of a run's own files"),
        ];
        if let Some((_, what)) = clashes.iter().find(|(holds, _)| *holds) {
            return Err(Error::input(format!("it is {what}; choose another name")).at(path.display()));
        }
        AtomicFile::create(path)?;
        earlier.push(file);
    }
    Ok(())
}

/// One spelling for every path to a file, whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let planned = || {
        let path = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(planned).unwrap_or_else(|| path.to_owned())
}

/// Writes the predictions that `produce` hands over, as it does so. The columns named in `keep` go before them.
pub fn write_predictions(
    path: &Path,
    model: &Model,
    coverage: Coverage,
    keep: &[String],
    console: &Console,
    produce: impl FnOnce(&mut dyn FnMut(&Predictions, &[Labels]) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let failed = |error: io::Error| Error::failed(format!("cannot write the predictions: {error}"));
    let write = |out: &mut dyn Write| {
        // The header waits for the first rows, so that a refused input prints nothing.
        let (mut out, mut started) = (BufWriter::new(out), false);
        produce(&mut |predictions, kept| {
            if !std::mem::replace(&mut started, true) {
                out.write_all(csv_line(keep.iter().chain(&header(model, predictions))).as_bytes())
                    .map_err(failed)?;
            }
            write_lines(&mut out, model, predictions, kept, coverage).map_err(failed)
        })?;
        out.flush().map_err(failed)
    };
    if is_stdout(path) {
        return write(&mut console.stdout());
    }
    let mut file = AtomicFile::create(path)?;
    write(&mut file)?;
    file.commit()
}

fn header(model: &Model, predictions: &Predictions) -> Vec<String> {
    let first: &[&str] = if model.task() == Task::Values {
        &["prediction", "lower", "upper"]
    } else {
        &["prediction", "confidence"]
    };
    let classes = predictions.probabilities.iter().flat_map(|_| reading_order(model.classes()));
    first
        .iter()
        .map(|&name| name.to_owned())
        .chain(classes.map(|class| format!("p_{}", model.classes()[class])))
        .chain(predictions.unusual.first().map(|_| "unusual".to_owned()))
        .collect()
}

fn write_lines(
    out: &mut impl Write,
    model: &Model,
    predictions: &Predictions,
    kept: &[Labels],
    coverage: Coverage,
) -> io::Result<()> {
    /// Digits enough for any measurement, and too few to show the rounding of sums.
    const DIGITS: usize = 12;
    /// Significant digits, so that the small chances of a rare class still rank its rows.
    const CHANCE_DIGITS: usize = 7;
    let order = reading_order(model.classes());
    let (mut labels, mut intervals) = (model.labels(predictions), predictions.intervals(coverage));
    // A row with nothing in it has NaN for every number.
    let cell = |value: f64, digits: usize| if value.is_nan() { String::new() } else { number(value, digits) };
    for row in 0..predictions.rows() {
        kept.iter()
            .try_for_each(|cells| write!(out, "{},", csv_field(cells.get(row).unwrap_or_default())))?;
        if let Some([lower, upper]) = intervals.next() {
            write!(
                out,
                "{}",
                [predictions.values[row], lower, upper].map(|own| cell(own, DIGITS)).join(",")
            )?;
        }
        match labels.next() {
            Some(_) if predictions.is_empty_row(row) => write!(out, ",")?,
            Some(label) => write!(out, "{},{:.4}", csv_field(label), predictions.confidence[row])?,
            None => {}
        }
        if let Some(chances) = &predictions.probabilities {
            order
                .iter()
                .try_for_each(|&class| write!(out, ",{}", cell(chances[[row, class]], CHANCE_DIGITS)))?;
        }
        match predictions.unusual.get(row) {
            Some(_) if predictions.is_empty_row(row) => writeln!(out, ",")?,
            Some(&unusual) => writeln!(out, ",{}", u8::from(unusual))?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}
