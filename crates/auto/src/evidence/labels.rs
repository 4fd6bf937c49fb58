//! What labelled target rows say, each judged by a fit that left it out.

use ndarray::{Axis, s};
use transom_core::{Result, Task};
use transom_eval::metrics::{Errors, accuracy};
use transom_linalg::{Matrix, Vector, View, rows};

use crate::recipe::{Choice, Recipe};
use crate::study::{Study, Trial};
use crate::tilt::{Landscape, Tilt};

/// How many rows' worth of evidence holds the bias of each class at zero.
const BIAS_PRIOR: f64 = 2.0;
/// To replace the recipe in hand, another must be ahead by this many standard errors. Several are tried, and one of
/// them is ahead by chance.
const CONVINCING: f64 = 1.7;

/// Each labelled target row's loss under a recipe: 1 for a wrong class, or the squared error.
fn losses(study: &Study, trial: &Trial, recipe: Recipe, landscape: &Landscape) -> Result<Vec<f64>> {
    if study.all.task() == Task::Values {
        let errors = study.values_of(&trial.known).into_iter().zip(trial.known.outputs.column(0));
        return Ok(errors.map(|(value, predicted)| (value - predicted).powi(2)).collect());
    }
    let log_odds = Tilt::fit(recipe.refinement(), &trial.outputs, landscape, &study.shares)?.log_odds;
    let pairs = study.labels_of(&trial.known).into_iter().zip(rows::argmax(log_odds.view()));
    Ok(pairs.map(|(label, predicted)| f64::from(label != predicted)).collect())
}

/// The recipe that does convincingly better on the labelled target rows than the one `in_hand`, or else that one.
/// No adaptation needs less to win, since it is the safer guess.
pub(crate) fn choose(study: &Study, [unadapted, rescaled]: [&Trial; 2], in_hand: Choice) -> Result<Choice> {
    let landscape = |trial: &Trial| Landscape::new(trial.features.view(), study.context);
    let views = [(unadapted, landscape(unadapted)?), (rescaled, landscape(rescaled)?)];
    let losses = |recipe: Recipe| {
        let (trial, landscape) = &views[usize::from(recipe.rescales())];
        losses(study, trial, recipe, landscape)
    };
    let (held, mut best) = (losses(in_hand.recipe)?, (0.0, in_hand));
    for recipe in Recipe::candidates(study.all.classes()) {
        let gains: Vec<f64> = held.iter().zip(losses(recipe)?).map(|(held, own)| held - own).collect();
        let lead = gains.iter().sum::<f64>() / gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt();
        let margin = lead - if recipe == Recipe::Unadapted { 1.0 } else { CONVINCING };
        if margin > best.0 {
            let reason = format!(
                "This did best on the {} labelled target rows, each judged by a fit without it.",
                held.len()
            );
            best = (margin, Choice::new(recipe, reason));
        }
    }
    Ok(best.1)
}

/// The labelled target rows' part of `scores`, which has a row for each of [`Trial::outputs`].
pub(crate) fn known_part<'a>(trial: &Trial, scores: &'a Matrix) -> View<'a> {
    scores.slice(s![..trial.known.rows.len(), ..])
}

/// The accuracy of such `scores` on the labelled target rows.
pub(crate) fn known_accuracy(study: &Study, trial: &Trial, scores: &Matrix) -> f64 {
    accuracy(&study.labels_of(&trial.known), &rows::argmax(known_part(trial, scores)))
}

/// What to add to each class's log odds so that they suit the labels, shrunk towards nothing.
pub(crate) fn biases(log_odds: View, labels: &[usize]) -> Vector {
    let counts = rows::one_hot(labels, log_odds.ncols()).sum_axis(Axis(0));
    (0..60).fold(Vector::zeros(counts.len()), |biases, _| {
        let expected = rows::softmax(&log_odds + &biases).sum_axis(Axis(0));
        let step = (&counts - &expected - &biases * BIAS_PRIOR) / (&counts + &expected + BIAS_PRIOR);
        biases + step
    })
}

/// An intercept and a slope that take predictions nearer to the `values`. The offset and the stretch are each shrunk
/// by their own uncertainty, and to nothing if chance could give them.
pub(crate) fn line(predicted: &[f64], values: &[f64]) -> (f64, f64) {
    let (count, center) =
        (values.len() as f64, predicted.iter().sum::<f64>() / predicted.len().max(1) as f64);
    let noise = Errors::of(values, predicted).rmse.powi(2);
    let pairs =
        || values.iter().zip(predicted).map(|(value, predicted)| (value - predicted, predicted - center));
    let squares: f64 = pairs().map(|(_, own)| own * own).sum();
    let shrink = |sum: f64, weight: f64| {
        let kept = 1.0 - 1.5 * noise * weight / (sum * sum);
        if kept > 0.0 && weight > 0.0 { kept * sum / weight } else { 0.0 }
    };
    let offset = shrink(pairs().map(|(error, _)| error).sum(), count);
    let stretch = shrink(pairs().map(|(error, own)| (error - offset) * own).sum(), squares).clamp(-0.7, 0.7);
    (offset - stretch * center, 1.0 + stretch)
}
