//! Runs the cells of one group.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use transom::{Numbers, Prepared, Problem, Truth};
use transom_core::preprocess::Step;
use transom_core::{Context, Domains, Error, Result, Settings};
use transom_eval::validation::{Circular, Holdout};

use crate::experiment::Variant;
use crate::stored::{Measures, Outcome, Record, Selection, Validation};
use crate::{Group, Plan, checksum};

/// How many graphs and factorisations stay between fits: enough for several methods, but not a whole grid's.
const KEPT: usize = 12;

impl Plan {
    /// Fits each cell of `group`, and hands its record to `finished`. A fit that fails gives a record too.
    /// `context` can cancel the work; seeds come from the cells.
    pub fn run(
        &self,
        group: &Group,
        context: &Context,
        mut finished: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let foreign = || Error::input(format!("the group of task '{}' is not of this plan", group.task));
        let index =
            self.experiment.tasks.iter().position(|task| task.name == group.task).ok_or_else(foreign)?;
        let task = &self.experiment.tasks[index];
        let (problem, truth) = self.inputs.admit(task, &self.experiment.data[task.data])?;
        let mut runner = Runner { problem, truth, stage: None };
        for &cell in &group.cells {
            context.check()?;
            let fit = self.fits.get(cell).filter(|fit| fit.task == index).ok_or_else(foreign)?;
            let variant = &self.experiment.variants[fit.variant];
            let setup = &variant.setups[task.data];
            let (settings, context) = (&setup.settings[fit.point], context.inner(fit.seed));
            let steps = runner.problem.steps(variant.method, setup.preprocess.as_deref());
            let (outcome, notices) = match guarded(|| runner.measure(variant, settings, &steps, &context)) {
                Ok((measures, notices)) => (Outcome::Measured(measures), notices),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => (Outcome::Failed(error.to_string()), Vec::new()),
            };
            runner.keep(if self.experiment.share { KEPT } else { 0 });
            finished(Record {
                key: fit.key.clone(),
                task: task.name.clone(),
                method: variant.method.name.to_owned(),
                seed: fit.seed,
                settings: format!("{settings} preprocess={}", Step::names(&steps).join(","))
                    .trim()
                    .to_owned(),
                outcome,
                notices,
            })?;
        }
        Ok(())
    }
}

/// Turns a panic into an error, so that a bug in one method does not end a long run.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::failed("the method crashed, which is a bug")))
}

struct Runner {
    problem: Problem,
    truth: Truth,
    stage: Option<Stage>,
}

/// The task under one preprocessing.
struct Stage {
    steps: Vec<Step>,
    /// The seed, if the preprocessing may depend on it.
    seed: Option<u64>,
    prepared: Prepared,
    seconds: f64,
    circular: Circular,
    /// The split for importance weighting, and its seed.
    holdout: Option<(u64, Holdout)>,
}

impl Runner {
    fn measure(
        &mut self,
        variant: &Variant,
        settings: &Settings,
        steps: &[Step],
        context: &Context,
    ) -> Result<(Measures, Vec<String>)> {
        self.problem.check_memory(variant.method, settings, steps)?;
        let stage = Stage::reuse(&mut self.stage, &self.problem, steps, context)?;
        let start = Instant::now();
        let model = stage.prepared.fit(variant.method, settings, context)?;
        let predicted = stage.prepared.predict_target(&model, context)?.classes;
        let fit_seconds = stage.seconds + start.elapsed().as_secs_f64();

        let mut validations = BTreeMap::new();
        let fit = |domains: &Domains| (variant.method.fit)(domains, settings, &context.inner(context.seed()));
        for &selection in &variant.entry.selections {
            let start = Instant::now();
            let score = match selection {
                Selection::Fixed | Selection::Oracle => continue,
                Selection::Circular => stage.circular.score(stage.prepared.domains(), &predicted, fit),
                Selection::ImportanceWeighted => {
                    stage.holdout(context).and_then(|holdout| Ok(holdout.score(&*fit(holdout.domains())?)))
                }
            };
            let score = score.map_err(|error| error.at(format!("{} validation", selection.name())))?;
            validations.insert(selection, Validation { score, seconds: start.elapsed().as_secs_f64() });
        }

        let scores = self.truth.score(&predicted);
        let predictions = checksum::of_text(&format!("{predicted:?}"))[..16].to_owned();
        let measures = Measures {
            accuracy: scores.accuracy,
            macro_f1: scores.macro_f1,
            fit_seconds,
            predictions,
            validations,
        };
        Ok((measures, model.notices().to_vec()))
    }

    /// Frees all but the `count` pieces of shared work that were used last.
    fn keep(&self, count: usize) {
        if let Some(stage) = &self.stage {
            let holdout = stage.holdout.as_ref().map(|(_, holdout)| holdout.domains());
            let all = [Some(stage.prepared.domains()), stage.circular.domains(), holdout];
            all.into_iter().flatten().for_each(|domains| domains.keep_recent(count));
        }
    }
}

impl Stage {
    /// The stage in `slot`, made anew unless it has the same preprocessing.
    fn reuse<'a>(
        slot: &'a mut Option<Self>,
        problem: &Problem,
        steps: &[Step],
        context: &Context,
    ) -> Result<&'a mut Self> {
        let sparse = matches!(problem.rows(), Numbers::Sparse(_));
        let seed = (sparse && steps.iter().any(|step| matches!(step, Step::Pca(_)))).then(|| context.seed());
        if let Some(stage) = slot.take().filter(|stage| stage.steps == steps && stage.seed == seed) {
            return Ok(slot.insert(stage));
        }
        let start = Instant::now();
        let prepared = problem.clone().prepare(steps, context)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(slot.insert(Self {
            steps: steps.to_vec(),
            seed,
            prepared,
            seconds,
            circular: Circular::default(),
            holdout: None,
        }))
    }

    fn holdout(&mut self, context: &Context) -> Result<&Holdout> {
        let holdout = match self.holdout.take().filter(|(seed, _)| *seed == context.seed()) {
            Some(holdout) => holdout,
            None => (context.seed(), Holdout::new(self.prepared.domains(), context)?),
        };
        Ok(&self.holdout.insert(holdout).1)
    }
}
