//! The order in which `auto` weighs its recipes.

use transom_core::{Context, Domain, Domains, Error, Result, Task};
use transom_linalg::{Matrix, rows};

use crate::consensus::Consensus;
use crate::evidence::drift::{Drift, Shift};
use crate::evidence::labels;
use crate::evidence::rehearsal::Rehearsal;
use crate::evidence::structure::{self, Neighbourhoods};
use crate::finish::{self, Grounds};
use crate::model::Auto;
use crate::recipe::{Choice, Recipe, Refinement};
use crate::study::{FEW_ROWS, Study, Trial, mean_confidence};
use crate::tilt::Landscape;
use crate::{hints, shares};

/// With less skill than this, the model's probabilities say too little about the target's class shares.
const TELLING: f64 = 0.6;
/// A model this sure of the target, and at most this much less sure than of the source, needs no retraining.
const SETTLED: (f64, f64) = (0.9, 0.05);
/// Overlapping classes on which neighbours disagree less often than this are cut from one cloud, and form no groups.
const ROUGH: f64 = 0.2;
/// So they may be in fewer columns than this, which can be an ordinary table that someone has put on one scale.
const MACHINE_MADE: usize = 200;
/// The consensus must leave at most this share of the disagreements between neighbours.
const SMOOTHER: f64 = 0.9;

/// `unadapted`: the model of the labelled rows, as it is.
pub(crate) fn keep(domains: &Domains, most: usize, context: &Context) -> Result<Auto> {
    context.progress("learning from the source", 0, 1)?;
    let study = Study::new(domains, most, context)?;
    finish::unadapted(&study, &study.unadapted()?)
}

/// `auto`: that model, and then whichever recipe the evidence supports, or the one that is `wanted`.
pub(crate) fn adapt(
    domains: &Domains,
    most: usize,
    wanted: Option<Recipe>,
    context: &Context,
) -> Result<Auto> {
    if wanted.is_some_and(|recipe| {
        domains.task() == Task::Values && !Recipe::candidates(0).any(|own| own == recipe)
    }) {
        return Err(Error::input("for values, the setting 'recipe' must be auto, unadapted or rescale"));
    }
    context.progress("learning from the source", 0, 1)?;
    let study = Study::new(domains, most, context)?;
    let unadapted = study.unadapted()?;
    context.progress("measuring the shift", 0, 1)?;
    let mut plan = Plan {
        study: &study,
        shift: Shift::measure(&study)?,
        unadapted,
        rehearsal: None,
        drift: None,
        rescaled: None,
        consensus: None,
    };
    let choice = match wanted {
        Some(recipe) => Choice::new(recipe, "The setting recipe asked for it."),
        None => plan.choose()?,
    };
    hints::give(&study);
    plan.carry_out(choice)
}

/// A fit in progress, with the costly parts that it has needed so far.
struct Plan<'a> {
    study: &'a Study<'a>,
    shift: Shift<'a>,
    unadapted: Trial,
    rehearsal: Option<Rehearsal>,
    drift: Option<Drift>,
    rescaled: Option<Trial>,
    /// With its scores for the rows of [`Trial::outputs`].
    consensus: Option<(Consensus, Matrix)>,
}

