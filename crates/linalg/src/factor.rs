//! Factorisations of dense matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::{llt, llt_pivoting};
use faer::linalg::{householder, qr, svd, triangular_solve};
use faer::{Conj, Mat, Par};
use ndarray::{Axis, s};
use rayon::prelude::*;

use crate::bridge::{by_columns, owned, view, view_mut};
use crate::product::{mirror, piece};
use crate::{Matrix, Vector, View, simd};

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
    // The bits of magnitudes have their order, with NaN above infinity, and integers compare in vectors.
    let largest = f64::from_bits(simd::dispatch(
        #[inline(always)]
        || match a.as_slice_memory_order() {
            Some(values) => values.iter().fold(0, |top, v| v.abs().to_bits().max(top)),
            None => a.fold(0, |top, v| v.abs().to_bits().max(top)),
        },
    ));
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

/// The factor `L` of a positive definite matrix `L Lᵀ`.
#[derive(Debug, Clone)]
pub struct Cholesky {
    /// `Lᵀ`. Entries below the diagonal are never read.
    upper: Matrix,
}

impl Cholesky {
    pub fn new(symmetric: Matrix) -> Result<Self> {
        magnitude(symmetric.view())?;
        let mut upper = symmetric;
        let scratch =
            llt::factor::cholesky_in_place_scratch::<f64>(upper.nrows(), Par::Seq, Default::default());
        llt::factor::cholesky_in_place(
            view_mut(upper.view_mut().reversed_axes()),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| FactorError::NotPositive)?;
        Ok(Self { upper })
    }

    /// `L⁻¹ b`.
    pub fn solve_lower(&self, b: Matrix) -> Matrix {
        by_columns(b, |b| {
            triangular_solve::solve_lower_triangular_in_place(view(self.upper.t()), b, Par::Seq)
        })
    }

    /// `L⁻ᵀ b`.
    pub fn solve_upper(&self, b: Matrix) -> Matrix {
        by_columns(b, |b| {
            triangular_solve::solve_upper_triangular_in_place(view(self.upper.view()), b, Par::Seq)
        })
    }

    /// `(L Lᵀ)⁻¹ b`.
    pub fn solve(&self, b: Matrix) -> Matrix {
        self.solve_upper(self.solve_lower(b))
    }

    /// `L⁻¹ symmetric L⁻ᵀ`.
    pub fn whiten(&self, symmetric: Matrix) -> Matrix {
        let mut out = self.solve_lower(symmetric.reversed_axes()).reversed_axes();
        // The result is symmetric, so the second solve stops at the diagonal.
        let size = piece(out.ncols(), 256);
        let bands: Vec<_> = out.axis_chunks_iter_mut(Axis(1), size).enumerate().collect();
        bands.into_par_iter().rev().with_max_len(1).for_each(|(index, band)| {
            let end = index * size + band.ncols();
            let (lower, top) =
                (self.upper.slice(s![..end, ..end]).reversed_axes(), band.slice_move(s![..end, ..]));
            triangular_solve::solve_lower_triangular_in_place(view(lower), view_mut(top), Par::Seq);
        });
        mirror(out.view_mut().reversed_axes());
        out
    }
}

/// The pivot rows of a factor `F` of a positive semidefinite matrix `F Fᵀ`, which form a lower triangle.
#[derive(Debug, Clone)]
pub struct Pivots {
    pub rows: Vec<usize>,
    /// The Cholesky factor of the matrix restricted to `rows`.
    pub triangle: Cholesky,
}

/// A factor `F` of `symmetric = F Fᵀ` with as many columns as its rank, by Cholesky with diagonal pivoting.
pub fn root(symmetric: Matrix) -> Result<(Matrix, Pivots)> {
    magnitude(symmetric.view())?;
    let (n, mut upper) = (symmetric.nrows(), symmetric);
    upper.diag_mut().mapv_inplace(|v| v.max(0.0));
    let (mut order, mut positions, mut rank) = (vec![0usize; n], vec![0usize; n], 0);
    if upper.diag().iter().any(|&v| v > 0.0) {
        let scratch =
            llt_pivoting::factor::cholesky_in_place_scratch::<usize, f64>(n, Par::Seq, Default::default());
        let (info, _) = llt_pivoting::factor::cholesky_in_place(
            view_mut(upper.view_mut().reversed_axes()),
            &mut order,
            &mut positions,
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| FactorError::NotPositive)?;
        // Pivots this small are rounding error, and dividing by them would magnify it.
        rank = (0..info.rank).take_while(|&i| upper[[i, i]] > 1e-6 * upper[[0, 0]]).count();
    }
    // A few rows at a time, since each is a column of `upper`.
    let mut factor = Matrix::zeros((n, rank));
    let mut rows: Vec<_> = factor.rows_mut().into_iter().zip(positions).collect();
    rows.sort_unstable_by_key(|row| row.1);
    rows.par_chunks_mut(16).for_each(|rows| {
        for (column, pivot_row) in
            upper.rows().into_iter().enumerate().take(rank.min(rows[rows.len() - 1].1 + 1))
        {
            for (row, position) in rows.iter_mut().filter(|row| row.1 >= column) {
                row[column] = pivot_row[*position];
            }
        }
    });
    order.truncate(rank);
    Ok((factor, Pivots { rows: order, triangle: Cholesky { upper: upper.slice_move(s![..rank, ..rank]) } }))
}
