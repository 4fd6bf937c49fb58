//! k-means: seeding by greedy k-means++ (Arthur and Vassilvitskii, 2007), then Lloyd's rounds.

use ndarray::{Axis, s};
use rand::Rng as _;
use rand::distributions::{Distribution, WeightedIndex};
use rayon::prelude::*;
use transom_linalg::random::Rng;
use transom_linalg::{Matrix, View, matmul_into, rows, simd, sum_blocks};

use crate::block::{BLOCK, best_rows};

/// Up to `count` distinct rows that lie far apart; fewer when there are fewer distinct rows.
///
/// Each centre is the best of a few rows drawn in proportion to their squared distance from the
/// centres before it, so the first `k` centres are themselves a seeding for `k` clusters.
pub fn plus_plus(rows: View, count: usize, rng: &mut Rng) -> Matrix {
    let rows = rows.as_standard_layout();
    let rows = rows.view();
    let trials = 2 + (count.max(1) as f64).ln() as usize;
    let mut gaps = vec![f64::MAX; rows.nrows()];
    let mut chosen = Vec::new();
    while chosen.len() < count.min(rows.nrows()) {
        let candidates: Vec<usize> = if chosen.is_empty() {
            vec![rng.gen_range(0..rows.nrows())]
        } else if let Ok(by_gap) = WeightedIndex::new(&gaps) {
            by_gap.sample_iter(&mut *rng).take(trials).collect()
        } else {
            break; // Every row is a centre already.
        };
        // The cap keeps sums over all rows finite.
        let cap = f64::MAX / (2 * rows.nrows()) as f64;
        let narrowed = rows::build(
            (rows.nrows(), candidates.len()),
            #[inline(always)]
            |i, out| {
                for (out, &candidate) in out.iter_mut().zip(&candidates) {
                    let gap = simd::squared_distance(rows::row(rows, i), rows::row(rows, candidate));
                    *out = gap.min(gaps[i]).min(cap);
                }
            },
        );
        let best = simd::argmax(&rows::sum_of(narrowed.view(), |_, gap| -gap).to_vec());
        gaps = narrowed.column(best).to_vec();
        chosen.push(candidates[best]);
    }
    rows::select(rows, &chosen)
}

/// The nearest of `centers` to each row; the first of equals.
pub fn assign(rows: View, centers: View) -> Vec<usize> {
    // |x − c|² ranks as −(x·d − origin·d − |d|²/2) with d = c − origin, which survives a large common offset.
    let origin = rows::mean(centers);
    let offsets = &centers - &origin;
    let bias = offsets.map_axis(Axis(1), |d| -d.dot(&origin) - d.dot(&d) / 2.0);
    let blocks = rows.axis_chunks_iter(Axis(0), BLOCK).into_par_iter();
    let nearest = blocks.flat_map_iter(|block| {
        let mut scores = Matrix::zeros((centers.nrows(), block.nrows()));
        scores.rows_mut().into_iter().zip(&bias).for_each(|(mut row, &bias)| row.fill(bias));
        matmul_into(scores.view_mut(), offsets.view(), block.t(), 1.0);
        best_rows(&scores)
    });
    nearest.collect()
}

/// Moves `centers` for at most `rounds` rounds, and returns them with the nearest one to each row.
///
/// It stops early when no row changes its centre. A centre that loses all its rows stays where it is.
pub fn lloyd(rows: View, mut centers: Matrix, rounds: usize) -> (Matrix, Vec<usize>) {
    let rows = rows.as_standard_layout();
    let (rows, width) = (rows.view(), rows.ncols());
    let mut members = assign(rows, centers.view());
    for _ in 0..rounds {
        // Per centre: the sum of its rows, and then their count.
        let sums = sum_blocks(rows.nrows(), 4 * BLOCK, (centers.nrows(), width + 1), |range, sums| {
            let sums = sums.as_slice_mut().expect("the layout is standard");
            simd::dispatch(
                #[inline(always)]
                || {
                    for i in range {
                        let sum = &mut sums[members[i] * (width + 1)..][..=width];
                        simd::add_scaled(sum, 1.0, rows::row(rows, i));
                        sum[width] += 1.0;
                    }
                },
            );
        });
        for (mut center, sum) in centers.rows_mut().into_iter().zip(sums.rows()) {
            if sum[width] > 0.0 {
                center.zip_mut_with(&sum.slice(s![..width]), |center, total| *center = total / sum[width]);
            }
        }
        let next = assign(rows, centers.view());
        if next == members {
            break;
        }
        members = next;
    }
    (centers, members)
}
