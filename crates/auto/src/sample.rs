//! An order of the rows that depends on their values alone, and samples in that order.

use std::num::Wrapping;

use rayon::prelude::*;
use transom_core::{Domains, Result};
use transom_linalg::{View, rows};

/// A sample keeps at least this many rows of a class, or all that it has.
const CLASS_FLOOR: usize = 20;

/// For each row, a hash of its values and the seed.
pub(crate) fn hashes(data: View, seed: u64) -> Vec<u64> {
    let mix = |hash: Wrapping<u64>, value: f64| {
        let hash = (hash ^ Wrapping((value + 0.0).to_bits())) * Wrapping(0x9E37_79B9_7F4A_7C15);
        hash ^ (hash >> 29)
    };
    let of_row =
        |i| mix(rows::row(data, i).iter().fold(Wrapping(!seed), |hash, &value| mix(hash, value)), 1.0).0;
    (0..data.nrows()).into_par_iter().map(of_row).collect()
}

/// The indices into [`Domains::rows`] of each part, shuffled by the rows' hashes.
pub(crate) struct Order {
    pub source: Vec<usize>,
    pub labelled_target: Vec<usize>,
    pub target: Vec<usize>,
}

impl Order {
    pub fn new(domains: &Domains, seed: u64) -> Self {
        let (mut hashes, shape) = (hashes(domains.rows(), seed), domains.shape());
        // Equal rows are scattered by their count so far, or a sample would hold all of them or none.
        let mut order: Vec<usize> = (0..hashes.len()).collect();
        let answer =
            |row: usize| (domains.labels().get(row).copied(), domains.values().get(row).map(|v| v.to_bits()));
        order.par_sort_unstable_by_key(|&row| (hashes[row], answer(row), row));
        let repeats: Vec<usize> =
            order.chunk_by(|&a, &b| hashes[a] == hashes[b]).flat_map(|run| 0..run.len()).collect();
        for (&row, repeat) in order.iter().zip(repeats) {
            hashes[row] = hashes[row].wrapping_add((repeat as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        }
        let shuffled = |range: std::ops::Range<usize>| {
            let mut part: Vec<usize> = range.collect();
            part.par_sort_unstable_by_key(|&row| (hashes[row], row));
            part
        };
        Self {
            source: shuffled(0..shape.source_rows),
            labelled_target: shuffled(shape.source_rows..shape.labelled_rows()),
            target: shuffled(shape.labelled_rows()..shape.rows()),
        }
    }

    /// Every labelled row, the source's first.
    pub fn labelled(&self) -> Vec<usize> {
        [&self.source[..], &self.labelled_target].concat()
    }

    /// About `most` rows of each part, or all of a smaller one.
    pub fn draw(&self, domains: &Domains, most: usize) -> Result<Domains> {
        let mut seen = vec![0; domains.classes()];
        let mut rare = |row: usize| {
            domains.labels().get(row).is_some_and(|&label| {
                seen[label] += 1;
                seen[label] <= CLASS_FLOOR
            })
        };
        let source = self.source.iter().enumerate().filter(|&(rank, &row)| rare(row) | (rank < most));
        let labelled: Vec<usize> =
            source.map(|(_, row)| row).chain(self.labelled_target.iter().take(most)).copied().collect();
        domains.select(&labelled, &self.target[..most.min(self.target.len())])
    }
}
