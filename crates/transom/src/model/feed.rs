//! Passing rows through a model in blocks.

use std::borrow::Cow;

use transom_core::table::Table;
use transom_core::{Context, Domain, Error, Result, Task};
use transom_linalg::{Matrix, rows};

use super::parts::Model;
use super::predictions::Predictions;
use super::scoring::{BLOCK, Place, blocks};
use crate::gate::{Encoder, Matching, Repairs, empty};
use crate::watch::{Resemblance, Watcher};

impl Model {
    /// Takes one input in several tables, as from a file that is read in pieces.
    pub fn feed<'a>(&'a self, context: &'a Context) -> Feed<'a> {
        Feed::new(self, context)
    }

    /// The class and confidence, or the value and expected error, of each row, taken as a target row.
    pub fn predict(&self, rows: &Table, context: &Context) -> Result<Predictions> {
        self.feed(context).predict(rows)
    }

    /// For each row, scores of [`Self::classes`] that sum to 1.
    pub fn probabilities(&self, rows: &Table, context: &Context) -> Result<Matrix> {
        self.feed(context).probabilities(rows)
    }

    /// Whether the rows look like the target that the model was adapted to, and whether each is unlike any class.
    pub fn check_rows(&self, rows: &Table, context: &Context) -> Result<(Resemblance, Vec<bool>)> {
        self.require_summary()?;
        let mut feed = self.feed(context).watching();
        feed.pass(Cow::Borrowed(rows), Domain::Target, |_, _| Ok(()))?;
        let resemblance =
            feed.resemblance().ok_or_else(|| Error::input("every row is empty").at(&rows.origin))?;
        Ok((resemblance, std::mem::take(&mut feed.unusual)))
    }

    /// Refuses a model that has nothing to compare new rows with.
    pub fn require_summary(&self) -> Result<()> {
        let why = "the model has no summary of its target to compare rows with; those of release 0.1, of photos \
                   and of fewer than 10 target rows have none";
        self.record.portrait.portrait().map(|_| ()).ok_or_else(|| Error::input(why))
    }

    /// The rows of one domain in the space where the domains have been brought together.
    pub fn transform(&self, rows: &Table, domain: Domain, context: &Context) -> Result<Matrix> {
        self.feed(context).transform(rows, domain)
    }

    /// The rows of one domain as [`Self::fitted`] takes them.
    pub fn preprocess(&self, rows: &Table, domain: Domain, context: &Context) -> Result<Matrix> {
        self.feed(context).preprocess(rows, domain)
    }
}

/// One input on its way through a model, a table at a time.
///
/// Dropping it gives the context the count of filled cells.
pub struct Feed<'a> {
    model: &'a Model,
    context: &'a Context,
    domain: Domain,
    origin: String,
    repairs: Repairs,
    probabilities: bool,
    watcher: Option<Watcher<'a>>,
    /// What the watcher said of each row of the last table.
    unusual: Vec<bool>,
    /// How many rows got no prediction.
    empty_rows: usize,
}

impl<'a> Feed<'a> {
    fn new(model: &'a Model, context: &'a Context) -> Self {
        Self {
            model,
            context,
            domain: Domain::Target,
            origin: String::new(),
            repairs: Repairs::default(),
            probabilities: false,
            watcher: None,
            unusual: Vec::new(),
            empty_rows: 0,
        }
    }

    /// Takes the rows to predict for rows of this domain, as for held-out source rows.
    pub fn of_domain(mut self, domain: Domain) -> Self {
        self.domain = domain;
        self
    }

    /// Whether [`Self::predict`] fills [`Predictions::probabilities`].
    pub fn with_probabilities(mut self, wanted: bool) -> Self {
        self.probabilities = wanted;
        self
    }

    /// Also compares the rows with the target that the model was adapted to, if the model has a summary of it.
    pub fn watching(mut self) -> Self {
        self.watcher = self.model.record.portrait.portrait().map(Watcher::new);
        self
    }

    /// Whether the rows so far look like the target. `None` if none have been [watched](Self::watching).
    pub fn resemblance(&self) -> Option<Resemblance> {
        self.watcher.as_ref()?.resemblance(&self.model.schema().feature_list())
    }

