//! The 1-NN evaluator, metrics, label-free scores and significance tests.

pub mod metrics;
pub mod stats;
pub mod validation;

mod nearest;

pub use nearest::{NEAREST, Nearest, SEARCH, nearest_labels, search};
