//! Workbooks. A sheet is spelled out as CSV, so that titles, headers and cells follow the same rules.

mod sheet;
mod spans;

use std::collections::HashMap;
use std::io::{Read, Seek};

use calamine::{Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};
use transom_core::{Error, Result, did_you_mean};
use zip::ZipArchive;

use crate::fault::{damaged, no_rows};
use crate::memory::read_all;
use sheet::Sheet;

/// The start of an `.xls` file, and of any workbook that has a password.
pub const OLD_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Workbook<R> {
    book: Sheets<R>,
    /// Those of an `.ods` file, by the sheet's name.
    merged: HashMap<String, Vec<Dimensions>>,
}

impl<R: Read + Seek> Workbook<R> {
    pub fn old(input: R) -> Result<Self> {
        let book = Xls::new(input).map_err(|error| damaged(format_args!("{error}; or it has a password")))?;
        Ok(Self { book: Sheets::Xls(book), merged: HashMap::new() })
    }

    /// `None` if the archive is no workbook.
    pub fn zipped(mut archive: ZipArchive<R>) -> Result<Option<Self>> {
        let has_member = |end: &str| archive.file_names_raw().any(|name| name.ends_with(end.as_bytes()));
        let mut merged = HashMap::new();
        let book = if has_member("workbook.xml") {
            Sheets::Xlsx(Xlsx::new(archive.into_inner()).map_err(damaged)?)
        } else if has_member("workbook.bin") {
            Sheets::Xlsb(Xlsb::new(archive.into_inner()).map_err(damaged)?)
        } else if has_member("content.xml") {
            merged = spans::merged_cells(&read_all(archive.by_name("content.xml").map_err(damaged)?, 0)?)?;
            Sheets::Ods(Ods::new(archive.into_inner()).map_err(damaged)?)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { book, merged }))
    }

    /// The sheet of this name, or the only one that holds a table, as CSV with a line for each of its rows.
    pub fn into_csv(mut self, wanted: Option<&str>) -> Result<Vec<u8>> {
        let mut sheet = self.choose(wanted)?;
        if sheet.has_gaps() {
            let merged = match &mut self.book {
                Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?,
                Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?,
                Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?,
                Sheets::Ods(_) => self.merged.remove(&sheet.name).unwrap_or_default(),
            };
            sheet.fill(&merged)?;
        }
        sheet.into_csv()
    }

    fn choose(&mut self, wanted: Option<&str>) -> Result<Sheet> {
        let mut worksheets = self.book.sheets_metadata().to_vec();
        worksheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        if let Some(wanted) = wanted {
            let names = || worksheets.iter().map(|sheet| sheet.name.as_str());
            if !names().any(|name| name == wanted) {
                return Err(Error::input(format!(
                    "no sheet is named '{wanted}'; {}",
                    did_you_mean(wanted, names())
                )));
            }
            return self.sheet(wanted);
        }
        let visible = worksheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
        let mut sheets = visible.map(|sheet| self.sheet(&sheet.name)).collect::<Result<Vec<_>>>()?;
        sheets.retain(|sheet| !sheet.is_empty());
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
        sheets.pop().ok_or_else(no_rows)
    }

    fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let mut sheet = Sheet::new(name);
        // Cell by cell where that is possible: a whole range would hold every empty cell between two far ones.
        if let Sheets::Xlsx(book) = &mut self.book {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
                sheet.add(cell.pos, &cell.value)?;
                if cell.value == DataRef::Empty && cell.formula.is_some() {
                    sheet.uncalculated.get_or_insert(cell.pos.0);
                }
            }
            return Ok(sheet);
        }
        let range = self.book.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            sheet.add((top + row as u32, left + column as u32), &borrowed(value))?;
        }
        Ok(sheet)
    }
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
