//! The rows that rules are fitted to, and what it costs to get them wrong.

use transom_linalg::{View, simd};

use crate::rules::{Answer, Rule};

/// The strength of a background that knows nothing. It makes a rule pay off where no other fires.
pub const BACKGROUND: f64 = 0.02;
/// A row whose class has this share of the votes is right enough, so a second rule that says the same gains nothing.
const CONVINCING: f64 = 0.95;
/// The charge on a rule for firing where its answer is wrong. Without it, rules that are false alone correct each other.
const FALSEHOOD: f64 = 0.02;
/// The thresholds that are tried lie at this many quantiles of the rows, and at as many of the distinct values.
const QUANTILES: usize = 24;
/// The share of rows at each end that has no part in a variable's spread.
const OUTLIERS: f64 = 0.01;

/// Which tests suit a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Graded,
    /// A number whose thresholds have no softness.
    Sharp,
    Levels(usize),
}

pub struct Column {
    pub scale: Scale,
    pub values: Vec<f64>,
    /// Each row's level, or how many `edges` lie below it. NaN has a last bin to itself.
    pub bins: Vec<u32>,
    pub edges: Vec<f64>,
    /// The standard deviation, without outliers.
    pub spread: f64,
}

impl Column {
    pub fn new(scale: Scale, values: Vec<f64>) -> Self {
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        let edges = if matches!(scale, Scale::Levels(_)) { Vec::new() } else { edges(&sorted) };
        let mut column = Self { scale, values, bins: Vec::new(), edges, spread: spread(&sorted) };
        let bin = |value: &f64| match scale {
            _ if value.is_nan() => column.known_bins(),
            Scale::Levels(_) => *value as usize,
            _ => column.edges.partition_point(|edge| edge < value),
        };
        column.bins = column.values.iter().map(|value| bin(value) as u32).collect();
        column
    }

    pub fn known_bins(&self) -> usize {
        if let Scale::Levels(count) = self.scale { count } else { self.edges.len() + 1 }
    }
}

/// Thresholds midway between neighbouring values. Quantiles of the distinct values serve a column that is mostly 0.
fn edges(sorted: &[f64]) -> Vec<f64> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    let shares = (0..QUANTILES).map(|step| step as f64 / QUANTILES as f64).chain([0.005, 0.02, 0.98, 0.995]);
    let both =
        |share: f64| [sorted, &distinct].map(|all| all.get((share * all.len() as f64) as usize).copied());
    let after = |low: f64| {
        distinct.get(distinct.partition_point(|&value| value <= low)).map(|high| low.midpoint(*high))
    };
    let mut edges = Vec::from_iter(shares.flat_map(both).flatten().filter_map(after));
    edges.sort_unstable_by(f64::total_cmp);
    edges.dedup();
    edges
}

