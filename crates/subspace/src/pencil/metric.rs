//! The coordinates in which a pencil's regulariser `R` is the identity.

use transom_linalg::{Cholesky, Matrix, matmul, rows};

/// How coordinates in which `R` is the identity map back to those of the features.
#[derive(Debug)]
pub(super) enum Metric {
    Identity,
    /// `R = L Lᵀ`.
    Regulariser(Cholesky),
    /// The kernel form on `Φ Φᵀ` is the primal form on `Φ` times this factor of `ΦᵀΦ`.
    Dual(Matrix),
}

impl Metric {
    /// Gaps between features, in the metric's coordinates.
    pub fn enter(&self, gaps: Matrix) -> Matrix {
        match self {
            Self::Identity => gaps,
            Self::Regulariser(factor) => factor.solve_lower(gaps),
            Self::Dual(factor) => matmul(gaps.t(), factor.view()).reversed_axes(),
        }
    }

    /// The directions on features for `vectors` of unit length.
    ///
    /// Each solution has unit length, as in the authors' code; the papers' `AᵀSA = I` would whiten the output.
    pub fn leave(&self, vectors: Matrix) -> Matrix {
        match self {
            Self::Identity => vectors,
            Self::Dual(factor) => matmul(factor.view(), vectors.view()),
            Self::Regulariser(factor) => {
                let mut directions = factor.solve_upper(vectors);
                rows::normalize_columns(&mut directions);
                directions
            }
        }
    }
}
