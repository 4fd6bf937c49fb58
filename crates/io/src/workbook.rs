//! Excel workbooks. A sheet is spelled out as CSV, so that titles, headers and cells follow the same rules.

use std::collections::BTreeSet;
use std::io::{Read, Seek, Write};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use transom_core::{Error, Result, did_you_mean};

use crate::fault::{damaged, no_rows};
use crate::limits;

/// Excel's own limit.
const MOST_ROWS: u32 = 1 << 20;

/// The sheet of this name, or the only one that holds a table, as CSV with a line for each of its rows.
pub fn read(input: impl Read + Seek, wanted: Option<&str>) -> Result<Vec<u8>> {
    let mut book = Xlsx::new(input).map_err(damaged)?;
    let worksheets: Vec<_> =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    if let Some(wanted) = wanted {
        let names = || worksheets.iter().map(|sheet| sheet.name.as_str());
        if !names().any(|name| name == wanted) {
            return Err(Error::input(format!(
                "no sheet is named '{wanted}'; {}",
                did_you_mean(wanted, names())
            )));
        }
        return Sheet::read(&mut book, wanted)?.into_csv();
    }
    let visible = worksheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut sheets = visible.map(|sheet| Sheet::read(&mut book, &sheet.name)).collect::<Result<Vec<_>>>()?;
    sheets.retain(|sheet| !sheet.cells.is_empty());
    if sheets.iter().any(Sheet::holds_table) {
        sheets.retain(Sheet::holds_table);
    }
    if sheets.len() > 1 {
        let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
        return Err(Error::input(format!(
            "several sheets hold data ({}); name one as FILE:SHEET",
            names.join(", ")
        )));
    }
    sheets.pop().ok_or_else(no_rows)?.into_csv()
}

#[derive(Default)]
struct Sheet {
    name: String,
    /// The filled cells: row, column, and where their CSV fields lie in `text`.
    cells: Vec<(u32, u32, std::ops::Range<usize>)>,
    text: Vec<u8>,
    columns: BTreeSet<u32>,
    numbers: usize,
    /// The row of a formula that was saved without its result.
    uncalculated: Option<u32>,
}

impl Sheet {
    fn read(book: &mut Xlsx<impl Read + Seek>, name: &str) -> Result<Self> {
        let mut sheet = Self { name: name.into(), ..Self::default() };
        let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
            let ((row, column), start) = (cell.pos, sheet.text.len());
            if row >= MOST_ROWS {
                return Err(damaged("a cell lies below the last row that a sheet can have"));
            }
            if cell.value != DataRef::Empty {
                write_field(&mut sheet.text, &cell.value).map_err(damaged)?;
                sheet.numbers += usize::from(matches!(cell.value, DataRef::Int(_) | DataRef::Float(_)));
                sheet.cells.push((row, column, start..sheet.text.len()));
                sheet.columns.insert(column);
            } else if cell.formula.is_some() {
                sheet.uncalculated.get_or_insert(row);
            }
        }
        Ok(sheet)
    }

    /// Notes and covers have one column, or hardly any numbers.
    fn holds_table(&self) -> bool {
        self.columns.len() > 1 && (self.numbers > 1 || self.cells.len() > 50)
    }

    /// Columns with no cell at all are left out.
    fn into_csv(mut self) -> Result<Vec<u8>> {
        if let Some(row) = self.uncalculated {
            return Err(Error::input(format!(
                "row {} has a formula that was never calculated; open the workbook in a spreadsheet and save it",
                row + 1
            )));
        }
        self.cells.sort_by_key(|&(row, column, _)| (row, column));
        let rows = || self.cells.chunk_by(|a, b| a.0 == b.0);
        limits::cells(&[rows().count(), self.columns.len()])?;
        let (mut csv, mut line) = (Vec::with_capacity(self.text.len() + self.cells.len()), 0);
        for row in rows() {
            csv.extend((line..row[0].0).map(|_| b'\n'));
            line = row[0].0;
            let mut cells = row.iter().peekable();
            for column in &self.columns {
                if let Some((.., span)) = cells.next_if(|cell| cell.1 == *column) {
                    csv.extend_from_slice(&self.text[span.clone()]);
                }
                csv.push(b',');
            }
            if cells.next().is_some() {
                return Err(damaged("a cell occurs twice"));
            }
            csv.pop();
        }
        Ok(csv)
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
    write!(out, "{year}-{month:02}-{day:02}")?;
    if (hour, minute, second) != (0, 0, 0) {
        write!(out, " {hour:02}:{minute:02}:{second:02}")?;
    }
    Ok(())
}
