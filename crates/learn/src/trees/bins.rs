//! Each cell as the number of its column's quantile bin.

use rayon::prelude::*;
use transom_linalg::{View, rows};

use crate::scaling::by_sorted_column;

/// The bin of a missing cell. Others count from 1.
pub(super) const MISSING: u8 = 0;
/// Rows that are binned together, so that they stay in the cache from one column to the next.
const BLOCK: usize = 2048;

pub struct Bins {
    /// For each column, rising. Bin `b` holds what is above `edges[b - 2]` and at most `edges[b - 1]`.
    edges: Vec<Vec<f32>>,
    cells: Vec<Vec<u8>>,
}

impl Bins {
    pub fn new(data: View) -> Self {
        // Finer bins than the rows can fill only lengthen the search for splits.
        let most = (data.nrows() / 32).clamp(48, 254);
        let edges = by_sorted_column(data, |sorted| edges(sorted, most));
        let mut cells = vec![vec![MISSING; data.nrows()]; data.ncols()];
        let mut blocks: Vec<Vec<&mut [u8]>> = (0..data.nrows().div_ceil(BLOCK)).map(|_| Vec::new()).collect();
        for column in &mut cells {
            column.chunks_mut(BLOCK).zip(&mut blocks).for_each(|(part, block)| block.push(part));
        }
        blocks.into_par_iter().enumerate().for_each(|(block, mut parts)| {
            for at in 0..parts.first().map_or(0, |part| part.len()) {
                for ((part, edges), &cell) in
                    parts.iter_mut().zip(&edges).zip(rows::row(data, block * BLOCK + at))
                {
                    if !cell.is_nan() {
                        part[at] = 1 + edges.partition_point(|&edge| edge < cell as f32) as u8;
                    }
                }
            }
        });
        Self { edges, cells }
    }

    pub(super) fn column(&self, column: usize) -> &[u8] {
        &self.cells[column]
    }

    pub(super) fn edges(&self, column: usize) -> &[f32] {
        &self.edges[column]
    }

    /// The number of a column's bins, with that of missing cells.
    pub(super) fn count(&self, column: usize) -> usize {
        self.edges[column].len() + 2
    }

    /// The columns whose cells are not all in one bin.
    pub(super) fn varying(&self) -> Vec<usize> {
        let varies = |cells: &[u8]| cells.iter().any(|&cell| cell != cells[0]);
        (0..self.cells.len()).filter(|&column| varies(&self.cells[column])).collect()
    }

    /// The largest value in bins up to `bin`.
    pub(super) fn threshold(&self, column: usize, bin: u8) -> f32 {
        match bin {
            MISSING => f32::MIN,
            _ => self.edges[column].get(usize::from(bin) - 1).copied().unwrap_or(f32::MAX),
        }
    }
}

/// Edges halfway between neighbouring values, for at most `most` bins of about equal size.
fn edges(sorted: &[f64], most: usize) -> Vec<f32> {
    let runs: Vec<(f32, usize)> =
        sorted.chunk_by(|a, b| *a as f32 == *b as f32).map(|run| (run[0] as f32, run.len())).collect();
    // A very common value takes one bin, and leaves the others to the rest.
    let weight = |length: usize| if runs.len() <= most { 1 } else { length.min(sorted.len().div_ceil(most)) };
    let size = runs.iter().map(|run| weight(run.1)).sum::<usize>().div_ceil(most);
    let (mut edges, mut filled) = (Vec::new(), 0);
    for pair in runs.windows(2) {
        filled += weight(pair[0].1);
        if filled >= size {
            let halfway = pair[0].0.midpoint(pair[1].0);
            edges.push(if halfway < pair[1].0 { halfway } else { pair[0].0 });
            filled = 0;
        }
    }
    edges
}
