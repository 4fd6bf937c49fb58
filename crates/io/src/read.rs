//! From what the user names to a table or an array.

use std::path::{Path, PathBuf};

use transom_core::table::{Labels, Table};
use transom_core::{Domain, Error, Result};

use crate::arrays::{self, Array, Entry};
use crate::fault::no_rows;
use crate::format::{self, Contents};
use crate::hint::Hint;
use crate::{folder, limits, spelling, text};

/// Splits `file.mat:X,y` into the path and the names. A file whose own name holds a colon stays whole.
pub fn split_spec(spec: &str) -> (PathBuf, Vec<String>) {
    let names_parts = |(path, names): &(&str, &str)| {
        !Path::new(spec).exists()
            && (Path::new(path).is_file()
                || folder::is_many(path)
                || Path::new(path).extension().is_some() && !names.contains(['/', '\\']))
    };
    match spec.rsplit_once(':').filter(names_parts) {
        Some((path, names)) => (
            path.into(),
            names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect(),
        ),
        None => (spec.into(), Vec::new()),
    }
}

/// The files that [`read_table`] would read for `spec`: one, many for a folder or a pattern, or none if they are absent.
pub fn files_of(spec: &str) -> Vec<PathBuf> {
    match folder::Selection::parse(spec) {
        Some(Ok(selection)) => selection.files(),
        _ => Some(split_spec(spec).0).filter(|path| path.exists()).into_iter().collect(),
    }
}

/// Reads a whole table from `file`, `file.mat:X`, `file.mat:X,y` or `file.xlsx:Sheet`, or from a folder of
/// photos or recordings.
pub fn read_table(spec: &str, hint: &Hint) -> Result<Table> {
    let mut whole = None;
    read(spec, hint, usize::MAX, &mut |table| {
        whole = Some(table);
        Ok(())
    })?;
    let mut table = whole.ok_or_else(|| no_rows().at(spec))?;
    // svmlight needs a label on every line, so files of unlabelled rows repeat a dummy.
    let is_dummy = |labels: &mut Labels| labels.names.len() == 1 && labels.codes.len() > 1;
    if table.open_ended && hint.domain == Some(Domain::Target) && table.labels.take_if(is_dummy).is_some() {
        table
            .notices
            .push(format!("{}: every row has the same label, which was taken for a dummy", table.origin));
    }
    Ok(table)
}

/// Hands a table to `each` as runs of rows. Text is streamed in bounded memory; other formats come whole.
///
/// Each chunk has its own [`levels`](transom_core::table::Column::levels). Errors of `each` pass unchanged.
pub fn read_chunks(spec: &str, hint: &Hint, mut each: impl FnMut(Table) -> Result<()>) -> Result<()> {
    read(spec, hint, limits::CHUNK_CELLS, &mut each)
}

fn read(
    spec: &str,
    hint: &Hint,
    chunk_cells: usize,
    each: &mut dyn FnMut(Table) -> Result<()>,
) -> Result<()> {
    if let Some(selection) = folder::Selection::parse(spec) {
        return selection?.read(hint, chunk_cells, each);
    }
    let (path, names) = split_spec(spec);
    let origin = path.display().to_string();
    let located = |error: Error| error.at(&origin);
    let mut deliver = |mut table: Table| {
        // Later files are matched to the source's spellings, cell by cell, by whoever knows those.
        if hint.columns.is_empty() {
            spelling::unify(&mut table);
        }
        table.notices.iter_mut().for_each(|notice| *notice = format!("{origin}: {notice}"));
        each(Table { origin: origin.clone(), ..table })
    };
    let (input, delimiter) = match format::open(&path, &names).map_err(located)? {
        Contents::Arrays(entries) => return deliver(arrays::choose(entries, &names, hint).map_err(located)?),
        Contents::Table(table) => return deliver(*table),
        Contents::Text(input, delimiter) => (input, delimiter),
    };
    let mut reader = text::Reader::new(input, delimiter, hint).map_err(located)?;
    while let Some(chunk) = reader.next_chunk(chunk_cells).map_err(located)? {
        deliver(chunk)?;
    }
    Ok(())
}

/// Every array of a MATLAB or NumPy file, with its name and shape. A struct's fields are named `struct.field`.
pub fn read_arrays(path: &Path) -> Result<Vec<Entry>> {
    match format::open(path, &[]) {
        Ok(Contents::Arrays(entries)) => Ok(entries),
        Ok(_) => Err(Error::input("this is a table, not a MATLAB or NumPy file of arrays")),
        Err(error) => Err(error),
    }
    .map_err(|error| error.at(path.display()))
}

/// One array of any rank: `file.npz:name`, or `file` alone if it holds only one.
pub fn read_array(spec: &str) -> Result<Array> {
    let (path, names) = split_spec(spec);
    arrays::single(read_arrays(&path)?, &names).map_err(|error| error.at(path.display()))
}

/// The array of that `name` in a MATLAB or NumPy file, as a label for each row.
pub fn read_labels(path: &Path, name: &str) -> Result<Labels> {
    let array = arrays::single(read_arrays(path)?, &[name.to_owned()]);
    let entry = array.map(|array| Entry { name: name.to_owned(), array: Ok(array) });
    entry.and_then(arrays::to_labels).map_err(|error| error.at(path.display()))
}

/// Reads a table from the bytes of a MATLAB 5 file.
pub fn parse_matlab(bytes: &[u8], hint: &Hint) -> Result<Table> {
    arrays::choose(arrays::mat5::read(bytes)?, &[], hint)
}

/// Reads a table from delimited or svmlight text in memory.
pub fn parse_text(bytes: &[u8], hint: &Hint) -> Result<Table> {
    text::Reader::new(Box::new(bytes), None, hint)?.next_chunk(usize::MAX)?.ok_or_else(no_rows)
}
