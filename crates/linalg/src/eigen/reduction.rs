//! A dense symmetric matrix in tridiagonal form, and the way between the two bases.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{householder, qr};
use faer::{Conj, Mat, Par};

use super::householder::{STRIP, tridiagonalize};
use super::pairs::Eigen;
use super::tridiagonal::Tridiagonal;
use crate::bridge::view;
use crate::factor::{FactorError, magnitude};
use crate::matrix::{Matrix, View};
use crate::product::by_columns;

/// A symmetric matrix as `Q T Qᵀ`, where `T` is tridiagonal and `Q` a product of Householder reflections.
#[derive(Debug)]
pub struct Reduction {
    pub band: Tridiagonal,
    /// The reflections' vectors lie below the subdiagonal.
    packed: Mat<f64>,
    factors: Mat<f64>,
}

impl Reduction {
    pub fn new(symmetric: View) -> Result<Self, FactorError> {
        let (n, scale) = (symmetric.nrows(), magnitude(symmetric)?);
        let order = n.next_multiple_of(STRIP);
        let mut packed = Mat::zeros(order, order);
        let symmetric = if symmetric.is_standard_layout() { symmetric.t() } else { symmetric.view() };
        faer::zip!(packed.get_mut(..n, ..n), view(symmetric))
            .for_each(|faer::unzip!(out, value)| *out = value * (1.0 / scale));
        let block = qr::no_pivoting::factor::recommended_block_size::<f64>(n, n).min(64);
        let factors = tridiagonalize(&mut packed, n, block);
        let diagonal = (0..n).map(|i| packed[(i, i)]).collect();
        let band = Tridiagonal::new(diagonal, (1..n).map(|i| packed[(i, i - 1)]), scale);
        Ok(Self { band, packed, factors })
    }

    /// The first `count` eigenpairs of the dense matrix.
    pub(super) fn leading(&self, count: usize) -> Result<Eigen, FactorError> {
        let Eigen { values, vectors } = self.band.leading(count)?;
        Ok(Eigen { values, vectors: self.restore(vectors) })
    }

    /// `Qᵀ columns`.
    pub fn reduce(&self, columns: Matrix) -> Matrix {
        self.reflect(
            columns,
            householder::apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj,
        )
    }

    /// `Q columns`.
    pub fn restore(&self, columns: Matrix) -> Matrix {
        self.reflect(columns, householder::apply_block_householder_sequence_on_the_left_in_place_with_conj)
    }

    fn reflect(&self, columns: Matrix, apply: Reflect) -> Matrix {
        let (block, moved) = self.factors.shape();
        if moved == 0 {
            return columns;
        }
        by_columns(columns, |piece| {
            let scratch = householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
                moved,
                block,
                piece.ncols(),
            );
            apply(
                self.packed.submatrix(1, 0, moved, moved),
                self.factors.as_ref(),
                Conj::No,
                piece.subrows_mut(1, moved),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
            );
        })
    }
}

type Reflect = fn(faer::MatRef<f64>, faer::MatRef<f64>, Conj, faer::MatMut<f64>, Par, &mut MemStack);