    /// As [`Model::predict`].
    pub fn predict(&mut self, table: &Table) -> Result<Predictions> {
        let (model, domain) = (self.model, self.domain);
        let mut predictions = model.no_predictions(self.probabilities);
        let empty_rows = self.pass(Cow::Borrowed(table), domain, |rows, place| {
            model.predict_block(rows.view(), domain, place, &mut predictions)
        })?;
        self.empty_rows += empty_rows.len();
        predictions.blank(empty_rows);
        predictions.unusual = std::mem::take(&mut self.unusual);
        Ok(predictions)
    }

    /// The classes of [`Self::predict`] without their confidence, which takes less time.
    pub fn classes(&mut self, table: Table) -> Result<Vec<usize>> {
        let (model, domain, mut classes) = (self.model, self.domain, Vec::new());
        self.pass(Cow::Owned(table), domain, |rows, place| {
            classes.extend(model.classify(rows.view(), domain, place)?);
            Ok(())
        })?;
        Ok(classes)
    }

    /// As [`Model::probabilities`].
    pub fn probabilities(&mut self, table: &Table) -> Result<Matrix> {
        self.model.require_task(Task::Classes)?;
        let (fitted, domain) = (self.model.fitted(), self.domain);
        self.gather(table, domain, |rows| fitted.outputs(rows.view(), domain))
    }

    /// As [`Model::transform`].
    pub fn transform(&mut self, table: &Table, domain: Domain) -> Result<Matrix> {
        let fitted = self.model.fitted();
        self.gather(table, domain, |rows| fitted.transform(rows.view(), domain))
    }

    /// As [`Model::preprocess`].
    pub fn preprocess(&mut self, table: &Table, domain: Domain) -> Result<Matrix> {
        self.gather(table, domain, |rows| rows)
    }

    fn gather(&mut self, table: &Table, domain: Domain, work: impl Fn(Matrix) -> Matrix) -> Result<Matrix> {
        let (mut values, mut width) = (Vec::new(), 0);
        self.pass(Cow::Borrowed(table), domain, |rows, place| {
            place.refuse_overflow(rows.view())?;
            let block = rows::row_major(work(rows));
            place.refuse_overflow(block.view())?;
            width = block.ncols();
            values.reserve_exact(table.numbers.nrows() * width - values.len());
            values.extend(block.as_slice().expect("the layout is standard"));
            Ok(())
        })?;
        Matrix::from_shape_vec((table.numbers.nrows(), width), values)
            .map_err(|error| Error::failed(format!("the model gave rows of different widths: {error}")))
    }

    /// Encodes and preprocesses each block, and hands it to `take`. Returns the rows that had to be filled whole.
    pub(super) fn pass(
        &mut self,
        table: Cow<Table>,
        domain: Domain,
        mut take: impl FnMut(Matrix, Place) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let (schema, mut notices) = (self.model.schema(), table.notices.clone());
        let matching = Matching::new(schema, &table, &[], &mut notices)?;
        let encoder = Encoder::new(schema, &table, &matching, &mut notices);
        notices.into_iter().for_each(|notice| self.context.notice(notice));
        let (encoder, empty_rows) = (encoder?, matching.empty_rows(schema, &table));
        self.origin.clone_from(&table.origin);
        let (count, first) = (table.numbers.nrows(), table.rows_before);
        self.unusual.clear();
        let mut deliver = |features, start: usize| {
            self.context.progress("predicting", start, count)?;
            if let Some(watcher) = &mut self.watcher {
                let place =
                    |row| empty_rows.binary_search(&(start + row)).is_err().then_some(first + start + row);
                self.unusual.extend(watcher.take(&features, place));
            }
            let place = Place { origin: &self.origin, rows_before: first + start };
            take(self.model.preprocessor().apply(features, domain), place)
        };
        match table {
            Cow::Owned(table) if (1..=BLOCK).contains(&count) => {
                deliver(encoder.consume(table, &Vec::from_iter(0..count), &mut self.repairs)?, 0)
            }
            table => blocks(count).try_for_each(|run| {
                deliver(encoder.encode_run(&table, run.clone(), &mut self.repairs)?, run.start)
            }),
        }?;
        Ok(empty_rows)
    }
}

impl Drop for Feed<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.repairs)
            .notices(&self.origin)
            .chain(empty::notice(&self.origin, self.empty_rows))
            .for_each(|notice| self.context.notice(notice));
    }
}
