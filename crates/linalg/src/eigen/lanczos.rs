//! The leading eigenpairs of a large positive semidefinite matrix, by block Lanczos iteration.
//!
//! PCA of 4,000 × 2,048 values is 1.3 times as fast as with faer's Lanczos, and 1.8 times as fast as with no iteration.

use ndarray::s;

use super::pairs::Eigen;
use super::reduction::Reduction;
use crate::factor::{FactorError, orthonormalize};
use crate::matrix::{Matrix, View};
use crate::product::matmul;
use crate::{random, rows};

/// Vectors added to the basis at a time. It is also the largest multiplicity that the iteration can see.
const BLOCK: usize = 8;
/// Each pair's residual, relative to its value.
const TOLERANCE: f64 = 1e-8;

/// Whether iteration beats the tridiagonal form, for `count` pairs of a matrix of this `size`.
pub(super) fn is_quicker(size: usize, count: usize) -> bool {
    count > 0 && size >= 10 * count + 350
}

/// `None` where the direct way is quicker, or needed because a value is repeated many times.
pub(super) fn leading(symmetric: View, count: usize) -> Result<Option<Eigen>, FactorError> {
    let size = symmetric.nrows();
    if !is_quicker(size, count) {
        return Ok(None);
    }
    let mut rng = random::rng(0, 0);
    // The basis has a vector a row, and `columns` the upper block triangle of the matrix in that basis.
    let (mut basis, mut columns) = (Matrix::zeros((0, size)), Vec::<Matrix>::new());
    let mut block = orthonormalize(random::normal((size, BLOCK), &mut rng).view());
    let mut next_check = 3 * count + 8 * BLOCK;
    while basis.nrows() + 2 * BLOCK <= size {
        basis.append(ndarray::Axis(0), block.t().as_standard_layout().view()).expect("the widths agree");
        let mut image = matmul(symmetric, block.view());
        columns.push(deflate(&mut image, basis.view()));
        block = orthonormalize(image.view());
        loop {
            deflate(&mut block, basis.view());
            // A vector that lay inside the basis means an invariant subspace: go on from a random one.
            let lengths = rows::sum_of(block.view(), |_, v| v * v);
            let lost = lengths.iter().any(|&square| square < 0.25);
            if lost {
                block.scaled_add(1e-3 / (size as f64).sqrt(), &random::normal((size, BLOCK), &mut rng));
            }
            block = orthonormalize(block.view());
            if !lost {
                break;
            }
        }
        let order = basis.nrows();
        if order < next_check {
            continue;
        }
        let mut small = Matrix::zeros((order, order));
        for column in &columns {
            let end = column.nrows();
            small.slice_mut(s![..end, end - BLOCK..end]).assign(column);
            small.slice_mut(s![end - BLOCK..end, ..end]).assign(&column.t());
        }
        let Eigen { values, vectors } = Reduction::new(small.view())?.leading(count)?;
        let residuals =
            matmul(matmul(block.t(), image.view()).view(), vectors.slice(s![order - BLOCK.., ..]));
        let residuals = rows::sum_of(residuals.view(), |_, v| v * v).sqrt();
        let allowed = values.mapv(|value| TOLERANCE * value.abs() + 1e-14 * values[0].abs());
        if residuals.iter().zip(&allowed).all(|(residual, allowed)| residual <= allowed) {
            let repeated = |run: ndarray::ArrayView1<f64>| {
                run[0] > 1e-13 * values[0] && run[0] - run[BLOCK - 1] < 1e-7 * run[0]
            };
            let complete = count < BLOCK || !values.windows(BLOCK).into_iter().any(repeated);
            return Ok(complete.then(|| Eigen { values, vectors: matmul(basis.t(), vectors.view()) }));
        }
        next_check = order + order / 4;
    }
    Ok(None)
}

/// Removes from each column its part in the span of the rows of `basis`, and returns those coordinates.
fn deflate(columns: &mut Matrix, basis: View) -> Matrix {
    let coordinates = matmul(basis, columns.view());
    *columns -= &matmul(basis.t(), coordinates.view());
    coordinates
}
