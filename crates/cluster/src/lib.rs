//! k-means, medoids, Gaussian mixtures and BIC.
//!
//! A [`Clustering`] fits a [`Mixture`] at each candidate size and keeps the one of least BIC.

mod alternatives;
mod block;
pub mod em;
pub mod kmeans;
pub mod medoids;
mod mixture;
mod sizing;

pub use mixture::{Covariance, Form, Mixture};
pub use sizing::{Algorithm, Candidate, Clustering, Clusters};
