//! Expectation-maximisation for Gaussian mixtures with diagonal covariances.
//!
//! A round is one pass over the rows in blocks. Each block takes one matrix product for its log
//! densities and one for its sums, so memory does not grow with the number of rows.

use std::ops::Range;

use ndarray::s;
use transom_core::{Context, Result};
use transom_linalg::{Matrix, View, matmul_into, rows, simd, sum_blocks};

use crate::mixture::{BLOCK, Quadratic, moments};
use crate::{Covariance, Mixture};

/// A component this far below a row's likeliest, in log density, takes no share of the row.
const NEGLIGIBLE: f64 = -40.0;

/// The settings of EM.
#[derive(Debug, Clone, Copy)]
pub struct Em {
    /// Added to every variance; must be positive.
    pub floor: f64,
    /// EM has converged when a round changes the mean log likelihood of a row by less than this.
    pub tolerance: f64,
    pub rounds: usize,
}

impl Em {
    /// The mixture whose components are the `count` groups that `members` puts the rows in.
    pub fn start(&self, rows: View, members: &[usize], count: usize) -> Mixture {
        let origin = rows::mean(rows).to_vec();
        let (mixture, _) = self.maximize(rows, &origin, count, |range, _| {
            let mut shares = Matrix::zeros((count, range.len()));
            members[range].iter().enumerate().for_each(|(i, &k)| shares[[k, i]] = 1.0);
            (shares, 0.0)
        });
        mixture
    }

    /// Improves `mixture` round by round. Also returns whether it converged.
    pub fn fit(&self, rows: View, mut mixture: Mixture, context: &Context) -> Result<(Mixture, bool)> {
        let origin = rows::mean(rows).to_vec();
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..self.rounds {
            context.check()?;
            let quadratic = Quadratic::new(&mixture, &origin);
            let likelihood;
            (mixture, likelihood) = self.maximize(rows, &origin, mixture.count(), |_, moments| {
                let mut shares = quadratic.log_densities(moments);
                let likelihood = normalize_columns(&mut shares);
                (shares, likelihood)
            });
            if (likelihood - previous).abs() < self.tolerance {
                return Ok((mixture, true));
            }
            previous = likelihood;
        }
        Ok((mixture, false))
    }

    /// The M step, and the rows' mean log likelihood. For a block of rows and their moments, `expect`
    /// gives each component's share of each row, and the block's log likelihood.
    fn maximize(
        &self,
        rows: View,
        origin: &[f64],
        count: usize,
        expect: impl Fn(Range<usize>, View) -> (Matrix, f64) + Sync,
    ) -> (Mixture, f64) {
        let (length, width) = rows.dim();
        // Per component: the sums of its moments, then its mass. The last column holds the likelihood.
        let (mass, likelihood) = (2 * width, 2 * width + 1);
        let sums = sum_blocks(length, 4 * BLOCK, (count, 2 * width + 2), |piece, sums| {
            for start in piece.clone().step_by(BLOCK) {
                let range = start..piece.end.min(start + BLOCK);
                let moments = moments(rows.slice(s![range.clone(), ..]), origin);
                let (shares, block_likelihood) = expect(range, moments.view());
                matmul_into(sums.slice_mut(s![.., ..mass]), shares.view(), moments.view(), 1.0);
                (0..count).for_each(|k| sums[[k, mass]] += simd::sum(rows::row(shares.view(), k)));
                sums[[0, likelihood]] += block_likelihood;
            }
        });
        // A trace of mass keeps a component that has lost its rows finite.
        let masses = sums.column(mass).mapv(|mass| mass + 10.0 * f64::EPSILON);
        let offset = |k: usize, j: usize| sums[[k, j]] / masses[k];
        let mixture = Mixture {
            means: Matrix::from_shape_fn((count, width), |(k, j)| origin[j] + offset(k, j)),
            variances: Matrix::from_shape_fn((count, width), |(k, j)| {
                (offset(k, width + j) - offset(k, j).powi(2)).max(0.0) + self.floor
            }),
            weights: &masses / masses.sum(),
            covariance: Covariance::Diagonal,
        };
        (mixture, sums[[0, likelihood]] / length as f64)
    }
}

/// Turns each column of log densities into shares, and returns the sum of the columns' log totals.
///
/// Working along the rows keeps the vector lanes full however few the components are.
fn normalize_columns(densities: &mut Matrix) -> f64 {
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
            // Each total lies between 1 and the number of components, so a product of 16 is safe.
            let logs: f64 = totals.chunks(16).map(|totals| totals.iter().product::<f64>().ln()).sum();
            totals.iter_mut().for_each(|total| *total = 1.0 / *total);
            for component in values.chunks_exact_mut(length) {
                component.iter_mut().zip(&totals).for_each(|(v, scale)| *v *= scale);
            }
            simd::sum(&tops) + logs
        },
    )
}
