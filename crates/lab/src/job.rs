//! One cell on its way to a record.

use std::panic::{AssertUnwindSafe, catch_unwind};

use transom_core::preprocess::Step;
use transom_core::{Context, Error, Response, Result, Settings};

use crate::experiment::Variant;
use crate::plan::Fit;
use crate::stored::{Measures, Outcome, Record};

/// A cell, ready to be fitted.
pub(crate) struct Job<'a> {
    pub task: &'a str,
    pub fit: &'a Fit,
    pub variant: &'a Variant,
    pub settings: &'a Settings,
    pub steps: Vec<Step>,
}

pub(crate) struct Found {
    pub measures: Measures,
    pub predicted: Response,
    pub notices: Vec<String>,
}

impl Job<'_> {
    /// Whether the two are points of one grid, with one seed.
    pub fn is_sibling(&self, other: &Self) -> bool {
        (self.fit.variant, self.fit.seed) == (other.fit.variant, other.fit.seed)
    }

    /// The record of `work`, even if it fails or panics: a bug in one method must not end a long run.
    pub fn record(&self, context: &Context, work: impl FnOnce(&Context) -> Result<Found>) -> Result<Record> {
        context.check()?;
        let (outcome, notices) = match catch_unwind(AssertUnwindSafe(|| work(&context.inner(self.fit.seed))))
        {
            Ok(Ok(found)) => (Outcome::Measured(found.measures), found.notices),
            Ok(Err(Error::Cancelled)) => return Err(Error::Cancelled),
            Ok(Err(error)) => (Outcome::Failed(error.to_string()), Vec::new()),
            Err(_) => (Outcome::Failed("the method crashed, which is a bug".to_owned()), Vec::new()),
        };
        let settings = format!("{} preprocess={}", self.settings, Step::names(&self.steps).join(","));
        Ok(Record {
            key: self.fit.key.clone(),
            task: self.task.to_owned(),
            method: self.variant.method.name.to_owned(),
            seed: self.fit.seed,
            settings: settings.trim().to_owned(),
            outcome,
            notices,
        })
    }
}
