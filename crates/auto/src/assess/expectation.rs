//! The accuracy, or the error, to expect of `auto` on the target.
//!
//! Each starts from what the source's model says of the target's rows, allows for the shift, and is then drawn towards
//! what rehearsal and labelled target rows measured. The constants come from real tables; docs/trust.md has the figures.

use transom_core::Result;
use transom_core::assessment::Estimate;
use transom_eval::metrics::Errors;
use transom_eval::stats::mean_and_deviation;
use transom_linalg::{Matrix, rows};

use crate::evidence::drift::REMOTE;
use crate::evidence::labels;
use crate::evidence::rehearsal::Rehearsal;
use crate::evidence::structure::{Neighbourhoods, loss_of_confidence};
use crate::predictor::ErrorModel;
use crate::recipe::{Recipe, Refinement};
use crate::shares;
use crate::study::{Study, Trial, mean_confidence};
use crate::tilt::Landscape;

/// The standard deviations on each side of an estimate that hold the truth four times in five.
pub(crate) const FOUR_IN_FIVE: f64 = 1.28;
/// A model that notices a shift notices only part of it: accuracy falls further by this share of the loss of confidence.
const UNNOTICED: f64 = 0.25;
/// The deviation of the accuracy from its estimate: a share of the expected errors, which a change of meaning that no
/// row shows can move; a share of the loss of confidence; and a share of the change in the predicted class shares.
const DEVIATION: [f64; 3] = [0.17, 0.4, 0.15];
/// This share of neighbours differ even under the true classes.
const UNAVOIDABLE: f64 = 0.05;
/// Errors on a shifted target are typically this many times those on held-out source rows.
pub(crate) const USUAL_INFLATION: f64 = 1.15;
/// The deviation of the logarithm of the error from its estimate, under the mildest shift.
const LOG_DEVIATION: f64 = 0.2;
/// Rescaling takes the target's values to be centred like the source's. They are off by this share of their deviation.
const CENTRING_ERROR: f64 = 0.7;
/// Far outside the source, the error reaches this many deviations of its values.
const REMOTE_ERROR: f64 = 1.5;

pub(crate) struct Outlook<'a> {
    pub study: &'a Study<'a>,
    pub trial: &'a Trial,
    pub recipe: Recipe,
    pub rehearsal: Option<&'a Rehearsal>,
    /// How far the target's rows lie from the source's, where 1 is no further than those from each other.
    pub remoteness: f64,
    /// Whether a correction left no shift.
    pub explained: bool,
}

/// A mean and a standard deviation.
type Belief = (f64, f64);

/// Two independent beliefs about one quantity as one.
fn merge(a: Belief, b: Belief) -> Belief {
    let (first, second) = (a.1.powi(2) + 1e-12, b.1.powi(2) + 1e-12);
    ((a.0 * second + b.0 * first) / (first + second), (first * second / (first + second)).sqrt())
}

/// A belief after a measurement. One that the measurement contradicts was less sure than it seemed, and gives way.
fn update(prior: Belief, measured: Belief) -> Belief {
    merge((prior.0, prior.1.max((prior.0 - measured.0).abs() - measured.1)), measured)
}

