//! Nearest neighbours and graph Laplacians.

mod graph;
mod index;
mod shortlist;

pub use graph::{Graph, adaptive_edges};
pub use index::{EXACT_ROWS, Index, Neighbor, Neighbors, Search};