fn spread(sorted: &[f64]) -> f64 {
    let cut = (OUTLIERS * sorted.len() as f64) as usize;
    let inner =
        Some(&sorted[cut..sorted.len() - cut]).filter(|own| own.first() != own.last()).unwrap_or(sorted);
    let count = inner.len().max(1) as f64;
    let mean = simd::sum(inner) / count;
    (inner.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

/// What the rules that fire for a row add up to.
#[derive(Debug, Clone, Copy)]
pub struct Tally {
    strength: f64,
    /// For classes, the strength that goes to the row's own. For values, the sum of strength times error.
    agreement: f64,
    /// The sum of strength times squared error, which for a wrong class is 1.
    falsehood: f64,
}

/// Rows in random order. Values have a mean of 0 and a variance of 1, and the weights sum to 1.
pub struct Lessons {
    pub columns: Vec<Column>,
    /// The model's value for each row, or the index of its class.
    pub truth: Vec<f64>,
    pub weights: Vec<f64>,
    /// How many classes there are to tell apart; `None` for values.
    pub classes: Option<usize>,
    /// How many of the rows are the table's own.
    pub real_rows: usize,
}

impl Lessons {
    pub fn columns(rows: View, scales: &[Scale]) -> Vec<Column> {
        rows.columns()
            .into_iter()
            .zip(scales)
            .map(|(values, &scale)| Column::new(scale, values.to_vec()))
            .collect()
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.truth.len()
    }

    pub fn strength(&self, rule: &Rule, row: usize) -> f64 {
        let memberships =
            rule.conditions.iter().map(|own| own.test.membership(self.columns[own.variable].values[row]));
        rule.weight * memberships.product::<f64>()
    }

    /// The weight of the rows that meet the rule's conditions as they are written.
    pub fn coverage(&self, rule: &Rule) -> f64 {
        let covered = |&row: &usize| {
            rule.conditions.iter().all(|own| own.test.holds(self.columns[own.variable].values[row]))
        };
        self.rows().filter(covered).map(|row| self.weights[row]).sum()
    }

    pub fn share(&self, class: usize) -> f64 {
        self.rows().filter(|&row| self.truth[row] == class as f64).map(|row| self.weights[row]).sum()
    }

    /// What a unit of strength for `answer` adds to the row's agreement, and to its falsehood.
    fn vote(&self, answer: Answer, row: usize) -> (f64, f64) {
        match answer {
            Answer::Class(class) if class as f64 == self.truth[row] => (1.0, 0.0),
            Answer::Class(_) => (0.0, 1.0),
            Answer::Value(value) => (value - self.truth[row], (value - self.truth[row]).powi(2)),
        }
    }

    pub fn add(&self, tally: Tally, answer: Answer, strength: f64, row: usize) -> Tally {
        let (agreement, falsehood) = self.vote(answer, row);
        Tally {
            strength: tally.strength + strength,
            agreement: tally.agreement + strength * agreement,
            falsehood: tally.falsehood + strength * falsehood,
        }
    }

    /// Each row's tally under `rules` and the background.
    pub fn tallies<'a>(&self, rules: impl Iterator<Item = &'a Rule> + Clone) -> Vec<Tally> {
        let tally = |row: usize| {
            let agreement = BACKGROUND * self.classes.map_or(-self.truth[row], |count| 1.0 / count as f64);
            let background = Tally { strength: BACKGROUND, agreement, falsehood: 0.0 };
            rules
                .clone()
                .fold(background, |all, rule| self.add(all, rule.answer, self.strength(rule, row), row))
        };
        self.rows().map(tally).collect()
    }

    /// The log loss of the row's class, or the squared error of its value, times its weight.
    pub fn loss(&self, tally: Tally, row: usize) -> f64 {
        let mean = tally.agreement / tally.strength;
        let miss = if self.classes.is_some() { -simd::ln((mean / CONVINCING).min(1.0)) } else { mean * mean };
        self.weights[row] * (miss + FALSEHOOD * tally.falsehood)
    }

    /// How much the row's loss falls when `rule` joins those of `tally`.
    pub fn gain(&self, tally: Tally, rule: &Rule, row: usize) -> f64 {
        match self.strength(rule, row) {
            ..1e-6 => 0.0,
            strength => self.loss(tally, row) - self.loss(self.add(tally, rule.answer, strength, row), row),
        }
    }

    /// The derivatives of the row's loss by the strength of a rule that is in `tally`, and by its value over that strength.
    pub fn slopes(&self, tally: Tally, answer: Answer, row: usize) -> (f64, f64) {
        let (mean, (agreement, falsehood)) = (tally.agreement / tally.strength, self.vote(answer, row));
        let slope = match self.classes {
            Some(_) if mean >= CONVINCING => 0.0,
            Some(_) => -1.0 / tally.agreement,
            None => 2.0 * mean / tally.strength,
        };
        let weight = self.weights[row];
        (
            weight * (slope * (agreement - mean) + FALSEHOOD * falsehood),
            weight * (slope + 2.0 * FALSEHOOD * agreement),
        )
    }
}
