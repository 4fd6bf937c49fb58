//! Eigenpairs of dense symmetric matrices: by way of their tridiagonal form, or by iteration where few are wanted.

mod bisection;
mod householder;
mod lanczos;
mod pairs;
mod reduction;
mod tridiagonal;

pub use pairs::Eigen;
pub use reduction::Reduction;
pub use tridiagonal::Tridiagonal;

use crate::factor::FactorError;
use crate::matrix::View;

impl Eigen {
    /// Every pair of a symmetric matrix.
    pub fn new(symmetric: View) -> Result<Self, FactorError> {
        Reduction::new(symmetric)?.leading(symmetric.nrows())
    }

    /// The first `count` pairs of a positive semidefinite matrix.
    pub fn leading(symmetric: View, count: usize) -> Result<Self, FactorError> {
        lanczos::leading(symmetric, count)?.map_or_else(|| Reduction::new(symmetric)?.leading(count), Ok)
    }

    /// As [`Self::leading`], and no more pairs than the rank.
    pub fn positive(symmetric: View, count: usize) -> Result<Self, FactorError> {
        let eigen = match lanczos::leading(symmetric, count)? {
            Some(eigen) => eigen,
            None => {
                // The zeros past the rank are a repeated value, which would call for the slow way.
                let reduction = Reduction::new(symmetric)?;
                let most = if 2 * count > symmetric.nrows() { reduction.band.rank() } else { count };
                reduction.leading(count.min(most))?
            }
        };
        let rank = eigen.rank();
        Ok(eigen.truncated(rank))
    }

    /// Whether [`Self::leading`] does without the tridiagonal form, for so few pairs of so large a matrix.
    pub fn iterates(size: usize, count: usize) -> bool {
        lanczos::is_quicker(size, count)
    }
}
