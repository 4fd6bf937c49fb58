//! Measures of how the target differs from the source.

use ndarray::Axis;
use transom_core::{Context, Domains, Result};
use transom_graph::{Index, Search};
use transom_linalg::{Matrix, Vector, View, gram, rows};

use crate::consensus::kernel_space;
use crate::shares::shrunk;

const LANDMARKS: usize = 200;

/// How far the target is from every mixture of the source's classes, by an MMD.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Residual {
    /// The squared MMD less what sampling alone would give, as a share of the total variance. It can be negative.
    pub size: f64,
    /// The same in standard deviations of what sampling gives.
    score: f64,
}

impl Residual {
    /// By an RBF kernel of this `sharpness`, which sees changes of shape.
    pub fn of_shape(domains: &Domains, stacked: View, sharpness: f64, context: &Context) -> Result<Self> {
        let space = kernel_space(stacked, sharpness, LANDMARKS, context)?;
        Ok(Self::new(domains, space.held(stacked.view())))
    }

    /// By the whitened rows themselves, which show a move of the mean in a direction of little variance.
    pub fn of_mean(domains: &Domains, stacked: View) -> Result<Self> {
        let covariance = rows::scatter(stacked, &rows::mean(stacked)) / stacked.nrows() as f64;
        Ok(Self::new(domains, shrunk(covariance, 0.01)?.solve_lower(stacked.t().to_owned()).t()))
    }

    fn new(domains: &Domains, features: View) -> Self {
        let ((source, target), labels) = (domains.split(features), domains.labels());
        let (means, counts) = rows::class_means(source, labels, domains.classes());
        let target_mean = rows::mean(target);
        let gaps = &means - &target_mean;
        let shares = nearest_mixture(&gram(gaps.t()));

        let weights: Vector = labels.iter().map(|&label| shares[label] / counts[label]).collect();
        let deviations = (&source - &rows::select(means.view(), labels)) * weights.insert_axis(Axis(1));
        let noise =
            gram(deviations.view()) + rows::scatter(target, &target_mean) / (target.nrows() as f64).powi(2);
        let excess = shares.dot(&gaps).pow2().sum() - noise.diag().sum();
        Self {
            size: excess / rows::total_variance(features).max(1e-12),
            score: excess / (2.0 * noise.pow2().sum()).sqrt().max(1e-12),
        }
    }

    /// Whether it is within chance, or too small to matter however many rows show it.
    pub fn is_negligible(&self) -> bool {
        self.score < 3.0 || self.size < 1e-3
    }
}

/// The shares `π` that minimise `πᵀ G π`, by moving mass between one pair of classes at a time.
fn nearest_mixture(inner: &Matrix) -> Vector {
    let classes = inner.nrows();
    let mut shares = Vector::from_elem(classes, 1.0 / classes as f64);
    let mut slopes = inner.dot(&shares);
    for _ in 0..200 * classes {
        let by_slope = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
        let to = (0..classes).min_by(by_slope).unwrap_or(0);
        let from = (0..classes).filter(|&class| shares[class] > 0.0).max_by(by_slope).unwrap_or(0);
        let curvature = inner[[to, to]] + inner[[from, from]] - 2.0 * inner[[to, from]];
        let moved = ((slopes[from] - slopes[to]) / curvature.max(1e-300)).min(shares[from]);
        if moved < 1e-9 && moved < shares[from] {
            break;
        }
        shares[from] -= moved;
        shares[to] += moved;
        slopes.scaled_add(moved, &(&inner.row(to) - &inner.row(from)));
    }
    shares
}

/// The Mahalanobis distance between the domains' means, less what sampling alone would give.
pub(crate) fn separation(source: View, target: View) -> Result<f64> {
    let (source_mean, target_mean) = (rows::mean(source), rows::mean(target));
    let (source_rows, target_rows) = (source.nrows() as f64, target.nrows() as f64);
    let covariance = (rows::scatter(source, &source_mean) / source_rows
        + rows::scatter(target, &target_mean) / target_rows)
        / 2.0;
    let gap = shrunk(covariance, 0.01)?.solve_lower((target_mean - source_mean).insert_axis(Axis(1)));
    Ok((gap.pow2().sum() - gap.len() as f64 * (1.0 / source_rows + 1.0 / target_rows)).max(0.0).sqrt())
}

/// How far rows lie from the source: their distance to its nearest rows, over that of its own rows to each other.
pub(crate) struct Support<'a> {
    source: View<'a>,
    index: Index,
    usual: f64,
}

impl<'a> Support<'a> {
    const NEIGHBORS: usize = 5;
    /// Rows enough for a median.
    const PROBES: usize = 400;

    pub fn new(source: View<'a>) -> Self {
        let mut support = Self { source, index: Index::new(source, Search::Auto), usual: 1.0 };
        // Where most rows have twins, the distances between them say nothing of how dense the rows are.
        support.usual = support.distance(source, 1).max(0.1 * rows::total_variance(source).sqrt()).max(1e-12);
        support
    }

    /// The median over rows of the mean distance to their neighbours, less the first `skipped`.
    fn distance(&self, data: View, skipped: usize) -> f64 {
        let probes = data.slice(ndarray::s![..data.nrows().min(Self::PROBES), ..]);
        let found = self.index.search(self.source, probes, Self::NEIGHBORS + skipped);
        let mean = |own: &[transom_graph::Neighbor]| {
            own.iter().skip(skipped).map(|neighbor| neighbor.distance.sqrt()).sum::<f64>()
                / Self::NEIGHBORS as f64
        };
        transom_linalg::median(found.iter().map(mean).collect()).unwrap_or(0.0)
    }

    /// About 1 for rows that are drawn like the source's.
    pub fn remoteness(&self, data: View) -> f64 {
        self.distance(data, 0) / self.usual
    }
}
