//! Fuzzy rules that end in an answer, and how they decide a row.

use transom_linalg::simd;

/// A membership of 0.9 has these log-odds, ln 9.
pub const ODDS_AT_SOFTNESS: f64 = 2.0 * 1.098_612_288_668_109_8;

/// What a condition asks of a variable. A value of NaN passes [`Self::NoneOf`] alone.
#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    /// The membership is logistic: 0.5 at the threshold, and 0.1 and 0.9 a `softness` to either side. 0 makes it a step.
    Beyond {
        above: bool,
        threshold: f64,
        softness: f64,
    },
    OneOf(Vec<usize>),
    NoneOf(Vec<usize>),
}

impl Test {
    /// Whether the value passes the test as it is written, with no softness.
    pub fn holds(&self, value: f64) -> bool {
        let among = |levels: &[usize]| levels.iter().any(|&level| level as f64 == value);
        match self {
            Self::Beyond { above: true, threshold, .. } => value > *threshold,
            Self::Beyond { above: false, threshold, .. } => value < *threshold,
            Self::OneOf(levels) => among(levels),
            Self::NoneOf(levels) => !among(levels),
        }
    }

    /// The log-odds of the membership, where it is graded.
    pub(crate) fn log_odds(&self, value: f64) -> Option<f64> {
        match *self {
            Self::Beyond { above, threshold, softness } if softness > 0.0 && !value.is_nan() => {
                Some(ODDS_AT_SOFTNESS * if above { value - threshold } else { threshold - value } / softness)
            }
            _ => None,
        }
    }

    /// How far the value passes the test, from 0 to 1.
    pub fn membership(&self, value: f64) -> f64 {
        self.log_odds(value).map_or_else(|| f64::from(self.holds(value)), logistic)
    }
}

pub fn logistic(log_odds: f64) -> f64 {
    let small = simd::exp(-log_odds.abs().min(700.0));
    (if log_odds >= 0.0 { 1.0 } else { small }) / (1.0 + small)
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub variable: usize,
    pub test: Test,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    Class(usize),
    Value(f64),
}

impl Answer {
    /// The value, or the index of the class.
    pub fn number(self) -> f64 {
        match self {
            Self::Class(class) => class as f64,
            Self::Value(value) => value,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub answer: Answer,
    /// The strength of the rule where all its conditions hold fully. At 0 it describes rows, and decides none.
    pub weight: f64,
}

impl Rule {
    /// The weight times every condition's membership. `row` holds a value for each variable.
    pub fn strength(&self, row: &[f64]) -> f64 {
        self.conditions.iter().fold(self.weight, |all, own| all * own.test.membership(row[own.variable]))
    }

    /// Whether the row meets every condition as it is written.
    pub fn covers(&self, row: &[f64]) -> bool {
        self.conditions.iter().all(|own| own.test.holds(row[own.variable]))
    }
}

#[derive(Debug, Clone)]
pub struct RuleSet {
    pub rules: Vec<Rule>,
    /// A weak rule with no conditions, which answers where no other is strong.
    pub otherwise: Rule,
}

impl RuleSet {
    /// The mean of the rules' values, weighted by their strengths, or the class with the largest sum of strengths.
    /// Of equal classes it is the first.
    pub fn answer(&self, row: &[f64]) -> Answer {
        let (mut votes, mut sum, mut total) = (Vec::new(), 0.0, 0.0);
        for rule in std::iter::once(&self.otherwise).chain(&self.rules) {
            let strength = rule.strength(row);
            match rule.answer {
                Answer::Class(class) => {
                    votes.resize(votes.len().max(class + 1), 0.0);
                    votes[class] += strength;
                }
                Answer::Value(value) => (sum, total) = (sum + strength * value, total + strength),
            }
        }
        if votes.is_empty() { Answer::Value(sum / total) } else { Answer::Class(simd::argmax(&votes)) }
    }
}
