//! Matrices that all threads write or change a row at a time. [`crate::rows`] is their public face.

use std::mem::MaybeUninit;

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::matrix::{Matrix, Vector, View};
use crate::simd;

/// Row `index` as a slice.
///
/// # Panics
/// If the row is not contiguous, as in a transposed view.
#[inline(always)]
pub fn row<'a>(matrix: View<'a>, index: usize) -> &'a [f64] {
    matrix.index_axis_move(Axis(0), index).to_slice().expect("rows are contiguous")
}

/// Rows per piece of parallel work, for rows of this width.
pub(crate) fn block(width: usize) -> usize {
    ((1 << 16) / width.max(1)).max(1)
}

/// Calls `work` with the index and values of each row of a piece that starts at row `first`.
fn each_row(values: &mut [f64], width: usize, first: usize, work: &impl Fn(usize, &mut [f64])) {
    simd::dispatch(
        #[inline(always)]
        || {
            for (offset, row) in values.chunks_exact_mut(width).enumerate() {
                work(first + offset, row);
            }
        },
    );
}

/// Calls `work` with each row's index and values, in parallel and under [`simd::dispatch`].
pub fn for_each(matrix: &mut Matrix, work: impl Fn(usize, &mut [f64]) + Sync) {
    if !matrix.is_standard_layout() {
        *matrix = copy(matrix.view());
    }
    let (width, size) = (matrix.ncols().max(1), block(matrix.ncols()));
    let values = matrix.as_slice_mut().expect("the layout is standard");
    let pieces = values.par_chunks_mut(size * width).enumerate();
    pieces.for_each(|(piece, values)| each_row(values, width, piece * size, &work));
}

/// A matrix whose rows start as zeros and are filled by `work`, as in [`for_each`].
pub fn build(shape: (usize, usize), work: impl Fn(usize, &mut [f64]) + Sync) -> Matrix {
    fresh(shape, |first, values| {
        // Each piece is cleared by the thread that fills it, and so passes through the cache once.
        values.fill(MaybeUninit::new(0.0));
        // SAFETY: every value of the piece has just been written.
        each_row(unsafe { values.assume_init_mut() }, shape.1, first, &work);
    })
}

/// A matrix that is written in parallel. Given its first row, `write` must fill a whole piece.
fn fresh(shape: (usize, usize), write: impl Fn(usize, &mut [MaybeUninit<f64>]) + Sync) -> Matrix {
    let (mut matrix, size) = (Matrix::uninit(shape), block(shape.1));
    let values = matrix.as_slice_mut().expect("the layout is standard");
    values
        .par_chunks_mut(size * shape.1.max(1))
        .enumerate()
        .for_each(|(piece, values)| write(piece * size, values));
    // SAFETY: the pieces cover the matrix, and both callers fill each of them.
    unsafe { matrix.assume_init() }
}

/// As `Matrix::zeros`, for a matrix that is about to be written: all threads clear it.
pub fn zeros(shape: (usize, usize)) -> Matrix {
    build(shape, |_, _| ())
}

/// A matrix of this `shape` whose rows are copies of those that `source` gives.
pub fn gather<'a, T: Copy + Into<f64> + 'a>(
    shape: (usize, usize),
    source: impl Fn(usize) -> ArrayView1<'a, T> + Sync,
) -> Matrix {
    fresh(shape, |first, values| {
        let write = |(out, &value): (&mut MaybeUninit<f64>, &T)| _ = out.write(value.into());
        for (index, out) in (first..).zip(values.chunks_exact_mut(shape.1)) {
            let row = source(index);
            assert_eq!(row.len(), out.len(), "the rows have one width");
            match row.to_slice() {
                Some(row) => out.iter_mut().zip(row).for_each(write),
                None => out.iter_mut().enumerate().for_each(|(at, out)| write((out, &row[at]))),
            }
        }
    })
}

/// A row-major copy of a matrix of any layout.
pub fn copy<T: Copy + Into<f64> + Sync>(matrix: ArrayView2<T>) -> Matrix {
    gather(matrix.dim(), |index| matrix.row(index))
}

/// The rows of `top`, and then those of `below`.
pub fn stack(top: View, below: View) -> Matrix {
    gather((top.nrows() + below.nrows(), top.ncols()), |index| match index.checked_sub(top.nrows()) {
        None => top.row(index),
        Some(index) => below.row(index),
    })
}

/// The matrix itself if it is row-major, and else a copy that is.
pub fn row_major(matrix: Matrix) -> Matrix {
    if matrix.is_standard_layout() { matrix } else { copy(matrix.view()) }
}

/// A matrix of this `width` with a row for each of `matrix`, filled from zeros by `work` in parallel, a few
/// hundred rows at a time, so that what `work` makes on the way stays small.
pub fn map_blocks(
    matrix: View,
    width: usize,
    work: impl Fn(View, ndarray::ArrayViewMut2<f64>) + Sync,
) -> Matrix {
    let mut out = zeros((matrix.nrows(), width));
    let blocks = matrix.axis_chunks_iter(Axis(0), 256).into_par_iter();
    blocks.zip(out.axis_chunks_iter_mut(Axis(0), 256)).for_each(|(block, out)| work(block, out));
    out
}

/// The listed rows, in that order.
pub fn select(matrix: View, indices: &[usize]) -> Matrix {
    gather((indices.len(), matrix.ncols()), |i| matrix.row(indices[i]))
}

/// The rows less `mean`.
pub fn centered(matrix: View, mean: &Vector) -> Matrix {
    let (matrix, mean) = (matrix.as_standard_layout(), mean.to_vec());
    build(
        matrix.dim(),
        #[inline(always)]
        |i, out| {
            out.iter_mut().zip(row(matrix.view(), i)).zip(&mean).for_each(|((out, v), mean)| *out = v - mean)
        },
    )
}

/// Indicator rows: 1 in the column that each label names.
pub fn one_hot(labels: &[usize], classes: usize) -> Matrix {
    build((labels.len(), classes), |i, row| row[labels[i]] = 1.0)
}
