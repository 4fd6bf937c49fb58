//! Tells a file's kind from its first bytes and opens it.

use std::fs::{File, Metadata};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use transom_core::table::Table;
use transom_core::{Error, Result};
use zip::ZipArchive;

use crate::arrays::{Entry, anndata, hdf5, mat5, mat73, numpy};
use crate::columnar;
use crate::fault::{damaged, unreadable};
use crate::guard::guarded;
use crate::memory::read_all;
use crate::sound::{self, Sound};
use crate::text::{Blocks, Delimiter, market};
use crate::workbook::{self, Workbook};

type Stream = Box<dyn Read + Send>;

pub enum Contents {
    /// With its delimiter, if that is certain.
    Text(Box<Blocks<'static>>, Option<Delimiter>),
    Table(Box<Table>),
    Arrays(Vec<Entry>),
    Sound(Sound),
}

/// Files that people may take for tables, by their first bytes.
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"BZh9", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard; unpack it first"),
    (b"ARROW1", "an Arrow (Feather) file; save it as Parquet or CSV"),
    (b"\x80\x04\x95", "a Python pickle; save it as .npz, Parquet or CSV"),
    (b"\x80\x05\x95", "a Python pickle; save it as .npz, Parquet or CSV"),
];

/// Opens a file or a pipe. `names` are the parts of it that the user asked for.
pub fn open(path: &Path, names: &[String]) -> Result<Contents> {
    if path.is_dir() {
        return Err(Error::input("this is a folder, not a file"));
    }
    let file = File::open(path).map_err(|error| Error::input(format!("cannot open the file: {error}")))?;
    let size = file.metadata().ok().filter(Metadata::is_file).map(|metadata| metadata.len() as usize);
    let (mut head, mut input) = peek(Box::new(file))?;
    let is_packed = head.starts_with(b"\x1f\x8b");
    if is_packed {
        (head, input) = peek(Box::new(MultiGzDecoder::new(input)))?;
    }
    let expected = size.unwrap_or(0);
    if let Some((_, what)) = UNSUPPORTED.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Error::input(format!("this is {what}")));
    }
    let is_named_mat = path.extension().is_some_and(|extension| extension == "mat");
    if head.starts_with(numpy::MAGIC) {
        guarded(|| Ok(Contents::Arrays(vec![numpy::read_npy("array", input, expected)?])))
    } else if head.starts_with(b"PK\x03\x04") {
        guarded(|| match size {
            Some(size) if !is_packed => {
                open_zip(BufReader::new(File::open(path).map_err(unreadable)?), size, names)
            }
            _ => {
                read_all(input, expected).and_then(|bytes| open_zip(Cursor::new(&bytes), bytes.len(), names))
            }
        })
    } else if head.starts_with(workbook::OLD_MAGIC) {
        guarded(|| sheet(Workbook::old(Cursor::new(read_all(input, expected)?))?, names))
    } else if head.starts_with(hdf5::MAGIC) {
        guarded(|| open_hdf5(read_all(input, expected)?, names))
    } else if mat73::has_header(&head) {
        guarded(|| mat73::read(read_all(input, expected)?).map(Contents::Arrays))
    } else if mat5::has_header(&head) || head.starts_with(b"MATLAB 5.0") || is_named_mat && head.contains(&0)
    {
        mat5::read(&read_all(input, expected)?).map(Contents::Arrays)
    } else if !names.is_empty() {
        Err(Error::input(format!("this kind of file has no named parts; remove ':{}'", names.join(","))))
    } else if head.starts_with(columnar::MAGIC) && head.iter().any(|&byte| byte < b'\t') {
        Ok(Contents::Table(Box::new(columnar::read(read_all(input, expected)?)?)))
    } else if sound::has_header(&head) {
        guarded(|| sound::read(&read_all(input, expected)?).map(Contents::Sound))
    } else {
        match Blocks::new(input)? {
            blocks if market::recognise(blocks.head()) => market::read(blocks).map(Contents::Arrays),
            blocks => Ok(Contents::Text(Box::new(blocks), None)),
        }
    }
}

fn open_hdf5(bytes: Vec<u8>, names: &[String]) -> Result<Contents> {
    let ((root, mut budget), mut entries) = (hdf5::open(bytes)?, Vec::new());
    if anndata::recognise(&root) {
        return Ok(Contents::Table(Box::new(anndata::read(&root, budget, names)?)));
    }
    budget.entries(&root, "", &mut entries)?;
    Ok(Contents::Arrays(entries))
}

fn sheet(book: Workbook<impl Read + Seek>, names: &[String]) -> Result<Contents> {
    let csv = book.into_csv((!names.is_empty()).then(|| names.join(",")).as_deref())?;
    Ok(Contents::Text(Box::new(Blocks::new(Box::new(Cursor::new(csv)))?), Some(Delimiter(b','))))
}

/// Workbooks and `.npz` files are both zip archives.
fn open_zip(input: impl Read + Seek, size: usize, names: &[String]) -> Result<Contents> {
    let archive = ZipArchive::new(input).map_err(damaged)?;
    if archive.file_names_raw().any(|name| name.ends_with(b".npy")) {
        return numpy::read_npz(archive, size).map(Contents::Arrays);
    }
    let neither = || Error::input("this is a zip archive, but neither a workbook nor .npz; unpack it first");
    sheet(Workbook::zipped(archive)?.ok_or_else(neither)?, names)
}

/// The first bytes of a stream, and the stream with those bytes put back.
fn peek(mut input: Stream) -> Result<(Vec<u8>, Stream)> {
    let head = read_all(input.by_ref().take(mat5::HEADER_BYTES as u64), 0)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}
