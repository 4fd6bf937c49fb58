//! Forests and boosted trees, on binned columns. Cells may be missing, as NaN.

mod bins;
mod boosting;
mod forest;
mod grower;
mod tree;

pub use bins::Bins;
pub use boosting::boost;
pub use forest::forest;
pub use tree::Trees;
