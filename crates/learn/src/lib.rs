//! Plain supervised learners for classes and for values. They know nothing of domains or of their callers.
//!
//! Each learner is fitted once for each of the [`Folds`], so it comes with a score for every held-out row at no further
//! cost. Those scores pick its strength of regularisation, calibrate it, and weigh it in the [`Ensemble`].

mod affine;
mod calibration;
mod design;
mod ensemble;
mod examples;
pub mod kernel;
pub mod linear;
mod ridge;
mod scaling;
pub mod trees;

pub use calibration::Calibration;
pub use design::Design;
pub use ensemble::{Ensemble, Learner, Member};
pub use examples::{Answers, Examples, Folds, Validated};
pub use scaling::{Scaling, Spread};
