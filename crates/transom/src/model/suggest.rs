//! The rows that are most worth labelling next.

use std::borrow::Cow;

use ndarray::{Axis, s};
use transom_cluster::medoids;
use transom_core::table::Table;
use transom_core::{Context, Domain, Error, Result, Task};
use transom_linalg::{Matrix, View, rows, simd};

use super::feed::Feed;
use super::parts::Model;
use crate::reservoir::{Reservoir, scramble};

/// The distinct rows among which the choice is made, and so the most that can be suggested.
const POOL: usize = 3000;
/// The most of a row's own features that place it.
const FEATURES: usize = 1024;

impl Model {
    /// As [`Suggester`], for one table.
    pub fn suggest(&self, rows: &Table, count: usize, context: &Context) -> Result<Vec<usize>> {
        let mut suggester = Suggester::new(self, count, context)?;
        suggester.take(rows).map(|()| suggester.finish())
    }
}

/// A distinct row.
struct Candidate {
    /// Where it first occurs, from 0.
    place: usize,
    copies: usize,
    /// The row in the shared space or as some of its features, and then what the model says of it.
    numbers: Vec<f64>,
}

/// Chooses rows to label from one input, a table at a time and in bounded memory.
///
/// Each row is chosen to stand for many others that no earlier one stands for, and rows that the model is unsure of
/// count for more. Rows that have a label already count as chosen.
pub struct Suggester<'a> {
    model: &'a Model,
    context: &'a Context,
    feed: Feed<'a>,
    has_space: bool,
    count: usize,
    rows: usize,
    unlabelled: Reservoir<Candidate>,
    labelled: Reservoir<Candidate>,
}

impl<'a> Suggester<'a> {
    pub fn new(model: &'a Model, count: usize, context: &'a Context) -> Result<Self> {
        if !(1..=POOL).contains(&count) {
            return Err(Error::input(format!("the count must be from 1 to {POOL}, not {count}")));
        }
        let [unlabelled, labelled] = [POOL; 2].map(Reservoir::new);
        Ok(Self {
            model,
            context,
            feed: model.feed(context),
            has_space: has_space(model),
            count,
            rows: 0,
            unlabelled,
            labelled,
        })
    }

    /// Takes the next rows of the input.
    pub fn take(&mut self, table: &Table) -> Result<()> {
        let (schema, fitted, seed) = (self.model.schema(), self.model.fitted(), self.context.seed());
        let (empty, labels) = (schema.empty_rows(table)?, schema.labels_in(table)?);
        let mut pools = [&mut self.unlabelled, &mut self.labelled];
        self.feed.pass(Cow::Borrowed(table), Domain::Target, |block, place| {
            place.refuse_overflow(block.view())?;
            let (first, mut entered) = (place.rows_before - table.rows_before, Vec::new());
            for index in (0..block.nrows()).filter(|index| empty.binary_search(&(first + index)).is_err()) {
                let pool = usize::from(labels.as_ref().is_some_and(|own| own.codes[first + index].is_some()));
                // Equal rows have one key. Adding zero makes −0 and 0 the same.
                let key =
                    block.row(index).iter().fold(seed, |key, value| scramble(key ^ (value + 0.0).to_bits()));
                let blank = || Candidate { place: self.rows + first + index, copies: 0, numbers: Vec::new() };
                if let Some(candidate) = pools[pool].entry(key, blank) {
                    candidate.copies += 1;
                    entered.extend((candidate.copies == 1).then_some((index, pool, key)));
                }
            }
            // Only the rows that stay in the sample go through the model.
            entered.retain(|(_, pool, key)| pools[*pool].items().contains_key(key));
            if entered.is_empty() {
                return Ok(());
            }
            let own = rows::select(block.view(), &Vec::from_iter(entered.iter().map(|entry| entry.0)));
            let positions = match self.has_space {
                true => fitted.transform(own.view(), Domain::Target),
                false => own.slice(s![.., ..;own.ncols().div_ceil(FEATURES)]).to_owned(),
            };
            let parts = [positions, fitted.outputs(own.view(), Domain::Target)];
            parts.iter().try_for_each(|part| place.refuse_overflow(part.view()))?;
            for (row, (_, pool, key)) in entered.into_iter().enumerate() {
                let numbers = parts.iter().flat_map(|part| part.row(row).to_vec()).collect();
                pools[pool].get_mut(key).expect("it stayed in the sample").numbers = numbers;
            }
            Ok(())
        })?;
        self.rows += table.numbers.nrows();
        Ok(())
    }

