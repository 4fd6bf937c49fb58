//! Stored results: read back, merged, and turned into rows.

mod merged;
mod rows;

pub use merged::Results;
pub(crate) use merged::{DESIGN, LOG, ROWS, read_design};
pub use rows::Row;
