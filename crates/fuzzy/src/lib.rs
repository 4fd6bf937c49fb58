//! Fuzzy c-means, TSK antecedents, the feature map, and rules as words.

mod antecedents;
mod cmeans;
mod conditions;
mod coverage;
mod profile;

pub use antecedents::{Antecedents, Conjunction};
pub use cmeans::{Partition, safe_fuzzifier};
pub use conditions::{Condition, Term};
pub use coverage::{Coverage, Histogram};
pub use profile::{Profile, favoured};
