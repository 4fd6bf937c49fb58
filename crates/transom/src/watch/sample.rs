//! The rows that a fit sets aside, before any preprocessing.

use std::ops::Range;

use transom_core::{Samples, Supervision};
use transom_linalg::{Matrix, Numbers, rows};

use crate::gate::{Role, Schema};
use crate::reservoir::scramble;

/// The most features that are watched.
const FEATURES: usize = 1024;
/// Of more dense features, runs of this many are taken. They share a line of the cache, so the rest is never read.
const RUN: usize = 16;
/// The target's sample has about this many cells, within these numbers of rows. The source's has half as many.
const CELLS: usize = 1 << 17;
const ROWS: [usize; 2] = [256, 1000];
/// Each class gives this many rows besides, so that a rare one is known too, unless there are too many classes.
const ROWS_OF_A_CLASS: usize = 4;
const CLASSES: usize = 100;

/// Rows of both domains. Every fit pays for taking them, so all else is left for [`Self::shuffled`].
#[derive(Debug)]
pub struct Sample {
    /// The first rows of each class, other source rows, and then the target's.
    rows: Numbers,
    /// Where the second and the third of those parts start.
    starts: [usize; 2],
    /// The class of each of the source's rows. Empty for values, or if there are too many classes.
    labels: Vec<usize>,
    /// The feature in each column of the rows, unless they have all.
    columns: Option<Vec<usize>>,
    /// The features of dates and times, which move in any later rows.
    unwatched: Vec<Range<usize>>,
}

/// A sample's rows in random order, with only the features to watch.
pub(super) struct Shuffled {
    /// In rising order.
    pub features: Vec<usize>,
    pub source: Matrix,
    pub labels: Vec<usize>,
    /// The source's rows from here on are kept from the portrait's centres, to measure distances fairly.
    pub held_out_from: usize,
    pub target: Matrix,
}

/// A random one from each of `count` equal stretches of the `places`, or all of them.
fn draw(places: Range<usize>, count: usize) -> impl Iterator<Item = usize> {
    let (first, length, count) = (places.start, places.len(), count.min(places.len()));
    (0..count).map(move |index| {
        if count == length {
            return first + index;
        }
        let [start, end] = [index, index + 1].map(|edge| edge * length / count);
        first + start + scramble(index as u64) as usize % (end - start)
    })
}

impl Sample {
    /// From a problem's labelled rows and the target's after them. The numbers of photos are no measurements.
    pub fn of(stacked: &Numbers, supervision: &Supervision, schema: &Schema) -> Option<Self> {
        if schema.samples() == Samples::Photos {
            return None;
        }
        let (mut unwatched, mut first, classes) = (Vec::new(), 0, schema.classes().len());
        for field in schema.fields() {
            let own = first..first + field.role.features();
            first = own.end;
            unwatched.extend(matches!(field.role, Role::Time { .. }).then_some(own));
        }
        let width = match stacked {
            Numbers::Dense(matrix) => matrix.ncols().min(FEATURES),
            Numbers::Sparse(matrix) => matrix.values().len() / matrix.nrows(),
        };
        let count = (CELLS / width.max(1)).clamp(ROWS[0], ROWS[1]);
        let labelled = supervision.response.rows();
        let labels = if classes <= CLASSES { supervision.response.labels() } else { &[] };
        let mut seen = vec![0; classes];
        let is_early = |row: &usize| {
            seen[labels[*row]] += 1;
            seen[labels[*row]] <= ROWS_OF_A_CLASS
        };
        let early: Vec<usize> = (0..labels.len()).filter(is_early).collect();
        let mut taken = early.clone();
        taken.extend(
            draw(0..supervision.source_rows(), count / 2).filter(|row| early.binary_search(row).is_err()),
        );
        let starts = [early.len(), taken.len()];
        let labels = taken.iter().filter_map(|&row| labels.get(row).copied()).collect();
        taken.extend(draw(labelled..stacked.nrows(), count));

        let is_wide = matches!(stacked, Numbers::Dense(matrix) if matrix.ncols() > FEATURES);
        let columns: Option<Vec<usize>> = is_wide.then(|| {
            let runs = draw(0..stacked.ncols() / RUN, FEATURES / RUN);
            runs.flat_map(|run| run * RUN..(run + 1) * RUN).collect()
        });
        let rows = match &columns {
            Some(columns) => Numbers::Dense(gather(stacked, &taken, columns)),
            None => stacked.select(&taken),
        };
        Some(Self { rows, starts, labels, columns, unwatched })
    }

    pub(super) fn shuffled(&self) -> Shuffled {
        let ([drawn, target], columns) = (self.starts, self.watched());
        let shuffle = |places: Range<usize>| {
            let mut places = Vec::from_iter(places);
            places.sort_by_cached_key(|&row| scramble(row as u64));
            places
        };
        let source = Vec::from_iter((0..drawn).chain(shuffle(drawn..target)));
        Shuffled {
            features: columns.iter().map(|&column| self.feature(column)).collect(),
            source: gather(&self.rows, &source, &columns),
            labels: source.iter().filter_map(|&row| self.labels.get(row).copied()).collect(),
            held_out_from: drawn + (target - drawn).div_ceil(2),
            target: gather(&self.rows, &shuffle(target..self.rows.nrows()), &columns),
        }
    }

    fn feature(&self, column: usize) -> usize {
        self.columns.as_ref().map_or(column, |features| features[column])
    }

    /// The columns to watch, in rising order. Of too many, they are those that are least often zero in the target.
    fn watched(&self) -> Vec<usize> {
        let mut uses = vec![0; self.rows.ncols()];
        (self.starts[1]..self.rows.nrows())
            .for_each(|row| self.rows.for_each_nonzero(row, |column, _| uses[column] += 1));
        let mut columns = Vec::from_iter(0..uses.len());
        columns.retain(|&column| !self.unwatched.iter().any(|range| range.contains(&self.feature(column))));
        columns.sort_by_cached_key(|&column| (std::cmp::Reverse(uses[column]), scramble(column as u64)));
        columns.truncate(FEATURES);
        columns.sort_unstable();
        columns
    }
}

/// Writes one row's values of the rising `features`.
pub(super) fn read(numbers: &Numbers, row: usize, features: &[usize], out: &mut [f64]) {
    match numbers {
        Numbers::Dense(matrix) => {
            let cells = matrix.row(row);
            out.iter_mut().zip(features).for_each(|(out, &feature)| *out = cells[feature]);
        }
        Numbers::Sparse(matrix) => {
            out.fill(0.0);
            for (feature, value) in matrix.row(row) {
                features.binary_search(&feature).into_iter().for_each(|place| out[place] = value);
            }
        }
    }
}

/// As [`read`], for each of the `taken` rows.
fn gather(numbers: &Numbers, taken: &[usize], features: &[usize]) -> Matrix {
    rows::build((taken.len(), features.len()), |row, out| read(numbers, taken[row], features, out))
}
