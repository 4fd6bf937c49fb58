//! Optimal transport, SOT and OTDA.
//!
//! A [`Problem`] holds weights and costs. [`Sinkhorn`] finds its entropic [`Plan`], and [`GroupLasso`]
//! the plan that also keeps classes apart.

mod group_lasso;
mod problem;
mod quasi_newton;
mod sinkhorn;

pub use group_lasso::GroupLasso;
pub use problem::{Plan, Problem};
pub use sinkhorn::Sinkhorn;
