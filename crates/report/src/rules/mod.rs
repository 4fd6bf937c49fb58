//! A FIMR model read as rules.

mod explanation;
mod indicators;
mod json;
mod outcome;
mod words;

use std::borrow::Cow;
use std::collections::HashSet;

pub use explanation::{Explanation, Verdict};
pub(crate) use explanation::{class_verdict, index_of_row, value_verdict};
use ndarray::s;
use transom::{Domain, Error, Model, Result};
use transom_fuzzy::{Antecedents, Condition, Coverage};
use transom_linalg::View;
use transom_subspace::{Affine, Lift, Projection};

use crate::units::Units;

/// A rule belongs to one domain when its share of the other is less than this part of its share there.
const LOPSIDED: f64 = 0.05;
/// A yes/no feature is a condition only if its share differs this much between the rule's rows and the others.
const LEAST_CONTRAST: f64 = 0.1;

/// The rule base of a model. Methods count rules from 0, and text counts them from 1.
pub struct Rules<'a> {
    pub(crate) model: &'a Model,
    pub(crate) antecedents: &'a Antecedents,
    pub(crate) coverage: &'a Coverage,
    /// The names of the preprocessed features.
    pub(crate) features: Vec<String>,
    pub(crate) units: Option<Units<'a>>,
    projection: &'a Projection,
    /// The THEN parts, rule after rule.
    map: Cow<'a, Affine>,
}

impl<'a> Rules<'a> {
    /// Fails for a model of a method that has no rules.
    pub fn of(model: &'a Model) -> Result<Self> {
        match model.fitted().downcast() {
            Some(
                projection @ Projection { lift: Lift::Rules(antecedents), coverage: Some(coverage), .. },
            ) => {
                let (features, units) = (model.feature_names(), Units::of(model.preprocessor()));
                let map = match projection.to_value() {
                    Some(mut map) => {
                        // Strengths sum to 1, so the offset can join each constant. A THEN part is then a prediction.
                        let offset = std::mem::take(&mut map.offset[0]);
                        map.weights
                            .slice_mut(s![..;features.len() + 1, ..])
                            .mapv_inplace(|constant| constant - offset);
                        Cow::Owned(map)
                    }
                    None => Cow::Borrowed(&projection.map),
                };
                Ok(Self { model, antecedents, coverage, features, units, projection, map })
            }
            _ => Err(Error::input(format!(
                "this model is of the method {}, which has no rules of its own; give rows with --data FILE to get rules that imitate it, \
                 or fit one with --method fimr",
                model.method().name
            ))),
        }
    }

    pub fn count(&self) -> usize {
        self.antecedents.rules()
    }

    /// The conditions that are shown of the IF part.
    pub(crate) fn conditions(&self, rule: usize) -> Vec<Condition> {
        let (mut conditions, mut named) = (self.antecedents.conditions(rule), HashSet::new());
        conditions.retain(|&Condition { feature, .. }| {
            self.indicator(feature).is_none_or(|own| {
                let [inside, outside] = self.shares_of_yes(rule, feature);
                (inside - outside).abs() >= LEAST_CONTRAST
                    && (own.other.is_none() || named.insert(own.column))
            })
        });
        conditions
    }

    /// The THEN part: a row of constants and then a row per feature, with a column per output.
    pub(crate) fn consequent(&self, rule: usize) -> View<'_> {
        let height = self.features.len() + 1;
        self.map.weights.slice(s![rule * height..(rule + 1) * height, ..])
    }

    pub(crate) fn outputs(&self) -> usize {
        self.map.offset.len()
    }

    /// Whether the one output is the predicted value.
    pub(crate) fn gives_values(&self) -> bool {
        matches!(self.map, Cow::Owned(_))
    }

    /// `z1`, `z2` and so on, or for values the label's name.
    pub(crate) fn output_name(&self, output: usize) -> String {
        if self.gives_values() {
            self.model.schema().label_name().unwrap_or("value").to_owned()
        } else {
            format!("z{}", output + 1)
        }
    }

    /// The counted rows of a domain, by their strongest rule.
    fn counts(&self, domain: Domain) -> Vec<f64> {
        let Coverage { source, target, .. } = self.coverage;
        match domain {
            Domain::Source => {
                source.outer_iter().map(|row| row.iter().copied().map(f64::from).sum()).collect()
            }
            Domain::Target => target.iter().copied().map(f64::from).collect(),
        }
    }

    /// The share of the source's rows, and of the target's, for which `rule` is the strongest.
    pub(crate) fn shares(&self, rule: usize) -> [f64; 2] {
        [Domain::Source, Domain::Target].map(|domain| {
            let counts = self.counts(domain);
            counts[rule] / counts.iter().sum::<f64>().max(1.0)
        })
    }

    /// The domain that `rule` covers to the near exclusion of the other.
    fn only_domain(&self, rule: usize) -> Option<&'static str> {
        match self.shares(rule) {
            [source, target] if target < LOPSIDED * source => Some("source"),
            [source, target] if source < LOPSIDED * target => Some("target"),
            _ => None,
        }
    }

    /// Each class among the rule's source rows and its share of them, the commonest first.
    fn classes(&self, rule: usize) -> Vec<(&'a str, f64)> {
        let counts = self.coverage.source.row(rule).mapv(f64::from);
        let ranked = crate::layout::largest(counts.iter().copied(), counts.len()).into_iter();
        let present = ranked.filter(|&class| counts[class] > 0.0);
        present
            .filter_map(|class| {
                Some((self.model.classes().get(class)?.as_str(), counts[class] / counts.sum()))
            })
            .collect()
    }

    /// A preprocessed value in a domain's own units where the preprocessing allows, and else as it is.
    pub(crate) fn shown(&self, feature: usize, value: f64, domain: Domain) -> f64 {
        self.units.map_or(value, |units| units.restore(feature, value, domain))
    }
}
