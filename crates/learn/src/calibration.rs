//! From a learner's class scores to probabilities.

use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Vector, View, rows};

/// Added to a held-out probability, so that a few mislabelled rows cannot rule the likelihood.
pub(crate) const DOUBT: f64 = 1e-3;
/// How many rows' worth of evidence holds each class's bias at zero.
const BIAS_PRIOR: f64 = 5.0;

/// The softmax of `sharpness · scores + biases`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Calibration {
    pub sharpness: f64,
    pub biases: Vector,
}

impl Calibration {
    /// The calibration under which held-out `scores` make the `labels` most likely. It stays near the `usual`
    /// sharpness where the rows are too few to tell.
    pub fn fit(scores: View, labels: &[usize], weights: &[f64], usual: f64) -> Self {
        let mut fitted = Self { sharpness: usual, biases: Vector::zeros(scores.ncols()) };
        // Newton steps on the logarithm of the sharpness and on each bias, in turn.
        for step in 0..16 {
            let probabilities = fitted.apply(scores.to_owned());
            let (mut slope, mut curvature) = (-(fitted.sharpness / usual).ln() * 2.0, 2.0);
            let (mut gaps, mut spreads) =
                (-&fitted.biases * BIAS_PRIOR, Vector::from_elem(scores.ncols(), BIAS_PRIOR));
            for (at, (&label, &weight)) in labels.iter().zip(weights).enumerate() {
                let (own, chances) = (rows::row(scores, at), rows::row(probabilities.view(), at));
                let weight = weight * chances[label] / (chances[label] + DOUBT);
                if step % 2 == 0 {
                    let mean = transom_linalg::simd::dot(own, chances);
                    let variance = transom_linalg::simd::weighted_squares(own, chances) - mean * mean;
                    slope += weight * fitted.sharpness * (own[label] - mean);
                    curvature += weight * fitted.sharpness.powi(2) * variance.max(0.0);
                } else {
                    gaps[label] += weight;
                    for ((gap, spread), chance) in gaps.iter_mut().zip(&mut spreads).zip(chances) {
                        (*gap, *spread) = (*gap - weight * chance, *spread + weight * chance);
                    }
                }
            }
            if step % 2 == 0 {
                fitted.sharpness *= (slope / curvature).clamp(-0.7, 0.7).exp();
            } else {
                fitted.biases += &(gaps / spreads).clamp(-1.0, 1.0);
            }
        }
        fitted
    }

    pub fn apply(&self, scores: Matrix) -> Matrix {
        rows::softmax(scores * self.sharpness + &self.biases)
    }
}
