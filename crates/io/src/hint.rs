//! What is already known about a file before it is read.

use transom_core::table::{Column, Labels, Table};
use transom_core::{Domain, Error, Result};

use crate::amount::numbers_in;
use crate::cell::{self, Decimal};
use crate::dates::DateOrder;

/// What the user says about a file, and what lets a target or new rows be read the way the source was.
/// The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hint {
    /// Picks the pair from a file that holds both domains, such as `X_src`, `Y_src`, `X_tar` and `Y_tar`.
    pub domain: Option<Domain>,
    /// The source's feature count, which tells whether an unlabelled array has its samples in rows.
    pub features: Option<usize>,
    /// The source's columns, which settle whether a first row is a header and which columns are text.
    pub columns: Vec<KnownColumn>,
    /// The column that the user named as the label.
    pub label: Option<String>,
    /// A file with a label for each row, as `FILE` or `FILE:NAME`. Only [`read_table`](crate::read_table) reads it.
    pub labels: Option<String>,
    /// Columns whose cells are wanted as they are spelled.
    pub keep: Vec<String>,
    /// Whether the samples of a text file or a sheet are its columns.
    pub transpose: Option<bool>,
    /// Whether the files of a folder or a pattern are recordings, or else the parts of one table.
    pub recordings: Option<bool>,
    pub decimal: Option<Decimal>,
    /// Where the file itself leaves a doubt, its decimal sign is the comma, as an earlier file's was.
    pub expects_comma: bool,
    pub dates: Option<DateOrder>,
    /// The share of a photo's shorter side to keep. The default suits the default weights.
    pub crop: Option<f64>,
    /// The instants a second that sounds must have.
    pub rate: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct KnownColumn {
    pub name: Option<String>,
    pub text: bool,
    /// Its values that would otherwise mark a missing cell, such as `NA`.
    pub words: Vec<String>,
}

impl KnownColumn {
    /// `values` are the distinct cells of a text column.
    pub fn new(name: Option<String>, text: bool, values: &[String]) -> Self {
        let words = values.iter().filter(|value| !value.is_empty() && cell::is_missing(value.as_bytes()));
        Self { name, text, words: words.cloned().collect() }
    }
}

impl Hint {
    pub fn source() -> Self {
        Self { domain: Some(Domain::Source), ..Self::default() }
    }

    /// For the target that goes with `source`.
    pub fn target_of(source: &Table) -> Self {
        let is_text = |column: &Column| {
            column.levels.as_ref().is_some_and(|levels| numbers_in(levels, false).is_none())
        };
        let columns = source
            .columns
            .iter()
            .map(|column| {
                KnownColumn::new(
                    column.name.clone(),
                    is_text(column),
                    column.levels.as_deref().unwrap_or_default(),
                )
            })
            .collect();
        // A source whose labels are one of its columns has one feature fewer than it has columns.
        let features = source.numbers.ncols().saturating_sub(usize::from(source.labels.is_none()));
        Self {
            domain: Some(Domain::Target),
            features: Some(features),
            columns,
            crop: source.crop,
            rate: source.rate,
            expects_comma: source.decimal_comma,
            ..Self::default()
        }
    }

    /// Takes in the options among what follows a file's name, such as `decimal=comma`, and leaves the rest.
    pub(crate) fn with_options(&self, parts: &mut Vec<String>) -> Result<Self> {
        let (mut hint, mut rest) = (self.clone(), Vec::new());
        for part in parts.drain(..) {
            let (name, value) = part.split_once('=').unwrap_or_default();
            let is_first = |first: &str, second: &str| match value {
                _ if value == first || value == second => Ok(value == first),
                _ => Err(Error::input(format!("'{name}' must be {first} or {second}, not '{value}'"))),
            };
            match name {
                "samples" => hint.transpose = Some(is_first("columns", "rows")?),
                "as" => hint.recordings = Some(is_first("recordings", "table")?),
                "decimal" => {
                    hint.decimal =
                        Some(if is_first("point", "comma")? { Decimal::Point } else { Decimal::Comma })
                }
                "dates" if is_first("day-first", "month-first")? => hint.dates = Some(DateOrder::DayFirst),
                "dates" => hint.dates = Some(DateOrder::MonthFirst),
                "crop" => {
                    let share = value.parse().ok().filter(|share| (0.1..=1.0).contains(share));
                    hint.crop = Some(share.ok_or_else(|| {
                        Error::input(format!("'crop' must be from 0.1 to 1, not '{value}'"))
                    })?);
                }
                _ => rest.push(part),
            }
        }
        *parts = rest;
        Ok(hint)
    }

    /// Whether [`Self::keep`] names the column at `position`, from 0, in a table of `width` columns.
    pub(crate) fn keeps(&self, name: Option<&str>, position: usize, width: usize) -> bool {
        self.keep.iter().any(|kept| match kept.as_str() {
            _ if name.is_some_and(|name| Labels::loose_key(name) == Labels::loose_key(kept)) => true,
            "first" => position == 0,
            "last" => position + 1 == width,
            number => number.parse() == Ok(position + 1),
        })
    }
}
