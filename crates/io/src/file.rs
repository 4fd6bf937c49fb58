//! One file as a table.

use std::path::Path;

use transom_core::table::Table;
use transom_core::{Error, Result};

use crate::dates::Moment;
use crate::fault::no_rows;
use crate::format::{self, Contents};
use crate::hint::Hint;
use crate::{arrays, spelling, text};

/// Takes a run of a table's rows.
pub type Receiver<'a> = &'a mut dyn FnMut(Table) -> Result<()>;

/// Hands the rows to `each`: text in runs of about `chunk_cells`, and other formats whole.
pub fn read(path: &Path, names: &[String], hint: &Hint, chunk_cells: usize, each: Receiver) -> Result<()> {
    let origin = path.display().to_string();
    let located = |error: Error| error.at(&origin);
    let mut deliver = |mut table: Table| {
        // Later files are matched to the source's spellings, cell by cell, by whoever knows those.
        if hint.columns.is_empty() {
            spelling::unify(&mut table);
        }
        settle_dates(&mut table, hint);
        table.notices.iter_mut().for_each(|notice| *notice = format!("{origin}: {notice}"));
        each(Table { origin: origin.clone(), ..table })
    };
    let (blocks, delimiter) = match format::open(path, names).map_err(located)? {
        Contents::Arrays(entries) => return deliver(arrays::choose(entries, names, hint).map_err(located)?),
        Contents::Table(table) => return deliver(*table),
        Contents::Text(blocks, delimiter) => (blocks, delimiter),
        Contents::Sound(_) => {
            return Err(located(Error::input("this is a sound, not a table; add :window=N")));
        }
    };
    let located = |error: Error| match hint.transpose {
        Some(true) => error.at(format_args!("{origin}, transposed")),
        _ => located(error),
    };
    let mut reader = text::Reader::new(*blocks, delimiter, hint).map_err(located)?;
    while let Some(chunk) = reader.next_chunk(chunk_cells).map_err(located)? {
        deliver(chunk)?;
    }
    Ok(())
}

/// The one table that `read` hands on when it is asked for runs of any length.
pub fn whole(read: impl FnOnce(usize, Receiver) -> Result<()>) -> Result<Table> {
    let mut whole = None;
    read(usize::MAX, &mut |table| {
        whole = Some(table);
        Ok(())
    })?;
    whole.ok_or_else(no_rows)
}

/// Where the user has said how `01/02/2024` is meant, spells the dates so that they leave no doubt.
fn settle_dates(table: &mut Table, hint: &Hint) {
    let Some(order) = hint.dates else { return };
    for levels in table.columns.iter_mut().filter_map(|column| column.levels.as_mut()) {
        if let Some(spelled) =
            levels.iter().map(|level| Moment::parse(level, order).map(Moment::spelled)).collect()
        {
            *levels = spelled;
        }
    }
}
