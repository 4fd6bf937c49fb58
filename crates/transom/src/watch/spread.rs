//! How one quantity is spread over rows. Only ranks are used, so a wild cell counts as one row like any other.

use serde::{Deserialize, Serialize};

/// The quantiles at which two spreads are compared cut the rows into this many parts.
const PARTS: usize = 20;

/// At least one value, in rising order.
pub(super) struct Sorted(Vec<f64>);

impl Sorted {
    pub fn new(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    pub fn quantile(&self, share: f64) -> f64 {
        self.0[(share * (self.0.len() - 1) as f64).round() as usize]
    }

    /// The counts of values that are below `cut`, and that are at most `cut`.
    fn counts(&self, cut: f64) -> [usize; 2] {
        [self.0.partition_point(|&value| value < cut), self.0.partition_point(|&value| value <= cut)]
    }

    pub fn share_above(&self, cut: f64) -> f64 {
        1.0 - self.counts(cut)[1] as f64 / self.0.len() as f64
    }

    pub fn typical(&self) -> Typical {
        let [low, median, high] = [0.1, 0.5, 0.9].map(|share| self.quantile(share));
        Typical { low, median, high, positive: self.share_above(0.0) }
    }

    /// The standard deviation, if the values are normal. Up to 1% of wild values at each end do not change it, unless
    /// all others are equal.
    pub fn deviation(&self) -> f64 {
        let width = |tail: f64| self.quantile(1.0 - tail) - self.quantile(tail);
        match (width(0.05) / 3.3).max(width(0.01) / 6.0) {
            _ if width(0.05) == 0.0 && width(0.01) > 0.0 => width(0.01),
            0.0 => width(0.0),
            deviation => deviation,
        }
    }
}

/// A feature's usual values, in its own units. Four rows in five lie from `low` to `high`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Typical {
    pub low: f64,
    pub median: f64,
    pub high: f64,
    /// The share of rows above zero. For an indicator, they are those that have its level.
    pub positive: f64,
}

/// A summary of the target's values. Part of the model file format.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Spread {
    pub typical: Typical,
    rows: usize,
    /// Distinct quantiles, each with the counts of rows below it and up to it.
    cuts: Vec<(f64, [usize; 2])>,
}

impl Spread {
    pub fn of(values: &Sorted) -> Self {
        let mut cuts = Vec::from_iter((0..=PARTS).map(|part| values.quantile(part as f64 / PARTS as f64)));
        cuts.dedup();
        let cuts = cuts.into_iter().map(|cut| (cut, values.counts(cut))).collect();
        Self { typical: values.typical(), rows: values.0.len(), cuts }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The largest difference between the shares of old and `new` rows that lie below a cut: the statistic of
    /// Kolmogorov and Smirnov.
    pub fn gap(&self, new: &Sorted) -> f64 {
        let share = |count: usize, rows: usize| count as f64 / rows.max(1) as f64;
        let pairs = self.cuts.iter().flat_map(|&(cut, old)| old.into_iter().zip(new.counts(cut)));
        pairs.map(|(old, own)| (share(old, self.rows) - share(own, new.0.len())).abs()).fold(0.0, f64::max)
    }

    /// The gap that so many new `rows` pass with at most this `chance`, if they are drawn like the old ones.
    pub fn chance_gap(&self, rows: usize, chance: f64) -> f64 {
        ((2.0 / chance).ln() / 2.0 * (1.0 / rows as f64 + 1.0 / self.rows as f64)).sqrt()
    }
}
