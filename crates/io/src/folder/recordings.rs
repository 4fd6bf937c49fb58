//! Cuts recordings into windows. A window is a row of instants, with its channels side by side in each.

use std::path::Path;

use ndarray::{Axis, s};
use rayon::prelude::*;
use transom_core::table::{Column, Declared, Table};
use transom_core::{Error, Result};
use transom_linalg::{Matrix, Numbers};

use super::listing::{Member, labels};
use super::selection::Selection;
use crate::arrays::Array;
use crate::format::{self, Contents};
use crate::hint::Hint;
use crate::sound::Sound;
use crate::{fault, limits, memory, text};

pub const DEFAULT_WINDOW: usize = 1024;

/// A named array or column, with a row for each instant.
type Signal = (String, Matrix);

pub fn read(members: &[Member], selection: &Selection, hint: &Hint) -> Result<Table> {
    let read = |member: &Member| {
        recording(&member.path, &selection.names, hint).map_err(|error| error.at(member.path.display()))
    };
    let recordings =
        members.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let (recordings, rates): (Vec<Matrix>, Vec<Option<u32>>) = recordings.into_iter().unzip();
    if let Some(usual) = hint.rate.or(rates[0])
        && let Some((member, own)) = members
            .iter()
            .zip(&rates)
            .find_map(|(member, rate)| Some((member, rate.filter(|&own| own != usual)?)))
    {
        let other =
            hint.rate.map_or_else(|| members[0].path.display().to_string(), |_| "the source".to_owned());
        let fault = format!("it is sampled at {own} Hz, but {other} at {usual} Hz; resample it");
        return Err(Error::input(fault).at(member.path.display()));
    }
    let channels = recordings[0].ncols();
    let like_source = hint
        .features
        .filter(|&width| width > 0 && width.is_multiple_of(channels))
        .map(|width| width / channels);
    let window = selection.option("window").or(like_source).unwrap_or(DEFAULT_WINDOW);
    let step = selection.option("step").unwrap_or(window);

    let mut windows = Vec::new();
    for (member, recording) in members.iter().zip(&recordings) {
        let fault = match recording.dim() {
            (_, own) if own != channels => {
                format!("it has {own} channels, but {} has {channels}", members[0].path.display())
            }
            (length, _) if length < window => {
                format!(
                    "its {length} instants do not fill a window of {window}; add :window=N, or :as=table if each row is a sample"
                )
            }
            (length, _) => {
                let starts = (0..length - window + 1).step_by(step);
                limits::cells(&[windows.len() + starts.len(), window, channels])?;
                windows.extend(starts.map(|start| (member, recording.slice(s![start..start + window, ..]))));
                continue;
            }
        };
        return Err(Error::input(fault).at(member.path.display()));
    }
    let mut values = Vec::new();
    memory::reserve(&mut values, windows.len() * window * channels);
    for (_, window) in &windows {
        match window.as_slice() {
            Some(instants) => values.extend_from_slice(instants),
            None => values.extend(window),
        }
    }
    let rows = Matrix::from_shape_vec((windows.len(), window * channels), values).map_err(fault::damaged)?;
    let size = if channels == 1 { window.to_string() } else { format!("{window} × {channels} channels") };
    let remark = match rates[0] {
        Some(rate) => format!(" at {rate} Hz"),
        None if selection.names.is_empty()
            && selection.option("window").is_none()
            && hint.recordings.is_none() =>
        {
            " (if the files are the parts of one table, add :as=table)".to_owned()
        }
        None => String::new(),
    };
    let notices = vec![format!(
        "{} was cut into {} windows of {size}{remark}",
        selection.path.display(),
        windows.len()
    )];
    let labels = labels(windows.iter().map(|&(member, _)| member));
    Ok(Table {
        labels,
        samples: transom_core::Samples::Windows { channels },
        rate: rates[0],
        notices,
        ..Table::new("", Numbers::Dense(rows))
    })
}

