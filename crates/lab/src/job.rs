//! One cell on its way to a record.

use std::panic::{AssertUnwindSafe, catch_unwind};

use transom_core::preprocess::Step;
use transom_core::{Context, Error, Result, Settings};

use crate::experiment::{Task, Variant};
use crate::judge::{Found, Judge};
use crate::paths::file_name;
use crate::plan::{Fit, Plan};
use crate::stored::{Measures, Outcome, Record};

/// A cell of one of transom's own methods, ready to be fitted.
pub(crate) struct Job<'a> {
    pub fit: &'a Fit,
    pub variant: &'a Variant,
    pub settings: &'a Settings,
    pub steps: Vec<Step>,
}

impl Job<'_> {
    /// Whether the two are points of one grid, with one seed.
    pub fn is_sibling(&self, other: &Self) -> bool {
        (self.fit.variant, self.fit.seed) == (other.fit.variant, other.fit.seed)
    }

    /// Every setting, and the preprocessing.
    pub fn describe(&self) -> String {
        format!("{} preprocess={}", self.settings, Step::names(&self.steps).join(",")).trim().to_owned()
    }
}

impl Plan {
    pub(crate) fn judge(&self, task: &Task) -> Result<Judge> {
        Ok(Judge::new(self.inputs.admit(task, &self.experiment.data[task.data])?, &self.experiment))
    }

    /// The record of `work`, even if it fails or panics: a bug in one method must not end a long run.
    pub(crate) fn attempt(
        &self,
        fit: &Fit,
        settings: String,
        context: &Context,
        work: impl FnOnce(&Context) -> Result<Found>,
    ) -> Result<Record> {
        context.check()?;
        let (task, entry) = (&self.experiment.tasks[fit.task].name, self.experiment.entry(fit.variant));
        let failed = |message: String| (Outcome::Failed(message), Vec::new(), None);
        let (outcome, notices, listing) =
            match catch_unwind(AssertUnwindSafe(|| work(&context.inner(fit.seed)))) {
                Ok(Ok(Found { measures, notices, listing })) => {
                    // The key keeps a grid's points apart, and the files of changed data or settings from the old ones.
                    let file = listing.as_ref().map(|_| {
                        let (task, label) = (file_name(task), file_name(&entry.label));
                        format!("predictions/{task}/{label}-seed{}-{}.csv", fit.seed, &fit.key[..12])
                    });
                    (Outcome::Measured(Measures { file, ..measures }), notices, listing)
                }
                Ok(Err(Error::Cancelled)) => return Err(Error::Cancelled),
                Ok(Err(error)) => failed(error.to_string()),
                Err(_) => failed("the method crashed, which is a bug".to_owned()),
            };
        let (key, task, method) = (fit.key.clone(), task.clone(), entry.method.clone());
        Ok(Record { key, task, method, seed: fit.seed, settings, outcome, notices, listing })
    }
}
