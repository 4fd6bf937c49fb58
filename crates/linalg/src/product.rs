//! Matrix products, cut into pieces by shape alone.
//!
//! faer multiplies each piece. Sharing the pieces makes PCA of 800 × 5,000 values 1.4 times as fast.

use std::ops::Range;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, Par};
use ndarray::{ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use crate::bridge::{view, view_mut};
use crate::matrix::{Matrix, View};
use crate::{by_rows, simd};

/// Multiply-adds below which a second thread costs more than it saves.
const SERIAL_WORK: usize = 1 << 20;

/// `out += scale · a b` on the calling thread, for use inside a parallel loop.
pub fn matmul_into(out: ArrayViewMut2<f64>, a: View, b: View, scale: f64) {
    faer::linalg::matmul::matmul(view_mut(out), Accum::Add, view(a), view(b), scale, Par::Seq);
}

/// Length of the pieces that cut `length` into an even number of parts of at most `most`.
pub(crate) fn piece(length: usize, most: usize) -> usize {
    length.div_ceil(length.div_ceil(2 * most).max(1) * 2).next_multiple_of(8).max(8)
}

/// Changes the columns of `matrix` in parallel, a few hundred at a time. The work on a column is about its length squared.
pub(crate) fn by_columns(mut matrix: Matrix, work: impl Fn(MatMut<f64>) + Sync) -> Matrix {
    let least =
        (SERIAL_WORK / 2 / matrix.nrows().pow(2).max(1)).max(if matrix.nrows() < 512 { 32 } else { 8 });
    let size = piece(matrix.ncols(), 512).max(least);
    matrix.axis_chunks_iter_mut(Axis(1), size).into_par_iter().for_each(|columns| {
        // In place, neighbouring pieces would fight over the cache lines where their rows meet.
        let mut copy = view(columns.view()).to_owned();
        work(copy.as_mut());
        view_mut(columns).copy_from(copy);
    });
    matrix
}

/// The product `a b`, row-major. Either factor may be a transposed or strided view.
pub fn matmul(a: View, b: View) -> Matrix {
    let (m, depth, n) = (a.nrows(), a.ncols(), b.ncols());
    if !is_small(a, b) && depth > 4 * m.max(n) {
        return sum_blocks(depth, piece(depth, 1024), (m, n), |range, out| {
            matmul_into(out.view_mut(), a.slice(s![.., range.clone()]), b.slice(s![range, ..]), 1.0);
        });
    }
    let mut out = by_rows::zeros((m, n));
    add_product(&mut out, a, b);
    out
}

/// Fewer than eight rows or columns take as long as eight.
fn is_small(a: View, b: View) -> bool {
    a.nrows().max(8) * a.ncols() * b.ncols().max(8) < SERIAL_WORK
}

/// `out += a b`.
pub fn add_product(out: &mut Matrix, a: View, b: View) {
    let (m, n) = out.dim();
    if is_small(a, b) {
        matmul_into(out.view_mut(), a, b, 1.0);
    } else if m >= n {
        let size = piece(m, 512);
        let pieces = out.axis_chunks_iter_mut(Axis(0), size).into_par_iter();
        pieces.zip(a.axis_chunks_iter(Axis(0), size)).for_each(|(out, a)| matmul_into(out, a, b, 1.0));
    } else {
        let size = piece(n, 512);
        let pieces = out.axis_chunks_iter_mut(Axis(1), size).into_par_iter();
        pieces.zip(b.axis_chunks_iter(Axis(1), size)).for_each(|(out, b)| matmul_into(out, a, b, 1.0));
    }
}

/// Adds the lower triangle of `a b` to `out`.
fn lower_into(out: ArrayViewMut2<f64>, a: View, b: View) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (out, a, b) = (view_mut(out), view(a), view(b));
    triangular::matmul(out, TriangularLower, Accum::Add, a, Rectangular, b, Rectangular, 1.0, Par::Seq);
}

