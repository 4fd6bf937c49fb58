//! From the chances of the classes to the one that is predicted.

use serde::{Deserialize, Serialize};
use transom_core::{Error, Response, Result, Supervision, did_you_mean, require};
use transom_linalg::simd;

use crate::gate::Lookup;

/// How a row's class follows from its probabilities, which stay as they are.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Decision {
    /// The likeliest class, which gives the best accuracy.
    #[default]
    Likeliest,
    /// Costs that are inverse to the source's class shares, so that a rare class counts as much as a common one.
    Balanced,
    /// What it costs to miss a row of each label. The others cost 1.
    Costs(Vec<(String, f64)>),
    /// This label wherever it has at least this probability, and elsewhere the likeliest other one.
    Threshold(String, f64),
}

impl Decision {
    /// From `balanced`, `equal` or `LABEL=COST,...`.
    pub fn costs(text: &str) -> Result<Self> {
        match text.trim() {
            "balanced" => return Ok(Self::Balanced),
            "equal" => return Ok(Self::Likeliest),
            _ => {}
        }
        // A comma ends a pair only after its number, so a label may hold one.
        let (mut costs, mut pending) = (Vec::new(), String::new());
        for piece in text.split_inclusive(',') {
            pending += piece;
            if let Some(cost) = pair(pending.trim_end_matches(',')) {
                costs.push(cost);
                pending.clear();
            }
        }
        if costs.is_empty() || !pending.is_empty() {
            return Err(Error::input(format!(
                "costs are 'balanced', 'equal' or LABEL=COST,..., not '{text}'"
            )));
        }
        Ok(Self::Costs(costs))
    }

    /// From `LABEL=PROBABILITY`.
    pub fn threshold(text: &str) -> Result<Self> {
        let refusal =
            || Error::input(format!("a threshold is LABEL=PROBABILITY, as in fault=0.2, not '{text}'"));
        pair(text).map(|(label, chance)| Self::Threshold(label, chance)).ok_or_else(refusal)
    }

    /// The rule for a model of these `classes`, which have these `shares` of the source.
    pub(crate) fn rule(&self, classes: &[String], shares: &[f64]) -> Result<Rule> {
        let class = |label: &str| {
            Lookup::new(classes).get(label).ok_or_else(|| {
                let hint = did_you_mean(label, classes.iter().map(String::as_str));
                Error::input(format!("there is no class '{label}'; {hint}"))
            })
        };
        match self {
            Self::Likeliest => Ok(Rule::Likeliest),
            _ if classes.is_empty() => {
                Err(Error::input("costs and thresholds are for classes, and the labels were taken as values"))
            }
            Self::Balanced if shares.is_empty() => Err(Error::input(
                "the model is too old to know its source's class shares; give costs as LABEL=COST, or fit it again",
            )),
            Self::Balanced => {
                let commonest = shares[simd::argmax(shares)];
                Ok(Rule::Costs(shares.iter().map(|share| (commonest / share).min(MOST_COST)).collect()))
            }
            Self::Costs(given) => {
                let mut costs = vec![None; classes.len()];
                for (label, cost) in given {
                    if !is_cost(cost) {
                        let range = format!("above 0 and at most {MOST_COST:e}");
                        return Err(Error::input(format!(
                            "the cost of '{label}' must be {range}, not {cost}"
                        )));
                    }
                    if costs[class(label)?].replace(*cost).is_some() {
                        return Err(Error::input(format!("the class '{label}' has two costs")));
                    }
                }
                Ok(Rule::Costs(costs.into_iter().map(|cost| cost.unwrap_or(1.0)).collect()))
            }
            Self::Threshold(label, chance) if (0.0..=1.0).contains(chance) => {
                Ok(Rule::Threshold { class: class(label)?, chance: *chance })
            }
            Self::Threshold(_, chance) => {
                Err(Error::input(format!("a threshold must be from 0 to 1, not {chance}")))
            }
        }
    }
}

const MOST_COST: f64 = 1e12;

fn is_cost(cost: &f64) -> bool {
    *cost > 0.0 && *cost <= MOST_COST
}

fn pair(text: &str) -> Option<(String, f64)> {
    let (label, number) = text.rsplit_once('=')?;
    Some((label.trim().to_owned(), number.trim().parse().ok()?))
}

/// Each class's share of the source, by weight. A class that the source lacks has that of its labelled target rows.
pub(crate) fn source_shares(supervision: &Supervision) -> Vec<f64> {
    let Response::Classes { labels, count } = &supervision.response else { return Vec::new() };
    let (mut totals, source_rows) = (vec![[0.0; 2]; *count], supervision.source_rows());
    for (row, &label) in labels.iter().enumerate() {
        let weight = supervision.weights.as_ref().map_or(1.0, |weights| weights[row]);
        totals[label][usize::from(row >= source_rows)] += weight;
    }
    let whole: f64 = totals.iter().map(|[source, _]| source).sum();
    totals
        .iter()
        .map(|&[source, target]| if source > 0.0 { source / whole } else { target / whole })
        .collect()
}

/// A [`Decision`] in terms of one model's classes. Part of the model file format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    #[default]
    Likeliest,
    Costs(Vec<f64>),
    Threshold {
        class: usize,
        chance: f64,
    },
}

impl Rule {
    /// The class of a row with these probabilities; the first of equals.
    pub fn choose(&self, chances: &[f64]) -> usize {
        let best = |merit: &dyn Fn(usize) -> f64| {
            (1..chances.len()).fold(0, |best, class| if merit(class) > merit(best) { class } else { best })
        };
        match *self {
            Self::Likeliest => simd::argmax(chances),
            Self::Costs(ref costs) => best(&|class| costs[class] * chances[class]),
            Self::Threshold { class, chance } if chances[class] >= chance => class,
            Self::Threshold { class, .. } => {
                best(&|other| if other == class { -1.0 } else { chances[other] })
            }
        }
    }

    pub fn decision(&self, classes: &[String]) -> Decision {
        match self {
            Self::Likeliest => Decision::Likeliest,
            Self::Costs(costs) => {
                Decision::Costs(classes.iter().cloned().zip(costs.iter().copied()).collect())
            }
            Self::Threshold { class, chance } => Decision::Threshold(classes[*class].clone(), *chance),
        }
    }

    /// Checks a loaded rule.
    pub fn check(&self, classes: usize) -> Result<()> {
        let sound = match self {
            Self::Likeliest => true,
            Self::Costs(costs) => costs.len() == classes && costs.iter().all(is_cost),
            Self::Threshold { class, .. } => *class < classes,
        };
        require(sound, "the decision rule")
    }
}
