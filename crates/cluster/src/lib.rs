//! k-means, Gaussian mixtures and BIC.

pub mod kmeans;