    /// The places of the rows, from 0 and the most useful first. They are fewer than asked for if there are no more.
    pub fn finish(self) -> Vec<usize> {
        let (unlabelled, labelled) = (self.unlabelled.items(), self.labelled.items());
        let new = unlabelled.iter().filter(|(key, _)| !labelled.contains_key(key)).map(|(_, own)| own);
        let (mut open, mut settled) = (Vec::from_iter(new), Vec::from_iter(labelled.values()));
        if unlabelled.is_empty() {
            open = std::mem::take(&mut settled);
        }
        if !settled.is_empty() {
            self.context.notice("rows that have a label are passed over, and rows like them are less needed");
        }
        if open.len() < self.count {
            self.context.notice(format!("there are only {} distinct rows to suggest", open.len()));
        }
        let Some(width) = open.first().map(|candidate| candidate.numbers.len()) else { return Vec::new() };
        let all = [&open[..], &settled].concat();
        let numbers = rows::build((all.len(), width), |row, out| out.copy_from_slice(&all[row].numbers));

        let values = self.model.task() == Task::Values;
        let (features, outputs) = numbers.view().split_at(Axis(1), width - output_width(self.model));
        let doubt = |row: usize| match outputs.row(row).to_vec() {
            own if values => own[1],
            own => 1.0 - own[simd::argmax(&own)],
        };
        let doubts = Vec::from_iter((0..open.len()).map(doubt));
        let usual = (doubts.iter().sum::<f64>() / doubts.len() as f64).max(f64::MIN_POSITIVE);
        let weight = |(own, doubt): (&&Candidate, &f64)| own.copies as f64 * (1.0 + (doubt / usual).min(4.0));
        let weights = Vec::from_iter(open.iter().zip(&doubts).map(weight));

        let answers = if values { outputs.slice(s![.., ..1]) } else { outputs };
        let parts = [tamed(features, !self.has_space), tamed(answers, false)];
        let points = ndarray::concatenate(Axis(1), &[parts[0].view(), parts[1].view()]);
        let points = rows::row_major(points.expect("the parts have the same rows"));
        let (points, settled) = points.view().split_at(Axis(0), open.len());
        medoids::greedy(points, &weights, settled, self.count)
            .into_iter()
            .map(|row| open[row].place)
            .collect()
    }
}

/// The columns of the model's outputs.
fn output_width(model: &Model) -> usize {
    if model.task() == Task::Values { 2 } else { model.classes().len() }
}

/// Whether the model's shared space holds more than its outputs do. That of `auto` is only its scores.
fn has_space(model: &Model) -> bool {
    let row = Matrix::zeros((1, model.feature_names().len()));
    model.fitted().transform(row.view(), Domain::Target).ncols() > output_width(model)
}

/// The columns with their outer values pulled in, so that no wild cell decides a distance, and with a total variance of 1.
///
/// Columns in their `own_units` are first divided by the geometric mean of their deviation and their range. The first
/// alone would blow up rare indicators, and the second would let common ones drown the measurements.
fn tamed(data: View, own_units: bool) -> Matrix {
    let (mut data, tail) = (data.to_owned(), data.nrows() / 100);
    for mut column in data.columns_mut() {
        let mut sorted = column.to_vec();
        sorted.sort_by(f64::total_cmp);
        let [low, middle, high] =
            [tail, sorted.len() / 2, sorted.len() - 1 - tail].map(|place| sorted[place]);
        column.mapv_inplace(|value| value.clamp(low, high) - middle);
        let unit = column.std(0.0).sqrt() * (high - low).sqrt();
        if own_units && unit.is_normal() {
            column /= unit;
        }
    }
    let data = rows::row_major(data);
    let spread = rows::total_variance(data.view()).sqrt();
    if spread.is_normal() { data / spread } else { data }
}
