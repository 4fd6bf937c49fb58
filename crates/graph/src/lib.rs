//! Nearest neighbours and graph Laplacians.

mod graph;
mod index;
mod partition;
mod products;
mod rounding;
mod shortlist;
mod tile;

pub use graph::{Graph, adaptive_edges};
pub use index::{EXACT_ROWS, Index, Neighbors, Search};
pub use shortlist::Neighbor;