/// The product `a b` where it is known to be symmetric, at half the work.
pub fn symmetric_product(a: View, b: View) -> Matrix {
    let (n, depth) = a.dim();
    let small = n * n * depth < SERIAL_WORK && n <= 256;
    if !small && (depth < n || (n > 1024 && depth <= 4 * n)) {
        return banded_product(by_rows::zeros((n, n)), a, b, false);
    }
    let mut out = sum_blocks(depth, if small { depth } else { piece(depth, 2048) }, (n, n), |range, out| {
        lower_into(out.view_mut(), a.slice(s![.., range.clone()]), b.slice(s![range, ..]));
    });
    mirror(out.view_mut());
    out
}

/// The symmetric matrix with the lower triangle of `out + a b`. If `upper`, `a` is zero below its diagonal.
pub(crate) fn banded_product(mut out: Matrix, a: View, b: View, upper: bool) -> Matrix {
    let size = piece(out.nrows(), 192);
    let bands: Vec<_> = out.axis_chunks_iter_mut(Axis(0), size).enumerate().collect();
    // The longest bands go first, so that threads end together.
    bands.into_par_iter().rev().with_max_len(1).for_each(|(index, mut band)| {
        let (start, end) = (index * size, index * size + band.nrows());
        let zeros = if upper { start } else { 0 };
        let left = a.slice(s![start..end, zeros..]);
        matmul_into(band.slice_mut(s![.., ..start]), left, b.slice(s![zeros.., ..start]), 1.0);
        lower_into(band.slice_mut(s![.., start..end]), left, b.slice(s![zeros.., start..end]));
    });
    mirror(out.view_mut());
    out
}

/// Copies the lower triangle of a square matrix to the upper.
pub(crate) fn mirror(mut square: ArrayViewMut2<f64>) {
    const TILE: usize = 32;
    let n = square.nrows();
    if n <= TILE {
        return (0..n).for_each(|i| (0..i).for_each(|j| square[[j, i]] = square[[i, j]]));
    }
    let (top, bottom) = square.split_at(Axis(0), n / 2);
    let ((first, mut upper), (lower, last)) = (top.split_at(Axis(1), n / 2), bottom.split_at(Axis(1), n / 2));
    let mut across = || {
        let strips = upper.axis_chunks_iter_mut(Axis(1), TILE).zip(lower.axis_chunks_iter(Axis(0), TILE));
        strips.for_each(|(mut to, from)| to.assign(&from.t()));
    };
    let along = || [first, last].map(mirror);
    if n > 512 {
        rayon::join(across, along);
    } else {
        across();
        along();
    }
}

/// `aᵀa`. Pass `a.t()` for the rows' Gram matrix `a aᵀ`.
pub fn gram(a: View) -> Matrix {
    symmetric_product(a.t(), a)
}

/// Sums what `add` adds to a zero matrix of `shape`, over `0..length` cut into ranges of `block`.
pub fn sum_blocks(
    length: usize,
    block: usize,
    shape: (usize, usize),
    add: impl Fn(Range<usize>, &mut Matrix) + Sync,
) -> Matrix {
    let block = block.max(1);
    let blocks = length.div_ceil(block);
    // Each group holds its own sum, so large results get fewer groups.
    let groups = blocks.min(((1 << 21) / (shape.0 * shape.1).max(1)).clamp(2, 16) / 2 * 2);
    let sums: Vec<Matrix> = (0..groups)
        .into_par_iter()
        .map(|group| {
            let mut sum = Matrix::zeros(shape);
            for index in group * blocks / groups..(group + 1) * blocks / groups {
                add(index * block..length.min((index + 1) * block), &mut sum);
            }
            sum
        })
        .collect();
    let mut sums = sums.into_iter();
    let mut total = sums.next().unwrap_or_else(|| Matrix::zeros(shape));
    let others = sums.as_slice();
    if !others.is_empty() {
        by_rows::for_each(
            &mut total,
            #[inline(always)]
            |i, row| others.iter().for_each(|sum| simd::add_scaled(row, 1.0, by_rows::row(sum.view(), i))),
        );
    }
    total
}
