//! The 1-NN evaluator, metrics, label-free scores and significance tests.

pub mod metrics;
pub mod stats;
pub mod uncertainty;
pub mod validation;

mod nearest;
mod search;
mod variogram;

pub use nearest::{NEAREST, Nearest, nearest_labels};
pub use search::{SEARCH, SearchChoice};
