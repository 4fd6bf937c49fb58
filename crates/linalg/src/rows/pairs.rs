//! Products and distances of all pairs of rows, or of columns.

use ndarray::s;

use super::columns::mean;
use super::values::squared_lengths;
use crate::by_rows::{centered, for_each};
use crate::matrix::{Matrix, Vector, View};
use crate::product::{gram, matmul};

/// The scatter `Σ (x − mean)(x − mean)ᵀ` of the rows, without a centred copy of them all.
pub fn scatter(matrix: View, mean: &Vector) -> Matrix {
    if is_far(matrix, mean) {
        return gram_of(matrix.dim(), |range| centered(matrix.slice(s![range, ..]), mean));
    }
    let (mut products, mean, count) = (gram(matrix), mean.to_vec(), matrix.nrows() as f64);
    for_each(
        &mut products,
        #[inline(always)]
        |i, row| row.iter_mut().zip(&mean).for_each(|(product, other)| *product -= mean[i] * other * count),
    );
    products
}

/// The inner products of the rows with each other, once their `mean` is taken from them.
pub fn centered_products(matrix: View, mean: &Vector) -> Matrix {
    if is_far(matrix, mean) {
        return gram(centered(matrix, mean).t());
    }
    let mut products = gram(matrix.t());
    let means = self::mean(products.view());
    let offsets = (&means - means.mean().unwrap_or(0.0) / 2.0).to_vec();
    for_each(&mut products, |i, row| {
        row.iter_mut().zip(&offsets).for_each(|(product, offset)| *product -= offset + offsets[i]);
    });
    products
}

/// Whether the rows lie so far from the origin, for their spread, that products of them as they are would lose digits.
fn is_far(matrix: View, mean: &Vector) -> bool {
    let some = matrix.slice(s![..matrix.nrows().min(8), ..]);
    mean.dot(mean) * some.nrows() as f64 >= 4.0 * (&some - mean).pow2().sum()
}

/// `AᵀA` for the matrix of this `shape` that `rows` makes, some thousand rows at a time.
pub fn gram_of((count, width): (usize, usize), rows: impl Fn(std::ops::Range<usize>) -> Matrix) -> Matrix {
    const BLOCK: usize = 4096;
    let parts = (0..count).step_by(BLOCK).map(|start| gram(rows(start..count.min(start + BLOCK)).view()));
    parts.reduce(|total, part| total + part).unwrap_or_else(|| Matrix::zeros((width, width)))
}

/// Squared distances from each row of `a` to each row of `b`, by one matrix product.
pub fn squared_distances(a: View, b: View) -> Matrix {
    // Centring keeps a large common offset from swamping the differences.
    let center = mean(b);
    let (a, b) = (centered(a, &center), centered(b, &center));
    let (a_lengths, b_lengths) = (squared_lengths(a.view()), squared_lengths(b.view()));
    let mut out = matmul(a.view(), b.t());
    for_each(
        &mut out,
        #[inline(always)]
        |i, row| {
            let a = a_lengths[i];
            row.iter_mut().zip(&b_lengths).for_each(|(v, b)| *v = (a + b - 2.0 * *v).max(0.0));
        },
    );
    out
}