impl Outlook<'_> {
    /// For the classes that `scores` pick, which has a row for each of [`Trial::outputs`].
    pub fn accuracy(&self, scores: &Matrix) -> Result<Estimate> {
        let (study, trial, labels) = (self.study, self.trial, rows::argmax(scores.view()));
        let backing = |chances: &Matrix| {
            labels.iter().enumerate().map(|(row, &label)| chances[[row, label]]).sum::<f64>()
                / labels.len() as f64
        };
        let loss = if self.explained { 0.0 } else { loss_of_confidence(trial).max(0.0) };
        let moved = shares::distance(&shares::counted(&labels, study.shares.len()), &study.shares);
        // A recipe that follows the target's groups is at best as right as neighbours agree, if every group has its
        // right class, and at worst as right as the source's model thinks.
        let grouped = self.recipe == Recipe::Consensus
            || matches!(self.recipe.refinement(), Refinement::Clusters | Refinement::BalancedClusters);
        let landscape = grouped.then(|| Landscape::new(trial.features.view(), study.context)).transpose()?;
        let at_best =
            landscape.map(|landscape| 1.0 - Neighbourhoods::new(&landscape).roughness(scores.view()));
        let (mean, surprise) = match (at_best, self.recipe.refinement()) {
            (Some(at_best), _) => (backing(&trial.outputs).midpoint(at_best), moved),
            (_, Refinement::NewShares) => (mean_confidence(rows::softmax(scores.clone()).view()), 0.0),
            _ => (backing(&trial.outputs) - UNNOTICED * loss, moved),
        };
        let terms = [1.0 - mean, loss, surprise];
        let mut belief =
            (mean, 0.01 + terms.iter().zip(DEVIATION).map(|(term, factor)| term * factor).sum::<f64>());

        if let Some(rehearsal) = self.rehearsal.filter(|rehearsal| !rehearsal.merits(self.recipe).is_empty())
        {
            let (level, spread) = match self.recipe {
                Recipe::Unadapted => {
                    let (excess, spread) = mean_and_deviation(&rehearsal.overconfidence);
                    (mean_confidence(trial.outputs.view()) - excess, spread)
                }
                recipe => mean_and_deviation(rehearsal.merits(recipe)),
            };
            // Few domains show less than their true spread.
            let deviation = (0.02 + spread.unwrap_or(0.0)) * (1.0 + 2.0 / rehearsal.domains() as f64);
            // Both beliefs rest on one model, so together they are no surer than their mean.
            belief = (merge(belief, (level, deviation)).0, belief.1.midpoint(deviation.min(1.5 * belief.1)));
        }
        let binomial = |chance: f64, count: usize| {
            (chance.clamp(0.02, 0.98) * (1.0 - chance.clamp(0.02, 0.98)) / count as f64).sqrt()
        };
        // The source's model was itself judged on so many rows.
        belief.1 = belief.1.hypot(binomial(belief.0, trial.source.rows.len().max(1)));
        if let count @ 1.. = trial.known.rows.len() {
            let measured = labels::known_accuracy(study, trial, scores);
            belief = update(belief, (measured, binomial(measured.midpoint(belief.0), count)));
        }
        let value = belief.0.clamp(1.0 / study.shares.len() as f64, 0.995);
        let reach = FOUR_IN_FIVE * belief.1.hypot(binomial(value, study.all.shape().target_rows));
        let high = (value + reach)
            .max(at_best.filter(|_| trial.known.rows.is_empty()).map_or(0.0, |own| own + UNAVOIDABLE));
        Ok(Estimate { value, low: (value - reach).max(0.0), high: high.min(1.0) })
    }

    /// For the predictions that this `line` makes of the model's.
    pub fn error(&self, model: &ErrorModel, (intercept, slope): (f64, f64)) -> Estimate {
        let (study, trial) = (self.study, self.trial);
        let (at_home, away) =
            (model.overall(trial.source.outputs.view()), model.overall(trial.outputs.view()));
        let (mut error, mut deviation) =
            (USUAL_INFLATION * away, LOG_DEVIATION + 0.3 * (away / at_home).ln().abs());
        if let Some(rehearsal) = self.rehearsal {
            let (merit, spread) = mean_and_deviation(rehearsal.merits(self.recipe));
            // The learners' disagreement and the rehearsal see the same shift, so the larger stands for both.
            let rehearsed = ((-merit).exp() * (away / at_home).min(1.0)).max(away);
            error = rehearsed.powf(0.75) * error.powf(0.25);
            deviation = deviation.max(deviation.midpoint(spread.unwrap_or(0.0)));
        }
        let spread = mean_and_deviation(study.all.values()).1.unwrap_or(0.0);
        if self.recipe.rescales() && self.rehearsal.is_none() {
            error = error.hypot(CENTRING_ERROR * spread);
            deviation = deviation.max(2.0 * LOG_DEVIATION);
        }
        if !self.recipe.rescales() && self.remoteness >= REMOTE {
            // Learners can agree on an extrapolation and all be wrong.
            error = error.max((self.remoteness / REMOTE / 2.0).min(REMOTE_ERROR) * spread);
            deviation = deviation.max(3.0 * LOG_DEVIATION);
        }
        let mut belief = (error.ln(), deviation);
        if let count @ 3.. = trial.known.rows.len() {
            let predicted = trial.known.outputs.column(0).mapv(|own| intercept + slope * own).to_vec();
            // The line was fitted to these rows, and an error measured on few rows is more often too low than too high.
            let measured =
                Errors::of(&study.values_of(&trial.known), &predicted).rmse * (1.0 + 3.0 / count as f64);
            belief = update(
                (belief.0, 2.0 * belief.1),
                (measured.max(1e-3 * error).ln(), (0.8 / count as f64).sqrt()),
            );
        }
        let (value, factor) = (belief.0.exp(), (FOUR_IN_FIVE * belief.1).exp());
        Estimate { value, low: value / factor, high: value * factor }
    }
}
