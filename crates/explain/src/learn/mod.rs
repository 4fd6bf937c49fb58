//! Fitting fuzzy rules to rows of variables and their answers.

mod grow;
mod lessons;
mod recipe;
mod search;
mod tune;

pub use lessons::Scale;
pub use recipe::{Learner, MOST_RULES};
