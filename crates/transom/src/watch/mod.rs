//! Whether new rows still look like the target that a model was adapted to.
//!
//! A fit keeps a [`Sample`] of its rows. That becomes a [`Portrait`] when the model is first saved or asked, and a
//! [`Watcher`] holds a stream of rows against the portrait.

mod portrait;
mod region;
mod resemblance;
mod sample;
mod spread;
mod watcher;

pub(crate) use portrait::Memory;
pub use resemblance::{Drift, Resemblance};
pub(crate) use sample::Sample;
pub use spread::Typical;
pub(crate) use watcher::Watcher;
