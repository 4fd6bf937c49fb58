//! Seeded randomness that is the same on every platform.

use rand::{Rng as _, SeedableRng};

use crate::matrix::Matrix;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for `seed`. Pieces of parallel work each take their own `stream`.
pub fn rng(seed: u64, stream: u64) -> Rng {
    Rng::seed_from_u64(seed ^ stream.wrapping_mul(0xD134_2543_DE82_EF95))
}

/// Independent standard normal values.
pub fn normal(shape: (usize, usize), rng: &mut Rng) -> Matrix {
    Matrix::from_shape_simple_fn(shape, || rng.sample(rand_distr::StandardNormal))
}

/// At most `count` distinct indices below `length`, in rising order: all of them if there are no more.
pub fn sample(length: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    if count >= length {
        return (0..length).collect();
    }
    let mut indices = rand::seq::index::sample(rng, length, count).into_vec();
    indices.sort_unstable();
    indices
}
