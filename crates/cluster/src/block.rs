//! Work on one block of rows. Its scores have a row per component and a column per row of data, which
//! keeps the vector lanes full however few the components are.

use std::f64::consts::TAU;

use transom_linalg::{Matrix, Vector, View, matmul_into, rows, simd};

/// Rows per piece of parallel work.
pub(crate) const BLOCK: usize = 256;

/// The rows as `(d, d²)` with `d = x − origin`: log densities and EM's sums are both linear in these.
pub(crate) fn moments(block: View, origin: &[f64]) -> Matrix {
    let (block, width) = (block.as_standard_layout(), origin.len());
    let mut moments = Matrix::zeros((block.nrows(), 2 * width));
    let out = moments.as_slice_mut().expect("the layout is standard").chunks_exact_mut(2 * width);
    simd::dispatch(
        #[inline(always)]
        || {
            for (i, out) in out.enumerate() {
                let (gaps, squares) = out.split_at_mut(width);
                let values = rows::row(block.view(), i).iter().zip(origin);
                for ((gap, square), (x, origin)) in gaps.iter_mut().zip(squares).zip(values) {
                    (*gap, *square) = (x - origin, (x - origin) * (x - origin));
                }
            }
        },
    );
    moments
}

/// The weighted log densities of diagonal components, as a linear function of [`moments`].
#[derive(Debug)]
pub(crate) struct Quadratic {
    coefficients: Matrix,
    constants: Vector,
}

impl Quadratic {
    pub(crate) fn new(weights: &Vector, means: View, variances: View, origin: &[f64]) -> Self {
        let (count, width) = means.dim();
        let (means, variances) = (means.as_standard_layout(), variances.as_standard_layout());
        let mut coefficients = Matrix::zeros((count, 2 * width));
        let mut constants = weights.mapv(f64::ln);
        simd::dispatch(
            #[inline(always)]
            || {
                for (k, row) in coefficients.rows_mut().into_iter().enumerate() {
                    let (linear, square) = row.into_slice().expect("rows are contiguous").split_at_mut(width);
                    let (mean, variances) = (rows::row(means.view(), k), rows::row(variances.view(), k));
                    let terms = mean.iter().zip(origin).zip(variances);
                    for ((linear, square), ((mean, origin), variance)) in
                        linear.iter_mut().zip(square).zip(terms)
                    {
                        let precision = 1.0 / variance;
                        (*linear, *square) = ((mean - origin) * precision, -0.5 * precision);
                    }
                    let distance = simd::weighted_squares(linear, variances);
                    constants[k] -= 0.5 * (distance + simd::sum_of_logs(variances) + width as f64 * TAU.ln());
                }
            },
        );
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
