//! Where the rows of the known classes lie: near one of a few dozen centres.

use ndarray::Axis;
use serde::{Deserialize, Serialize};
use transom_cluster::kmeans;
use transom_linalg::{Matrix, View, random, rows, simd};

use super::spread::{Sorted, Spread};

/// No feature counts for more than this many deviations.
const FARTHEST: f64 = 10.0;
/// Centres of k-means in each domain.
const CENTRES: usize = 16;

/// Part of the model file format.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Region {
    /// The origin and unit of each feature.
    scales: Vec<[f64; 2]>,
    centres: Vec<Vec<f64>>,
    /// A row that is farther than this from every centre is unlike any class.
    limit: f64,
    /// The distances of target rows that had no part in the centres, and the share of them past the limit.
    pub distances: Spread,
    pub unusual: f64,
}

impl Region {
    /// The source's rows from `held_out_from` on, and half of the target's, only set the limit.
    pub fn fit(source: View, labels: &[usize], held_out_from: usize, target: View) -> Self {
        let (source, other_source) = source.split_at(Axis(0), held_out_from);
        let (target, other_target) = target.split_at(Axis(0), target.nrows() / 2);
        let (mut source_scales, mut scales) = (Vec::new(), Vec::new());
        for (old, new) in source.columns().into_iter().zip(target.columns()) {
            let [old, new] = [old, new].map(|column| Sorted::new(column.to_vec()));
            let unit =
                Some(old.deviation().max(new.deviation())).filter(|unit| unit.is_normal()).unwrap_or(1.0);
            source_scales.push([old.quantile(0.5), unit]);
            scales.push([new.quantile(0.5), unit]);
        }
        let [source, other_source] = [source, other_source].map(|own| scaled(own, &source_scales));
        let [target, other_target] = [target, other_target].map(|own| scaled(own, &scales));

        // The source's centres count twice: moved by the difference of the domains' medians, and as they are.
        let moved = source_centres(source.view(), labels);
        let unmoved = Matrix::from_shape_fn(moved.dim(), |(centre, feature)| {
            let [origin, unit] = source_scales[feature];
            scale(origin + unit * moved[[centre, feature]], scales[feature])
        });
        let mut known = [listed(moved.view()), listed(unmoved.view())].concat();
        if let Some(last) = labels.iter().max() {
            known.extend(beside_one_class(
                target.view(),
                &known[..=*last],
                &known[moved.nrows()..][..=*last],
            ));
        }
        // A cluster of the target counts as a class's, unless it is far further from them than its rows usually are.
        let reach = 2.0 * distances(target.view(), &known).quantile(0.5);
        let mut centres = listed(clusters(target.view()).view());
        centres.retain(|centre| nearest(centre, &known) <= reach);
        centres.extend(known);

        let own = distances(other_target.view(), &centres);
        let of_source = (!other_source.is_empty()).then(|| fence(&distances(other_source.view(), &centres)));
        let limit = fence(&own).max(of_source.unwrap_or(0.0));
        Self { scales, centres, limit, distances: Spread::of(&own), unusual: own.share_above(limit) }
    }

    /// From a row's own units to those of the centres.
    pub fn standardise(&self, row: &mut [f64]) {
        row.iter_mut().zip(&self.scales).for_each(|(value, &own)| *value = scale(*value, own));
    }

    /// From a standardised row to the nearest centre.
    pub fn distance(&self, row: &[f64]) -> f64 {
        nearest(row, &self.centres)
    }

    /// Whether a standardised row is within the limit. Most are so for one of the first centres.
    pub fn holds(&self, row: &[f64]) -> bool {
        self.centres.iter().any(|centre| simd::squared_distance(row, centre).sqrt() <= self.limit)
    }

    pub fn has_width(&self, features: usize) -> bool {
        self.scales.len() == features && self.centres.iter().all(|centre| centre.len() == features)
    }
}

fn scale(value: f64, [origin, unit]: [f64; 2]) -> f64 {
    ((value - origin) / unit).clamp(-FARTHEST, FARTHEST)
}

fn scaled(data: View, scales: &[[f64; 2]]) -> Matrix {
    Matrix::from_shape_fn(data.dim(), |(row, feature)| scale(data[[row, feature]], scales[feature]))
}

fn listed(data: View) -> Vec<Vec<f64>> {
    data.outer_iter().map(|row| row.to_vec()).collect()
}

/// Few enough centres that most stand for several rows.
fn clusters(data: View) -> Matrix {
    let count = data.nrows().div_ceil(8).min(CENTRES);
    kmeans::lloyd(data, kmeans::plus_plus(data, count, &mut random::rng(0, 0)), 10).0
}

/// The mean of each class, and the centres of k-means.
fn source_centres(source: View, labels: &[usize]) -> Matrix {
    let Some(last) = labels.iter().max() else { return clusters(source) };
    let (means, _) = rows::class_means(source, &labels[..source.nrows()], last + 1);
    rows::stack(means.view(), clusters(source).view())
}

/// If the target is one class, its median is that class's and not the domain's. The classes' `unmoved` means then
/// move so that the nearest lies on it. Otherwise there are none: the `moved` ones are nearer to its rows.
fn beside_one_class(target: View, moved: &[Vec<f64>], unmoved: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let median = vec![vec![0.0; target.ncols()]];
    if distances(target, moved).quantile(0.5) < distances(target, &median).quantile(0.5) {
        return Vec::new();
    }
    let own = &unmoved[simd::argmax(&Vec::from_iter(unmoved.iter().map(|mean| -nearest(mean, &median))))];
    unmoved.iter().map(|mean| mean.iter().zip(own).map(|(value, origin)| value - origin).collect()).collect()
}

fn nearest(row: &[f64], centres: &[Vec<f64>]) -> f64 {
    centres.iter().map(|centre| simd::squared_distance(row, centre)).fold(f64::INFINITY, f64::min).sqrt()
}

fn distances(data: View, centres: &[Vec<f64>]) -> Sorted {
    Sorted::new((0..data.nrows()).map(|row| nearest(rows::row(data, row), centres)).collect())
}

/// A distance that about one row in a hundred passes at most, unless some are far beyond the rest.
fn fence(distances: &Sorted) -> f64 {
    let [lower, upper, tail] = [0.25, 0.75, 0.99].map(|share| distances.quantile(share));
    (1.1 * tail).min(2.5 * upper).max(upper + 2.0 * (upper - lower)).max(1.0)
}
