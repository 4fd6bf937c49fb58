//! Work on one block of rows. Its scores have a row per component and a column per row of data, which
//! keeps the vector lanes full however few the components are.

use std::f64::consts::TAU;

use transom_linalg::{Matrix, Vector, View, matmul_into, rows, simd};

use crate::{Covariance, Mixture};

/// Rows per piece of parallel work.
pub(crate) const BLOCK: usize = 256;
/// A component this far below a row's likeliest, in log density, takes no share of the row.
const NEGLIGIBLE: f64 = -40.0;

/// The rows as `(d, d²)` with `d = x − origin`: log densities and EM's sums are both linear in these.
pub(crate) fn moments(block: View, origin: &[f64]) -> Matrix {
    let (block, width) = (block.as_standard_layout(), origin.len());
    let mut moments = Vec::with_capacity(2 * block.len());
    simd::dispatch(
        #[inline(always)]
        || {
            for row in block.as_slice().expect("the layout is standard").chunks_exact(width) {
                moments.extend(row.iter().zip(origin).map(|(x, o)| x - o));
                moments.extend(row.iter().zip(origin).map(|(x, o)| (x - o) * (x - o)));
            }
        },
    );
    Matrix::from_shape_vec((block.nrows(), 2 * width), moments).expect("each row gave two runs of values")
}

/// The weighted log densities of diagonal components, as a linear function of [`moments`].
pub(crate) struct Quadratic {
    coefficients: Matrix,
    constants: Vector,
}

impl Quadratic {
    pub(crate) fn new(mixture: &Mixture, origin: &[f64]) -> Self {
        let (count, width) = mixture.means.dim();
        let variances = match mixture.covariance {
            Covariance::Shared { variance } => Matrix::from_elem((count, width), variance).into(),
            _ => mixture.variances.as_standard_layout(),
        };
        let means = mixture.means.as_standard_layout();
        let mut coefficients = Matrix::zeros((count, 2 * width));
        let mut constants = mixture.weights.mapv(f64::ln);
        for (k, row) in coefficients.rows_mut().into_iter().enumerate() {
            let (linear, square) = row.into_slice().expect("rows are contiguous").split_at_mut(width);
            let (mean, variances) = (rows::row(means.view(), k), rows::row(variances.view(), k));
            let mut distance = 0.0;
            for j in 0..width {
                let (offset, precision) = (mean[j] - origin[j], 1.0 / variances[j]);
                (linear[j], square[j]) = (offset * precision, -0.5 * precision);
                distance += offset * linear[j];
            }
            constants[k] -= 0.5 * (distance + log_product(variances) + width as f64 * TAU.ln());
        }
        Self { coefficients, constants }
    }

    /// One row per component and one column per row of `moments`.
    pub(crate) fn log_densities(&self, moments: View) -> Matrix {
        let mut out = Matrix::zeros((self.constants.len(), moments.nrows()));
        out.rows_mut().into_iter().zip(&self.constants).for_each(|(mut row, &constant)| row.fill(constant));
        matmul_into(out.view_mut(), self.coefficients.view(), moments.t(), 1.0);
        out
    }
}

/// Turns each column of log densities into shares, and returns the sum of the columns' log totals.
pub(crate) fn normalize_columns(densities: &mut Matrix) -> f64 {
    let length = densities.ncols();
    let values = densities.as_slice_mut().expect("the layout is standard");
    let (mut tops, mut totals) = (vec![f64::NEG_INFINITY; length], vec![0.0; length]);
    simd::dispatch(
        #[inline(always)]
        || {
            for component in values.chunks_exact(length) {
                for (top, &v) in tops.iter_mut().zip(component) {
                    *top = if v > *top { v } else { *top };
                }
            }
            for component in values.chunks_exact_mut(length) {
                for ((v, top), total) in component.iter_mut().zip(&tops).zip(&mut totals) {
                    let gap = *v - top;
                    *v = if gap < NEGLIGIBLE { 0.0 } else { simd::exp(gap) };
                    *total += *v;
                }
            }
            let logs = log_product(&totals);
            totals.iter_mut().for_each(|total| *total = 1.0 / *total);
            for component in values.chunks_exact_mut(length) {
                component.iter_mut().zip(&totals).for_each(|(v, scale)| *v *= scale);
            }
            simd::sum(&tops) + logs
        },
    )
}

/// The sum of the logs of positive values, with one log for eight of them wherever their product is in range.
fn log_product(values: &[f64]) -> f64 {
    let log = |run: &[f64]| {
        if run.iter().all(|v| (1e-30..1e30).contains(v)) {
            run.iter().product::<f64>().ln()
        } else {
            run.iter().map(|v| v.ln()).sum()
        }
    };
    values.chunks(8).map(log).sum()
}

/// For each column of `scores`, the row of its largest value; the first of equals.
pub(crate) fn best_rows(scores: &Matrix) -> Vec<usize> {
    let (mut tops, mut best) = (vec![f64::NEG_INFINITY; scores.ncols()], vec![0; scores.ncols()]);
    simd::dispatch(
        #[inline(always)]
        || {
            for k in 0..scores.nrows() {
                for ((top, best), &v) in tops.iter_mut().zip(&mut best).zip(rows::row(scores.view(), k)) {
                    (*top, *best) = if v > *top { (v, k) } else { (*top, *best) };
                }
            }
        },
    );
    best
}
