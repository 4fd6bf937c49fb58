//! Passing rows through a model in blocks.

use std::ops::Range;

use ndarray::s;
use transom_core::table::Table;
use transom_core::{Context, Domain, Error, Result};
use transom_linalg::{Matrix, View, rows, simd};

use super::{Model, Predictions};
use crate::gate::{Encoder, Matching, Repairs};

/// Values past this overflow when squared and summed.
const LARGEST: f64 = 1e150;

/// One input on its way through a model, a table at a time.
///
/// Dropping it gives the context the count of filled cells.
pub struct Feed<'a> {
    model: &'a Model,
    context: &'a Context,
    scaling: Domain,
    origin: String,
    repairs: Repairs,
}

impl<'a> Feed<'a> {
    pub(super) fn new(model: &'a Model, context: &'a Context) -> Self {
        Self { model, context, scaling: Domain::Target, origin: String::new(), repairs: Repairs::default() }
    }

    /// Preprocesses the rows to predict by this domain's statistics, as for held-out source rows.
    pub fn scaled_as(mut self, domain: Domain) -> Self {
        self.scaling = domain;
        self
    }

    /// As [`Model::predict`].
    pub fn predict(&mut self, table: &Table) -> Result<Predictions> {
        let (fitted, mut predictions) = (self.model.fitted(), Predictions::default());
        let scores = |rows: Matrix| fitted.probabilities(rows.view());
        self.pass(table, self.scaling, scores, |scores| predictions.extend(scores.view()))?;
        Ok(predictions)
    }

    /// As [`Model::probabilities`].
    pub fn probabilities(&mut self, table: &Table) -> Result<Matrix> {
        let fitted = self.model.fitted();
        self.gather(table, self.scaling, |rows| fitted.probabilities(rows.view()))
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
        self.pass(table, domain, work, |block| {
            width = block.ncols();
            values.reserve_exact(table.numbers.nrows() * width - values.len());
            values.extend(block.iter());
        })?;
        Matrix::from_shape_vec((table.numbers.nrows(), width), values)
            .map_err(|error| Error::failed(format!("the model gave rows of different widths: {error}")))
    }

    /// Encodes and preprocesses each block, and hands what `work` makes of it to `take`.
    fn pass(
        &mut self,
        table: &Table,
        domain: Domain,
        work: impl Fn(Matrix) -> Matrix,
        mut take: impl FnMut(Matrix),
    ) -> Result<()> {
        let (schema, mut notices) = (self.model.schema(), table.notices.clone());
        let matching = Matching::new(schema, table, &[], &mut notices)?;
        notices.into_iter().for_each(|notice| self.context.notice(notice));
        let encoder = Encoder::new(schema, table, &matching)?;
        self.origin.clone_from(&table.origin);
        for range in blocks(table.numbers.nrows()) {
            self.context.progress("predicting", range.start, table.numbers.nrows())?;
            let first = table.rows_before + range.start;
            let bounded =
                |rows: Matrix| refuse_overflow(rows, first).map_err(|error| error.at(&table.origin));
            let features = encoder.encode(table, &range.collect::<Vec<_>>(), &mut self.repairs)?;
            take(bounded(work(bounded(self.model.preprocessor().apply(features, domain))?))?);
        }
        Ok(())
    }
}

impl Drop for Feed<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.repairs)
            .notices(&self.origin)
            .for_each(|notice| self.context.notice(notice));
    }
}

impl Model {
    /// As [`Self::predict`], for rows that are preprocessed already.
    pub(crate) fn predict_preprocessed(&self, rows: View, context: &Context) -> Result<Predictions> {
        let mut predictions = Predictions::default();
        for range in blocks(rows.nrows()) {
            context.progress("predicting", range.start, rows.nrows())?;
            let scores = self.fitted.probabilities(rows.slice(s![range.clone(), ..]));
            let scores = refuse_overflow(scores, range.start).map_err(|error| error.at("the target"))?;
            predictions.extend(scores.view());
        }
        Ok(predictions)
    }
}

impl Predictions {
    fn extend(&mut self, scores: View) {
        let scores = scores.as_standard_layout();
        for row in (0..scores.nrows()).map(|index| rows::row(scores.view(), index)) {
            let class = simd::argmax(row);
            self.classes.push(class);
            self.confidence.push(row[class]);
        }
    }
}

/// Runs of rows that are long enough for fast matrix products and short enough to be cancelled between.
fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    const BLOCK: usize = 8192;
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}

fn refuse_overflow(block: Matrix, rows_before: usize) -> Result<Matrix> {
    let bounded = |all: bool, value: &f64| all & (value.abs() < LARGEST);
    match block.rows().into_iter().position(|row| !row.fold(true, bounded)) {
        Some(row) => {
            Err(Error::input(format!("row {} holds values too large to compute with", rows_before + row + 1)))
        }
        None => Ok(block),
    }
}
