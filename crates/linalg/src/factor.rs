//! The singular value and QR decompositions, and what every factorisation can fail with.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{householder, qr, svd};
use faer::{Conj, Mat, Par};

use crate::bridge::{owned, view};
use crate::matrix::{Matrix, Vector, View};
use crate::rows;

/// A factorisation that could not be computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum FactorError {
    #[error("a matrix that should be positive definite is not, to working precision")]
    NotPositive,
    #[error("the computation overflowed")]
    NotFinite,
    #[error("a matrix decomposition did not converge")]
    NoConvergence,
}

type Result<T> = std::result::Result<T, FactorError>;

/// The largest magnitude in `a`, or 1 for a zero matrix.
pub(crate) fn magnitude(a: View) -> Result<f64> {
    let largest = rows::largest(a);
    if !largest.is_finite() {
        return Err(FactorError::NotFinite);
    }
    Ok(if largest > f64::MIN_POSITIVE { largest } else { 1.0 })
}

/// The thin singular value decomposition `u · diag(values) · vᵀ`, largest value first.
#[derive(Debug, Clone)]
pub struct Svd {
    pub u: Matrix,
    pub values: Vector,
    pub v: Matrix,
}

impl Svd {
    pub fn new(a: View) -> Result<Self> {
        magnitude(a)?;
        let (m, n) = a.dim();
        let size = m.min(n);
        let (mut values, mut u, mut v) =
            (faer::diag::Diag::zeros(size), Mat::zeros(m, size), Mat::zeros(n, size));
        let thin = svd::ComputeSvdVectors::Thin;
        let mut buffer =
            MemBuffer::new(svd::svd_scratch::<f64>(m, n, thin, thin, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut buffer);
        svd::svd(
            view(a),
            values.as_mut(),
            Some(u.as_mut()),
            Some(v.as_mut()),
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|_| FactorError::NoConvergence)?;
        Ok(Self {
            u: owned(u.as_ref()),
            values: values.column_vector().iter().copied().collect(),
            v: owned(v.as_ref()),
        })
    }
}

/// Orthonormal columns whose span holds those of `a`, by Householder QR: `min(rows, columns)` of them.
pub fn orthonormalize(a: View) -> Matrix {
    let (m, n) = a.dim();
    let size = m.min(n);
    if size == 0 {
        return Matrix::zeros((m, 0));
    }
    let mut packed = view(a).to_owned();
    let block = qr::no_pivoting::factor::recommended_block_size::<f64>(m, n);
    let mut factors = Mat::zeros(block, size);
    let scratch =
        qr::no_pivoting::factor::qr_in_place_scratch::<f64>(m, n, block, Par::Seq, Default::default()).or(
            householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(m, block, size),
        );
    let mut buffer = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut buffer);
    qr::no_pivoting::factor::qr_in_place(
        packed.as_mut(),
        factors.as_mut(),
        Par::Seq,
        stack,
        Default::default(),
    );
    let mut q = Mat::identity(m, size);
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        packed.as_ref().subcols(0, size),
        factors.as_ref(),
        Conj::No,
        q.as_mut(),
        Par::Seq,
        stack,
    );
    owned(q.as_ref())
}
