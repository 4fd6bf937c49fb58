//! Work on a matrix one row at a time.

mod columns;
mod extremes;
mod pairs;
mod values;

pub use columns::*;
pub use extremes::*;
pub use pairs::*;
pub use values::*;

pub use crate::by_rows::*;
