//! What every kind of text has to provide.

use transom_core::Result;
use transom_core::table::Table;

use super::blocks::Block;

/// Gathers blocks of lines into tables.
pub trait Parser: Send {
    fn push(&mut self, batch: &[Block]) -> Result<()>;
    /// How many values have been gathered.
    fn cells(&self) -> usize;
    /// Gives up the rows gathered so far.
    fn take(&mut self) -> Result<Table>;
}
