//! Losses that compare the means or the covariances of two batches.

use crate::ops;
use crate::tensor::{Loss, Tensor};

/// Keeps the logarithm of a channel that is never active finite.
pub const SMOOTHING: f64 = 1e-6;

/// Deep CORAL's `‖C₁ − C₂‖² / 4d²`, for sample covariances of `d` features.
pub fn coral(first: Tensor, second: Tensor) -> Loss {
    let covariance = |rows: Tensor| {
        let (count, centered) = (rows.dims()[0], rows.clone() - rows.mean_dim(0));
        ops::dense(centered.clone().transpose(), centered / (count - 1) as f64, None, false)
    };
    (covariance(first) - covariance(second)).square().mean() / 4.0
}

/// The symmetric KL divergence between two batches' mean activations, each scaled to sum to 1.
pub fn kullback_leibler(first: Tensor, second: Tensor) -> Loss {
    let [p, q] = [first, second].map(|rows| {
        let mean = rows.abs().mean_dim(0) + SMOOTHING;
        mean.clone() / mean.sum_dim(1)
    });
    ((p.clone() - q.clone()) * (p.log() - q.log())).sum()
}

/// The Bregman divergence of the squared length between two batches' means, in units of `scale`.
pub fn bregman(first: Tensor, second: Tensor, scale: f64) -> Loss {
    (first.mean_dim(0) - second.mean_dim(0)).square().sum() / scale
}
