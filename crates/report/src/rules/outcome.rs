//! What a rule predicts, and which terms of its THEN part matter.

use std::collections::HashSet;

use ndarray::{Axis, s};
use transom::Domain;
use transom_fuzzy::favoured;
use transom_linalg::{Vector, rows};

use super::Rules;
use crate::layout::largest;

/// A term with a smaller share is not worth naming.
const LEAST_SHARE: f64 = 0.001;
/// Predictions follow a feature if a class's share differs about this much between the rows where it is high and low.
const LEAST_DIFFERENCE: f64 = 0.05;

/// A class, or the value, among the rows of a rule and among all rows.
pub(super) struct Outcome {
    /// `None` for values.
    pub class: Option<usize>,
    /// The class's share, or the mean value.
    pub own: f64,
    pub overall: f64,
    /// The target's predictions, or for want of them the source's labels.
    pub domain: Domain,
}

/// A feature in a THEN part.
pub(super) struct Effect {
    pub feature: usize,
    pub weight: f64,
    /// Its share of what all features do to the rule's rows.
    pub share: f64,
}

impl Rules<'_> {
    /// The value, or the class whose share exceeds its overall share most. `None` if there are no rows to tell by.
    pub(super) fn outcome(&self, rule: usize) -> Option<Outcome> {
        let profile = self.coverage.profile.as_ref().filter(|_| self.counts(Domain::Target)[rule] > 0.0);
        let domain = if profile.is_some() { Domain::Target } else { Domain::Source };
        let counts = Vector::from(self.counts(domain));
        let by_rule = match profile {
            Some(profile) => profile.predicted.clone(),
            None if self.gives_values() || counts[rule] == 0.0 => return None,
            None => {
                self.coverage.source.mapv(f64::from) / counts.mapv(|own| own.max(1.0)).insert_axis(Axis(1))
            }
        };
        let (own, overall) = (by_rule.row(rule), counts.dot(&by_rule) / counts.sum());
        let best = favoured(own, overall.view());
        Some(Outcome {
            class: (!self.gives_values()).then_some(best),
            own: own[best],
            overall: overall[best],
            domain,
        })
    }

    /// The `count` terms that do most to the rule's rows. A text column is named once.
    ///
    /// A term's effect is its weight times how far its feature varies among those rows. For the `class` of the rule's
    /// [`Outcome`], the weight is that towards the class's source rows, and a term counts only if the predictions follow it.
    pub(super) fn effects(&self, rule: usize, class: Option<usize>, count: usize) -> Vec<Effect> {
        let direction = match (class, &self.projection.nearest) {
            (Some(class), Some(source)) => {
                let is_own = Vec::from_iter(source.labels().iter().map(|&label| usize::from(label == class)));
                let (means, _) = rows::class_means(source.rows(), &is_own, 2);
                &means.row(1) - &means.row(0)
            }
            _ => Vector::ones(self.outputs()),
        };
        let weights = self.consequent(rule).slice(s![1.., ..]).dot(&direction);
        let profile = self.coverage.profile.as_ref();
        let spreads = profile.map_or(&self.antecedents.widths, |own| &own.deviations).row(rule);
        let is_followed = |feature: usize| {
            let covariance = profile.map_or(0.0, |own| own.covariances[[rule, feature]]);
            class.is_none()
                || 2.0 * covariance * weights[feature].signum() > LEAST_DIFFERENCE * spreads[feature]
        };
        let sizes = Vector::from_shape_fn(weights.len(), |at| {
            f64::from(is_followed(at)) * weights[at].abs() * spreads[at]
        });
        let (total, mut named) = (sizes.sum(), HashSet::new());
        let is_new = |&feature: &usize| {
            sizes[feature] > LEAST_SHARE * total
                && self.indicator(feature).is_none_or(|own| named.insert(own.column))
        };
        let ranked = largest(sizes.iter().copied(), sizes.len()).into_iter().filter(is_new).take(count);
        ranked
            .map(|feature| Effect { feature, weight: weights[feature], share: sizes[feature] / total })
            .collect()
    }
}
