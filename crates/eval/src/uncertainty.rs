//! How far a score on some labelled rows may be from the score on all rows like them, and whether two scores differ.
//!
//! Rows are taken to be independent. Intervals are meant to hold the truth 19 times in 20.

use std::f64::consts::{LN_2, SQRT_2};

use crate::stats::{mean_and_deviation, normal_half_width};

/// How often the intervals hold the truth. A difference counts as real if its p-value is below the rest.
pub const LEVEL: f64 = 0.95;

/// Wilson's interval for a `share` that was measured on so many `rows`.
pub fn share_interval(share: f64, rows: usize) -> [f64; 2] {
    let (z, rows) = (normal_half_width(LEVEL), rows.max(1) as f64);
    let pull = z * z / rows;
    let half = z * ((share * (1.0 - share) + pull / 4.0) / rows).sqrt();
    let [low, high] = [-half, half].map(|side| (share + pull / 2.0 + side) / (1.0 + pull));
    // Rounding must not leave a share of 0 or 1 outside its own interval.
    [low.min(share).max(0.0), high.max(share).min(1.0)]
}

/// An interval for the root of the mean of squared errors.
///
/// Their mean is taken for a scaled χ², with fewer degrees of freedom than rows if a few errors dominate
/// (Satterthwaite). The quantiles are Wilson and Hilferty's.
pub fn root_mean_interval(squares: &[f64]) -> [f64; 2] {
    let (mean, rows) = (squares.iter().sum::<f64>() / squares.len().max(1) as f64, squares.len() as f64);
    if mean == 0.0 {
        return [0.0; 2];
    }
    let (_, variation) = mean_and_deviation(&Vec::from_iter(squares.iter().map(|square| square / mean)));
    let freedom = (2.0 * rows / variation.unwrap_or(0.0).powi(2)).min(rows).max(2.0);
    let (z, variance) = (normal_half_width(LEVEL), 2.0 / (9.0 * freedom));
    [z, -z].map(|z| (mean / (1.0 - variance + z * variance.sqrt()).powi(3)).sqrt())
}

/// McNemar's exact two-sided p-value, from the rows that only the one and only the other of two models gets right.
pub fn mcnemar(wins: usize, losses: usize) -> f64 {
    let (rows, log_factorial) = (wins + losses, |count: usize| libm::lgamma(count as f64 + 1.0));
    let chance = |count: usize| {
        (log_factorial(rows) - log_factorial(count) - log_factorial(rows - count) - rows as f64 * LN_2).exp()
    };
    (2.0 * (0..=wins.min(losses)).map(chance).sum::<f64>()).min(1.0)
}

/// The two-sided p-value of the sum of paired `differences`, if each had its sign from the toss of a coin.
///
/// It is the normal approximation, and never less than the chance that all tosses fall alike.
pub fn sign_flip(differences: &[f64]) -> f64 {
    let largest = differences.iter().fold(0.0, |largest: f64, difference| largest.max(difference.abs()));
    let signed = || differences.iter().filter(|&&difference| difference != 0.0).map(|own| own / largest);
    if largest == 0.0 {
        return 1.0;
    }
    let z = signed().sum::<f64>().abs() / signed().map(|own| own * own).sum::<f64>().sqrt();
    libm::erfc(z / SQRT_2).max((1.0 - signed().count() as f64).exp2())
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    /// The figures are those of `scipy.stats.binomtest`.
    #[test]
    fn shares_and_pairs_agree_with_scipy() {
        let [low, high] = share_interval(0.85, 20);
        assert!((low - 0.639581135259).abs() < 1e-9 && (high - 0.947631254104).abs() < 1e-9, "{low} {high}");
        for (wins, losses, p_value) in [(0, 0, 1.0), (6, 0, 0.03125), (3, 9, 0.14599609375), (5, 5, 1.0)] {
            assert!((mcnemar(wins, losses) - p_value).abs() < 1e-12, "{wins} {losses}");
        }
    }

    #[test]
    fn errors_of_equal_models_seldom_differ_and_their_intervals_hold() {
        for rows in [5, 20, 200] {
            let [own, other] =
                [0, 1].map(|seed| random::normal((1000, rows), &mut random::rng(seed, 0)).pow2());
            let holds = |[low, high]: [f64; 2]| low <= 1.0 && 1.0 <= high;
            let held = own.outer_iter().filter(|row| holds(root_mean_interval(&row.to_vec()))).count();
            let real = (&own - &other).outer_iter().filter(|row| sign_flip(&row.to_vec()) < 0.05).count();
            assert!((930..990).contains(&held) && real < 65, "{rows} rows: {held} held, {real} differ");
        }
        assert!(sign_flip(&[1.0; 30]) < 1e-6 && sign_flip(&[1.0; 4]) == 0.125 && sign_flip(&[0.0]) == 1.0);
    }
}
