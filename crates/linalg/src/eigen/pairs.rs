//! The result of an eigenproblem.

use ndarray::s;

use crate::matrix::{Matrix, Vector};

/// Eigenpairs of a symmetric matrix, largest value first, one vector a column.
#[derive(Debug, Clone)]
pub struct Eigen {
    pub values: Vector,
    pub vectors: Matrix,
}

impl Eigen {
    /// Below this, the values of a positive semidefinite matrix whose largest is `top` are rounding error.
    pub(super) fn floor(top: f64, size: usize) -> f64 {
        (top * 1e-15 * (size as f64 + 100.0)).max(0.0)
    }

    /// How many values of a positive semidefinite matrix stand clear of rounding error.
    pub fn rank(&self) -> usize {
        let floor = self.values.first().map_or(0.0, |&top| Self::floor(top, self.vectors.nrows()));
        self.values.iter().take_while(|&&value| value > floor).count()
    }

    /// Keeps the first `count` pairs.
    pub fn truncated(self, count: usize) -> Self {
        if count >= self.values.len() {
            return self;
        }
        Self {
            values: self.values.slice(s![..count]).to_owned(),
            vectors: self.vectors.slice(s![.., ..count]).to_owned(),
        }
    }
}
