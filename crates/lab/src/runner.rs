//! Runs the cells of one group.

use std::collections::BTreeMap;

use std::time::Instant;

use transom::{Numbers, Predictions, Prepared, Problem};
use transom_core::preprocess::Step;
use transom_core::{Context, Domains, Error, Response, Result, Task};
use transom_eval::validation::{Circular, Holdout};

use crate::experiment::Origin;
use crate::job::Job;
use crate::judge::{Found, Judge};
use crate::lanes::{Lanes, side_by_side};

use crate::stored::{Record, Selection, Validation};
use crate::{Group, Plan};

/// How many graphs and factorisations stay between fits: enough for several methods, but not a whole grid's.
const KEPT: usize = 12;

impl Plan {
    /// Fits each cell of `group`, and hands its record to `finished`. A fit that fails gives a record too.
    /// `context` can cancel the work; seeds come from the cells. It uses as many threads as rayon's current pool.
    pub fn run(
        &self,
        group: &Group,
        context: &Context,
        mut finished: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let task = self.task_of(group)?;
        match self.outsider_of(group).map(|outsider| &outsider.origin) {
            Some(Origin::Files(files)) => return self.run_files(group, files, context, finished),
            Some(Origin::Estimator(_)) => return Err(Error::input("only its caller can fit an estimator")),
            None => {}
        }
        let judge = self.judge(task)?;
        let problem = &judge.problem;
        let job = |&cell: &usize| {
            let fit = &self.fits[cell];
            let variant = &self.experiment.variants[fit.variant];
            let setup = &variant.setups[task.data];
            let steps = problem.steps(variant.method, setup.preprocess.as_deref());
            Job { fit, variant, settings: &setup.settings[fit.point], steps }
        };
        let jobs: Vec<Job> = group.cells.iter().map(job).collect();

        let (mut rest, mut lanes, mut stage) = (&jobs[..], Lanes::default(), None::<Stage>);
        while let Some(job) = rest.first() {
            let batch =
                stage.as_ref().and_then(|stage| Some((stage, lanes.batch(rest, stage.domains().shape())?)));
            if let Some((stage, (batch, count))) = batch {
                let work = |job: &Job| {
                    self.attempt(job.fit, job.describe(), context, |context| {
                        Ok(stage.fit(job, &judge, count, context)?.0)
                    })
                };
                side_by_side(batch, count, work, &mut finished)?;
                rest = &rest[batch.len()..];
                continue;
            }
            let made = |stage: &Option<Stage>| stage.as_ref().map(|stage| stage.domains().pieces_made());
            let before = made(&stage);
            let record = self.attempt(job.fit, job.describe(), context, |context| {
                problem.check(job.variant.method, job.settings, &job.steps)?;
                let stage = Stage::reuse(&mut stage, problem, &job.steps, context)?;
                let (mut found, predicted) = stage.fit(job, &judge, 1, context)?;
                found.measures.validations = stage.validate(job, &predicted, context)?;
                Ok(found)
            })?;
            if self.experiment.share {
                lanes.observe(job, record.measures().is_some(), made(&stage) != before);
            }
            stage.iter().for_each(|stage| stage.keep(if self.experiment.share { KEPT } else { 0 }));
            finished(record)?;
            rest = &rest[1..];
        }
        Ok(())
    }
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
        let (seconds, circular) = (start.elapsed().as_secs_f64(), Circular::default());
        Ok(slot.insert(Self { steps: steps.to_vec(), seed, prepared, seconds, circular, holdout: None }))
    }

    fn domains(&self) -> &Domains {
        self.prepared.domains()
    }

    /// Fits and predicts, and has that judged. The time is divided among the `lanes` that run at once.
    fn fit(&self, job: &Job, judge: &Judge, lanes: usize, context: &Context) -> Result<(Found, Response)> {
        let start = Instant::now();
        let model = self.prepared.fit(job.variant.method, job.settings, context)?;
        let mut predictions = match model.task() {
            Task::Classes => Predictions {
                classes: self.prepared.classify_target(&model, context)?,
                ..Predictions::default()
            },
            Task::Values => self.prepared.predict_target(&model, context)?,
        };
        let fit_seconds = self.seconds + start.elapsed().as_secs_f64() / lanes as f64;
        // Off the clock, so that asking for the rows changes no time.
        if judge.list && model.task() == Task::Classes {
            predictions = self.prepared.predict_target(&model, context)?;
        }
        let found = judge.judge(&predictions, Some(fit_seconds), Some((&self.prepared, &model)), context)?;
        Ok(match model.task() {
            Task::Classes => (found, Response::of_classes(predictions.classes)),
            Task::Values => (found, Response::Values(predictions.values)),
        })
    }

    /// The label-free scores that the job's variant selects by.
    fn validate(
        &mut self,
        job: &Job,
        predicted: &Response,
        context: &Context,
    ) -> Result<BTreeMap<Selection, Validation>> {
        let mut validations = BTreeMap::new();
        let fit = |domains: &Domains| {
            (job.variant.method.fit)(domains, job.settings, &context.inner(context.seed()))
        };
        for &selection in &job.variant.entry.selections {
            let start = Instant::now();
            let score = match selection {
                Selection::Fixed | Selection::Oracle => continue,
                Selection::Circular => self.circular.score(self.prepared.domains(), predicted, fit),
                Selection::ImportanceWeighted => {
                    self.holdout(context).and_then(|holdout| Ok(holdout.score(&*fit(holdout.domains())?)))
                }
            };
            let score = score.map_err(|error| error.at(format!("{} validation", selection.name())))?;
            validations.insert(selection, Validation { score, seconds: start.elapsed().as_secs_f64() });
        }
        Ok(validations)
    }

    fn holdout(&mut self, context: &Context) -> Result<&Holdout> {
        let holdout = match self.holdout.take().filter(|(seed, _)| *seed == context.seed()) {
            Some(holdout) => holdout,
            None => (context.seed(), Holdout::new(self.domains(), context)?),
        };
        Ok(&self.holdout.insert(holdout).1)
    }

    /// Frees all but the `count` pieces of shared work that were used last.
    fn keep(&self, count: usize) {
        let holdout = self.holdout.as_ref().map(|(_, holdout)| holdout.domains());
        let all = [Some(self.domains()), self.circular.domains(), holdout];
        all.into_iter().flatten().for_each(|domains| domains.keep_recent(count));
    }
}
