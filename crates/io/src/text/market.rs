//! The Matrix Market format: a banner, the size, and a line for each entry.

use rayon::prelude::*;
use transom_core::{Error, Result};

use super::blocks::{Block, Blocks, lines};
use crate::arrays::{Array, Entry, shaped, sparse_from_entries};
use crate::fault::{at_line, damaged, quoted};
use crate::{limits, memory};

const BANNER: &[u8] = b"%%matrixmarket";

pub fn recognise(head: &[u8]) -> bool {
    head.trim_ascii_start().get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

struct Banner {
    is_sparse: bool,
    /// The numbers on a line of data. A pattern has no values, and a dense matrix has no indices.
    numbers: usize,
    /// For a matrix stored as its lower triangle: the factor by which an entry is mirrored.
    mirror: Option<f64>,
}

impl Banner {
    fn parse(line: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(line).to_lowercase();
        let unsupported =
            |what: &str| Error::input(format!("Matrix Market files of '{what}' are not supported"));
        let [_, "matrix", layout, field, symmetry] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(damaged(format_args!("the banner {} describes no matrix", quoted(line))));
        };
        let numbers = match (layout, field) {
            ("coordinate", "pattern") => 2,
            ("coordinate", "real" | "double" | "integer" | "unsigned-integer") => 3,
            ("array", "real" | "double" | "integer" | "unsigned-integer") => 1,
            _ => return Err(unsupported(&format!("{layout} {field}"))),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            _ => return Err(unsupported(symmetry)),
        };
        Ok(Self { is_sparse: numbers > 1, numbers, mirror })
    }
}

fn data_lines(block: &Block) -> impl Iterator<Item = (usize, &[u8])> {
    lines(&block.text, block.line).filter(|(_, text)| !text.is_empty() && !text.starts_with(b"%"))
}

/// Appends the `count` numbers of a line.
#[inline]
fn parse_line(line: usize, text: &[u8], count: usize, out: &mut Vec<f64>) -> Result<()> {
    let (fault, mut rest) = (|| at_line(line, format_args!("{} is not {count} numbers", quoted(text))), text);
    for _ in 0..count {
        let (value, length) = fast_float2::parse_partial(rest).map_err(|_| fault())?;
        if rest.get(length).is_some_and(|byte| !byte.is_ascii_whitespace()) {
            return Err(fault());
        }
        out.push(value);
        rest = rest[length..].trim_ascii_start();
    }
    if rest.is_empty() { Ok(()) } else { Err(fault()) }
}

pub fn read(mut blocks: Blocks) -> Result<Vec<Entry>> {
    let banner = Banner::parse(lines(blocks.head().trim_ascii_start(), 1).next().unwrap_or_default().1)?;
    let (mut size, mut size_line, mut numbers) = (Vec::new(), 0, Vec::new());
    loop {
        let batch = blocks.next_batch()?;
        if batch.is_empty() {
            break;
        }
        if let Some((line, text)) = batch.iter().flat_map(data_lines).next().filter(|_| size.is_empty()) {
            parse_line(line, text, 2 + usize::from(banner.is_sparse), &mut size)?;
            size_line = line;
            limits::cells(&if banner.is_sparse {
                [size[2] as usize, 1]
            } else {
                [size[0] as usize, size[1] as usize]
            })?;
        }
        let parse = |block: &Block| {
            let mut own = Vec::with_capacity(block.text.len() / 4);
            let mut entries = data_lines(block).filter(|&(line, _)| line > size_line);
            entries
                .try_for_each(|(line, text)| parse_line(line, text, banner.numbers, &mut own))
                .map(|()| own)
        };
        for own in batch.par_iter().map(parse).collect::<Vec<_>>() {
            let own = own?;
            memory::reserve(&mut numbers, own.len());
            numbers.extend(own);
        }
        limits::cells(&[numbers.len() / banner.numbers])?;
        blocks.recycle(batch);
    }
    let is_size = size.len() > 1 && size.iter().all(|&length| length >= 0.0 && length.fract() == 0.0);
    if !is_size || banner.mirror.is_some() && size[0] != size[1] {
        return Err(damaged("the matrix has no size, or an impossible one"));
    }
    Ok(vec![Entry { name: "matrix".into(), array: Ok(assemble(&banner, &size, numbers)?) }])
}

fn assemble(banner: &Banner, size: &[f64], numbers: Vec<f64>) -> Result<Array> {
    let (height, width) = (size[0] as usize, size[1] as usize);
    // A skew matrix has zeros on its diagonal, and they are not stored.
    let skipped = usize::from(banner.mirror == Some(-1.0));
    let promised = match banner.mirror {
        _ if banner.is_sparse => size[2] as usize,
        None => height * width,
        Some(_) => height * (height + 1) / 2 - skipped * height,
    };
    let found = numbers.len() / banner.numbers;
    if found != promised {
        return Err(damaged(format_args!("{promised} entries are promised and {found} are there")));
    }
    let mirrored = |(row, column, value): (f64, f64, f64)| {
        let twin = banner.mirror.filter(|_| row != column).map(|factor| (column, row, factor * value));
        [(row, column, value)].into_iter().chain(twin)
    };
    if banner.is_sparse {
        let entry = |line: &[f64]| (line[0] - 1.0, line[1] - 1.0, line.get(2).copied().unwrap_or(1.0));
        let entries = numbers.chunks(banner.numbers).map(entry);
        return match banner.mirror {
            None => sparse_from_entries([height, width], entries),
            Some(_) => sparse_from_entries([height, width], entries.flat_map(mirrored)),
        };
    }
    if banner.mirror.is_none() {
        return shaped(&[height, width], true, numbers).map(Array::Dense);
    }
    let mut matrix = ndarray::Array2::zeros((height, width));
    let places =
        (0..width).flat_map(|column| (column + skipped..height).map(move |row| (row as f64, column as f64)));
    for (row, column, value) in
        places.zip(numbers).flat_map(|((row, column), value)| mirrored((row, column, value)))
    {
        matrix[(row as usize, column as usize)] = value;
    }
    Ok(Array::Dense(matrix.into_dyn()))
}
