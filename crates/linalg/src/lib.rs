//! Dense and sparse linear algebra whose results do not depend on the thread count.
//!
//! Matrices are row-major `ndarray` arrays with one sample a row. faer does the heavy work on views
//! of them without a copy, and picks vector instructions at run time. Work is cut into pieces by its
//! shape alone and summed in a fixed order, so every thread count gives the same bits.
//!
//! A routine is written here only where it makes some whole fit 1.3 times as fast as the usual library does, or where
//! the library would slow a benchmark by more than a tenth. Each says what it gains, on two cores of an AMD EPYC. faer
//! is compared on one thread, since it does not promise the same bits on several. docs/speed.md has the method.

mod bridge;
mod by_rows;
mod cholesky;
mod eigen;
mod factor;
mod lbfgs;
mod matrix;
mod median;
mod numbers;
mod pivoted;
mod product;
pub mod random;
pub mod rows;
pub mod simd;
mod sparse;

pub use cholesky::Cholesky;
pub use eigen::{Eigen, Reduction, Tridiagonal};
pub use factor::{FactorError, Svd, orthonormalize};
pub use lbfgs::Lbfgs;
pub use matrix::{Matrix, Vector, View};
pub use median::{column_medians, median};
pub use numbers::Numbers;
pub use pivoted::{Pivots, root};
pub use product::{add_product, gram, matmul, matmul_into, sum_blocks, symmetric_product};
pub use sparse::Csr;
