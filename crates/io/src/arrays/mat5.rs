//! The MATLAB 5 format, which MATLAB writes with `-v6` and `-v7` and SciPy with `savemat`.
//!
//! A file is a header and a run of elements, each a type, a length and that many bytes. An array is an
//! element that holds further elements. Every length is checked against the bytes that are really there.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use rayon::prelude::*;
use transom_core::{Error, Result};

use super::array::Entry;
use super::element::{Element, Kind};
use super::matlab::Value;
use crate::fault::{damaged, unreadable};
use crate::limits;
use crate::memory::read_all;

pub const HEADER_BYTES: usize = 128;
const TAG_BYTES: usize = 8;
/// MATLAB's names have at most 63 characters.
const NAME_BYTES: usize = 256;

const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;

const CELL_CLASS: u32 = 1;
const STRUCT_CLASS: u32 = 2;
const CHAR_CLASS: u32 = 4;
const SPARSE_CLASS: u32 = 5;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
const FUNCTION_CLASS: u32 = 16;
const OPAQUE_CLASS: u32 = 17;
const COMPLEX_FLAG: u32 = 0x800;
const LOGICAL_FLAG: u32 = 0x200;

pub fn has_header(bytes: &[u8]) -> bool {
    matches!(bytes.get(124..HEADER_BYTES), Some(b"\x00\x01IM" | b"\x01\x00MI"))
}

pub fn read(bytes: &[u8]) -> Result<Vec<Entry>> {
    if !has_header(bytes) {
        // Version 4 has no header, and starts with a small number where later versions have text.
        return Err(if bytes.iter().take(4).any(|&byte| byte == 0) {
            Error::input("the MATLAB 4 format is not supported; save the file again with -v7")
        } else {
            damaged("no MATLAB header")
        });
    }
    let mut elements = Elements { rest: &bytes[HEADER_BYTES..], big_endian: bytes[126] == b'M' };
    let mut variables = Vec::new();
    while !elements.rest.is_empty() && variables.len() <= limits::ARRAYS {
        variables.push(elements.next()?);
    }
    let variables: Vec<_> = variables.into_par_iter().map(|(kind, body)| read_variable(kind, body)).collect();
    let mut entries = Vec::new();
    for variable in variables {
        let (name, value) = variable?;
        // MATLAB keeps the insides of objects in a variable with no name.
        if !name.is_empty() {
            value.flatten(name, &mut entries)?;
        }
    }
    Ok(entries)
}

fn read_variable(kind: u32, body: Elements) -> Result<(String, Value)> {
    match kind {
        MATRIX => body.into_array(0),
        COMPRESSED => {
            let mut inflater = ZlibDecoder::new(body.rest);
            let mut tag = [0; TAG_BYTES];
            inflater.read_exact(&mut tag).map_err(unreadable)?;
            let mut tag = Elements { rest: &tag, ..body };
            let (kind, length) = (tag.word()?, tag.word()?);
            let expected = (length as usize).min(16 * body.rest.len());
            // Asking for a little more reaches the end of the stream, where its checksum is checked.
            let inflated = read_all(inflater.take(u64::from(length) + TAG_BYTES as u64), expected)?;
            if kind != MATRIX || inflated.len() < length as usize {
                return Err(damaged("a compressed variable is incomplete"));
            }
            Elements { rest: &inflated, ..body }.into_array(0)
        }
        _ => Err(damaged(format_args!("an element of type {kind} stands where a variable should"))),
    }
}