/// The signals whose names end in `names`, side by side. With no names: a file's one array, or a table's columns.
///
/// The instants a second come with them, if the file says.
fn recording(path: &Path, names: &[String], hint: &Hint) -> Result<(Matrix, Option<u32>)> {
    let mut rate = None;
    let (signals, is_table) = match format::open(path, &[])? {
        Contents::Arrays(entries) => {
            (entries.into_iter().filter_map(|entry| signal(entry.name, entry.array.ok()?)).collect(), false)
        }
        Contents::Table(table) => (columns(*table), true),
        Contents::Text(blocks, delimiter) => {
            let hint =
                Hint { decimal: hint.decimal, transpose: hint.transpose.or(Some(false)), ..Hint::default() };
            let table = text::Reader::new(*blocks, delimiter, &hint)?.next_chunk(usize::MAX)?;
            (columns(table.ok_or_else(fault::no_rows)?), true)
        }
        Contents::Sound(Sound { instants, rate: own }) => {
            if names.is_empty() {
                return Ok((finite(instants)?, Some(own)));
            }
            rate = Some(own);
            let channel = |j: usize| ((j + 1).to_string(), instants.slice(s![.., j..=j]).to_owned());
            ((0..instants.ncols()).map(channel).collect(), false)
        }
    };
    let signals: Vec<Signal> = signals;
    let chosen: Vec<&Signal> = match names {
        [] if is_table => signals.iter().filter(|(_, values)| !is_clock(values)).collect(),
        [] => vec![named(&signals, "", path)?],
        _ => names.iter().map(|name| named(&signals, name, path)).collect::<Result<_>>()?,
    };
    let views: Vec<_> = chosen.iter().map(|(_, values)| values.view()).collect();
    let fault = if chosen.is_empty() { "no column holds a signal" } else { "the signals differ in length" };
    let recording = ndarray::concatenate(Axis(1), &views).map_err(|_| Error::input(fault))?;
    Ok((finite(recording)?, rate))
}

fn finite(recording: Matrix) -> Result<Matrix> {
    if recording.fold(true, |all, value| all & value.is_finite()) {
        return Ok(recording);
    }
    let instant = recording.iter().take_while(|value| value.is_finite()).count() / recording.ncols();
    Err(Error::input(format!("the value at instant {} is missing or infinite", instant + 1)))
}

/// A vector, or a matrix whose longer side is time.
fn signal(name: String, array: Array) -> Option<Signal> {
    let values = array.into_numbers().ok()?;
    let (rows, columns) = match *values.shape() {
        [length] => (length, 1),
        [rows, columns] => (rows, columns),
        _ => return None,
    };
    let values = values.into_shape_with_order((rows, columns)).ok().filter(|values| values.len() > 1)?;
    Some((name, if rows < columns { values.reversed_axes() } else { values }))
}

fn columns(table: Table) -> Vec<Signal> {
    let numbers = table.numbers.into_dense();
    // Spreadsheets leave rows of empty cells above and below.
    let is_filled = |row: ndarray::ArrayView1<f64>| !row.iter().all(|cell| cell.is_nan());
    let end = numbers.outer_iter().rposition(is_filled).map_or(0, |last| last + 1);
    let numbers = numbers.slice(s![numbers.outer_iter().position(is_filled).unwrap_or(0)..end, ..]);
    let is_signal = |column: &Column| column.levels.is_none() && column.declared != Declared::Annotation;
    let numeric = (0..numbers.ncols()).filter(|&j| table.columns.get(j).is_none_or(is_signal));
    let name = |j: usize| {
        table.columns.get(j).and_then(|column| column.name.clone()).unwrap_or_else(|| (j + 1).to_string())
    };
    numeric.map(|j| (name(j), numbers.slice(s![.., j..=j]).to_owned())).collect()
}

/// Time stamps and row numbers only ever rise.
fn is_clock(column: &Matrix) -> bool {
    column.iter().zip(column.iter().skip(1)).all(|(earlier, later)| earlier < later)
}

/// The one signal whose name is `ending`, or else ends in it. Some of CWRU's files also hold the signals of
/// another, so of several the one that has the file's own name in it is taken: `X099_DE_time` in `99.mat`.
fn named<'a>(signals: &'a [Signal], ending: &str, path: &Path) -> Result<&'a Signal> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let only =
        |test: &dyn Fn(&str) -> bool| match signals.iter().filter(|(name, _)| test(name)).collect::<Vec<_>>()
            [..]
        {
            [signal] => Some(signal),
            _ => None,
        };
    let own = |name: &str| !ending.is_empty() && name.ends_with(ending) && name.contains(&*stem);
    only(&|name| name == ending)
        .or_else(|| only(&|name| name.ends_with(ending)))
        .or_else(|| only(&own))
        .ok_or_else(|| {
            let names: Vec<&str> = signals.iter().take(30).map(|(name, _)| name.as_str()).collect();
            Error::input(match ending {
                _ if names.is_empty() => "the file holds no signal".to_owned(),
                "" => format!(
                    "these files are read as recordings, so name the signal after a colon; the end of its \
                     name will do. There are {}. If they are the parts of one table, add :as=table",
                    names.join(", ")
                ),
                _ => format!(
                    "not exactly one signal has a name that ends in '{ending}'. There are {}",
                    names.join(", ")
                ),
            })
        })
}
