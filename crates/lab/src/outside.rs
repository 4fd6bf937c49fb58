//! Runs the cells of methods from outside. They get a [`Handout`], and give back nothing but predictions.

use transom_core::{Context, Error, Response, Result};

use crate::experiment::{Estimator, Files, Origin};
use crate::judge::Judge;
use crate::stored::Record;
use crate::{Group, Handout, Plan, answers};

/// The fits of one estimator to one task, which the caller makes.
pub struct Trial {
    judge: Judge,
    handout: Handout,
    cells: Vec<usize>,
    description: String,
}

/// What an estimator predicted for the handout's target rows.
#[derive(Debug, Clone)]
pub struct Answer {
    /// Values, or indices into [`Handout::classes`].
    pub predicted: Response,
    /// The time to fit and predict.
    pub seconds: f64,
}

impl Trial {
    pub fn handout(&self) -> &Handout {
        &self.handout
    }
}

impl Plan {
    /// The label of the estimator whose fits these are. [`Plan::run`] refuses such a group; see [`Plan::trial`].
    pub fn estimator_of(&self, group: &Group) -> Option<&str> {
        let outsider = self.outsider_of(group)?;
        matches!(outsider.origin, Origin::Estimator(_)).then_some(&outsider.entry.label)
    }

    /// Reads the data of an estimator's group. [`Plan::record`] then takes its answer for each of [`Plan::seeds`].
    pub fn trial(&self, group: &Group, context: &Context) -> Result<Trial> {
        let Some(Origin::Estimator(Estimator { description, .. })) =
            self.outsider_of(group).map(|own| &own.origin)
        else {
            return Err(Error::input("this group is not an estimator's"));
        };
        let task = self.task_of(group)?;
        let judge = self.judge(task)?;
        let steps = self.experiment.data[task.data].preprocess.as_deref();
        let handout = Handout::new(judge.problem.clone(), steps, context)?;
        Ok(Trial { judge, handout, cells: group.cells.clone(), description: description.clone() })
    }

    /// The seeds that the estimator is to be fitted with.
    pub fn seeds(&self, trial: &Trial) -> Vec<u64> {
        trial.cells.iter().map(|&cell| self.fits[cell].seed).collect()
    }

    /// Scores the answer for one seed. An error, or an answer that does not fit the task, is recorded as a failed fit.
    pub fn record(
        &self,
        trial: &Trial,
        seed: u64,
        answer: Result<Answer>,
        context: &Context,
    ) -> Result<Record> {
        let mut fits = trial.cells.iter().map(|&cell| &self.fits[cell]);
        let fit = fits
            .find(|fit| fit.seed == seed)
            .ok_or_else(|| Error::input(format!("there is no seed {seed}")))?;
        self.attempt(fit, trial.description.clone(), context, |context| {
            let Answer { predicted, seconds } = answer?;
            trial.judge.judge(
                &answers::checked(predicted, &trial.judge.problem)?,
                Some(seconds),
                None,
                context,
            )
        })
    }

    /// Scores the file of each of the group's cells.
    pub(crate) fn run_files(
        &self,
        group: &Group,
        files: &Files,
        context: &Context,
        mut finished: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let judge = self.judge(self.task_of(group)?)?;
        group.cells.iter().map(|&cell| &self.fits[cell]).try_for_each(|fit| {
            let settings = format!("predictions={}", files.name(&group.task, fit.seed));
            finished(self.attempt(fit, settings, context, |context| {
                judge.judge(
                    &answers::read(&files.spec(&group.task, fit.seed), &judge.problem)?,
                    None,
                    None,
                    context,
                )
            })?)
        })
    }
}
