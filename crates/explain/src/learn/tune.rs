//! Gradient descent on the rules' thresholds, softnesses, weights and values.

use super::lessons::{Column, Lessons, Scale, Tally};
use crate::rules::{Answer, Rule, Test, logistic};

const BATCH: usize = 256;
const FIRST_RATE: f64 = 0.12;
/// Softness, in spreads of its variable. Less would claim a precision that few files have, and with more a
/// threshold would say little about where its rule applies.
const SOFTNESS: (f64, f64) = (0.04, 0.75);
/// A rule can yield to a stronger one, but cannot win where its own conditions fail.
const LEAST_WEIGHT: f64 = 0.5;

pub fn softness_range(column: &Column) -> (f64, f64) {
    let unit = if column.scale == Scale::Graded { column.spread } else { 0.0 };
    (SOFTNESS.0 * unit, SOFTNESS.1 * unit)
}

/// One parameter under Adam.
#[derive(Clone, Copy, Default)]
struct Descent {
    slope: f64,
    mean: f64,
    square: f64,
}

impl Descent {
    /// The change of about `rate` that the slope so far calls for, after this many `steps`.
    fn step(&mut self, rate: f64, steps: i32) -> f64 {
        let slope = std::mem::take(&mut self.slope);
        self.mean += 0.1 * (slope - self.mean);
        self.square += 0.01 * (slope * slope - self.square);
        let size = (self.square / (1.0 - 0.99_f64.powi(steps))).sqrt();
        -rate * self.mean / (1.0 - 0.9_f64.powi(steps)) / (size + 1e-12)
    }
}

/// A rule's parameters. Each condition has its threshold, in log-odds, and the logarithm of its softness.
#[derive(Clone, Default)]
struct Parameters {
    conditions: Vec<[Descent; 2]>,
    log_weight: Descent,
    value: Descent,
}

impl Parameters {
    fn of(rule: &Rule) -> Self {
        Self { conditions: vec![Default::default(); rule.conditions.len()], ..Self::default() }
    }
}

/// Improves `rules` as additions to the fixed ones of `tallies`.
pub fn tune(lessons: &Lessons, tallies: &[Tally], rules: &mut [Rule], steps: i32) {
    let (low, high) =
        lessons.truth.iter().fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let (mut parameters, mut rows) =
        (Vec::from_iter(rules.iter().map(Parameters::of)), lessons.rows().cycle());
    let mut strengths = vec![0.0; rules.len()];
    for step in 1..=steps {
        for row in rows.by_ref().take(BATCH) {
            let mut tally = tallies[row];
            for (rule, strength) in rules.iter().zip(&mut strengths) {
                *strength = lessons.strength(rule, row);
                tally = lessons.add(tally, rule.answer, *strength, row);
            }
            for ((rule, own), &strength) in rules.iter().zip(&mut parameters).zip(&strengths) {
                if strength > 1e-5 {
                    add_slopes(lessons, tally, row, rule, strength, own);
                }
            }
        }
        let rate = FIRST_RATE * (1.0 - 0.9 * f64::from(step) / f64::from(steps));
        for (rule, own) in rules.iter_mut().zip(&mut parameters) {
            rule.weight =
                (rule.weight * (1.0 + own.log_weight.step(rate / 2.0, step))).clamp(LEAST_WEIGHT, 1.0);
            if let Answer::Value(value) = &mut rule.answer {
                *value = (*value + own.value.step(rate / 2.0, step)).clamp(low, high);
            }
            for (condition, [place, width]) in rule.conditions.iter_mut().zip(&mut own.conditions) {
                let column = &lessons.columns[condition.variable];
                if let Test::Beyond { threshold, softness, .. } = &mut condition.test {
                    let ((least, most), edges) = (softness_range(column), &column.edges);
                    *threshold = (*threshold + *softness * place.step(rate, step))
                        .clamp(edges[0], edges[edges.len() - 1]);
                    *softness = (*softness * (1.0 + width.step(rate, step))).clamp(least, most);
                }
            }
        }
    }
}

fn add_slopes(lessons: &Lessons, tally: Tally, row: usize, rule: &Rule, strength: f64, own: &mut Parameters) {
    let (by_strength, by_value) = lessons.slopes(tally, rule.answer, row);
    own.log_weight.slope += by_strength * strength;
    own.value.slope += by_value * strength;
    for (condition, [place, width]) in rule.conditions.iter().zip(&mut own.conditions) {
        let value = lessons.columns[condition.variable].values[row];
        if let (Some(log_odds), &Test::Beyond { above, .. }) =
            (condition.test.log_odds(value), &condition.test)
        {
            let by_log_odds = by_strength * strength * logistic(-log_odds);
            place.slope += if above { -by_log_odds } else { by_log_odds };
            width.slope -= by_log_odds * log_odds;
        }
    }
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;
    use crate::rules::{Condition, ODDS_AT_SOFTNESS};

    #[test]
    fn slopes_are_those_of_the_loss() {
        const STEP: f64 = 1e-6;
        let data = random::normal((40, 2), &mut random::rng(1, 0));
        for classes in [Some(2), None] {
            let truth = data.column(1).mapv(|own| if classes.is_some() { f64::from(own > 0.0) } else { own });
            let columns = Lessons::columns(data.view(), &[Scale::Graded; 2]);
            let lessons =
                Lessons { columns, truth: truth.to_vec(), weights: vec![0.025; 40], classes, real_rows: 40 };
            let rule = |[log_weight, place, width, value]: [f64; 4], above| {
                let test =
                    Test::Beyond { above, threshold: 0.2 + place / ODDS_AT_SOFTNESS, softness: width.exp() };
                let answer =
                    if classes.is_some() { Answer::Class(above.into()) } else { Answer::Value(0.5 + value) };
                Rule { conditions: vec![Condition { variable: 0, test }], answer, weight: log_weight.exp() }
            };
            for above in [false, true] {
                let tallies = |own| lessons.tallies([rule(own, above), rule([-0.3; 4], !above)].iter());
                let loss = |own| {
                    lessons.rows().zip(tallies(own)).map(|(row, tally)| lessons.loss(tally, row)).sum::<f64>()
                };
                let (start, mut own) = (rule([0.0; 4], above), Parameters::of(&rule([0.0; 4], above)));
                for (row, tally) in lessons.rows().zip(tallies([0.0; 4])) {
                    add_slopes(&lessons, tally, row, &start, lessons.strength(&start, row), &mut own);
                }
                let slopes = [own.log_weight, own.conditions[0][0], own.conditions[0][1], own.value];
                for (at, descent) in slopes.iter().enumerate().take(if classes.is_some() { 3 } else { 4 }) {
                    let moved = |by: f64| loss(std::array::from_fn(|own| if own == at { by } else { 0.0 }));
                    assert!(
                        (descent.slope - (moved(STEP) - moved(-STEP)) / (2.0 * STEP)).abs() < 1e-6,
                        "{at}"
                    );
                }
            }
        }
    }
}
