//! A matrix that is either dense or sparse.

use std::ops::Range;

use ndarray::s;

use crate::matrix::Matrix;
use crate::rows;
use crate::sparse::Csr;

/// A matrix in the form in which it arrived.
#[derive(Debug, Clone, PartialEq)]
pub enum Numbers {
    Dense(Matrix),
    Sparse(Csr),
}

impl Numbers {
    pub fn nrows(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.nrows(),
            Self::Sparse(matrix) => matrix.nrows(),
        }
    }

    pub fn ncols(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.ncols(),
            Self::Sparse(matrix) => matrix.ncols(),
        }
    }

    /// Whether no value is NaN or infinite.
    pub fn all_finite(&self) -> bool {
        match self {
            Self::Dense(matrix) => rows::all_finite(matrix.view()),
            Self::Sparse(matrix) => matrix.values().iter().all(|value| value.is_finite()),
        }
    }

    /// A copy of a run of rows.
    pub fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Dense(matrix) => Self::Dense(rows::copy(matrix.slice(s![range, ..]))),
            Self::Sparse(matrix) => Self::Sparse(matrix.select(range)),
        }
    }

    /// The listed rows, in that order.
    pub fn select(&self, indices: &[usize]) -> Self {
        match self {
            Self::Dense(matrix) => Self::Dense(rows::select(matrix.view(), indices)),
            Self::Sparse(matrix) => Self::Sparse(matrix.select(indices.iter().copied())),
        }
    }

    /// The rows of `self` and then those of `below`, which must be as wide. Sparse if either is.
    pub fn stack(&self, below: &Self) -> Self {
        if let (Self::Dense(top), Self::Dense(below)) = (self, below) {
            return Self::Dense(rows::stack(top.view(), below.view()));
        }
        let (mut out, mut entries) = (Csr::new(self.ncols()), Vec::new());
        for part in [self, below] {
            for i in 0..part.nrows() {
                part.for_each_nonzero(i, |j, v| entries.push((j as u32, v)));
                out.push_row(entries.drain(..));
            }
        }
        Self::Sparse(out)
    }

    /// Calls `visit` with the column and value of each entry of a row that is not zero.
    pub fn for_each_nonzero(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let visit = |(j, v): (usize, f64)| {
            if v != 0.0 {
                visit(j, v);
            }
        };
        match self {
            Self::Dense(matrix) => matrix.row(row).iter().copied().enumerate().for_each(visit),
            Self::Sparse(matrix) => matrix.row(row).for_each(visit),
        }
    }

    pub fn into_dense(self) -> Matrix {
        match self {
            Self::Dense(matrix) => rows::row_major(matrix),
            Self::Sparse(matrix) => matrix.to_dense(),
        }
    }
}
