//! The losses. What a loss treats as a constant, such as a bandwidth or a weight, is an argument of it.

pub mod discrepancy;
pub mod linear_mmd;
pub mod moments;
#[cfg(test)]
mod tests;

use burn_tensor::activation::log_softmax;
use transom_linalg::View;

use crate::tensor::{self, Loss, Tensor, constant};

/// The mean over rows of `−Σ target · log_probability`. Scaling a row of `targets` weights that row.
pub fn negative_likelihood(log_probabilities: &Tensor, targets: View) -> Loss {
    let weights = &targets / -(targets.nrows() as f64);
    (log_probabilities.clone() * tensor::from_matrix(weights.view(), &log_probabilities.device())).sum()
}

pub fn cross_entropy(logits: Tensor, targets: View) -> Loss {
    negative_likelihood(&log_softmax(logits, 1), targets)
}

/// The mean over rows of `−½ Σ p²`: A-DADA's stand-in for entropy, whose gradient is linear in `p`.
pub fn square_loss(probabilities: Tensor) -> Loss {
    let rows = probabilities.dims()[0];
    probabilities.square().sum() * (-0.5 / rows as f32)
}

/// For each row, the mean absolute difference between two distributions that are given by their logarithms.
pub fn disagreement([first, second]: &[Tensor; 2]) -> Tensor {
    (first.clone().exp() - second.clone().exp()).abs().mean_dim(1)
}

/// The same values, whose gradient is multiplied by `−strength` on its way back.
pub fn reverse_gradient(features: &Tensor, strength: f64) -> Tensor {
    constant(features) + (constant(features) - features.clone()) * strength
}
