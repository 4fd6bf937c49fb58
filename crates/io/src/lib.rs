//! Files to tables and back.
//!
//! A file's kind is told from its content, never from its name. Readers deliver what the file holds;
//! deciding which column is a label or a feature is the caller's job.

mod arrays;
mod atomic;
mod columnar;
mod fault;
mod folder;
mod format;
mod guard;
mod hint;
pub mod limits;
mod memory;
mod read;
mod spelling;
mod text;
mod workbook;
mod write;

pub use arrays::{Array, Entry};
pub use atomic::{AtomicFile, discard_drafts, write_atomic};
pub use hint::{Hint, KnownColumn};
pub use read::{
    files_of, parse_matlab, parse_text, read_array, read_arrays, read_chunks, read_labels, read_table,
    split_spec,
};
pub use text::is_missing;
pub use write::{PredictionWriter, check_matrix_path, csv_field, csv_line, write_csv, write_matrix};
