//! Ranks and the Wilcoxon signed-rank test, with the conventions of SciPy's defaults.

/// The exact distribution is used for up to this many differences,
const EXACT: usize = 50;
/// or this many if some are tied or zero.
const EXACT_WITH_TIES: usize = 13;

/// The rank of each value, from 1 for the smallest. Equal values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for equals in order.chunk_by(|&a, &b| values[a] == values[b]) {
        equals.iter().for_each(|&i| ranks[i] = below as f64 + (equals.len() + 1) as f64 / 2.0);
        below += equals.len();
    }
    ranks
}

/// The mean, and the sample deviation if there are two values or more.
pub fn mean_and_deviation(values: &[f64]) -> (f64, Option<f64>) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt()))
}

/// The `z` for which a standard normal value lies between `−z` and `z` with this `chance`.
pub fn normal_half_width(chance: f64) -> f64 {
    // Newton's method from 0 never overshoots, since the chance is concave in `z`.
    (0..60).fold(0.0, |z: f64, _| {
        let slope = (2.0 / std::f64::consts::PI).sqrt() * (-z * z / 2.0).exp();
        z + (libm::erfc(z / std::f64::consts::SQRT_2) - (1.0 - chance)) / slope
    })
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wilcoxon {
    /// The smaller of the rank sums of the positive and the negative differences.
    pub statistic: f64,
    /// Two-sided.
    pub p_value: f64,
}

/// Tests whether paired `differences` are symmetric about zero. Zeros are dropped; with nothing left, p is 1.
pub fn wilcoxon(differences: &[f64]) -> Wilcoxon {
    let signed: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    let ranks = ranks(&signed.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let total: f64 = ranks.iter().sum();
    let positive =
        signed.iter().zip(&ranks).fold(0.0, |sum, (&d, rank)| if d > 0.0 { sum + rank } else { sum });
    let statistic = positive.min(total - positive);

    let mut distinct = ranks.clone();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    let exact = if distinct.len() == differences.len() { EXACT } else { EXACT_WITH_TIES };
    let p_value = if differences.len() <= exact || signed.is_empty() {
        2.0 * chance_of_at_most(statistic, &ranks)
    } else {
        // Each rank r adds r²/4 to the variance, which is the usual formula with its correction for ties.
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        libm::erfc((total / 2.0 - statistic) / (2.0 * variance).sqrt())
    };
    Wilcoxon { statistic, p_value: p_value.min(1.0) }
}

/// The chance that `ranks`, each counted on the toss of a coin, sum to at most `limit`.
fn chance_of_at_most(limit: f64, ranks: &[f64]) -> f64 {
    // Indexed by twice the sum, since shared ranks end in a half.
    let mut chances = vec![0.0; (2.0 * limit) as usize + 1];
    chances[0] = 1.0;
    for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(step).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    chances.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `count` differences whose sizes repeat with `period`. The first may be zero.
    fn differences(count: usize, period: usize, zero: bool) -> Vec<f64> {
        let sign = |i: usize| if (i * i + i / 2).is_multiple_of(3) { -1.0 } else { 1.0 };
        (1..=count)
            .map(|i| if zero && i == 1 { 0.0 } else { sign(i) * (i * 37 % period + 1) as f64 })
            .collect()
    }

    /// The figures are those of `scipy.stats.wilcoxon` 1.17, on both sides of each change of method.
    #[test]
    fn wilcoxon_agrees_with_scipy() {
        for ((count, period, zero), statistic, p_value) in [
            ((1, 7, false), 0.0, 1.0),
            ((2, 7, true), 0.0, 1.0),
            ((8, 101, false), 13.0, 0.546875),
            ((16, 101, false), 60.0, 0.705718994140625),
            ((50, 211, false), 541.0, 0.35718707191412413),
            ((51, 211, false), 543.0, 0.26066700271644416),
            ((12, 7, false), 38.5, 0.98388671875),
            ((13, 7, true), 37.0, 0.8916015625),
            ((14, 7, true), 43.0, 0.8610521238150397),
            ((16, 7, false), 64.0, 0.8357865957356788),
            ((16, 101, true), 55.0, 0.7764250047999479),
            ((80, 13, true), 1551.0, 0.8872175851752171),
        ] {
            let test = wilcoxon(&differences(count, period, zero));
            assert_eq!(test.statistic, statistic, "{count} differences");
            assert!((test.p_value - p_value).abs() < 1e-12, "{count} differences: {test:?}");
        }
    }

    #[test]
    fn a_clean_sweep_has_the_chance_of_equal_tosses_and_a_draw_is_no_evidence() {
        let wins: Vec<f64> = (1..=16).map(f64::from).collect();
        assert_eq!(wilcoxon(&wins).p_value, 2.0 / 65536.0);
        assert_eq!(wilcoxon(&[0.0; 20]), Wilcoxon { statistic: 0.0, p_value: 1.0 });
    }

    #[test]
    fn equal_values_share_a_rank() {
        assert_eq!(ranks(&[0.0, 2.0, 3.0, 2.0, -0.0, 2.0]), [1.5, 4.0, 6.0, 4.0, 1.5, 4.0]);
    }

    #[test]
    fn half_widths_are_the_normal_quantiles() {
        for (chance, z) in [(0.5, 0.674489750196), (0.9, 1.644853626951), (0.999999, 4.891638475699)] {
            assert!((normal_half_width(chance) - z).abs() < 1e-9, "{chance}");
        }
    }

    #[test]
    fn one_value_has_no_deviation() {
        assert_eq!(mean_and_deviation(&[3.0]), (3.0, None));
        assert_eq!(mean_and_deviation(&[1.0, 3.0, 5.0]), (3.0, Some(2.0)));
    }
}
