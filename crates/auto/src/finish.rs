//! From a chosen recipe to the model, with its confidence set to what can be expected of it.

use std::sync::Arc;

use transom_core::{Result, Task};
use transom_eval::metrics::Errors;
use transom_linalg::{Matrix, Vector, rows};

use crate::assess::{Findings, expectation};
use crate::consensus::Consensus;
use crate::evidence::labels;
use crate::evidence::rehearsal::Rehearsal;
use crate::model::Auto;
use crate::predictor::{Classifier, ErrorModel, Predictor, Regressor};
use crate::recipe::{Choice, Recipe, Refinement};
use crate::study::{Study, Trial, mean_confidence};
use crate::tilt::{Landscape, Refined, Tilt};

/// Held-out rows behind each knot of the expected error, and the most knots.
const KNOTS: (usize, usize) = (60, 8);

/// The recipe, and what was found on the way to it.
pub(crate) struct Grounds<'a> {
    pub choice: Choice,
    pub rehearsal: Option<&'a Rehearsal>,
    /// Of the target's rows, after a correction that leaves no shift.
    pub remoteness: f64,
    /// Whether there is such a correction.
    pub explained: bool,
}

pub(crate) fn unadapted(study: &Study, trial: &Trial) -> Result<Auto> {
    Ok(Auto::new(as_it_is(study, trial), vec![source_model(study, trial)], None))
}

pub(crate) fn adapted(
    study: &Study,
    unadapted: &Trial,
    trial: &Trial,
    consensus: Option<(Consensus, Matrix)>,
    grounds: Grounds,
) -> Result<Auto> {
    let recipe = grounds.choice.recipe;
    let outlook = expectation::Outlook {
        study,
        trial,
        recipe,
        rehearsal: grounds.rehearsal,
        remoteness: grounds.remoteness,
        explained: grounds.explained,
    };
    let (predictor, expected) = match (study.all.task(), consensus) {
        (Task::Values, _) => {
            let mut own = regressor(study, trial);
            own.line = labels::line(&trial.known.outputs.column(0).to_vec(), &study.values_of(&trial.known));
            let expected = outlook.error(&own.error, own.line);
            // What goes beyond the usual growth of errors is an offset or the like, which no row escapes.
            let overall = own.error.overall(trial.outputs.view());
            let factor = (expected.value / overall).min(expectation::USUAL_INFLATION);
            own.inflation = (factor, (expected.value.powi(2) - (factor * overall).powi(2)).max(0.0).sqrt());
            (Predictor::Regressor(Box::new(own)), expected)
        }
        (Task::Classes, Some((mut consensus, scores))) => {
            let expected = outlook.accuracy(&scores)?;
            consensus.sharpness = sharpness(&scores, expected.value);
            (Predictor::Consensus(consensus), expected)
        }
        (Task::Classes, None) => {
            let Refined { tilt, log_odds, .. } = refine(study, trial, recipe)?;
            let expected = outlook.accuracy(&log_odds)?;
            let final_odds = tilt.log_odds(&trial.outputs, trial.features.view());
            let own = Classifier {
                learned: trial.learned.clone(),
                tilt,
                sharpness: sharpness(&final_odds, expected.value),
            };
            (Predictor::Classifier(Box::new(own)), expected)
        }
    };
    let account =
        vec![source_model(study, unadapted), format!("auto {}. {}", recipe.words(), grounds.choice.reason)];
    let findings = Findings {
        recipe,
        unadapted: Arc::new(as_it_is(study, unadapted)),
        expected,
        remoteness: grounds.remoteness,
        confirmed: grounds.rehearsal.is_some_and(|rehearsal| rehearsal.supports(recipe))
            || trial.known.rows.len() >= crate::study::FEW_ROWS,
        target: study.order.target.iter().copied().take(study.sample.shape().target_rows).collect(),
    };
    Ok(Auto::new(predictor, account, Some(findings)))
}

