//! NumPy's `.npy` and `.npz`.

use std::io::{Read, Seek};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use transom_core::Result;

use super::array::{Array, Entry, compressed_columns, shaped, sparse_from_entries};
use super::element::{Element, Kind};
use crate::fault::{damaged, shape_text, unreadable};
use crate::memory::read_all;
use crate::{limits, memory};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// A multiple of every number's width.
const PIECE_BYTES: u64 = 1 << 18;
const HEADER_BYTES: u32 = 1 << 16;

/// `size` is that of the file, in bytes.
pub fn read_npz(mut archive: zip::ZipArchive<impl Read + Seek>, size: usize) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let name = archive.name_for_index(index).and_then(|name| name.ok()).unwrap_or_default().into_owned();
        if let Some(name) = name.strip_suffix(".npy") {
            entries.push(read_npy(name, archive.by_index(index).map_err(damaged)?, size)?);
        }
    }
    Ok(scipy_sparse(&entries)?.map_or(entries, |matrix| vec![matrix]))
}

/// The matrix that these arrays are the parts of, if SciPy's `save_npz` wrote them.
fn scipy_sparse(entries: &[Entry]) -> Result<Option<Entry>> {
    let part = |name| entries.iter().find(|entry| entry.name == name)?.array.as_ref().ok();
    let numbers = |name| match part(name) {
        Some(Array::Dense(array)) => array.as_slice(),
        _ => None,
    };
    let (Some(Array::Text(format)), Some(&[height, width])) = (part("format"), numbers("shape")) else {
        return Ok(None);
    };
    let (height, width) = (height as usize, width as usize);
    let array =
        match (format.first().map(String::as_str), numbers("indptr"), numbers("indices"), numbers("data")) {
            (Some("csc"), Some(starts), Some(rows), Some(values)) => {
                Ok(Array::Sparse { transposed: compressed_columns(&[height, width], starts, rows, values)? })
            }
            (Some("csr"), Some(starts), Some(columns), Some(values)) => Ok(Array::Sparse {
                transposed: compressed_columns(&[width, height], starts, columns, values)?.transpose(),
            }),
            (Some("coo"), _, _, Some(values)) => {
                let fits = |indices: &&[f64]| indices.len() == values.len();
                let pair = numbers("row")
                    .zip(numbers("col"))
                    .or(numbers("coords").map(|both| both.split_at(both.len() / 2)));
                let (rows, columns) = pair
                    .filter(|(rows, columns)| fits(rows) && fits(columns))
                    .ok_or_else(|| damaged("a sparse matrix lacks indices"))?;
                Ok(sparse_from_entries(
                    [height, width],
                    (0..values.len()).map(|i| (rows[i], columns[i], values[i])),
                )?)
            }
            _ => Err("a sparse matrix in another form than CSR, CSC or COO".into()),
        };
    Ok(Some(Entry { name: "matrix".into(), array }))
}

/// `size` is that of the file in bytes, if it is known. No more numbers than fit in it are expected.
pub fn read_npy(name: &str, mut input: impl Read, size: usize) -> Result<Entry> {
    let header = read_header(&mut input)?;
    let unsupported = |what: &str| Ok(Entry { name: name.into(), array: Err(what.into()) });
    let DType::Plain(dtype) = header.dtype() else { return unsupported("a structured array") };
    let kind = match dtype.type_char() {
        TypeChar::Int => Some(Kind::Signed),
        TypeChar::Uint | TypeChar::Bool => Some(Kind::Unsigned),
        TypeChar::Float if dtype.size_field() <= 8 => Some(Kind::Float),
        TypeChar::ByteStr | TypeChar::UnicodeStr if dtype.size_field() > 0 => None,
        TypeChar::Object => {
            return unsupported("an array of pickled objects (convert it with astype(str) or astype(float))");
        }
        TypeChar::Complex => return unsupported("an array of complex numbers"),
        _ => return unsupported(&format!("an array of type {dtype}")),
    };
    let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let column_major = header.order() == Order::Fortran;
    let bytes = dtype.num_bytes().ok_or_else(|| damaged("an item is too long"))?;
    let big_endian = dtype.endianness() == Endianness::Big;
    let promised = limits::cells(&shape)?.saturating_mul(bytes) as u64;
    let mut data = input.take(promised);

    let array = if let Some(element) = kind.map(|kind| Element { kind, bytes, big_endian }) {
        if element.may_be_codes(&shape) {
            element.array(&shape, column_major, &read_all(&mut data, 0)?)?
        } else {
            let expected = size.min(promised as usize) / bytes.max(1);
            Array::Dense(shaped(&shape, column_major, read_numbers(&mut data, element, expected)?)?)
        }
    } else {
        let is_unicode = dtype.type_char() == TypeChar::UnicodeStr;
        let strings = read_all(&mut data, 0)?
            .chunks_exact(bytes)
            .map(|item| decode_string(item, is_unicode, big_endian))
            .collect();
        Array::Text(shaped(&shape, column_major, strings)?)
    };
    // Reading on to the end is what makes zip and gzip check their checksums.
    if data.into_inner().read(&mut [0]).map_err(unreadable)? > 0 {
        return Err(damaged(format_args!("more data follows an array of {}", shape_text(&shape))));
    }
    Ok(Entry { name: name.into(), array: Ok(array) })
}

/// npyz sets aside as many bytes as the header's length field says, so that is checked first.
fn read_header(input: &mut impl Read) -> Result<NpyHeader> {
    let mut header = vec![0; 12];
    input.read_exact(&mut header).map_err(unreadable)?;
    let (start, length) = match header[6..] {
        [1, _, a, b, ..] => (10, u32::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => (12, 0),
    };
    if length > HEADER_BYTES {
        return Err(damaged("the header is too long"));
    }
    header.resize((start + length as usize).max(12), 0);
    input.read_exact(&mut header[12..]).map_err(unreadable)?;
    // Python 2 wrote shapes such as `(2L,)`.
    for at in start + 1..header.len() - 1 {
        if matches!(header[at - 1..=at + 1], [b'0'..=b'9', b'L', b',' | b')']) {
            header[at] = b' ';
        }
    }
    NpyHeader::from_reader(&header[..]).map_err(unreadable)
}

fn read_numbers(input: &mut impl Read, element: Element, expected: usize) -> Result<Vec<f64>> {
    let (mut values, mut piece) = (Vec::new(), Vec::new());
    memory::reserve(&mut values, expected);
    while input.by_ref().take(PIECE_BYTES).read_to_end(&mut piece).map_err(unreadable)? > 0 {
        element.decode_into(&piece, &mut values).ok_or_else(|| damaged("unknown type of number"))?;
        piece.clear();
    }
    Ok(values)
}

fn decode_string(item: &[u8], is_unicode: bool, big_endian: bool) -> String {
    let padded: String = if is_unicode {
        let code = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        item.as_chunks().0.iter().map(|&unit| char::from_u32(code(unit)).unwrap_or('\u{fffd}')).collect()
    } else {
        String::from_utf8_lossy(item).into_owned()
    };
    padded.trim_end_matches('\0').into()
}
