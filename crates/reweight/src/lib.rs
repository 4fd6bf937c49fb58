//! Methods that weigh the source's rows, and leave their features alone.
//!
//! [`KMM`] and [`ULSIF`] weigh a row by how much more likely it is in the target than in the source. [`TRADABOOST`]
//! weighs it by how well it agrees with labelled target rows.

mod kmm;
mod quadratic;
mod tradaboost;
mod ulsif;
mod weighted;

pub use kmm::KMM;
pub use tradaboost::TRADABOOST;
pub use ulsif::ULSIF;

/// The list of these methods.
pub static ALL: &[&transom_core::Method] = &[&KMM, &ULSIF, &TRADABOOST];
