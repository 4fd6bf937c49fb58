//! Regularised least squares whose penalty has a fixed part and a low-rank part that changes each round.

use transom_core::Result;
use transom_linalg::{Cholesky, Matrix, gram, matmul};

/// Solves `(A + U Uᵀ) w = b` for a fixed `A` and `b`, by the Woodbury identity.
#[derive(Debug)]
pub(crate) struct Ridge {
    factor: Cholesky,
    /// `L⁻¹ b`, where `A = L Lᵀ`.
    half_solved: Matrix,
}

impl Ridge {
    pub fn new(fixed: Matrix, right: Matrix) -> Result<Self> {
        let factor = Cholesky::new(fixed)?;
        Ok(Self { half_solved: factor.solve_lower(right), factor })
    }

    /// The solution with no low-rank part.
    pub fn plain(&self) -> Matrix {
        self.factor.solve_upper(self.half_solved.clone())
    }

    /// The solution for `U = gaps`.
    pub fn solve(&self, gaps: Matrix) -> Result<Matrix> {
        let gaps = self.factor.solve_lower(gaps);
        let inner = Cholesky::new(gram(gaps.view()) + Matrix::eye(gaps.ncols()))?;
        let correction = matmul(gaps.view(), inner.solve(matmul(gaps.t(), self.half_solved.view())).view());
        Ok(self.factor.solve_upper(&self.half_solved - &correction))
    }
}
