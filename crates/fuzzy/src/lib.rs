//! Fuzzy c-means, TSK antecedents and the feature map.

mod antecedents;
mod cmeans;

pub use antecedents::{Antecedents, Conjunction};
pub use cmeans::{Partition, safe_fuzzifier};
