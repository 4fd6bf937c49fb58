//! Compressed sparse rows, built a row at a time and with a width that can grow. sprs does their algebra.

use std::collections::BTreeMap;

use ndarray::Axis;
use rayon::prelude::*;
use sprs::CsMatViewI;

use crate::matrix::{Matrix, View};
use crate::rows;

/// A sparse matrix stored by rows, with rising column indices in each.
#[derive(Debug, Clone, PartialEq)]
pub struct Csr {
    columns: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Csr {
    /// A matrix with no rows yet.
    pub fn new(columns: usize) -> Self {
        Self { columns, starts: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    /// Appends a row of `(column, value)` entries, widening the matrix to hold them. They may come in any order,
    /// and those of one column are summed.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, f64)>) {
        let start = self.values.len();
        for (column, value) in entries {
            self.columns = self.columns.max(column as usize + 1);
            self.indices.push(column);
            self.values.push(value);
        }
        if !self.indices[start..].is_sorted_by(|a, b| a < b) {
            let mut sums = BTreeMap::new();
            for (column, value) in self.indices.drain(start..).zip(self.values.drain(start..)) {
                *sums.entry(column).or_insert(0.0) += value;
            }
            self.indices.extend(sums.keys());
            self.values.extend(sums.values());
        }
        self.starts.push(self.values.len());
    }

    pub fn nrows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// All stored values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The stored `(column, value)` entries of a row.
    #[inline(always)]
    pub fn row(&self, index: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone + '_ {
        let span = self.starts[index]..self.starts[index + 1];
        self.indices[span.clone()].iter().zip(&self.values[span]).map(|(&j, &v)| (j as usize, v))
    }

    /// The stored values of a row, to change in place.
    pub fn row_values_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[self.starts[index]..self.starts[index + 1]]
    }

    /// The listed rows, in that order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut out = Self::new(self.columns);
        indices.into_iter().for_each(|i| out.push_row(self.row(i).map(|(j, v)| (j as u32, v))));
        out
    }

    fn view(&self) -> CsMatViewI<'_, f64, u32, usize> {
        CsMatViewI::new((self.nrows(), self.columns), &self.starts, &self.indices, &self.values)
    }

    pub fn transpose(&self) -> Self {
        let (starts, indices, values) = self.view().to_other_storage().into_raw_storage();
        Self { columns: self.nrows(), starts, indices, values }
    }

    /// The product with a dense matrix.
    pub fn matmul(&self, dense: View) -> Matrix {
        const BLOCK: usize = 256;
        let (sparse, dense) = (self.view(), dense.as_standard_layout());
        let mut out = rows::zeros((self.nrows(), dense.ncols()));
        out.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate().for_each(|(index, out)| {
            let block = sparse.slice_outer(index * BLOCK..index * BLOCK + out.nrows());
            sprs::prod::csr_mulacc_dense_rowmaj(block, dense.view(), out);
        });
        out
    }

    pub fn to_dense(&self) -> Matrix {
        rows::build((self.nrows(), self.columns), |i, out| self.row(i).for_each(|(j, v)| out[j] = v))
    }
}
