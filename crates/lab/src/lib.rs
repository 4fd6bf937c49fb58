//! Experiments: grids, seeds, resuming and result tables.
