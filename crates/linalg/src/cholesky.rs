//! The Cholesky factorisation, a panel of columns at a time so that threads share the work.
//!
//! faer factors each panel's corner. Against its own whole factorisation, MEDA on USPS-MNIST is 1.2 to 1.3 times as fast.

use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use ndarray::{Axis, s};
use rayon::prelude::*;

use crate::bridge::{view, view_mut};
use crate::factor::{FactorError, magnitude};
use crate::matrix::{Matrix, View};
use crate::product::{by_columns, gram, matmul_into, mirror, piece};

type Result<T> = std::result::Result<T, FactorError>;

/// Columns in a panel.
pub(crate) const PANEL: usize = 96;

/// The factor `L` of a positive definite matrix `L Lᵀ`.
#[derive(Debug, Clone)]
pub struct Cholesky {
    /// Entries above the diagonal are never read.
    pub(crate) lower: Matrix,
}

impl Cholesky {
    pub fn new(symmetric: Matrix) -> Result<Self> {
        magnitude(symmetric.view())?;
        let (n, mut lower) = (symmetric.nrows(), symmetric);
        for done in (0..n).step_by(PANEL) {
            let panel = done..n.min(done + PANEL);
            let mut corner = lower.slice(s![panel.clone(), panel.clone()]).to_owned();
            corner -= &gram(lower.slice(s![panel, ..done]).t());
            let scratch = llt::factor::cholesky_in_place_scratch::<f64>(PANEL, Par::Seq, Default::default());
            llt::factor::cholesky_in_place(
                view_mut(corner.view_mut().reversed_axes()),
                Default::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
                Default::default(),
            )
            .map_err(|_| FactorError::NotPositive)?;
            finish_panel(&mut lower, done, corner.t());
        }
        Ok(Self { lower })
    }

    /// `L⁻¹ b`.
    pub fn solve_lower(&self, b: Matrix) -> Matrix {
        by_columns(b, |b| solve_lower_triangular_in_place(view(self.lower.view()), b, Par::Seq))
    }

    /// `L⁻ᵀ b`.
    pub fn solve_upper(&self, b: Matrix) -> Matrix {
        by_columns(b, |b| solve_upper_triangular_in_place(view(self.lower.t()), b, Par::Seq))
    }

    /// `(L Lᵀ)⁻¹ b`.
    pub fn solve(&self, b: Matrix) -> Matrix {
        self.solve_upper(self.solve_lower(b))
    }

    /// `L⁻¹ symmetric L⁻ᵀ`.
    pub fn whiten(&self, symmetric: Matrix) -> Matrix {
        let mut out = self.solve_lower(self.solve_lower(symmetric.reversed_axes()).reversed_axes());
        mirror(out.view_mut());
        out
    }
}

/// Turns the columns that follow the first `done` from the matrix's into the factor's, given the triangle at their top.
pub(crate) fn finish_panel(lower: &mut Matrix, done: usize, corner: View) {
    let end = done + corner.nrows();
    for (i, row) in corner.rows().into_iter().enumerate() {
        lower.slice_mut(s![done + i, done..=done + i]).assign(&row.slice(s![..=i]));
    }
    let (top, mut below) = lower.slice_mut(s![done.., ..end]).split_at(Axis(0), corner.nrows());
    let size = piece(below.nrows(), 512).max(64);
    below.axis_chunks_iter_mut(Axis(0), size).into_par_iter().for_each(|band| {
        let (known, mut panel) = band.split_at(Axis(1), done);
        matmul_into(panel.view_mut(), known.view(), top.slice(s![.., ..done]).t(), -1.0);
        solve_lower_triangular_in_place(view(corner), view_mut(panel.reversed_axes()), Par::Seq);
    });
}