/// The unread part of a run of elements.
#[derive(Clone, Copy)]
struct Elements<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> Elements<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let left = self.rest.len();
        self.rest
            .split_off(..length)
            .ok_or_else(|| damaged(format_args!("{length} bytes are promised and {left} remain")))
    }

    fn word(&mut self) -> Result<u32> {
        let bytes = self.take(4)?.try_into().map_err(damaged)?;
        Ok(if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
    }

    /// The next element's type and contents.
    fn next(&mut self) -> Result<(u32, Self)> {
        let tag = self.word()?;
        // Up to four bytes are packed into the tag, with their length in the upper half of its first word.
        if tag >> 16 != 0 {
            let packed =
                self.take(4)?.get(..(tag >> 16) as usize).ok_or_else(|| damaged("a malformed tag"))?;
            return Ok((tag & 0xffff, Self { rest: packed, ..*self }));
        }
        let length = self.word()? as usize;
        let body = self.take(length)?;
        if tag != COMPRESSED {
            self.take((length.next_multiple_of(TAG_BYTES) - length).min(self.rest.len()))?;
        }
        Ok((tag, Self { rest: body, ..*self }))
    }

    fn element(self, element_type: u32) -> Result<Element> {
        let (kind, bytes) = match element_type {
            1 => (Kind::Signed, 1),
            2 => (Kind::Unsigned, 1),
            3 => (Kind::Signed, 2),
            4 | 17 => (Kind::Unsigned, 2),
            5 => (Kind::Signed, 4),
            6 | 18 => (Kind::Unsigned, 4),
            7 => (Kind::Float, 4),
            9 => (Kind::Float, 8),
            12 => (Kind::Signed, 8),
            13 => (Kind::Unsigned, 8),
            _ => {
                return Err(damaged(format_args!(
                    "an element of type {element_type} stands where numbers should"
                )));
            }
        };
        Ok(Element { kind, bytes, big_endian: self.big_endian })
    }

    fn decode(self, element_type: u32) -> Result<Vec<f64>> {
        self.element(element_type)?.decode(self.rest).ok_or_else(|| damaged("unknown type of number"))
    }

    fn numbers(&mut self) -> Result<Vec<f64>> {
        let (kind, body) = self.next()?;
        body.decode(kind)
    }

    fn sizes(&mut self) -> Result<Vec<usize>> {
        let sizes = self.numbers()?;
        if !(1..=32).contains(&sizes.len()) || sizes.iter().any(|&size| size < 0.0) {
            return Err(damaged("an array has an impossible size"));
        }
        Ok(sizes.into_iter().map(|size| size as usize).collect())
    }

    fn name(&mut self) -> Result<String> {
        Ok(name_from(self.next()?.1.rest))
    }

    /// Reads the contents of a matrix element, `depth` structs or cells down.
    fn into_array(mut self, depth: usize) -> Result<(String, Value)> {
        if self.rest.is_empty() {
            return Ok((String::new(), Value::numbers(&[0, 0], Vec::new())?));
        }
        let flags = self.next()?.1.word()?;
        let class = flags & 0xff;
        if class == OPAQUE_CLASS {
            let (name, _system, class) = (self.name()?, self.name()?, self.name()?);
            return Ok((name, Value::object(&class)));
        }
        let (shape, name) = (self.sizes()?, self.name()?);
        let value = match class {
            _ if depth > limits::NESTING => Value::unsupported("nested too deeply"),
            _ if flags & COMPLEX_FLAG != 0 => Value::complex(),
            _ if NUMERIC_CLASSES.contains(&class) => {
                let (kind, body) = self.next()?;
                Value::Array(body.element(kind)?.array(&shape, true, body.rest)?)
            }
            CHAR_CLASS => Value::characters(&shape, self.code_units()?)?,
            SPARSE_CLASS => self.sparse(&shape, flags & LOGICAL_FLAG != 0)?,
            CELL_CLASS => {
                let items = (0..limits::cells(&shape)?).map(|_| self.inner(depth)).collect::<Result<_>>()?;
                Value::cells(&shape, items)?
            }
            STRUCT_CLASS => self.structs(limits::cells(&shape)?, depth)?,
            FUNCTION_CLASS => Value::unsupported("a function handle"),
            _ => Value::unsupported("a MATLAB object"),
        };
        Ok((name, value))
    }

    fn inner(&mut self, depth: usize) -> Result<Value> {
        match self.next()? {
            (MATRIX, body) => Ok(body.into_array(depth + 1)?.1),
            _ => Err(damaged("a cell or field holds no array")),
        }
    }

    fn code_units(&mut self) -> Result<Vec<u16>> {
        Ok(match self.next()? {
            (UTF8, body) => String::from_utf8_lossy(body.rest).encode_utf16().collect(),
            (kind, body) => body.decode(kind)?.into_iter().map(|unit| unit as u16).collect(),
        })
    }

    fn sparse(&mut self, shape: &[usize], is_logical: bool) -> Result<Value> {
        let (rows, starts, (kind, body)) = (self.numbers()?, self.numbers()?, self.next()?);
        // MATLAB stores logical values as bytes, under the tag of doubles.
        let is_bytes =
            is_logical && starts.last().is_some_and(|&count| (body.rest.len() as f64) < 8.0 * count);
        let values =
            if is_bytes { body.rest.iter().map(|&byte| byte.into()).collect() } else { body.decode(kind)? };
        Value::sparse(shape, &starts, &rows, &values)
    }

    fn structs(&mut self, count: usize, depth: usize) -> Result<Value> {
        let (name_length, names) = (self.sizes()?[0], self.next()?.1.rest);
        let mut fields = Vec::new();
        for at in 0..count * names.chunks(name_length.max(1)).len() {
            // A field is added once its first value is there, so that names alone set no memory aside.
            fields.extend(names.chunks(name_length.max(1)).nth(at).map(|name| (name_from(name), Vec::new())));
            let field = at % names.len().div_ceil(name_length.max(1));
            fields[field].1.push(self.inner(depth)?);
        }
        Value::structs(fields)
    }
}

fn name_from(padded: &[u8]) -> String {
    let length = padded.iter().take(NAME_BYTES).take_while(|&&byte| byte != 0).count();
    String::from_utf8_lossy(&padded[..length]).into_owned()
}
