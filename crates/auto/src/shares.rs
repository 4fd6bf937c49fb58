//! Estimates of the target's class shares.
//!
//! A change of shares moves the target's mean, and so does a drift. Taking one for the other is how per-domain
//! scaling and class balancing do harm, so there is an estimate under each assumption.

use ndarray::Axis;
use transom_core::preprocess::Scaling;
use transom_core::{Domains, Result};
use transom_linalg::{Cholesky, Matrix, Vector, View, gram, matmul, rows};

/// The source's shares count for this many rows in an estimate.
const PRIOR_ROWS: f64 = 10.0;

/// The class shares among the labelled rows, by weight. None is quite zero, so that they can divide.
pub(crate) fn of_labelled(domains: &Domains) -> Vector {
    let mut sums = Vector::from_elem(domains.classes(), 1e-9);
    let weight = |row: usize| domains.weights().map_or(1.0, |weights| weights[row]);
    domains.labels().iter().enumerate().for_each(|(row, &label)| sums[label] += weight(row));
    &sums / sums.sum()
}

/// The share of each class among these labels.
pub(crate) fn counted(labels: &[usize], classes: usize) -> Vector {
    let mut shares = Vector::zeros(classes);
    labels.iter().for_each(|&label| shares[label] += 1.0 / labels.len() as f64);
    shares
}

/// The share of rows that would have to change class.
pub(crate) fn distance(a: &Vector, b: &Vector) -> f64 {
    (a - b).abs().sum() / 2.0
}

/// Probabilities after each class's odds have been multiplied by its factor.
pub(crate) fn reweigh(probabilities: &Matrix, factors: &Vector) -> Matrix {
    let weighted = probabilities * factors;
    &weighted / &weighted.sum_axis(Axis(1)).insert_axis(Axis(1))
}

/// Factors on each class's odds that lean the mean of `probabilities` towards `shares`, by Sinkhorn's scaling.
/// A `firmness` of 0 is not at all, and 1 is exactly.
pub(crate) fn leaning(probabilities: &Matrix, shares: &Vector, firmness: f64, rounds: usize) -> Vector {
    (0..rounds).fold(Vector::ones(shares.len()), |factors, _| {
        let found =
            probabilities.dot(&factors).recip().dot(probabilities) * &factors / probabilities.nrows() as f64;
        (factors * shares / (found + 1e-9)).powf(firmness)
    })
}

/// The factor of a covariance with this `share` of its mean variance added to its diagonal.
pub(crate) fn shrunk(covariance: Matrix, share: f64) -> Result<Cholesky> {
    let ridge = share * covariance.diag().mean().unwrap_or(0.0).max(0.0) + 1e-12;
    Ok(Cholesky::new(rows::plus_identity(covariance, ridge))?)
}

/// If the classes have not moved: the shares that make the source classifier's `probabilities` most likely, by EM.
pub(crate) fn most_likely(probabilities: &Matrix, source: &Vector) -> Vector {
    let rows = probabilities.nrows() as f64;
    (0..50).fold(source.clone(), |shares, _| {
        (rows::mean(reweigh(probabilities, &(shares / source)).view()) * rows + source * PRIOR_ROWS)
            / (rows + PRIOR_ROWS)
    })
}

/// The source's classes as Gaussians with a common covariance.
pub(crate) struct Gaussians<'a> {
    source: View<'a>,
    labels: &'a [usize],
    shares: Vector,
    means: Matrix,
    weights: Matrix,
}

impl<'a> Gaussians<'a> {
    pub fn new(domains: &'a Domains, source: View<'a>) -> Result<Self> {
        let labels = domains.labels();
        let means = rows::class_means(source, labels, domains.classes()).0;
        let within = gram((&source - &rows::select(means.view(), labels)).view()) / labels.len() as f64;
        let weights = shrunk(within, 0.01)?.solve(means.t().to_owned());
        Ok(Self { source, labels, shares: of_labelled(domains), means, weights })
    }

