//! The rows to learn from, in an order that depends on their values alone.

use std::num::Wrapping;

use rayon::prelude::*;
use transom_core::{Domains, Result};
use transom_linalg::{View, rows};

/// A sample keeps at least this many rows of a class, or all that it has.
const CLASS_FLOOR: usize = 20;

/// The rows' indices, shuffled by a hash of their values and the seed.
fn shuffled(data: View, seed: u64) -> Vec<usize> {
    let mix = |hash: Wrapping<u64>, value: &f64| {
        let hash = (hash ^ Wrapping((value + 0.0).to_bits())) * Wrapping(0x9E37_79B9_7F4A_7C15);
        hash ^ (hash >> 29)
    };
    // Rounding to single precision hides the last bits, which preprocessing sums in the order of the rows.
    let key = |i| {
        rows::row(data, i).iter().fold(Wrapping(!seed), |hash, &value| mix(hash, &f64::from(value as f32)))
    };
    let mut keyed: Vec<_> = (0..data.nrows()).into_par_iter().map(|i| (key(i), i)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, i)| i).collect()
}

/// About `most` rows of each domain, or all of a smaller one.
pub(crate) fn draw(domains: &Domains, most: usize, seed: u64) -> Result<Domains> {
    let (labels, mut seen) = (domains.labels(), vec![0; domains.classes()]);
    let mut chosen = Vec::new();
    for (rank, row) in shuffled(domains.source(), seed).into_iter().enumerate() {
        seen[labels[row]] += 1;
        if rank < most || seen[labels[row]] <= CLASS_FLOOR {
            chosen.push(row);
        }
    }
    let chosen_labels: Vec<usize> = chosen.iter().map(|&row| labels[row]).collect();
    chosen.extend(shuffled(domains.target(), seed).iter().take(most).map(|row| row + labels.len()));
    Domains::new(rows::select(domains.rows(), &chosen), chosen_labels)
}
