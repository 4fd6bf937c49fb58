//! Factorisations of dense matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::{llt, llt_pivoting};
use faer::linalg::{evd, householder, qr, svd, triangular_solve};
use faer::{Conj, Mat, Par};
use ndarray::{Axis, s};
use rayon::prelude::*;

use crate::bridge::{owned, view, view_mut};
use crate::{Matrix, Vector, View};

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
fn magnitude(a: View) -> Result<f64> {
    let (largest, check) =
        a.fold((0.0f64, 0.0), |(largest, check), v| (largest.max(v.abs()), check + v * 0.0));
    if check.is_nan() {
        return Err(FactorError::NotFinite);
    }
    Ok(if largest > f64::MIN_POSITIVE { largest } else { 1.0 })
}

/// Eigenpairs of a symmetric matrix, largest value first, one vector a column.
#[derive(Debug, Clone)]
pub struct Eigen {
    pub values: Vector,
    pub vectors: Matrix,
}

impl Eigen {
    pub fn new(symmetric: View) -> Result<Self> {
        let n = symmetric.nrows();
        let scale = magnitude(symmetric)?;
        let scaled = &symmetric / scale;
        let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), Mat::zeros(n, n));
        if n > 0 {
            let wanted = evd::ComputeEigenvectors::Yes;
            let scratch = evd::self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, Default::default());
            evd::self_adjoint_evd(
                view(scaled.t()),
                values.as_mut(),
                Some(vectors.as_mut()),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
                Default::default(),
            )
            .map_err(|_| FactorError::NoConvergence)?;
        }
        let values = values.column_vector().iter().rev().map(|v| v * scale).collect();
        Ok(Self { values, vectors: owned(vectors.as_ref().reverse_cols()) })
    }

    /// How many values of a positive semidefinite matrix stand clear of rounding error.
    pub fn rank(&self) -> usize {
        let floor =
            self.values.first().map_or(0.0, |top| top * 1e-15 * (self.vectors.nrows() as f64 + 100.0));
        self.values.iter().take_while(|&&value| value > floor.max(0.0)).count()
    }

    /// Keeps the first `count` pairs.
    pub fn truncated(&self, count: usize) -> Self {
        let count = count.min(self.values.len());
        Self {
            values: self.values.slice(s![..count]).to_owned(),
            vectors: self.vectors.slice(s![.., ..count]).to_owned(),
        }
    }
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
        self.by_columns(b, |b| {
            triangular_solve::solve_lower_triangular_in_place(view(self.upper.t()), b, Par::Seq)
        })
    }

    /// `L⁻ᵀ b`.
    pub fn solve_upper(&self, b: Matrix) -> Matrix {
        self.by_columns(b, |b| {
            triangular_solve::solve_upper_triangular_in_place(view(self.upper.view()), b, Par::Seq)
        })
    }

    /// `(L Lᵀ)⁻¹ b`.
    pub fn solve(&self, b: Matrix) -> Matrix {
        self.solve_upper(self.solve_lower(b))
    }

    fn by_columns(&self, mut b: Matrix, solve: impl Fn(faer::MatMut<f64>) + Sync) -> Matrix {
        let size = b.ncols().div_ceil(b.ncols().div_ceil(1024).max(1) * 2).max(32);
        b.axis_chunks_iter_mut(Axis(1), size).into_par_iter().for_each(|piece| solve(view_mut(piece)));
        b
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
    let factor = crate::rows::build((n, rank), |row, out| {
        let filled = rank.min(positions[row] + 1);
        ndarray::ArrayViewMut1::from(&mut out[..filled]).assign(&upper.slice(s![..filled, positions[row]]));
    });
    order.truncate(rank);
    Ok((factor, Pivots { rows: order, triangle: Cholesky { upper: upper.slice_move(s![..rank, ..rank]) } }))
}