    /// Up to a term that is the same for every class: all that the model knows about a row.
    pub fn log_densities(&self, data: View) -> Matrix {
        matmul(data, self.weights.view()) - (&self.means * &self.weights.t()).sum_axis(Axis(1)) / 2.0
    }

    pub fn probabilities(&self, data: View) -> Matrix {
        rows::softmax(self.log_densities(data) + self.shares.ln())
    }

    /// How much of the source's variance the target has in the direction that singles out a class, for the class with
    /// least. A target that lacks a class has little.
    pub fn spread_kept(&self, target: View) -> f64 {
        let directions = &self.weights - &self.weights.dot(&self.shares).insert_axis(Axis(1));
        let variances = |data: View| rows::moments(matmul(data, directions.view()).view()).1;
        (variances(target) / (variances(self.source) + 1e-300))
            .fold(f64::INFINITY, |least, &own| own.min(least))
    }

    /// The shares to expect under a shift of unknown kind.
    ///
    /// Such a shift biases every estimate, so the source's shares stand unless other shares explain most of the move
    /// of the target's mean, or two estimates with opposite assumptions agree on a large change.
    pub fn expected_shares(&self, target: View) -> Vector {
        /// A change that moves more than this share of the rows is beyond the usual bias of an estimate.
        const LARGE_CHANGE: f64 = 0.22;
        let (unmoved, drifted) =
            (most_likely(&self.probabilities(target), &self.shares), self.under_drift(target));
        let change = distance(&unmoved, &self.shares).min(distance(&drifted, &self.shares));
        // Under a large shift both can pour whole classes into one.
        let collapsed = (&unmoved / &self.shares).iter().any(|&ratio| ratio < 0.15);
        if self.explained(target, &unmoved) > 0.5 {
            unmoved
        } else if change > LARGE_CHANGE && distance(&unmoved, &drifted) < change / 2.0 && !collapsed {
            (unmoved + drifted) / 2.0
        } else {
            self.shares.clone()
        }
    }

    /// The share of the squared move of the target's mean that these class `shares` account for.
    fn explained(&self, target: View, shares: &Vector) -> f64 {
        let mean = rows::mean(target);
        let left = |shares: &Vector| (&mean - &shares.dot(&self.means)).pow2().sum();
        1.0 - left(shares) / left(&self.shares).max(f64::MIN_POSITIVE)
    }

    /// The scaling that gives each of the target's columns the mean and deviation that the source would have
    /// with these class `shares`.
    pub fn correction(&self, target: View, shares: &Vector) -> Scaling {
        let weights: Vec<f64> = self.labels.iter().map(|&label| shares[label] / self.shares[label]).collect();
        let (mean, variance) = rows::weighted_moments(self.source, &weights);
        let (target_mean, target_variance) = rows::moments(target);
        // A column that is constant in either domain is only moved.
        let stretch =
            |(own, wanted): (&f64, &f64)| if own.min(*wanted) > 1e-12 { (own / wanted).sqrt() } else { 1.0 };
        let scale: Vector = target_variance.iter().zip(&variance).map(stretch).collect();
        Scaling { center: target_mean - mean * &scale, scale }
    }

    /// If each column has drifted by an offset and a factor: the shares that agree with their own [`Self::correction`].
    pub fn under_drift(&self, target: View) -> Vector {
        let mut shares = self.shares.clone();
        for _ in 0..4 {
            let offset = |shares: &Vector| shares.dot(&self.means).dot(&self.weights);
            let densities =
                self.log_densities(self.correction(target, &shares).apply(target).view()) - offset(&shares);
            for _ in 0..40 {
                let found = rows::mean(rows::softmax(&densities + &(offset(&shares) + shares.ln())).view());
                // A slight pull keeps the source's shares where the data cannot tell.
                shares = found * 0.98 + &self.shares * 0.02;
            }
        }
        shares
    }
}
