//! A file's contents, before any column is known to be a label or a feature.

use serde::{Deserialize, Serialize};
use transom_linalg::Numbers;

pub use crate::labels::{Labels, Levels};

/// What a row of numbers is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Samples {
    /// Separate measurements.
    #[default]
    Table,
    /// A window of a signal, with this many values per instant.
    Windows { channels: usize },
    /// A photo, laid out as [`photo`](crate::photo) says. Only a network can read it.
    Photos,
}

impl Samples {
    /// The values per instant, which is 1 for all but windows.
    pub fn channels(self) -> usize {
        if let Self::Windows { channels } = self { channels } else { 1 }
    }
}

/// Rows of cells. Missing cells are NaN in `numbers`.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// What messages call it: a file's name, or `the source`.
    pub origin: String,
    /// One column for each of the table's. A text column holds indices into its [`Column::levels`].
    pub numbers: Numbers,
    /// Empty for a bare array of numbers, and otherwise one for each column of `numbers`.
    pub columns: Vec<Column>,
    /// Labels that the file keeps apart from the columns, as array and svmlight files do.
    pub labels: Option<Labels>,
    /// The format does not state the width, so further columns of zeros may be assumed (svmlight).
    pub open_ended: bool,
    /// How many rows of the file came before these, when it is read in chunks.
    pub rows_before: usize,
    pub samples: Samples,
    /// For photos: the share of the shorter side that was kept.
    pub crop: Option<f64>,
    /// For sounds: the instants a second.
    pub rate: Option<u32>,
    /// Whether the file was text with commas as its decimal signs.
    pub decimal_comma: bool,
    /// What the reader has to tell the user.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    /// `None` in a file with no header; empty for an unnamed column in a file with one.
    pub name: Option<String>,
    /// The distinct cells of a text column, in order of first appearance; `None` for a column of numbers.
    pub levels: Option<Vec<String>>,
    /// For a column of few distinct numbers in a text file: each number and how it was first spelled.
    pub spellings: Vec<(f64, String)>,
    /// Set on a text column that looks meant as numbers: the error to give if it is used as a feature.
    pub fault: Option<String>,
    /// What stood beside every number, such as `%`, `$` or `kg`. Percentages are held as fractions.
    pub unit: Option<String>,
    pub declared: Declared,
}

/// What a file itself says about a column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Declared {
    #[default]
    Nothing,
    /// It describes the rows and is no feature, like pandas' index or a column of AnnData's `obs`.
    Annotation,
    /// Its values are categories, even if they are numbers.
    Category,
}

impl Table {
    /// A bare array of numbers.
    pub fn new(origin: impl Into<String>, numbers: Numbers) -> Self {
        let origin = origin.into();
        Self {
            origin,
            numbers,
            columns: Vec::new(),
            labels: None,
            open_ended: false,
            samples: Samples::Table,
            crop: None,
            rate: None,
            decimal_comma: false,
            rows_before: 0,
            notices: Vec::new(),
        }
    }

    pub fn with_labels(self, labels: Labels) -> Self {
        Self { labels: Some(labels), ..self }
    }
}
