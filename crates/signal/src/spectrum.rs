//! Amplitude spectra.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use transom_linalg::{View, rows};

use crate::windows::{Features, Result, center, instants};

pub struct Transform(Arc<dyn RealToComplex<f64>>);

impl Transform {
    pub fn new(length: usize) -> Self {
        Self(RealFftPlanner::new().plan_fft_forward(length))
    }

    /// `2 |rfft(values)| / n` without the constant bin, so that a sine's bin holds its amplitude.
    pub fn amplitudes(&self, mut values: Vec<f64>) -> Vec<f64> {
        let mut bins = self.0.make_output_vec();
        self.0.process(&mut values, &mut bins).expect("the lengths are those of the plan");
        bins[1..].iter().map(|bin| 2.0 * bin.norm_sqr().sqrt() / values.len() as f64).collect()
    }
}

/// The amplitude spectrum of each channel, one after another. Bin `k` is `k` cycles per window, from 1 on.
pub fn spectra(windows: View, channels: usize) -> Result<Features> {
    let length = instants(windows, channels)?;
    let (transform, bins) = (Transform::new(length), length / 2);
    let rows = rows::build((windows.nrows(), channels * bins), |index, row| {
        for (channel, out) in row.chunks_mut(bins).enumerate() {
            let mut values: Vec<f64> =
                windows.row(index).iter().skip(channel).step_by(channels).copied().collect();
            center(&mut values);
            out.copy_from_slice(&transform.amplitudes(values));
        }
    });
    let name = |column: usize| match channels {
        1 => format!("bin{}", column + 1),
        _ => format!("channel{}_bin{}", column / bins + 1, column % bins + 1),
    };
    Ok(Features { rows, names: (0..channels * bins).map(name).collect() })
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use transom_linalg::{Matrix, random};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn equals_the_direct_sum(length in 4usize..70, channels in 1usize..4, seed: u64) {
            let windows = random::normal((2, length * channels), &mut random::rng(seed, 0)) + 3.0;
            for ((row, column), &amplitude) in spectra(windows.view(), channels).unwrap().rows.indexed_iter() {
                let (channel, bin) = (column / (length / 2), column % (length / 2) + 1);
                let sum = |wave: fn(f64) -> f64| -> f64 {
                    (0..length).map(|t| windows[[row, t * channels + channel]] * wave(TAU * (bin * t) as f64 / length as f64)).sum()
                };
                prop_assert!((amplitude - 2.0 * sum(f64::cos).hypot(sum(f64::sin)) / length as f64).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn refuses_what_is_not_a_window() {
        let message = |windows: Matrix, channels| spectra(windows.view(), channels).unwrap_err().to_string();
        assert!(message(Matrix::zeros((1, 10)), 3).contains("3 channels"));
        assert!(message(Matrix::from_elem((1, 8), f64::NAN), 1).contains("window 1"));
    }
}
