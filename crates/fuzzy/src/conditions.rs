//! Rules as words: the few features that set a rule apart, and where it lies in each.

use crate::Antecedents;

const MOST_CONDITIONS: usize = 5;
/// A feature is named only if it separates the rule at least this well, relative to the first.
const LEAST_GAIN: f64 = 0.05;
/// Two rules are twins if in no feature their centres are further apart than this share of their widths together.
const TWIN_GAP: f64 = 0.05;

/// Where a rule lies among the rules that differ from it in a feature.
/// A threshold is where its membership equals that of the nearest such rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Term {
    Low { below: f64 },
    Medium { above: f64, below: f64 },
    High { above: f64 },
}

impl Term {
    pub fn word(self) -> &'static str {
        match self {
            Self::Low { .. } => "low",
            Self::Medium { .. } => "medium",
            Self::High { .. } => "high",
        }
    }

    /// The lower and the upper threshold.
    pub fn bounds(self) -> (Option<f64>, Option<f64>) {
        match self {
            Self::Low { below } => (None, Some(below)),
            Self::Medium { above, below } => (Some(above), Some(below)),
            Self::High { above } => (Some(above), None),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Condition {
    pub feature: usize,
    pub term: Term,
}

impl Antecedents {
    /// The features that set `rule` apart, the most telling first. A lone rule has none.
    ///
    /// Each is the one that adds most to the rule's summed distances from the others. Distances grow as a square
    /// root, so a feature counts for more when it separates rules that the earlier ones leave together.
    pub fn conditions(&self, rule: usize) -> Vec<Condition> {
        let (mut conditions, mut squares) = (Vec::<Condition>::new(), vec![0.0; self.rules()]);
        let (mut reached, mut first_gain) = (0.0, None);
        while conditions.len() < MOST_CONDITIONS {
            let with = |feature: usize| -> f64 {
                let apart = |(rival, square): (usize, &f64)| self.gap(rule, rival, feature).powi(2) + square;
                squares.iter().enumerate().map(apart).map(f64::sqrt).sum()
            };
            let unused = (0..self.centers.ncols()).filter(|&j| conditions.iter().all(|old| old.feature != j));
            let best = unused.rev().map(|j| (j, with(j))).max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((feature, distance)) = best else { break };
            let gains = distance - reached > LEAST_GAIN * *first_gain.get_or_insert(distance);
            let Some(term) = self.term(rule, feature).filter(|_| gains) else { break };
            conditions.push(Condition { feature, term });
            for (rival, square) in squares.iter_mut().enumerate() {
                *square += self.gap(rule, rival, feature).powi(2);
            }
            reached = distance;
        }
        conditions
    }

    /// The first earlier rule whose IF part is nearly that of `rule`.
    pub fn twin(&self, rule: usize) -> Option<usize> {
        (0..rule).find(|&rival| (0..self.centers.ncols()).all(|j| self.gap(rule, rival, j).abs() < TWIN_GAP))
    }

    /// The membership of `value` in one feature of one rule.
    pub fn membership(&self, rule: usize, feature: usize, value: f64) -> f64 {
        (-0.5 * ((value - self.centers[[rule, feature]]) / self.widths[[rule, feature]]).powi(2)).exp()
    }

    /// How far above `rule` the rival's centre lies, in units of their two widths together.
    fn gap(&self, rule: usize, rival: usize, feature: usize) -> f64 {
        (self.centers[[rival, feature]] - self.centers[[rule, feature]])
            / (self.widths[[rival, feature]] + self.widths[[rule, feature]])
    }

    fn term(&self, rule: usize, feature: usize) -> Option<Term> {
        let gaps = (0..self.rules()).map(|rival| self.gap(rule, rival, feature));
        // A rival differs if the two are a width from where they cross, or half as far apart as any.
        let least = (gaps.clone().fold(0.0, |most: f64, gap| most.max(gap.abs())) / 2.0).min(1.0);
        let nearest = |side: f64| {
            let gap = gaps
                .clone()
                .map(|gap| side * gap)
                .filter(|&gap| gap >= least && gap > 0.0)
                .reduce(f64::min)?;
            Some(self.centers[[rule, feature]] + side * gap * self.widths[[rule, feature]])
        };
        match (nearest(-1.0), nearest(1.0)) {
            (Some(above), Some(below)) => Some(Term::Medium { above, below }),
            (Some(above), None) => Some(Term::High { above }),
            (None, below) => below.map(|below| Term::Low { below }),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::Conjunction;

    #[test]
    fn terms_order_the_rules_and_thresholds_are_where_memberships_cross() {
        let rules = Antecedents {
            centers: array![[5.0, 0.0], [5.01, 4.0], [5.0, 12.0]],
            widths: array![[1.0, 1.0], [1.0, 1.0], [1.0, 3.0]],
            conjunction: Conjunction::Geometric,
        };
        let terms =
            [Term::Low { below: 2.0 }, Term::Medium { above: 2.0, below: 6.0 }, Term::High { above: 6.0 }];
        for (rule, term) in terms.into_iter().enumerate() {
            assert_eq!(rules.conditions(rule), [Condition { feature: 1, term }]);
        }
        assert_eq!(rules.membership(1, 1, 6.0), rules.membership(2, 1, 6.0));
    }

    #[test]
    fn nearly_equal_rules_are_twins() {
        let (centers, widths) = (array![[0.0, 0.0], [0.0, 3.0], [0.01, 3.02]], ndarray::Array2::ones((3, 2)));
        let rules = Antecedents { centers, widths, conjunction: Conjunction::Product };
        assert_eq!([0, 1, 2].map(|rule| rules.twin(rule)), [None, None, Some(1)]);
    }

    #[test]
    fn a_lone_rule_has_no_conditions() {
        let (centers, widths) = (array![[5.0, 0.0]], array![[1.0, 1.0]]);
        assert_eq!(Antecedents { centers, widths, conjunction: Conjunction::Product }.conditions(0), []);
    }
}
