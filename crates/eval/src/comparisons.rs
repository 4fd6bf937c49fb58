//! Tests that compare several methods over several tasks: Friedman's, Nemenyi's and Holm's.

use std::f64::consts::{PI, SQRT_2};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Friedman {
    /// Corrected for ties. It has one degree of freedom fewer than there are methods.
    pub statistic: f64,
    pub p_value: f64,
}

/// Tests whether the methods differ, given their [`ranks`](crate::stats::ranks) on each task. If all tie, p is 1.
pub fn friedman(ranks: &[Vec<f64>]) -> Friedman {
    let methods = ranks.first().map_or(0, Vec::len);
    let middle = (methods + 1) as f64 / 2.0;
    let lead = |method: usize| ranks.iter().map(|task| task[method] - middle).sum::<f64>();
    let between: f64 = (0..methods).map(|method| lead(method).powi(2)).sum();
    // Ties lessen the ranks' spread, which is the usual correction for them.
    let spread: f64 = ranks.iter().flatten().map(|rank| (rank - middle).powi(2)).sum();
    if between == 0.0 {
        return Friedman { statistic: 0.0, p_value: 1.0 };
    }
    let statistic = (methods - 1) as f64 * between / spread;
    Friedman { statistic, p_value: chi_square_tail(statistic, methods - 1) }
}

/// The chance that a chi-square value exceeds a positive `statistic`: a finite sum for whole degrees of `freedom`.
fn chi_square_tail(statistic: f64, freedom: usize) -> f64 {
    let (half, offset) = (statistic / 2.0, (freedom % 2) as f64 / 2.0);
    let term = |power: f64| (power * half.ln() - half - libm::lgamma(power + 1.0)).exp();
    let first = if freedom.is_multiple_of(2) { 0.0 } else { libm::erfc(half.sqrt()) };
    (0..freedom / 2).fold(first, |sum, index| sum + term(index as f64 + offset)).min(1.0)
}

/// The p-values of a family of tests, raised so that the chance of any false finding stays within the level.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut highest) = (vec![0.0; order.len()], 0.0);
    for (passed, &test) in order.iter().enumerate() {
        highest = ((order.len() - passed) as f64 * p_values[test]).clamp(highest, 1.0);
        corrected[test] = highest;
    }
    corrected
}

/// The least gap between two mean ranks that Nemenyi's test finds real at this `level`.
pub fn critical_difference(methods: usize, tasks: usize, level: f64) -> f64 {
    let (mut low, mut high) = (0.0, 20.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *(if chance_of_range_within(middle, methods) < 1.0 - level { &mut low } else { &mut high }) = middle;
    }
    high * ((methods * (methods + 1)) as f64 / (12 * tasks) as f64).sqrt()
}

/// The chance that `count` standard normal values lie within `range` of each other.
fn chance_of_range_within(range: f64, count: usize) -> f64 {
    const STEP: f64 = 0.02;
    let below = |z: f64| libm::erfc(-z / SQRT_2) / 2.0;
    // The density of one value being the largest, at `z`, with all the others in reach of it.
    let density = |z: f64| (-z * z / 2.0).exp() * (below(z) - below(z - range)).powi(count as i32 - 1);
    let integral: f64 = (-450..=450).map(|step| STEP * density(f64::from(step) * STEP)).sum();
    count as f64 * integral / (2.0 * PI).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::ranks;

    #[track_caller]
    fn assert_near(own: f64, expected: f64) {
        assert!((own / expected - 1.0).abs() < 1e-9, "{own}, not {expected}");
    }

    /// The figures are those of `scipy.stats.friedmanchisquare` and `chi2.sf` 1.17. A short period gives many ties.
    #[test]
    fn friedman_agrees_with_scipy() {
        for ((tasks, methods, period), statistic, p_value) in [
            ((3, 3, 101), 6.0, 0.04978706836786395),
            ((6, 3, 101), 4.333333333333329, 0.11455884399268802),
            ((16, 4, 101), 8.024999999999977, 0.045497846762739706),
            ((12, 7, 5), 18.500000000000007, 0.005096921048380819),
            ((40, 6, 3), 100.19125683060109, 4.816664656332601e-20),
            ((30, 40, 211), 1081.3615186880818, 2.074753116649317e-201),
        ] {
            let score = |i: usize, j: usize| (i * i * 7 + j * j * 13 + i * j * 5) % period + j * period / 12;
            let task = |i| ranks(&Vec::from_iter((0..methods).map(|j| score(i, j) as f64)));
            let test = friedman(&Vec::from_iter((0..tasks).map(task)));
            assert_near(test.statistic, statistic);
            assert_near(test.p_value, p_value);
        }
        assert_near(chi_square_tail(2100.0, 2000), 0.05867111137731806);
        assert_near(chi_square_tail(2100.0, 2001), 0.06052953120249574);
    }

    #[test]
    fn a_draw_on_every_task_is_no_evidence() {
        assert_eq!(friedman(&vec![vec![2.0; 3]; 8]), Friedman { statistic: 0.0, p_value: 1.0 });
    }

    /// The figures are those of `scipy.stats.studentized_range.ppf(0.95, methods, inf)` 1.17.
    #[test]
    fn the_critical_difference_agrees_with_scipy() {
        for (methods, quantile) in [
            (2, 2.771807648699355),
            (5, 3.857655510378623),
            (35, 5.4074994334281214),
            (200, 6.4959132639351775),
        ] {
            let deviation = ((methods * (methods + 1)) as f64 / (6.0 * 14.0)).sqrt();
            assert_near(critical_difference(methods, 14, 0.05), quantile / SQRT_2 * deviation);
        }
    }

    #[test]
    fn holm_multiplies_by_the_tests_left_and_keeps_the_order() {
        let corrected = holm(&[0.04, 0.005, 0.6, 0.03, 0.7, 0.01]);
        corrected.into_iter().zip([0.12, 0.03, 1.0, 0.12, 1.0, 0.05]).for_each(|(a, b)| assert_near(a, b));
        assert_eq!((holm(&[0.2]), holm(&[])), (vec![0.2], vec![]));
    }
}
