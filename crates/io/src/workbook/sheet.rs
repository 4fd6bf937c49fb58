//! A sheet's cells, spelled out as CSV.

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::Range;

use calamine::{DataRef, Dimensions, ExcelDateTime};
use transom_core::{Error, Result};

use crate::fault::damaged;
use crate::limits;

/// Excel's own limit.
const MOST_ROWS: u32 = 1 << 20;

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    /// The filled cells: row and column, and where their CSV fields lie in `text`.
    cells: Vec<((u32, u32), Range<usize>)>,
    text: Vec<u8>,
    columns: BTreeSet<u32>,
    numbers: usize,
    /// The row of a formula that was saved without its result.
    pub uncalculated: Option<u32>,
}

impl Sheet {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn add(&mut self, (row, column): (u32, u32), value: &DataRef) -> Result<()> {
        if row >= MOST_ROWS {
            return Err(damaged("a cell lies below the last row that a sheet can have"));
        }
        if *value != DataRef::Empty {
            let start = self.text.len();
            write_field(&mut self.text, value).map_err(damaged)?;
            self.numbers += usize::from(matches!(value, DataRef::Int(_) | DataRef::Float(_)));
            self.cells.push(((row, column), start..self.text.len()));
            self.columns.insert(column);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Notes and covers have one column, or hardly any numbers.
    pub fn holds_table(&self) -> bool {
        self.columns.len() > 1 && (self.numbers > 1 || self.cells.len() > 50)
    }

    fn rows(&self) -> Range<u32> {
        let rows = || self.cells.iter().map(|((row, _), _)| *row);
        rows().min().unwrap_or(0)..rows().max().map_or(0, |last| last + 1)
    }

    /// Whether a cell is empty, as all but the first of merged cells are.
    pub fn has_gaps(&self) -> bool {
        self.cells.len() < self.rows().len() * self.columns.len()
    }

    /// Gives every one of some merged cells their value. A title, which starts at the left, stays in its column.
    ///
    /// A span ends before the next filled cell, since those that pandas writes to `.ods` reach too far.
    pub fn fill(&mut self, merged: &[Dimensions]) -> Result<()> {
        let room = limits::cells(&[self.rows().len(), self.columns.len()])?;
        self.cells.sort_by_key(|cell| cell.0);
        let (last_row, mut added) = (self.rows().end.saturating_sub(1), Vec::new());
        let find = |place: (u32, u32)| self.cells.binary_search_by_key(&place, |cell| cell.0).ok();
        for &Dimensions { start, end } in merged {
            let Some(first) = find(start) else { continue };
            let right = if self.columns.first() == Some(&start.1) { start.1 } else { end.1.max(start.1) };
            let is_free = |place: (u32, u32)| place == start || find(place).is_none();
            let columns =
                || self.columns.range(start.1..=right).take_while(move |&&column| is_free((start.0, column)));
            let rows = (start.0..=end.0.min(last_row)).take_while(|&row| is_free((row, start.1)));
            let places = rows.flat_map(|row| columns().map(move |&column| (row, column)));
            added.extend(
                places
                    .filter(|&place| find(place).is_none())
                    .map(|place| (place, self.cells[first].1.clone())),
            );
            if added.len() > room {
                return Err(damaged("merged cells overlap"));
            }
        }
        self.cells.append(&mut added);
        Ok(())
    }

    /// A line for each row, which is blank above the first cell. Columns with no cell at all are left out.
    pub fn into_csv(mut self) -> Result<Vec<u8>> {
        if let Some(row) = self.uncalculated {
            return Err(Error::input(format!(
                "row {} has a formula that was never calculated; open the workbook in a spreadsheet and save it",
                row + 1
            )));
        }
        self.cells.sort_by_key(|cell| cell.0);
        let rows = self.rows();
        limits::cells(&[rows.len(), self.columns.len()])?;
        let (mut csv, mut cells) = (vec![b'\n'; rows.start as usize], self.cells.iter().peekable());
        csv.reserve(self.text.len() + self.cells.len());
        for row in rows {
            for &column in &self.columns {
                if let Some((_, span)) = cells.next_if(|cell| cell.0 == (row, column)) {
                    csv.extend_from_slice(&self.text[span.clone()]);
                }
                csv.push(b',');
            }
            csv.pop();
            csv.push(b'\n');
        }
        cells.next().map_or(Ok(csv), |_| Err(damaged("a cell occurs twice")))
    }
}

fn write_field(out: &mut Vec<u8>, value: &DataRef) -> std::io::Result<()> {
    let mut quote = |text: &str| write!(out, "\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "));
    match value {
        DataRef::SharedString(text) => quote(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quote(text),
        DataRef::Int(number) => write!(out, "{number}"),
        DataRef::Float(number) => write!(out, "{number}"),
        DataRef::Bool(truth) => write!(out, "{}", if *truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(time) if time.is_duration() => write!(out, "{}", time.as_f64()),
        DataRef::DateTime(time) => write_time(out, time),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::Empty => Ok(()),
    }
}

fn write_time(out: &mut Vec<u8>, time: &ExcelDateTime) -> std::io::Result<()> {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let clock = format!("{hour:02}:{minute:02}:{second:02}");
    match (hour, minute, second) {
        // Less than a day is a time with no date.
        _ if time.as_f64() < 1.0 => write!(out, "{clock}"),
        (0, 0, 0) => write!(out, "{year}-{month:02}-{day:02}"),
        _ => write!(out, "{year}-{month:02}-{day:02} {clock}"),
    }
}
