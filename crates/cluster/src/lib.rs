//! k-means, Gaussian mixtures and BIC.
