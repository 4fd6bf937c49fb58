//! Dense and sparse linear algebra whose results do not depend on the thread count.
//!
//! Matrices are row-major `ndarray` arrays with one sample a row. faer does the heavy work on views
//! of them without a copy, and picks vector instructions at run time. Work is cut into pieces by its
//! shape alone and summed in a fixed order, so every thread count gives the same bits.

mod bridge;
mod cholesky;
mod eigen;
mod factor;
mod householder;
mod lanczos;
mod lbfgs;
mod median;
mod numbers;
mod pivoted;
mod product;
pub mod random;
pub mod rows;
pub mod simd;
mod sparse;
mod tridiagonal;

pub use cholesky::Cholesky;
pub use eigen::{Eigen, Reduction};
pub use factor::{FactorError, Svd, orthonormalize};
pub use lbfgs::Lbfgs;
pub use median::{column_medians, median};
pub use numbers::Numbers;
pub use pivoted::{Pivots, root};
pub use product::{add_product, gram, matmul, matmul_into, sum_blocks, symmetric_product};
pub use sparse::Csr;
pub use tridiagonal::Tridiagonal;

/// A row-major matrix with one sample a row.
pub type Matrix = ndarray::Array2<f64>;
/// A borrowed matrix of any layout.
pub type View<'a> = ndarray::ArrayView2<'a, f64>;
/// A vector.
pub type Vector = ndarray::Array1<f64>;
