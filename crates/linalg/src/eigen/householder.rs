//! Reduction of a symmetric matrix to tridiagonal form, a panel of reflections at a time (Dongarra, Hammarling and
//! Sorensen 1989).
//!
//! Memory sets the pace: each reflection has to see the whole matrix. Here it only reads the matrix, and the changes
//! are made once a panel by a matrix product. JDA on 4,000 × 2,048 values is 1.5 times as fast as with faer's reduction.

use faer::linalg::householder::{make_householder_in_place, upgrade_householder_factor};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::ReborrowMut;
use faer::{Accum, ColMut, Mat, MatRef, Par};
use rayon::prelude::*;

use crate::simd;

/// Reflections in a panel.
const PANEL: usize = 16;
/// Columns that a product with the matrix takes at once. The matrix's order must be a multiple of this.
pub(super) const STRIP: usize = 8;
/// A smaller matrix is not worth sharing between threads.
const SHARED_ORDER: usize = 320;

/// Reduces the first `n` rows and columns of `a`, which is zero elsewhere, and returns the factors of the blocks of
/// reflections. Both are left as faer's own reduction leaves them.
pub(super) fn tridiagonalize(a: &mut Mat<f64>, n: usize, block: usize) -> Mat<f64> {
    let (order, moved) = (a.nrows(), n.saturating_sub(1));
    let mut factors = Mat::zeros(block, moved);
    // The matrix is `a − V Wᵀ − W Vᵀ`. This holds `V`, `W` and `V` again, so that the update is one product.
    let mut pending = Mat::zeros(order, 3 * PANEL);
    for first in (0..n).step_by(PANEL) {
        for j in first..n.min(first + PANEL) {
            let earlier =
                || (0..j - first).map(|i| (pending.col_as_slice(i), pending.col_as_slice(PANEL + i)));
            let column = &mut a.col_as_slice_mut(j)[j..];
            simd::dispatch(
                #[inline(always)]
                || {
                    for (v, w) in earlier() {
                        subtract_pair(column, w[j], &v[j..], v[j], &w[j..]);
                    }
                },
            );
            if j == moved {
                break;
            }
            let (head, tail) = column[1..].split_first_mut().expect("a row lies below");
            let tau = make_householder_in_place(head, ColMut::from_slice_mut(tail)).tau;
            factors[(j % block, j)] = tau;
            let start = j / STRIP * STRIP;
            let mut v = vec![0.0; order];
            v[j + 1] = 1.0;
            v[j + 2..].copy_from_slice(tail);

            let mut w = product(
                a,
                &v,
                j,
                #[inline(always)]
                |part, parts, w| {
                    for (old_v, old_w) in earlier().skip(part).step_by(parts) {
                        let (v, old_v, old_w) = (&v[start..], &old_v[start..], &old_w[start..]);
                        subtract_pair(
                            &mut w[start..],
                            simd::dot(old_w, v),
                            old_v,
                            simd::dot(old_v, v),
                            old_w,
                        );
                    }
                },
            );
            simd::dispatch(
                #[inline(always)]
                || {
                    w[start..=j].fill(0.0);
                    let (v, w) = (&v[start..], &mut w[start..]);
                    let along = simd::dot(v, w) / (2.0 * tau);
                    w.iter_mut().zip(v).for_each(|(w, v)| *w = (*w - along * v) * (1.0 / tau));
                },
            );
            for (at, vector) in [&v, &w, &v].into_iter().enumerate() {
                pending.col_as_slice_mut(at * PANEL + j - first)[start..].copy_from_slice(&vector[start..]);
            }
        }
        if first + PANEL < n {
            update(a, pending.as_ref(), first + PANEL);
        }
    }
    factors.par_col_chunks_mut(block).enumerate().with_min_len(SHARED_ORDER / block).for_each(
        |(index, factor)| {
            let (start, size) = (index * block, factor.ncols());
            let reflections = a.submatrix(start + 1, start, moved - start, size);
            upgrade_householder_factor(factor.subrows_mut(0, size), reflections, size, 1, Par::Seq);
        },
    );
    factors
}

/// `out −= a · x + b · y`.
#[inline(always)]
fn subtract_pair(out: &mut [f64], a: f64, x: &[f64], b: f64, y: &[f64]) {
    out.iter_mut().zip(x).zip(y).for_each(|((out, x), y)| *out -= a * x + b * y);
}

