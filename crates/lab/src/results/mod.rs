//! Stored results: read back, merged, and turned into rows.

mod merged;
mod rows;

pub(crate) use merged::{DESIGN, LOG, ROWS, read_design};
pub use merged::{Results, is_file_of_run};
pub(crate) use rows::ASSESSMENT_COLUMNS;
pub use rows::Row;
