//! What is known of the labelled rows: their classes or values, their weights, and where they come from.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, did_you_mean};

/// What a label is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    #[default]
    Classes,
    /// Numbers, such as measurements and large counts.
    Values,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::Classes => "classes",
            Self::Values => "values",
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Classes, Self::Values];
        let unknown = || format!("unknown task '{name}'; {}", did_you_mean(name, all.map(Self::name)));
        all.into_iter().find(|task| task.name() == name).ok_or_else(|| Error::input(unknown()))
    }
}

/// The label of each labelled row.
#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    /// Indices below `count`. The gate gives every class a row, but a selection of rows may lack some.
    Classes {
        labels: Vec<usize>,
        count: usize,
    },
    Values(Vec<f64>),
}

impl Response {
    /// As many classes as the largest label calls for.
    pub fn of_classes(labels: Vec<usize>) -> Self {
        Self::Classes { count: labels.iter().max().map_or(0, |last| last.saturating_add(1)), labels }
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classes,
            Self::Values(_) => Task::Values,
        }
    }

    pub fn rows(&self) -> usize {
        self.labels().len() + self.values().len()
    }

    /// The class of each row. Empty for values.
    pub fn labels(&self) -> &[usize] {
        if let Self::Classes { labels, .. } = self { labels } else { &[] }
    }

    /// The number of classes, which is 0 for values.
    pub fn classes(&self) -> usize {
        if let Self::Classes { count, .. } = self { *count } else { 0 }
    }

    /// The value of each row. Empty for classes.
    pub fn values(&self) -> &[f64] {
        if let Self::Values(values) = self { values } else { &[] }
    }

    /// The labels of the listed rows. Classes keep their numbers.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { labels, count } => Self::Classes { labels: pick(labels, rows), count: *count },
            Self::Values(values) => Self::Values(pick(values, rows)),
        }
    }
}

fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| all[row]).collect()
}

/// What a fit may learn from: the source's rows, and then the labelled target rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Supervision {
    pub response: Response,
    /// A positive weight for each labelled row, unless all weigh the same. The gate gives them a mean of 1.
    pub weights: Option<Vec<f64>>,
    /// For each source row, the index of its source domain. The labelled rows past these are the target's.
    pub source_domains: Vec<usize>,
}

/// One source, with equal weights and no labelled target rows.
impl From<Response> for Supervision {
    fn from(response: Response) -> Self {
        Self { source_domains: vec![0; response.rows()], response, weights: None }
    }
}

/// One source with these classes.
impl From<Vec<usize>> for Supervision {
    fn from(labels: Vec<usize>) -> Self {
        Response::of_classes(labels).into()
    }
}

impl Supervision {
    pub fn source_rows(&self) -> usize {
        self.source_domains.len()
    }

    pub fn labelled_target_rows(&self) -> usize {
        self.response.rows() - self.source_rows()
    }

    /// The number of source domains. A selection of rows may lack some of them.
    pub fn sources(&self) -> usize {
        self.source_domains.iter().max().map_or(0, |last| last + 1)
    }

    /// That of the listed rows, among which the source's must come first.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            response: self.response.select(rows),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            source_domains: rows.iter().filter_map(|&row| self.source_domains.get(row).copied()).collect(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (rows, classes) = (self.response.rows(), self.response.classes());
        let positive = |weight: &f64| weight.is_finite() && *weight > 0.0;
        let fault = if self.source_rows() == 0 {
            "the source has no rows"
        } else if self.source_rows() > rows {
            "there are more source rows than labels"
        } else if self.response.labels().iter().any(|&label| label >= classes) {
            "a class index is past the number of classes"
        } else if !self.response.values().iter().all(|value| value.is_finite()) {
            "the labels hold NaN or infinity"
        } else if self.weights.as_ref().is_some_and(|own| own.len() != rows || !own.iter().all(positive)) {
            "each labelled row needs one positive weight"
        } else {
            return Ok(());
        };
        Err(Error::input(fault))
    }
}
