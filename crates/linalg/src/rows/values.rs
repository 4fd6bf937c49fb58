//! Lengths, scalings and extremes of rows.

use rayon::prelude::*;

use crate::by_rows::{block, for_each, row};
use crate::matrix::{Matrix, View};
use crate::simd;

/// Scales `row` to unit length. A zero row stays zero.
#[inline(always)]
pub fn unit(row: &mut [f64]) {
    let mut length = simd::dot(row, row).sqrt();
    if !(1e-140..1e140).contains(&length) {
        length = row.iter().fold(0.0, |length, v| v.hypot(length));
    }
    if length > f64::MIN_POSITIVE {
        row.iter_mut().for_each(|v| *v *= 1.0 / length);
    }
}

/// Scales each row to unit length.
pub fn normalize(matrix: &mut Matrix) {
    for_each(
        matrix,
        #[inline(always)]
        |_, row| unit(row),
    );
}

/// Replaces each row by its softmax.
pub fn softmax(mut matrix: Matrix) -> Matrix {
    for_each(
        &mut matrix,
        #[inline(always)]
        |_, row| _ = simd::softmax(row),
    );
    matrix
}

/// `matrix + amount · I`.
pub fn plus_identity(mut matrix: Matrix, amount: f64) -> Matrix {
    matrix.diag_mut().mapv_inplace(|value| value + amount);
    matrix
}

/// The largest magnitude, which is NaN if a value is.
pub fn largest(matrix: View) -> f64 {
    // The bits of magnitudes have their order, with NaN above infinity, and integers compare in vectors.
    let top = |top: u64, value: &f64| value.abs().to_bits().max(top);
    let of_piece = |piece: &[f64]| {
        simd::dispatch(
            #[inline(always)]
            || piece.iter().fold(0, top),
        )
    };
    f64::from_bits(match matrix.as_slice_memory_order() {
        Some(values) => values.par_chunks(2 * block(1)).map(of_piece).max().unwrap_or(0),
        None => matrix.fold(0, top),
    })
}

/// Whether no value is NaN or infinite.
pub fn all_finite(matrix: View) -> bool {
    largest(matrix).is_finite()
}

/// The squared length of each row.
pub fn squared_lengths(matrix: View) -> Vec<f64> {
    matrix.rows().into_iter().map(|row| row.dot(&row)).collect()
}

/// The position of each row's largest value; the first of equals.
pub fn argmax(matrix: View) -> Vec<usize> {
    let matrix = matrix.as_standard_layout();
    (0..matrix.nrows()).map(|i| simd::argmax(row(matrix.view(), i))).collect()
}
