//! What a model says of each row.

use std::fmt;
use std::str::FromStr;

use transom_core::{Error, Result, Task};
use transom_eval::stats::normal_half_width;
use transom_linalg::{Matrix, View, rows};

use super::decision::Rule;

/// A class or a value for each row. The fields of the other task are empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    /// Indices into [`Model::classes`](crate::Model::classes).
    pub classes: Vec<usize>,
    /// The score of the predicted class, from 0 to 1.
    pub confidence: Vec<f64>,
    /// On request, the score of every class: a row for each prediction, which sums to 1.
    pub probabilities: Option<Matrix>,
    pub values: Vec<f64>,
    /// The root mean square error to expect of each value.
    pub errors: Vec<f64>,
    /// The rows, from 0, in which every feature is missing. Their numbers are NaN, and their classes mean nothing.
    pub empty: Vec<usize>,
    /// From a [watching](crate::Feed::watching) feed: whether each row is unlike any class. Otherwise empty.
    pub unusual: Vec<bool>,
}

impl Predictions {
    pub fn rows(&self) -> usize {
        self.classes.len() + self.values.len()
    }

    /// For each value, the lower and upper end of an interval that is meant to hold the truth that often.
    pub fn intervals(&self, coverage: Coverage) -> impl Iterator<Item = [f64; 2]> {
        let z = normal_half_width(coverage.0);
        self.values.iter().zip(&self.errors).map(move |(value, error)| [value - z * error, value + z * error])
    }

    pub fn is_empty_row(&self, row: usize) -> bool {
        self.empty.binary_search(&row).is_ok()
    }

    /// Marks rows that it holds as empty.
    pub(super) fn blank(&mut self, empty: Vec<usize>) {
        for numbers in [&mut self.confidence, &mut self.values, &mut self.errors] {
            let rows = if numbers.is_empty() { &[][..] } else { &empty };
            rows.iter().for_each(|&row| numbers[row] = f64::NAN);
        }
        if let Some(chances) = &mut self.probabilities {
            empty.iter().for_each(|&row| chances.row_mut(row).fill(f64::NAN));
        }
        self.empty = empty;
    }

    /// With more rows, which are empty and stand at these places.
    pub(crate) fn with_empty_rows(&self, empty: Vec<usize>) -> Self {
        fn spread<T: Copy>(own: &[T], empty: &[usize], gap: T) -> Vec<T> {
            let (height, mut rest) = (if own.is_empty() { 0 } else { own.len() + empty.len() }, own.iter());
            let item =
                |row| empty.binary_search(&row).err().and_then(|_| rest.next().copied()).unwrap_or(gap);
            (0..height).map(item).collect()
        }
        let [confidence, values, errors] =
            [&self.confidence, &self.values, &self.errors].map(|own| spread(own, &empty, f64::NAN));
        let probabilities = self.probabilities.as_ref().map(|chances| {
            let own = spread(&Vec::from_iter((0..chances.nrows()).map(Some)), &empty, None);
            Matrix::from_shape_fn((own.len(), chances.ncols()), |(i, j)| {
                own[i].map_or(f64::NAN, |i| chances[(i, j)])
            })
        });
        Self {
            classes: spread(&self.classes, &empty, 0),
            confidence,
            probabilities,
            values,
            errors,
            empty,
            unusual: Vec::new(),
        }
    }

    pub(super) fn extend(&mut self, outputs: View, task: Task, rule: &Rule) {
        if let Some(all) = &mut self.probabilities {
            all.append(ndarray::Axis(0), outputs).expect("a model scores each of its classes");
        }
        let outputs = outputs.as_standard_layout();
        for row in (0..outputs.nrows()).map(|index| rows::row(outputs.view(), index)) {
            if task == Task::Values {
                self.values.push(row[0]);
                self.errors.push(row[1]);
            } else {
                let class = rule.choose(row);
                self.classes.push(class);
                self.confidence.push(row[class]);
            }
        }
    }
}

/// The share of true values that intervals are meant to hold. The default is 0.9.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coverage(f64);

impl Coverage {
    pub fn new(share: f64) -> Result<Self> {
        if share > 0.0 && share < 1.0 { Ok(Self(share)) } else { Err(Self::refusal(share)) }
    }

    pub fn share(self) -> f64 {
        self.0
    }

    fn refusal(given: impl fmt::Display) -> Error {
        Error::input(format!("coverage must lie between 0 and 1, as 0.9 does, and not be '{given}'"))
    }
}

impl Default for Coverage {
    fn default() -> Self {
        Self(0.9)
    }
}

impl FromStr for Coverage {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text.trim().parse().map_err(|_| Self::refusal(text))?)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
