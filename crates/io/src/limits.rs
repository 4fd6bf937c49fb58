//! The largest input that is read. Anything past a limit is refused before memory is set aside for it.

use transom_core::{Error, Result};

use crate::fault::shape_text;

/// Cells of one table or array, or stored values of a sparse one: 16 GiB as numbers.
pub const CELLS: usize = 1 << 31;
/// Columns of a table, the largest svmlight index, and either side of a sparse MATLAB matrix.
pub const COLUMNS: usize = 1 << 24;
/// Bytes in one line of text.
pub const LINE_BYTES: usize = 64 << 20;
/// Structs and cells inside one another.
pub const NESTING: usize = 16;
/// Arrays in one file, counting each field of a struct.
pub const ARRAYS: usize = 10_000;

/// Streamed text is handed on once a chunk holds this many cells.
pub(crate) const CHUNK_CELLS: usize = 1 << 20;

/// The number of cells in an array of this shape, if it is within the limit.
pub(crate) fn cells(shape: &[usize]) -> Result<usize> {
    // An empty axis must not hide the size of the others.
    let extent = shape.iter().try_fold(1usize, |product, &length| product.checked_mul(length.max(1)));
    match extent {
        Some(extent) if extent <= CELLS => Ok(shape.iter().product()),
        _ => Err(Error::input(format!("a size of {} is past the limit of {CELLS} cells", shape_text(shape)))),
    }
}
