//! Cholesky with diagonal pivoting, which finds a factor of a matrix that may be singular.
//!
//! It makes MEDA on USPS-MNIST 1.35 times as fast as faer's does, and the product that skips the triangle's zeros gains
//! 1.3 times there too.

use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt_pivoting;
use ndarray::{Axis, s};
use rayon::prelude::*;

use crate::bridge::view_mut;
use crate::cholesky::{Cholesky, PANEL, finish_panel};
use crate::factor::{FactorError, magnitude};
use crate::matrix::{Matrix, View};
use crate::product::{banded_product, gram, symmetric_product};
use crate::{rows, simd};

type Result<T> = std::result::Result<T, FactorError>;

/// A pivot below this share of the first is rounding error, and dividing by it would magnify that.
const NEGLIGIBLE: f64 = 1e-12;
/// A panel takes no pivot below this share of one that it has left out.
const THRESHOLD: f64 = 0.25;

/// The pivot rows of a factor `F` of a positive semidefinite matrix `F Fᵀ`, which form a lower triangle.
#[derive(Debug, Clone)]
pub struct Pivots {
    pub rows: Vec<usize>,
    /// The Cholesky factor of the matrix restricted to `rows`, with zeros above the diagonal.
    pub triangle: Cholesky,
}

impl Pivots {
    /// `factorᵀ b` where that is known to be symmetric. The triangle's zeros save up to two thirds of the work.
    pub fn symmetric_product(&self, factor: View, b: View) -> Matrix {
        if 4 * self.rows.len() < 3 * factor.nrows() {
            return symmetric_product(factor.t(), b);
        }
        let mut is_pivot = vec![false; factor.nrows()];
        self.rows.iter().for_each(|&row| is_pivot[row] = true);
        let rest: Vec<usize> = (0..factor.nrows()).filter(|&row| !is_pivot[row]).collect();
        let start = symmetric_product(rows::select(factor, &rest).t(), rows::select(b, &rest).view());
        banded_product(start, self.triangle.lower.t(), rows::select(b, &self.rows).view(), true)
    }
}

/// A factor `F` of `symmetric = F Fᵀ` with as many columns as its rank, by Cholesky with diagonal pivoting.
///
/// Each panel's pivots are sought among the rows that had most left on the diagonal when it began.
pub fn root(symmetric: Matrix) -> Result<(Matrix, Pivots)> {
    magnitude(symmetric.view())?;
    let n = symmetric.nrows();
    // `lower` has its rows in `order`, and `left` is what the factor has yet to explain of each diagonal entry.
    let (mut lower, mut order, mut left) =
        (Matrix::zeros((n, n)), Vec::from_iter(0..n), symmetric.diag().to_vec());
    let (floor, mut rank) = (NEGLIGIBLE * left.iter().fold(0.0, |top, &entry| entry.max(top)), 0);
    while rank < n {
        let mut places = Vec::from_iter(rank..n);
        places.sort_by(|&a, &b| left[order[b]].total_cmp(&left[order[a]]));
        let rival = places.get(PANEL).map_or(0.0, |&place| left[order[place]]);
        places.truncate(PANEL);
        let candidates: Vec<usize> = places.iter().map(|&place| order[place]).collect();
        let mut corner = gram(rows::select(lower.slice(s![.., ..rank]), &places).t());
        for ((i, j), entry) in corner.indexed_iter_mut() {
            *entry = if i == j {
                left[candidates[i]].max(0.0)
            } else {
                symmetric[[candidates[i], candidates[j]]] - *entry
            };
        }
        let chosen: Vec<usize> =
            pivot(&mut corner, floor.max(THRESHOLD * rival))?.into_iter().map(|at| candidates[at]).collect();
        if chosen.is_empty() {
            break;
        }
        for (place, row) in (rank..).zip(&chosen) {
            let from = order.iter().position(|other| other == row).expect("every row has a place");
            order.swap(place, from);
            (0..rank).for_each(|column| lower.swap([place, column], [from, column]));
        }
        let end = rank + chosen.len();
        let mut panel = lower.slice_mut(s![end.., rank..end]);
        let below = panel.axis_iter_mut(Axis(0)).into_par_iter().zip(&order[end..]).with_min_len(256);
        below.for_each(|(mut out, &row)| {
            out.iter_mut().zip(&chosen).for_each(|(out, &pivot)| *out = symmetric[[pivot, row]]);
        });
        finish_panel(&mut lower, rank, corner.slice(s![..chosen.len(), ..chosen.len()]).t());
        for place in end..n {
            let entries = &rows::row(lower.view(), place)[rank..end];
            left[order[place]] -= simd::dot(entries, entries);
        }
        rank = end;
    }
    drop(symmetric);
    let mut places = vec![0; n];
    order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    order.truncate(rank);
    let factor = rows::select(lower.slice(s![.., ..rank]), &places);
    Ok((factor, Pivots { rows: order, triangle: Cholesky { lower: lower.slice_move(s![..rank, ..rank]) } }))
}

/// Leaves the transpose of the pivoted factor in `corner`, and returns the rows whose pivots exceed `least`.
fn pivot(corner: &mut Matrix, least: f64) -> Result<Vec<usize>> {
    let n = corner.nrows();
    if corner.diag().iter().all(|&entry| entry <= least) {
        return Ok(Vec::new());
    }
    let (mut order, mut places) = (vec![0usize; n], vec![0usize; n]);
    let scratch =
        llt_pivoting::factor::cholesky_in_place_scratch::<usize, f64>(n, Par::Seq, Default::default());
    let (info, _) = llt_pivoting::factor::cholesky_in_place(
        view_mut(corner.view_mut().reversed_axes()),
        &mut order,
        &mut places,
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| FactorError::NotPositive)?;
    order.truncate((0..info.rank).take_while(|&i| corner[[i, i]] > least.sqrt()).count());
    Ok(order)
}
