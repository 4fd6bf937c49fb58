//! Expectation-maximisation for Gaussian mixtures with diagonal covariances.
//!
//! A round is one pass over the rows in blocks. Each block takes one matrix product for its log
//! densities and one for its sums, so memory does not grow with the number of rows.

use std::ops::Range;

use ndarray::s;
use transom_core::{Context, Result};
use transom_linalg::{Matrix, View, matmul_into, rows, simd, sum_blocks};

use crate::block::{BLOCK, moments};
use crate::{Covariance, Mixture};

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
            let quadratic = mixture.quadratic(&origin);
            let likelihood;
            (mixture, likelihood) = self.maximize(rows, &origin, mixture.count(), |_, moments| {
                let mut shares = quadratic.log_densities(moments);
                let likelihood = rows::softmax_columns(&mut shares);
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
                add_weighted(sums, shares.view(), moments.view());
                (0..count).for_each(|k| sums[[k, mass]] += simd::sum(rows::row(shares.view(), k)));
                sums[[0, likelihood]] += block_likelihood;
            }
        });
        // A trace of mass keeps a component that has lost its rows finite.
        let masses = sums.column(mass).mapv(|mass| mass + 10.0 * f64::EPSILON);
        let means = rows::build((count, width), |k, means| {
            let (sums, share) = (rows::row(sums.view(), k), 1.0 / masses[k]);
            means
                .iter_mut()
                .zip(sums)
                .zip(origin)
                .for_each(|((mean, sum), origin)| *mean = sum * share + origin);
        });
        let variances = rows::build((count, width), |k, variances| {
            let ((sums, squares), share) = (rows::row(sums.view(), k).split_at(width), 1.0 / masses[k]);
            for ((variance, sum), square) in variances.iter_mut().zip(sums).zip(squares) {
                *variance = (square * share - (sum * share).powi(2)).max(0.0) + self.floor;
            }
        });
        let mixture =
            Mixture { means, variances, weights: &masses / masses.sum(), covariance: Covariance::Diagonal };
        (mixture, sums[[0, likelihood]] / length as f64)
    }
}

/// `sums += shares · moments`, where `sums` has two more columns. In many dimensions a row belongs to one
/// or two components, and adding only those is faster than the product.
fn add_weighted(sums: &mut Matrix, shares: View, moments: View) {
    let (stride, width) = (sums.ncols(), moments.ncols());
    let values = shares.to_slice().expect("the layout is standard");
    // In multiply-adds of a matrix product: a lone one costs about 4, and a look at a share about 32.
    let used = simd::dispatch(
        #[inline(always)]
        || values.iter().filter(|&&share| share > 0.0).count(),
    );
    if 4 * used * width + 32 * values.len() > values.len() * width {
        return matmul_into(sums.slice_mut(s![.., ..width]), shares, moments, 1.0);
    }
    let sums = sums.as_slice_mut().expect("the layout is standard");
    simd::dispatch(
        #[inline(always)]
        || {
            for (sum, shares) in sums.chunks_exact_mut(stride).zip(values.chunks_exact(moments.nrows())) {
                for (run, shares) in shares.chunks(64).enumerate() {
                    let used = shares
                        .iter()
                        .enumerate()
                        .fold(0, |mask, (i, &share)| mask | u64::from(share > 0.0) << i);
                    for i in simd::bits(used) {
                        simd::add_scaled(sum, shares[i], rows::row(moments, 64 * run + i));
                    }
                }
            }
        },
    );
}
