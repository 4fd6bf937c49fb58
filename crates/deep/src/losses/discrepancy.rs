//! MMD, JMMD, LMMD and LJMMD, which are all `tr(Eᵀ K E)`.
//!
//! `E` compares the domains as wholes or class by class. `K` is the features' kernel, or its product with that
//! of the softmax.

use transom_core::mmd;
use transom_linalg::{Matrix, View, rows};

use crate::ops;
use crate::tensor::{self, Loss, Tensor, constant};

const FEATURE_SCALES: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
const SOFTMAX_BANDWIDTH: f64 = 1.68;
/// Smaller bandwidths, as in a batch of equal rows, would divide by zero or blow up rounding errors.
pub const NARROWEST: f64 = 1e-6;

/// The squared distance between each pair of rows.
pub fn squared_distances(rows: &Tensor) -> Tensor {
    // Centring keeps a large common offset from swamping the differences.
    let rows = rows.clone() - constant(rows).mean_dim(0);
    let lengths = rows.clone().square().sum_dim(1);
    let products = ops::dense(rows.clone(), rows.transpose(), None, false);
    lengths.clone() + lengths.transpose() - products * 2.0
}

/// The mean of `exp(−distance / bandwidth)` over the bandwidths.
pub fn gaussians(squared_distances: Tensor, bandwidths: &[f64]) -> Tensor {
    let gaussian = |bandwidth: &f64| (squared_distances.clone() * (-1.0 / bandwidth)).exp();
    bandwidths.iter().map(gaussian).reduce(Tensor::add).expect("there is a bandwidth")
        / bandwidths.len() as f64
}

/// Five bandwidths from a quarter to four times the mean squared distance between different rows.
pub fn feature_bandwidths(squared_distances: &Tensor) -> [f64; 5] {
    let rows = squared_distances.dims()[0];
    let mean = tensor::to_matrix(squared_distances).sum() / (rows * (rows - 1)) as f64;
    FEATURE_SCALES.map(|scale| scale * mean.max(NARROWEST))
}

pub fn feature_kernel(features: &Tensor) -> Tensor {
    let distances = squared_distances(features);
    gaussians(distances.clone(), &feature_bandwidths(&distances))
}

pub fn softmax_kernel(probabilities: &Tensor) -> Tensor {
    gaussians(squared_distances(probabilities), &[SOFTMAX_BANDWIDTH])
}

/// `E` for the mean over classes of each one's discrepancy, from one-hot source labels and the target's softmax.
/// A class is left out unless it is some source row's label and some target row's prediction.
pub fn local_weights(labels: View, probabilities: View) -> Matrix {
    let mut memberships = Matrix::zeros(probabilities.dim());
    for class in rows::argmax(probabilities) {
        memberships.column_mut(class).assign(&probabilities.column(class));
    }
    let weights = mmd::conditional(labels, memberships.view());
    let shared =
        weights.columns().into_iter().filter(|column| column.iter().any(|&weight| weight != 0.0)).count();
    weights / (shared.max(1) as f64).sqrt()
}

/// `tr(Eᵀ K E)`.
pub fn trace(kernel: Tensor, weights: View) -> Loss {
    let outer = tensor::from_matrix(transom_linalg::matmul(weights, weights.t()).view(), &kernel.device());
    (kernel * outer).sum()
}
