//! Choosing the number of clusters by BIC.

use ndarray::s;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::{Context, Error, Result};
use transom_linalg::random::{self, Rng};
use transom_linalg::{View, root, rows};

use crate::em::Em;
use crate::{Mixture, alternatives, kmeans};

/// Lloyd's rounds before EM takes over.
const LLOYD_ROUNDS: usize = 10;
/// A component with less than this many rows' worth of weight is dropped.
const LEAST_ROWS: f64 = 0.01;
/// Sums of squares of larger values could overflow.
const LARGEST_VALUE: f64 = 1e140;
/// The most features that full covariances are fitted to.
const FULL_FEATURES: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    /// Gaussians with diagonal covariances, by [`Em`] from a k-means start.
    Diagonal,
    /// linfa-clustering's Gaussians with full covariances.
    Full,
    /// linfa-clustering's k-means.
    KMeans,
}

transom_core::choices!(Algorithm { Diagonal = "diagonal", Full = "full", KMeans = "kmeans" });

/// One point of a BIC curve.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub count: usize,
    pub bic: f64,
}

/// A mixture and the evidence for its size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clusters {
    pub mixture: Mixture,
    /// The BIC of every size that could be fitted, smallest size first.
    pub curve: Vec<Candidate>,
    /// The number of rows that were clustered.
    pub rows: usize,
    /// The number of them that the candidates were fitted to.
    pub sampled_rows: usize,
    /// Whether EM converged for the chosen size.
    pub converged: bool,
}

/// How to cluster a set of rows.
#[derive(Debug, Clone, Copy)]
pub struct Clustering {
    pub algorithm: Algorithm,
    pub em: Em,
    /// The most rows that candidates are fitted to. A diagonal winner is then refined on all rows.
    pub sample: usize,
}

impl Clustering {
    /// Fits a mixture of each size in `counts`, in parallel, and keeps the one of least BIC.
    ///
    /// `counts` must be rising and positive. Sizes shrink to the number of distinct rows.
    pub fn fit(&self, rows: View, counts: &[usize], mut rng: Rng, context: &Context) -> Result<Clusters> {
        if self.algorithm == Algorithm::Full && rows.ncols() > FULL_FEATURES {
            return Err(Error::input(format!(
                "full covariances take at most {FULL_FEATURES} features, not {}; \
                 use clustering=diagonal or the preprocessing step pca:N",
                rows.ncols()
            )));
        }
        if rows.is_empty() || !(..LARGEST_VALUE).contains(&rows::largest(rows)) {
            return Err(Error::input(
                "there is nothing to cluster, or the values are too large; use the preprocessing step zscore",
            ));
        }
        let drawn = (rows.nrows() > self.sample)
            .then(|| rows::select(rows, &random::sample(rows.nrows(), self.sample, &mut rng)));
        let sample = drawn.as_ref().map_or(rows.view(), |drawn| drawn.view());
        // k-means sees only distances, which wide rows keep in the coordinates of their own span.
        let span = (self.algorithm == Algorithm::Diagonal && sample.ncols() > 2 * sample.nrows())
            .then(|| root(rows::centered_products(sample, &rows::mean(sample))))
            .transpose()?;
        let points =
            span.as_ref().map(|span| span.0.view()).filter(|span| !span.is_empty()).unwrap_or(sample);
        let seeds = kmeans::plus_plus(points, counts.last().copied().unwrap_or(1), &mut rng);
        let mut counts: Vec<usize> = counts.iter().map(|&count| count.min(seeds.nrows())).collect();
        counts.dedup();

        let fit = |&count: &usize| {
            let (mixture, converged) =
                self.fit_one(sample, points, seeds.slice(s![..count, ..]), &rng, context)?;
            Ok((Candidate { count, bic: mixture.bic(sample) }, mixture, converged))
        };
        // The largest take longest, so they start first.
        let fits: Vec<Result<_>> = counts.par_iter().rev().with_max_len(1).map(fit).collect();
        context.check()?;
        let usable = || fits.iter().rev().flatten().filter(|(candidate, ..)| candidate.bic.is_finite());
        let Some((_, best, converged)) = usable().min_by(|a, b| a.0.bic.total_cmp(&b.0.bic)) else {
            let overflow =
                Error::failed("no mixture has a finite likelihood; raise the floor of the variances");
            return Err(fits.into_iter().find_map(Result::err).unwrap_or(overflow));
        };
        let (mixture, converged) = if drawn.is_some() && self.algorithm == Algorithm::Diagonal {
            self.em.fit(rows, best.clone(), context)?
        } else {
            (best.clone(), *converged)
        };
        Ok(Clusters {
            mixture: mixture.pruned(LEAST_ROWS / rows.nrows() as f64),
            curve: usable().map(|(candidate, ..)| *candidate).collect(),
            rows: rows.nrows(),
            sampled_rows: sample.nrows(),
            converged,
        })
    }

    /// A mixture with a component for each of `seeds`, and whether it converged. `points` are the rows in the
    /// seeds' coordinates.
    fn fit_one(
        &self,
        rows: View,
        points: View,
        seeds: View,
        rng: &Rng,
        context: &Context,
    ) -> Result<(Mixture, bool)> {
        context.check()?;
        match self.algorithm {
            Algorithm::Diagonal => {
                let (_, members) = kmeans::lloyd(points, seeds.to_owned(), LLOYD_ROUNDS);
                self.em.fit(rows, self.em.start(rows, &members, seeds.nrows()), context)
            }
            Algorithm::Full => Ok((alternatives::full(rows, seeds.nrows(), &self.em, rng.clone())?, true)),
            Algorithm::KMeans => Ok((alternatives::k_means(rows, seeds, &self.em)?, true)),
        }
    }
}
