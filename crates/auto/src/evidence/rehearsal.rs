//! Rehearsal: each source domain in turn plays the target, and its labels score every recipe.

use rayon::prelude::*;
use transom_core::{Result, Task};
use transom_eval::metrics::{Errors, accuracy};
use transom_eval::stats::mean_and_deviation;
use transom_linalg::{Matrix, rows};

use crate::recipe::{Choice, Recipe};
use crate::shares;
use crate::study::{AcrossDomains, Study, mean_confidence};
use crate::tilt::{Landscape, Tilt};

/// The most domains that are scored: the largest.
const SCORED: usize = 24;
/// Two domains show one difference, seen from both sides. That can refute a recipe, and cannot establish one.
const ESTABLISHING: usize = 3;
/// A recipe must avoid this share of the errors of guessing.
const LEAST_SKILL: f64 = 0.2;
/// The least gain that is worth a change: a point of accuracy, or a hundredth of the error.
const WORTHWHILE: f64 = 0.01;

/// What the held-out domains showed.
#[derive(Debug, Clone)]
pub(crate) struct Rehearsal {
    task: Task,
    /// The accuracy of always naming the commonest class.
    guessing: f64,
    /// For each recipe, its merit on each domain: the accuracy, or minus the logarithm of the error.
    merits: Vec<(Recipe, Vec<f64>)>,
    /// For each domain, how far the unadapted model's mean confidence was above its accuracy.
    pub overconfidence: Vec<f64>,
}

impl Rehearsal {
    /// `None` unless the source has two domains with rows enough.
    pub fn hold(study: &Study) -> Result<Option<Self>> {
        let Some(alike) = &study.across else { return Ok(None) };
        study.context.progress("rehearsing", 0, 1)?;
        let (mut members, rescaled) =
            (study.source_domains(), study.across_domains(Some(&study.own_scalings()))?);
        members.truncate(SCORED);

        let mut rehearsal = Self {
            task: study.all.task(),
            guessing: study.commonest_share(),
            merits: Vec::new(),
            overconfidence: Vec::new(),
        };
        for (rescales, AcrossDomains { features, held_out, .. }) in [(false, alike), (true, &rescaled)] {
            let recipes = Vec::from_iter(
                Recipe::candidates(study.all.classes()).filter(|own| own.rescales() == rescales),
            );
            let play = |(_, own): &(usize, Vec<usize>)| {
                let outputs = held_out.filter(|row| own.binary_search(&row).is_ok()).outputs;
                let merits = merits(study, &recipes, own, &rows::select(features.view(), own), &outputs)?;
                Ok((mean_confidence(outputs.view()) - merits[0], merits))
            };
            let (overconfidence, played): (Vec<f64>, Vec<Vec<f64>>) =
                members.par_iter().map(play).collect::<Result<_>>()?;
            let of_recipe =
                |(index, &recipe): (usize, &Recipe)| (recipe, played.iter().map(|own| own[index]).collect());
            rehearsal.merits.extend(recipes.iter().enumerate().map(of_recipe));
            if !rescales {
                rehearsal.overconfidence = overconfidence;
            }
        }
        Ok(Some(rehearsal))
    }

    /// A recipe's merit on each domain. Empty for one that was not rehearsed.
    pub fn merits(&self, recipe: Recipe) -> &[f64] {
        self.merits.iter().find(|own| own.0 == recipe).map_or(&[], |own| &own.1)
    }

    pub fn domains(&self) -> usize {
        self.merits(Recipe::Unadapted).len()
    }

    /// The mean gain over no adaptation, and its standard error.
    fn gain(&self, recipe: Recipe) -> (f64, f64) {
        let gains: Vec<f64> =
            self.merits(recipe).iter().zip(self.merits(Recipe::Unadapted)).map(|(a, b)| a - b).collect();
        let (mean, deviation) = if gains.is_empty() { (0.0, None) } else { mean_and_deviation(&gains) };
        (mean, deviation.unwrap_or(0.0) / (gains.len().max(1) as f64).sqrt())
    }

    /// The gain that can be counted on. Several recipes are tried, and a standard error from few domains is itself unsure, so
    /// it counts for more the fewer they are.
    fn assured(&self, recipe: Recipe) -> f64 {
        let ((gain, error), merits) = (self.gain(recipe), self.merits(recipe));
        // Among fits that are no better than a guess, which comes out ahead is luck.
        let accuracy = merits.iter().sum::<f64>() / merits.len().max(1) as f64;
        if self.task == Task::Classes && accuracy < self.guessing + LEAST_SKILL * (1.0 - self.guessing) {
            return 0.0;
        }
        gain - error * (1.0 + 3.0 / (self.domains().max(2) - 1) as f64)
    }

    /// The recipe whose assured gain is greatest, if that is worthwhile. Of recipes that are about as
    /// good, the simplest is taken, so that chance does not decide between them.
    pub fn best(&self, classes: usize) -> Option<Choice> {
        let assured = |recipe: Recipe| self.assured(recipe);
        // Under a shift of another kind, shares by likelihood run away more often than few domains can show.
        let candidates = || Recipe::candidates(classes).filter(|&recipe| recipe != Recipe::NewShares);
        let top = candidates().map(assured).fold(0.0, f64::max);
        let enough = WORTHWHILE.max(0.85 * top);
        let recipe =
            candidates().find(|&recipe| assured(recipe) >= enough && self.domains() >= ESTABLISHING)?;
        let (gain, count) = (self.gain(recipe).0, self.domains());
        let gained = match self.task {
            Task::Classes => format!("gained {:.1} points of accuracy", 100.0 * gain),
            Task::Values => format!("cut the error by {:.0}%", 100.0 * (1.0 - (-gain).exp())),
        };
        Some(Choice::new(
            recipe,
            format!("With each of {count} source domains held out in turn, this {gained} on average."),
        ))
    }

    /// Whether the recipe did reliably better than no adaptation.
    pub fn supports(&self, recipe: Recipe) -> bool {
        self.assured(recipe) >= WORTHWHILE && self.domains() >= ESTABLISHING
    }

    /// Whether the recipe did reliably worse than no adaptation.
    pub fn refutes(&self, recipe: Recipe) -> bool {
        let (gain, error) = self.gain(recipe);
        gain + error < -WORTHWHILE
    }
}

/// The merit of each recipe on the `own` rows of one held-out domain.
fn merits(
    study: &Study,
    recipes: &[Recipe],
    own: &[usize],
    features: &Matrix,
    outputs: &Matrix,
) -> Result<Vec<f64>> {
    let (sample, truth) = (&study.sample, study.sample.response().select(own));
    if sample.task() == Task::Values {
        return Ok(vec![-Errors::of(truth.values(), &outputs.column(0).to_vec()).rmse.max(1e-300).ln()]);
    }
    let others = (0..sample.shape().source_rows).filter(|row| own.binary_search(row).is_err());
    let shares =
        shares::counted(&Vec::from_iter(others.map(|row| sample.labels()[row])), sample.classes()) + 1e-6;
    let landscape = Landscape::new(features.view(), study.context)?;
    let merit = |recipe: &Recipe| {
        let refined = Tilt::fit(recipe.refinement(), outputs, &landscape, &shares)?;
        Ok(accuracy(truth.labels(), &rows::argmax(refined.log_odds.view())))
    };
    recipes.iter().map(merit).collect()
}
