//! Files to tables and back.
//!
//! A file's kind is told from its content, never from its name. Readers deliver what the file holds;
//! deciding which column is a label or a feature is the caller's job.

mod amount;
mod arrays;
mod atomic;
mod cell;
mod columnar;
mod columns;
mod dates;
mod fault;
mod file;
mod folder;
mod format;
mod guard;
mod hint;
mod label_file;
pub mod limits;
mod memory;
mod read;
mod sound;
mod spelling;
mod stack;
mod text;
mod workbook;
mod write;

pub use amount::{Amounts, numbers_in};
pub use arrays::{Array, Entry};
pub use atomic::{AtomicFile, check_folder, discard_drafts, make_folder, write_atomic, write_failed};
pub use cell::{Decimal, could_be_grouped, is_label_name, is_missing, is_missing_number, truth};
pub use columns::{column_labels, column_values};
pub use dates::{DateOrder, Moment};
pub use hint::{Hint, KnownColumn};
pub use read::{
    attach_labels, files_of, holds_photos, parse_matlab, parse_text, read_array, read_arrays, read_chunks,
    read_labels, read_table, split_spec,
};
pub use stack::stack;
pub use write::{check_matrix_path, csv_field, csv_line, write_csv, write_matrix};
