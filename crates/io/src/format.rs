//! Tells a file's kind from its first bytes and opens it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use transom_core::{Error, Result};

use crate::arrays::{Entry, mat5, numpy};

pub enum Contents {
    Text(Box<dyn Read + Send>),
    Arrays(Vec<Entry>),
}

/// Files that people may take for tables, by their first bytes.
const UNSUPPORTED: [(&[u8], &str); 8] = [
    (b"\xd0\xcf\x11\xe0", "an .xls or password-protected workbook; save it as plain .xlsx or CSV"),
    (b"BZh9", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard; unpack it first"),
    (b"ARROW1", "an Arrow (Feather) file; save it as Parquet or CSV"),
    (b"\x89HDF", "a plain HDF5 file; save its arrays as .npz"),
    (b"\x80\x04\x95", "a Python pickle; save it as .npz, Parquet or CSV"),
    (b"\x80\x05\x95", "a Python pickle; save it as .npz, Parquet or CSV"),
];

/// Opens a file or a pipe. `names` are the parts of it that the user asked for.
pub fn open(path: &Path, names: &[String]) -> Result<Contents> {
    if path.is_dir() {
        return Err(Error::input("this is a folder, not a file"));
    }
    let file = File::open(path).map_err(|error| Error::input(format!("cannot open the file: {error}")))?;
    let (mut head, mut input) = peek(Box::new(file))?;
    if head.starts_with(b"\x1f\x8b") {
        (head, input) = peek(Box::new(MultiGzDecoder::new(input)))?;
    }
    if let Some((_, what)) = UNSUPPORTED.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Error::input(format!("this is {what}")));
    }
    if head.starts_with(numpy::MAGIC) {
        Ok(Contents::Arrays(vec![numpy::read_npy("array", input)?]))
    } else if head.starts_with(b"PK\x03\x04") {
        numpy::read_npz(&read_all(input)?).map(Contents::Arrays)
    } else if mat5::has_header(&head) || path.extension().is_some_and(|end| end == "mat") && head.contains(&0)
    {
        mat5::read(&read_all(input)?).map(Contents::Arrays)
    } else if names.is_empty() {
        Ok(Contents::Text(input))
    } else {
        Err(Error::input(format!("a text file has no named parts; remove ':{}'", names.join(","))))
    }
}

/// The first bytes of a stream, and the stream with those bytes put back.
fn peek(mut input: Box<dyn Read + Send>) -> Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let head = read_all(input.by_ref().take(mat5::HEADER_BYTES as u64))?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

/// Memory grows with the bytes that really arrive, whatever a header promised.
pub fn read_all(mut input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub fn unreadable(error: io::Error) -> Error {
    match error.raw_os_error() {
        Some(_) => Error::input(format!("cannot read the file: {error}")),
        None => damaged(error),
    }
}

pub fn damaged(detail: impl Display) -> Error {
    Error::input(format!("the file is cut off or damaged ({detail})"))
}

pub fn no_rows() -> Error {
    Error::input("the file has no rows of data")
}