/// Where the columns from `start` on are cut into parts with equal shares of the triangle. The order alone decides
/// their number, since it sets the order of the sums.
fn cuts(start: usize, order: usize) -> Vec<usize> {
    let size = order - start;
    let parts = if size < SHARED_ORDER { 1 } else { 2 * size.div_ceil(1500) };
    let left = |part: usize| (size as f64 * (1.0 - part as f64 / parts as f64).sqrt()) as usize;
    (0..=parts).map(|part| order - left(part) / STRIP * STRIP).collect()
}

/// `a v`, for the rows and columns past `j`, plus what `correct` adds for each of so many parts.
fn product(a: &Mat<f64>, v: &[f64], j: usize, correct: impl Fn(usize, usize, &mut [f64]) + Sync) -> Vec<f64> {
    let start = j / STRIP * STRIP;
    let cuts = cuts(start, a.nrows());
    let part = |part: usize| {
        let mut w = vec![0.0; v.len()];
        simd::dispatch(
            #[inline(always)]
            || {
                let (first, end) = (cuts[part], cuts[part + 1]);
                for top in (first..end).step_by(STRIP) {
                    // Going back and forth starts each product with the columns that are still in the cache.
                    let top = if j.is_multiple_of(2) { top } else { first + end - STRIP - top };
                    let columns = std::array::from_fn(|i| &a.col_as_slice(top + i)[top..]);
                    add_strip(columns, &v[top..], &mut w[top..]);
                }
                correct(part, cuts.len() - 1, &mut w);
            },
        );
        w
    };
    let mut sums = (0..cuts.len() - 1).into_par_iter().map(part).collect::<Vec<_>>().into_iter();
    let mut total = sums.next().expect("there is a part");
    sums.for_each(|sum| simd::add_scaled(&mut total[start..], 1.0, &sum[start..]));
    total
}

/// Adds to `w` the product with `v` of some columns and of their mirror image. They start with a full square.
#[inline(always)]
fn add_strip(columns: [&[f64]; STRIP], v: &[f64], w: &mut [f64]) {
    let (v, w) = (v.as_chunks::<STRIP>().0, w.as_chunks_mut::<STRIP>().0);
    let columns: [_; STRIP] = std::array::from_fn(
        #[inline(always)]
        |i| &columns[i].as_chunks::<STRIP>().0[..v.len()],
    );
    let (own, w) = (v[0], &mut w[..v.len()]);
    let mut dots = [[0.0; STRIP]; STRIP];
    for at in 1..v.len() {
        let (x, mut sum) = (v[at], w[at]);
        for i in 0..STRIP {
            let entries = columns[i][at];
            for lane in 0..STRIP {
                dots[i][lane] += entries[lane] * x[lane];
                sum[lane] += entries[lane] * own[i];
            }
        }
        w[at] = sum;
    }
    for i in 0..STRIP {
        for lane in 0..STRIP {
            w[0][lane] += columns[i][0][lane] * own[i] + dots[lane][i];
        }
    }
}

/// Applies the pending reflections to the rows and columns from `start` on.
fn update(a: &mut Mat<f64>, pending: MatRef<f64>, start: usize) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (order, mut bands) = (a.nrows(), Vec::new());
    let mut rest = a.as_mut().subcols_mut(start, order - start);
    for cut in cuts(start, order).windows(2) {
        let band;
        (band, rest) = rest.split_at_col_mut(cut[1] - cut[0]);
        bands.push((cut[0], band.subrows_mut(cut[0], order - cut[0])));
    }
    bands.into_par_iter().for_each(|(top, band)| {
        let width = band.ncols();
        let (mut square, below) = band.split_at_row_mut(width);
        let (left, lower) = pending.get(top.., ..2 * PANEL).split_at_row(width);
        let right = pending.get(top..top + width, PANEL..).transpose();
        triangular::matmul(
            square.rb_mut(),
            TriangularLower,
            Accum::Add,
            left,
            Rectangular,
            right,
            Rectangular,
            -1.0,
            Par::Seq,
        );
        faer::linalg::matmul::matmul(below, Accum::Add, lower, right, -1.0, Par::Seq);
        for i in 0..width {
            (i / STRIP * STRIP..i).for_each(|j| square[(j, i)] = square[(i, j)]);
        }
    });
}
