//! The predictors that methods end with, metrics, label-free scores and significance tests.

pub mod comparisons;
pub mod intervals;
pub mod labelled;
pub mod metrics;
pub mod stats;
pub mod uncertainty;
pub mod validation;

mod head;
mod nearest;
mod search;
mod variogram;

pub use head::{Head, LEARNER, LearnerChoice, PENALTY};
pub use nearest::{NEAREST, Nearest, nearest_labels};
pub use search::{SEARCH, SearchChoice};
