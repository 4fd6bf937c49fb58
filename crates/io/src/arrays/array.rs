//! An array of a file, dense, sparse or of text.

use ndarray::{ArrayD, Axis, IxDyn, ShapeBuilder};
use rayon::prelude::*;
use transom_core::{Error, Result};
use transom_linalg::Csr;

use crate::fault::{damaged, shape_text};
use crate::{limits, memory};

/// An array with the axes that MATLAB or NumPy shows, in the memory order of its file.
#[derive(Debug, Clone, PartialEq)]
pub enum Array {
    Dense(ArrayD<f64>),
    /// Row `j` of `transposed` is column `j` of the matrix.
    Sparse {
        transposed: Csr,
    },
    /// Strings. A MATLAB character matrix gives one for each of its rows.
    Text(ArrayD<String>),
}

impl Array {
    pub fn shape(&self) -> Vec<usize> {
        match self {
            Self::Dense(array) => array.shape().to_vec(),
            Self::Sparse { transposed } => vec![transposed.ncols(), transposed.nrows()],
            Self::Text(array) => array.shape().to_vec(),
        }
    }

    /// The numbers, dense and in row-major order.
    pub fn into_numbers(self) -> Result<ArrayD<f64>> {
        limits::cells(&self.shape())?;
        match self {
            Self::Dense(array) if array.is_standard_layout() => Ok(array),
            Self::Dense(array) => match array.view().into_dimensionality() {
                Ok(matrix) => Ok(transom_linalg::rows::copy(matrix).into_dyn()),
                Err(_) => to_row_major(&array),
            },
            Self::Sparse { transposed } => Ok(transposed.transpose().to_dense().into_dyn()),
            Self::Text(_) => Err(Error::input("the array holds text, not numbers")),
        }
    }
}

/// A named array of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub name: String,
    /// The array, or what it is if that kind is not supported.
    pub array: std::result::Result<Array, String>,
}

impl Entry {
    /// Empty for an array that is not supported.
    pub fn shape(&self) -> Vec<usize> {
        self.array.as_ref().map(Array::shape).unwrap_or_default()
    }

    pub fn into_array(self) -> Result<Array> {
        self.array.map_err(|what| Error::input(format!("'{}' is {what}, which is not supported", self.name)))
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.array {
            Ok(Array::Text(_)) => write!(out, "{} ({}, text)", self.name, shape_text(&self.shape())),
            Ok(_) => write!(out, "{} ({})", self.name, shape_text(&self.shape())),
            Err(what) => write!(out, "{} ({what}: not supported)", self.name),
        }
    }
}

/// Copies in bands of rows, so that the strided reads stay in cache.
fn to_row_major(array: &ArrayD<f64>) -> Result<ArrayD<f64>> {
    const BAND_ROWS: usize = 64;
    let mut copy = shaped(array.shape(), false, memory::zeros(array.len()))?;
    let bands = copy
        .axis_chunks_iter_mut(Axis(0), BAND_ROWS)
        .into_par_iter()
        .zip(array.axis_chunks_iter(Axis(0), BAND_ROWS));
    bands.with_min_len(4).for_each(|(mut band, original)| band.assign(&original));
    Ok(copy)
}

pub fn shaped<T>(shape: &[usize], column_major: bool, values: Vec<T>) -> Result<ArrayD<T>> {
    let count = values.len();
    if limits::cells(shape)? != count {
        return Err(damaged(format_args!("an array of {} holds {count} values", shape_text(shape))));
    }
    ArrayD::from_shape_vec(IxDyn(shape).set_f(column_major), values).map_err(damaged)
}

/// The transpose of a sparse matrix whose column `j` holds the entries from `starts[j]` to `starts[j + 1]`.
pub fn compressed_columns(shape: &[usize], starts: &[f64], rows: &[f64], values: &[f64]) -> Result<Csr> {
    let &[height, width] = shape else { return Err(damaged("a sparse array is not a matrix")) };
    check_sides([height, width])?;
    if starts.len() != width + 1 {
        return Err(inconsistent());
    }
    let (mut transposed, mut column) = (Csr::new(height), Vec::new());
    for bounds in starts.windows(2) {
        let span = bounds[0] as usize..bounds[1] as usize;
        let (rows, values) = rows.get(span.clone()).zip(values.get(span)).ok_or_else(inconsistent)?;
        if !rows.iter().all(|&row| is_index(row, height)) {
            return Err(inconsistent());
        }
        column.extend(rows.iter().map(|&row| row as u32).zip(values.iter().copied()));
        push_summed(&mut transposed, &mut column);
    }
    Ok(transposed)
}

/// A sparse matrix from its entries in any order: a row and a column, both from 0, and a value.
pub fn sparse_from_entries(
    [height, width]: [usize; 2],
    entries: impl Iterator<Item = (f64, f64, f64)> + Clone,
) -> Result<Array> {
    check_sides([height, width])?;
    let mut ends = vec![0; width + 1];
    for (row, column, _) in entries.clone() {
        if !is_index(row, height) || !is_index(column, width) {
            return Err(inconsistent());
        }
        ends[column as usize + 1] += 1;
    }
    (0..width).for_each(|column| ends[column + 1] += ends[column]);
    // Each column's start moves on to its end as it is filled.
    let mut by_column = vec![(0, 0.0); ends[width]];
    for (row, column, value) in entries {
        by_column[ends[column as usize]] = (row as u32, value);
        ends[column as usize] += 1;
    }
    let (mut transposed, mut column, mut start) = (Csr::new(height), Vec::new(), 0);
    for &end in &ends[..width] {
        column.extend_from_slice(&by_column[std::mem::replace(&mut start, end)..end]);
        push_summed(&mut transposed, &mut column);
    }
    Ok(Array::Sparse { transposed })
}

/// Moves `entries` into a new row. Those that share a place are added up, as SciPy does.
fn push_summed(matrix: &mut Csr, entries: &mut Vec<(u32, f64)>) {
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by(|later, earlier| {
            earlier.1 += if later.0 == earlier.0 { later.1 } else { 0.0 };
            later.0 == earlier.0
        });
    }
    matrix.push_row(entries.drain(..));
}

#[inline]
fn is_index(index: f64, length: usize) -> bool {
    f64::from(index as u32) == index && (index as usize) < length
}

fn inconsistent() -> Error {
    damaged("the indices of a sparse matrix do not fit it")
}

fn check_sides(shape: [usize; 2]) -> Result<()> {
    if shape.iter().any(|&side| side > limits::COLUMNS) {
        let (size, limit) = (shape_text(&shape), limits::COLUMNS);
        return Err(Error::input(format!("a sparse matrix of {size} is past the limit of {limit} a side")));
    }
    Ok(())
}

/// The axes that are longer than 1. A vector has at most one.
pub fn long_axes(shape: &[usize]) -> usize {
    shape.iter().filter(|&&length| length > 1).count()
}
