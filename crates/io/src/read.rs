//! From what the user names to a table or an array.

use std::path::{Path, PathBuf};

use transom_core::table::{Labels, Table};
use transom_core::{Domain, Error, Result};

use crate::arrays::{self, Array, Entry};
use crate::fault::no_rows;
use crate::file::{self, Receiver};
use crate::folder::{self, Selection};
use crate::format::{self, Contents};
use crate::hint::Hint;
use crate::label_file::LabelFile;
use crate::limits;
use crate::text::{Blocks, Reader, market};

/// Splits `file.mat:X,y` into the path and the names. A file whose own name holds a colon stays whole.
pub fn split_spec(spec: &str) -> (PathBuf, Vec<String>) {
    let names_parts = |(path, names): &(&str, &str)| {
        !Path::new(spec).exists()
            && (Path::new(path).is_file()
                || folder::is_many(Path::new(path))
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
    let alone = || Some(split_spec(spec).0).filter(|path| path.exists()).into_iter().collect();
    selection(spec).map_or_else(alone, |selection| selection.files())
}

/// Whether `spec` stands for a folder of photos.
pub fn holds_photos(spec: &str) -> bool {
    selection(spec).is_some_and(|selection| selection.holds_photos())
}

fn selection(spec: &str) -> Option<Selection> {
    let (path, mut names) = split_spec(spec);
    Hint::default().with_options(&mut names).ok()?;
    Selection::new(&path, &names)?.ok()
}

/// Reads a whole table from `file`, `file.mat:X`, `file.mat:X,y` or `file.xlsx:Sheet`, or from a folder of
/// tables, photos or recordings.
pub fn read_table(spec: &str, hint: &Hint) -> Result<Table> {
    let mut table = file::whole(|cells, each| read(spec, hint, cells, each))?;
    if let Some(labels) = &hint.labels {
        attach_labels(&mut table, labels, hint)?;
        return Ok(table);
    }
    if table.open_ended {
        drop_unlabelled_mark(&mut table);
    }
    // svmlight needs a label on every line, so files of unlabelled rows repeat a dummy.
    let is_dummy = |labels: &mut Labels| labels.names.len() == 1 && labels.codes.len() > 1;
    if table.open_ended && hint.domain == Some(Domain::Target) && table.labels.take_if(is_dummy).is_some() {
        table
            .notices
            .push(format!("{}: every row has the same label, which was taken for a dummy", table.origin));
    }
    Ok(table)
}

/// Gives each row its label from a file of their own, named as `FILE` or `FILE:NAME`.
pub fn attach_labels(table: &mut Table, spec: &str, hint: &Hint) -> Result<()> {
    let (path, names) = split_spec(spec);
    LabelFile::read(&path, &names, hint).map_err(|error| error.at(path.display()))?.attach(table)
}

/// Among the labels `+1` and `-1`, SVMlight's own files mark an unlabelled row with `0`.
fn drop_unlabelled_mark(table: &mut Table) {
    let has = |labels: &Labels, name: &str| labels.names.iter().any(|own| own == name);
    let is_marked = |labels: &&mut Labels| {
        labels.names.len() == 3 && ["+1", "-1", "0"].iter().all(|name| has(labels, name))
    };
    if let Some(labels) = table.labels.as_mut().filter(is_marked) {
        *labels =
            Labels::from_text((0..labels.codes.len()).map(|row| labels.get(row).filter(|&name| name != "0")));
        let remark = "the label 0 among +1 and -1 was taken to mean none; write 1 for +1 if 0 is a class";
        table.notices.push(format!("{}: {remark}", table.origin));
    }
}

/// Hands a table to `each` as runs of rows. Text is streamed in bounded memory; other formats come whole.
///
/// Each chunk has its own [`levels`](transom_core::table::Column::levels). Errors of `each` pass unchanged.
pub fn read_chunks(spec: &str, hint: &Hint, mut each: impl FnMut(Table) -> Result<()>) -> Result<()> {
    read(spec, hint, limits::CHUNK_CELLS, &mut each)
}

fn read(spec: &str, hint: &Hint, chunk_cells: usize, each: Receiver) -> Result<()> {
    let (path, mut names) = split_spec(spec);
    let hint = hint.with_options(&mut names).map_err(|error| error.at(path.display()))?;
    match Selection::new(&path, &names) {
        Some(selection) => selection?.read(&hint, chunk_cells, each),
        None => file::read(&path, &names, &hint, chunk_cells, each),
    }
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
    arrays::labels_among(read_arrays(path)?, &[name.to_owned()], None)
        .map_err(|error| error.at(path.display()))
}

/// Reads a table from the bytes of a MATLAB 5 file.
pub fn parse_matlab(bytes: &[u8], hint: &Hint) -> Result<Table> {
    arrays::choose(arrays::mat5::read(bytes)?, &[], hint)
}

/// Reads a table from text in memory: delimited, svmlight, ARFF or Matrix Market.
pub fn parse_text(bytes: &[u8], hint: &Hint) -> Result<Table> {
    let blocks = Blocks::new(Box::new(bytes))?;
    if market::recognise(blocks.head()) {
        return arrays::choose(market::read(blocks)?, &[], hint);
    }
    Reader::new(blocks, None, hint)?.next_chunk(usize::MAX)?.ok_or_else(no_rows)
}
