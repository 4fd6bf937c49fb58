//! From rows and a model's answers to finished rules.

use transom::{Context, Result};
use transom_linalg::{Matrix, rows};

use super::lessons::{BACKGROUND, Lessons, Scale};
use super::search::Search;
use crate::rules::{Answer, Rule, RuleSet, Test};

pub const MOST_RULES: usize = 12;
/// The strengths that are tried for the commonest class where no rule is strong.
const FALLBACKS: [f64; 6] = [0.001, 0.01, 0.02, 0.05, 0.1, 0.2];
/// Rounding moves a threshold by at most this share of its softness, and a softness by this share of itself.
const ROUNDING: f64 = 0.1;
/// Rounding moves a rule's value by at most this share of the standard deviation of the model's.
const VALUE_ROUNDING: f64 = 0.01;

/// Rows of variables, in random order.
pub struct Learner {
    pub rows: Matrix,
    pub scales: Vec<Scale>,
    /// They sum to 1.
    pub weights: Vec<f64>,
    /// How many of the rows are the table's own.
    pub real_rows: usize,
}

impl Learner {
    /// At most `most` rules for each row's class in `truth`. Each of `classes`, the commonest first, gets one or more.
    pub fn classes(
        &self,
        truth: &[usize],
        classes: &[usize],
        most: usize,
        context: &Context,
    ) -> Result<RuleSet> {
        let lessons =
            self.lessons(truth.iter().map(|&class| class as f64).collect(), Some(classes.len().max(2)));
        let rules = Vec::from_iter(Search::run(&lessons, classes, most, context)?.into_iter().map(rounded));
        let with = |weight| {
            let otherwise = Rule { conditions: Vec::new(), answer: Answer::Class(classes[0]), weight };
            let set = RuleSet { rules: rules.clone(), otherwise };
            let right =
                |&row: &usize| set.answer(rows::row(self.rows.view(), row)) == Answer::Class(truth[row]);
            (lessons.rows().filter(right).map(|row| self.weights[row]).sum::<f64>(), set)
        };
        let best = FALLBACKS.map(with).into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.expect("some strengths are tried").1)
    }

    pub fn values(&self, truth: &[f64], context: &Context) -> Result<RuleSet> {
        let average = |term: &dyn Fn(f64) -> f64| -> f64 {
            truth.iter().zip(&self.weights).map(|(&value, weight)| weight * term(value)).sum()
        };
        let mean = truth[0] + average(&|value| value - truth[0]);
        let deviation = average(&|value| (value - mean).powi(2)).sqrt();
        let restored = |rule: Rule| {
            let value = shortest(mean + deviation * rule.answer.number(), VALUE_ROUNDING * deviation);
            Rule { answer: Answer::Value(value), ..rule }
        };
        let otherwise =
            restored(Rule { conditions: Vec::new(), answer: Answer::Value(0.0), weight: BACKGROUND });
        if deviation == 0.0 {
            return Ok(RuleSet { rules: Vec::new(), otherwise });
        }
        let lessons = self.lessons(truth.iter().map(|value| (value - mean) / deviation).collect(), None);
        let rules = Search::run(&lessons, &[], MOST_RULES, context)?;
        Ok(RuleSet { rules: rules.into_iter().map(rounded).map(restored).collect(), otherwise })
    }

    fn lessons(&self, truth: Vec<f64>, classes: Option<usize>) -> Lessons {
        let columns = Lessons::columns(self.rows.view(), &self.scales);
        Lessons { columns, truth, weights: self.weights.clone(), classes, real_rows: self.real_rows }
    }
}

/// With numbers that are short enough to print whole, so that the printed rule is the rule.
fn rounded(mut rule: Rule) -> Rule {
    for condition in &mut rule.conditions {
        if let Test::Beyond { threshold, softness, .. } = &mut condition.test {
            (*threshold, *softness) =
                [*threshold, *softness].map(|own| shortest(own, ROUNDING * *softness)).into();
        }
    }
    Rule { weight: shortest(rule.weight, 0.05), ..rule }
}

/// The number with the fewest digits within `tolerance` of `value`.
fn shortest(value: f64, tolerance: f64) -> f64 {
    let shorter = (0..16).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    [0.0].into_iter().chain(shorter).find(|own: &f64| (own - value).abs() <= tolerance).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_cut_to_what_their_tolerance_allows() {
        let found =
            [(5013.7, 20.0), (12.47, 0.1), (-0.004, 0.01), (0.5, 0.0)].map(|(own, by)| shortest(own, by));
        assert_eq!(found, [5000.0, 12.5, 0.0, 0.5]);
    }
}
