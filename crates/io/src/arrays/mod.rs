//! Files of named arrays: MATLAB and NumPy.

mod array;
mod choose;
mod element;
pub mod mat5;
pub mod mat73;
mod matlab;
pub mod numpy;

pub use array::{Array, Entry};
pub use choose::{choose, single, to_labels};