impl Plan<'_> {
    fn choose(&mut self) -> Result<Choice> {
        if self.study.target().nrows() < FEW_ROWS {
            return Ok(Choice::new(Recipe::Unadapted, "The target has too few rows to measure a shift."));
        }
        self.rehearsal = Rehearsal::hold(self.study)?;
        let unshifted = self.study.all.task() == Task::Classes && self.shift.is_only_of_shares()?;
        let choice = if unshifted { self.by_shares() } else { self.under_shift()? };
        if self.unadapted.known.rows.is_empty() || choice.recipe == Recipe::Consensus {
            return Ok(choice);
        }
        self.rescale()?;
        labels::choose(self.study, [&self.unadapted, self.trial(true)], choice)
    }

    /// For a target that is a mixture of the source's classes.
    fn by_shares(&self) -> Choice {
        let moved = shares::distance(&rows::mean(self.unadapted.outputs.view()), &self.study.shares);
        let by_chance = (self.study.shares.len() as f64 / self.unadapted.outputs.nrows() as f64).sqrt();
        if self.study.skill(&self.unadapted) >= TELLING && moved > by_chance.max(0.05) {
            Choice::new(
                Recipe::NewShares,
                "Other class shares explain the whole difference between the two files.",
            )
        } else {
            Choice::new(Recipe::Unadapted, "The target shows little or no shift.")
        }
    }

    /// Rehearsal decides where it can. Otherwise the target's own rows propose, and rehearsal may refuse.
    fn under_shift(&mut self) -> Result<Choice> {
        let classes = self.study.all.classes();
        if self.consensus_is_better()? {
            let reason = "There are many columns in one unit, and this follows the groups among the target's rows more closely.";
            return Ok(Choice::new(Recipe::Consensus, reason));
        }
        if let Some(choice) = self.rehearsal.as_ref().and_then(|rehearsal| rehearsal.best(classes)) {
            return Ok(choice);
        }
        self.drift = self
            .shift
            .drift(&self.unadapted)?
            .filter(|drift| drift.complete || !self.refuted(Recipe::Rescale));
        let (rescales, mut reasons) =
            (self.drift.is_some(), Vec::from_iter(self.drift.iter().map(|drift| drift.reason)));
        if rescales {
            self.rescale()?;
        }
        let clusters =
            if classes > 0 { structure::clusters(self.study, self.trial(rescales))? } else { None };
        let clusters = clusters.filter(|&refinement| !self.refuted(Recipe::of(rescales, refinement)));
        reasons.extend(clusters.map(|_| "The target's rows fall into clear groups, one for each class."));
        if reasons.is_empty() {
            reasons.push(match self.rehearsal {
                Some(_) => "No recipe was reliably better when source domains were held out in turn.",
                None => "Nothing in the target's rows shows that a change would help.",
            });
        }
        Ok(Choice::new(Recipe::of(rescales, clusters.unwrap_or(Refinement::Nothing)), reasons.join(" ")))
    }

    fn refuted(&self, recipe: Recipe) -> bool {
        self.rehearsal.as_ref().is_some_and(|rehearsal| rehearsal.refutes(recipe))
    }

    /// The consensus suits many columns in one unit, where the source's model is unsure and cuts through the target's groups.
    fn consensus_is_better(&mut self) -> Result<bool> {
        let (study, trial) = (self.study, &self.unadapted);
        let (classes, rows) = (study.all.classes(), trial.outputs.nrows());
        // It knows neither weights nor a class that only the target has.
        let plain = study.all.weights().is_none()
            && classes > 0
            && study.all.labels()[..study.order.source.len()].contains(&(classes - 1));
        if !plain || !study.columns.one_unit || rows < 5 * classes.max(10) {
            return Ok(false);
        }
        if mean_confidence(trial.outputs.view()) >= SETTLED.0
            && structure::loss_of_confidence(trial) < SETTLED.1
        {
            return Ok(false);
        }
        let near = Neighbourhoods::new(&Landscape::new(trial.features.view(), study.context)?);
        let may_be_one_cloud =
            study.sample.shape().features < MACHINE_MADE || near.roughness(trial.outputs.view()) < ROUGH;
        if study.skill(trial) < structure::DISTINCT_CLASSES && may_be_one_cloud {
            return Ok(false);
        }
        self.agree()?;
        let (trial, scores) = (&self.unadapted, &self.consensus.as_ref().expect("it has just been fitted").1);
        let errors =
            |scores| (1.0 - labels::known_accuracy(study, trial, scores)) * trial.known.rows.len() as f64;
        let refuted = errors(scores) > errors(&trial.outputs) + 1.5;
        Ok(!refuted && near.roughness(scores.view()) < SMOOTHER * near.roughness(trial.outputs.view()))
    }

    /// Fits the consensus, once. Labelled target rows join it without their labels, so that they can judge it.
    fn agree(&mut self) -> Result<()> {
        if self.consensus.is_none() {
            let (study, shape) = (self.study, self.study.sample.shape());
            let (source, target) =
                (Vec::from_iter(0..shape.source_rows), Vec::from_iter(shape.source_rows..shape.rows()));
            let consensus = self.fit_consensus(&study.sample.select(&source, &target)?)?;
            let known = rows::select(study.all.rows(), &self.unadapted.known.rows);
            let scores =
                consensus.scores(rows::stack(known.view(), study.sample.target()).view(), Domain::Target);
            self.consensus = Some((consensus, scores));
        }
        Ok(())
    }

    fn fit_consensus(&self, domains: &Domains) -> Result<Consensus> {
        let (study, (gaussians, target)) = (self.study, self.shift.gaussians()?);
        // Other shares are believed only as far as the source's model sees them too.
        let (expected, seen) = (gaussians.expected_shares(target), rows::mean(self.unadapted.outputs.view()));
        let seconded = shares::distance(&expected, &seen) < shares::distance(&study.shares, &seen);
        Consensus::fit(
            domains,
            study.columns.kind,
            if seconded { &expected } else { &study.shares },
            study.context,
        )
    }

    /// Fits the model for a rescaled target, once.
    fn rescale(&mut self) -> Result<()> {
        if self.rescaled.is_none() {
            // Several sources are each standardised in full, and then so is the target.
            let spreads = match &self.drift {
                Some(drift) if drift.complete || self.rehearsal.is_none() => drift.spreads.clone(),
                _ => self.study.columns.own_spreads(self.study.target(), true),
            };
            let several =
                self.rehearsal.is_some() && !self.drift.as_ref().is_some_and(|drift| drift.complete);
            self.rescaled = Some(self.study.rescaled(&self.unadapted, &spreads, several)?);
        }
        Ok(())
    }

    fn trial(&self, rescaled: bool) -> &Trial {
        self.rescaled.as_ref().filter(|_| rescaled).unwrap_or(&self.unadapted)
    }

    fn carry_out(mut self, choice: Choice) -> Result<Auto> {
        let (recipe, rescales) = (choice.recipe, choice.recipe.rescales());
        if recipe == Recipe::Consensus {
            self.agree()?;
        } else if rescales {
            self.rescale()?;
        }
        let mut consensus = self.consensus.take().filter(|_| recipe == Recipe::Consensus);
        if let Some((own, _)) = consensus.as_mut().filter(|_| !self.study.order.labelled_target.is_empty()) {
            *own = self.fit_consensus(&self.study.sample)?;
        }
        let drift = self.drift.as_ref().filter(|_| rescales);
        let grounds = Grounds {
            choice,
            rehearsal: self.rehearsal.as_ref(),
            remoteness: drift
                .filter(|drift| drift.complete)
                .map_or(self.shift.remoteness, |drift| drift.remoteness),
            explained: drift.is_some_and(|drift| drift.complete),
        };
        finish::adapted(self.study, &self.unadapted, self.trial(rescales), consensus, grounds)
    }
}
