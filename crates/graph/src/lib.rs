//! Nearest neighbours and graph Laplacians.

mod graph;
mod index;
mod shortlist;

pub use graph::Graph;
pub use index::{EXACT_ROWS, Index, Neighbor, Neighbors, Search};
