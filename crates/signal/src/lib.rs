//! Turns windows of a signal into features.
//!
//! A window is a row of instants, with its channels side by side in each.

mod activity;
mod spectrum;
mod summary;
mod windows;

pub use activity::activity;
pub use spectrum::spectra;

pub use summary::{summarise, summary_names};
pub use windows::{Features, Unfit, instants};
