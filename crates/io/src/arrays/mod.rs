//! Files of named arrays: MATLAB, NumPy and HDF5.

pub mod anndata;
mod array;
mod choose;
mod element;
pub mod hdf5;
pub mod mat5;
pub mod mat73;
mod matlab;
pub mod numpy;

pub use array::{Array, Entry, shaped, sparse_from_entries};
pub use choose::{choose, labels_among, single};
