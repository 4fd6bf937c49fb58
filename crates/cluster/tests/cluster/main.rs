mod kmeans;
mod mixtures;

use transom_linalg::{Matrix, random};

/// `each` rows of unit variance around each of `count` centres that lie 30 apart, a centre's rows together.
fn blobs(count: usize, each: usize, width: usize, seed: u64) -> Matrix {
    let mut rows = random::normal((count * each, width), &mut random::rng(seed, 0));
    rows.column_mut(0).iter_mut().enumerate().for_each(|(i, v)| *v += 30.0 * (i / each) as f64);
    rows
}
