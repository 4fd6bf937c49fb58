//! Sums, moments and scalings of columns, taken a row at a time.

use ndarray::{ArrayView1, Axis, s};

use crate::by_rows::{block, for_each, one_hot, row};
use crate::matrix::{Matrix, Vector, View};
use crate::product::{matmul, sum_blocks};
use crate::simd;

/// Replaces each column by its softmax, on the calling thread, and returns the sum of the columns' log totals.
/// With few rows this keeps the vectors full, as [`super::softmax`] of the transpose would not.
pub fn softmax_columns(matrix: &mut Matrix) -> f64 {
    /// A value this far below its column's largest takes no share.
    const NEGLIGIBLE: f64 = -40.0;
    let length = matrix.ncols();
    let values = matrix.as_slice_mut().expect("the layout is standard");
    let (mut tops, mut totals) = (vec![f64::NEG_INFINITY; length], vec![0.0; length]);
    simd::dispatch(
        #[inline(always)]
        || {
            for row in values.chunks_exact(length) {
                for (top, &v) in tops.iter_mut().zip(row) {
                    *top = if v > *top { v } else { *top };
                }
            }
            for row in values.chunks_exact_mut(length) {
                for ((v, top), total) in row.iter_mut().zip(&tops).zip(&mut totals) {
                    let gap = *v - top;
                    *v = if gap < NEGLIGIBLE { 0.0 } else { simd::exp(gap) };
                    *total += *v;
                }
            }
            // Unlike the fast logarithm, this term passes on a NaN.
            let logs = simd::sum_of_logs(&totals) + 0.0 * simd::sum(&totals);
            totals.iter_mut().for_each(|total| *total = 1.0 / *total);
            for row in values.chunks_exact_mut(length) {
                row.iter_mut().zip(&totals).for_each(|(v, scale)| *v *= scale);
            }
            simd::sum(&tops) + logs
        },
    )
}

/// The mean row of each class, and the size of each.
pub fn class_means(matrix: View, labels: &[usize], classes: usize) -> (Matrix, Vector) {
    let members = one_hot(labels, classes);
    let counts = members.sum_axis(Axis(0));
    (matmul(members.t(), matrix) / counts.mapv(|count| count.max(1.0)).insert_axis(Axis(1)), counts)
}

/// Scales each column to unit length.
pub fn normalize_columns(matrix: &mut Matrix) {
    let squares = sum_of(matrix.view(), |_, v| v * v);
    scale_columns(matrix, &squares.mapv(|square| if square > 0.0 { 1.0 / square.sqrt() } else { 1.0 }));
}

/// Makes each column's largest entry positive, so that directions whose sign is arbitrary always have the same one.
pub fn orient_columns(matrix: &mut Matrix) {
    let mut tops = vec![0.0f64; matrix.ncols()];
    let values = matrix.as_standard_layout();
    simd::dispatch(
        #[inline(always)]
        || {
            for i in 0..values.nrows() {
                for (top, &v) in tops.iter_mut().zip(row(values.view(), i)) {
                    *top = if v.abs() > top.abs() { v } else { *top };
                }
            }
        },
    );
    scale_columns(matrix, &Vector::from(tops).signum());
}

/// Multiplies each column by its factor.
pub fn scale_columns(matrix: &mut Matrix, factors: &Vector) {
    let factors = factors.to_vec();
    for_each(
        matrix,
        #[inline(always)]
        |_, row| row.iter_mut().zip(&factors).for_each(|(v, factor)| *v *= factor),
    );
}

/// The sum of the rows, each times its weight. `ndarray`'s own product would walk down the columns.
pub fn combination(weights: ArrayView1<f64>, matrix: View) -> Vector {
    matmul(weights.insert_axis(Axis(0)), matrix).index_axis_move(Axis(0), 0)
}

/// The sum down each column of `term(column, value)`.
pub fn sum_of(matrix: View, term: impl Fn(usize, f64) -> f64 + Sync) -> Vector {
    accumulate(
        matrix,
        #[inline(always)]
        |sums, row| sums.iter_mut().zip(row).enumerate().for_each(|(j, (sum, &v))| *sum += term(j, v)),
    )
}

/// What `add` adds to a row of zeros, called with each row in turn.
fn accumulate(matrix: View, add: impl Fn(&mut [f64], &[f64]) + Sync) -> Vector {
    let width = matrix.ncols();
    let sums = sum_blocks(matrix.nrows(), block(width), (1, width), |range, sums| {
        let sums = sums.as_slice_mut().expect("the layout is standard");
        let piece = matrix.slice(s![range, ..]);
        let piece = piece.as_standard_layout();
        let rows = piece.as_slice().expect("the layout is standard").chunks_exact(width.max(1));
        simd::dispatch(
            #[inline(always)]
            || {
                for row in rows {
                    add(sums, row);
                }
            },
        );
    });
    sums.index_axis_move(Axis(0), 0)
}

/// The mean of each column.
pub fn mean(matrix: View) -> Vector {
    sum_of(matrix, |_, v| v) / matrix.nrows().max(1) as f64
}

/// Each column's mean and mean squared deviation, with a weight for each row, in one pass over contiguous rows.
pub fn weighted_moments(matrix: View, weights: &[f64]) -> (Vector, Vector) {
    let (width, total) = (matrix.ncols(), weights.iter().sum::<f64>().max(f64::MIN_POSITIVE));
    // Deviations from one of the rows are on the scale of the spread, whatever the common offset.
    let origin =
        if matrix.nrows() > 0 { matrix.row(simd::argmax(weights)).to_vec() } else { vec![0.0; width] };
    let sums = sum_blocks(matrix.nrows(), block(width), (2, width), |range, sums| {
        let (sums, squares) = sums.as_slice_mut().expect("the layout is standard").split_at_mut(width);
        simd::dispatch(
            #[inline(always)]
            || {
                for i in range {
                    let (weight, values) = (weights[i], row(matrix, i).iter().zip(&origin));
                    for ((sum, square), (value, origin)) in sums.iter_mut().zip(&mut *squares).zip(values) {
                        let gap = value - origin;
                        (*sum, *square) = (*sum + weight * gap, *square + weight * gap * gap);
                    }
                }
            },
        );
    }) / total;
    let variance =
        (&sums.row(1) - sums.row(0).pow2()).mapv(|variance| if variance < 0.0 { 0.0 } else { variance });
    (&sums.row(0) + Vector::from(origin), variance)
}

/// As [`weighted_moments`], with equal weights.
pub fn moments(matrix: View) -> (Vector, Vector) {
    weighted_moments(matrix.as_standard_layout().view(), &vec![1.0; matrix.nrows()])
}

/// The mean squared distance of the rows from their mean.
pub fn total_variance(matrix: View) -> f64 {
    moments(matrix).1.sum()
}