/// The recipe's refinement, and then the biases that labelled target rows call for.
fn refine(study: &Study, trial: &Trial, recipe: Recipe) -> Result<Refined> {
    let mut refined = match recipe.refinement() {
        Refinement::Nothing => Refined::unchanged(&trial.outputs),
        refinement => {
            let landscape = Landscape::new(trial.features.view(), study.context)?;
            Tilt::fit(refinement, &trial.outputs, &landscape, &study.shares)?
        }
    };
    if !trial.known.rows.is_empty() {
        let biases =
            labels::biases(labels::known_part(trial, &refined.log_odds), &study.labels_of(&trial.known));
        // The labelled rows keep their log odds, which are still to judge the fit.
        let mut rest = refined.log_odds.slice_mut(ndarray::s![trial.known.rows.len().., ..]);
        rest += &biases;
        refined.tilt.biases += &biases;
    }
    Ok(refined)
}

/// The factor on `scores` that gives their softmax this mean confidence.
fn sharpness(scores: &Matrix, confidence: f64) -> f64 {
    let some = scores.slice(ndarray::s![..scores.nrows().min(2000), ..]);
    let (mut low, mut high) = (0.005f64, 100.0f64);
    for _ in 0..14 {
        let middle = (low * high).sqrt();
        let too_sure = mean_confidence(rows::softmax(&some * middle).view()) > confidence;
        *(if too_sure { &mut high } else { &mut low }) = middle;
    }
    (low * high).sqrt()
}

fn as_it_is(study: &Study, trial: &Trial) -> Predictor {
    if study.all.task() == Task::Values {
        return Predictor::Regressor(Box::new(regressor(study, trial)));
    }
    let tilt = Tilt { clusters: None, biases: Vector::zeros(study.shares.len()) };
    Predictor::Classifier(Box::new(Classifier { learned: trial.learned.clone(), tilt, sharpness: 1.0 }))
}

fn regressor(study: &Study, trial: &Trial) -> Regressor {
    let (outputs, values) = (&trial.source.outputs, study.values_of(&trial.source));
    let mut pairs: Vec<(f64, f64)> =
        outputs.column(0).iter().zip(&values).map(|(own, value)| (*own, value - own)).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    // No error is quite zero, since it is to be multiplied.
    let least = 1e-9 * study.all.values().iter().fold(1e-100, |top, value| value.abs().max(top));
    let knot = |part: &[(f64, f64)]| {
        let squares: f64 = part.iter().map(|pair| pair.1 * pair.1).sum();
        (part[part.len() / 2].0, (squares / part.len() as f64).sqrt().max(least))
    };
    let size = pairs.len().div_ceil((pairs.len() / KNOTS.0).clamp(1, KNOTS.1)).max(1);
    let mut knots: Vec<(f64, f64)> = pairs.chunks(size).map(knot).collect();
    knots.extend(knots.is_empty().then_some((0.0, least)));
    let error = ErrorModel { knots, disagreement: outputs.column(1).pow2().mean().unwrap_or(0.0).sqrt() };
    Regressor {
        learned: trial.learned.clone(),
        line: (0.0, 1.0),
        error,
        inflation: (expectation::USUAL_INFLATION, 0.0),
    }
}

/// A sentence on what the source's model is made of, and how good it is on the source.
fn source_model(study: &Study, trial: &Trial) -> String {
    let members = trial.learned.ensemble.members().iter().filter(|member| member.weight > 0.0);
    let parts: Vec<String> =
        members.map(|member| format!("{} ({:.0}%)", member.learner.name(), 100.0 * member.weight)).collect();
    let quality = match study.all.task() {
        Task::Classes => format!("it is right {:.0}% of the time", 100.0 * study.source_accuracy(trial)),
        Task::Values => {
            let errors =
                Errors::of(&study.values_of(&trial.source), &trial.source.outputs.column(0).to_vec());
            format!("its typical error is {}", crate::assess::rounded(errors.rmse))
        }
    };
    format!("The source's model mixes {}. On source rows that it has not seen, {quality}.", parts.join(", "))
}
