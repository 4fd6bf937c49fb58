//! What the distinct cells of a column come to as features.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use transom_core::table::{Labels, Table};
use transom_core::{Error, Result};
use transom_io::{Amounts, numbers_in};

use super::cells::{self, Lookup};
use super::outcomes::{FOLDS, Means};
use super::schema::{Field, Role};
use super::times::{Cycle, Dates};
use super::{survey, words};

/// Percentages that are this many times too small or too large for the other file are on another scale.
const OTHER_SCALE: f64 = 10.0;
/// Plain numbers with a larger median are no fractions, so they are percentage points.
const LARGEST_FRACTION: f64 = 1.5;

/// Features, counted from the column's first, and their values.
pub type Entries = Vec<(usize, f64)>;

#[derive(Clone)]
pub enum Meaning {
    Known(Entries),
    /// A value that the source lacks. It sets no feature.
    Unknown,
    Missing,
}

/// A column that is read through its distinct cells.
pub struct Meanings {
    /// Each row's index into `of_cell`, or NaN. `None` if the table's own cells are that.
    pub codes: Option<Vec<f64>>,
    pub of_cell: Vec<Meaning>,
    /// What stands in for a missing cell.
    pub fill: Entries,
    /// The first cell whose meaning is unknown.
    pub example: Option<String>,
}

impl Meanings {
    pub fn new(field: &Field, table: &Table, column: usize, notices: &mut Vec<String>) -> Result<Self> {
        let spelled = cells::levels(table, column).is_none().then(|| cells::labels(table, column));
        let texts =
            cells::levels(table, column).or(spelled.as_ref().map(|own| &own.names[..])).unwrap_or_default();
        let found = |entries: Option<Entries>, text: &String| match entries {
            Some(entries) => Meaning::Known(entries),
            None if cells::is_marker(text) => Meaning::Missing,
            None => Meaning::Unknown,
        };
        let looked_up = |levels: &[String], entries: &dyn Fn(usize) -> Entries| {
            let lookup = Lookup::new(levels);
            texts.iter().map(|text| found(lookup.get(text).map(entries), text)).collect()
        };
        let (of_cell, fill): (Vec<Meaning>, _) = match &field.role {
            &Role::Number(median) => {
                let Amounts { values, unit } = numbers(table, column, texts)?;
                let factor =
                    unit_factor(field, median, unit.as_deref(), || values.clone(), (table, column), notices)?;
                let meaning = |value: &f64| {
                    if value.is_nan() { Meaning::Missing } else { Meaning::Known(vec![(0, value * factor)]) }
                };
                (values.iter().map(meaning).collect(), vec![(0, median)])
            }
            Role::Category { levels, usual } => {
                (looked_up(levels, &|level| vec![(level, 1.0)]), vec![(*usual, 1.0)])
            }
            Role::Means { levels, means, .. } => {
                let width = field.role.features();
                (
                    looked_up(levels, &|level| {
                        means[level * width..][..width].iter().copied().enumerate().collect()
                    }),
                    Vec::new(),
                )
            }
            Role::Time { cycles, order } => {
                let dates = Dates::read(texts, *order, true);
                if dates.is_doubtful && cycles != &[Cycle::Hour] {
                    return Err(Error::input(format!(
                        "in column {}, the day or the month may come first; add :dates=day-first or :dates=month-first \
                         to the file's name",
                        cells::title(table, column)
                    ))
                    .at(&table.origin));
                }
                let entries =
                    |moment| cycles.iter().flat_map(|cycle| cycle.features(moment)).enumerate().collect();
                (
                    dates
                        .moments
                        .iter()
                        .zip(texts)
                        .map(|(moment, text)| found(moment.map(entries), text))
                        .collect(),
                    Vec::new(),
                )
            }
            Role::Words(vocabulary) => {
                let places: HashMap<&str, usize> = vocabulary.iter().map(String::as_str).zip(0..).collect();
                let count = |text: &String| {
                    let mut counts = BTreeMap::new();
                    let known = words::split(text).filter_map(|word| places.get(word.as_str()).copied());
                    known.for_each(|place| *counts.entry(place).or_insert(0.0) += 1.0);
                    Meaning::Known(counts.into_iter().collect())
                };
                (texts.par_iter().map(count).collect(), Vec::new())
            }
            Role::Label | Role::Unused => (Vec::new(), Vec::new()),
        };
        let example = of_cell
            .iter()
            .position(|meaning| matches!(meaning, Meaning::Unknown))
            .map(|at| texts[at].clone());
        let code = |code: &Option<usize>| code.map_or(f64::NAN, |code| code as f64);
        Ok(Self { codes: spelled.map(|own| own.codes.iter().map(code).collect()), of_cell, fill, example })
    }

    /// For the source's own `rows`, each of which takes the means that its fold had no part in.
    pub fn cross_fitted(means: &Means, table: &Table, rows: &[usize]) -> Self {
        let (all, mut codes) = (cells::labels(table, means.column), vec![f64::NAN; table.numbers.nrows()]);
        let own = Labels::from_text(rows.iter().map(|&row| all.get(row)));
        for ((&row, level), fold) in rows.iter().zip(own.codes).zip(&means.fold_of_row) {
            codes[row] = level.map_or(f64::NAN, |level| (level * FOLDS + fold) as f64);
        }
        let meaning = |code: usize| {
            Meaning::Known(
                means.without_fold[code % FOLDS].row(code / FOLDS).iter().copied().enumerate().collect(),
            )
        };
        Self {
            codes: Some(codes),
            of_cell: (0..own.names.len() * FOLDS).map(meaning).collect(),
            fill: Vec::new(),
            example: None,
        }
    }
}

/// The values of text where the source holds numbers. Truth values count as 1 and 0.
fn numbers(table: &Table, column: usize, texts: &[String]) -> Result<Amounts> {
    let digit = |text: &'_ String| {
        cells::truth(text).map_or_else(|| text.clone(), |truth| u8::from(truth).to_string())
    };
    let cells: Vec<String> = texts.iter().map(digit).collect();
    numbers_in(&cells, true).ok_or_else(|| {
        let stray = cells.iter().position(|cell| cell.parse::<f64>().is_err() && !cells::is_marker(cell));
        survey::not_a_number(table, column, stray.unwrap_or(0), "the source holds numbers there")
    })
}

/// What brings a column of this `unit` to the scale of the source's, whose median is `known`.
pub fn unit_factor(
    field: &Field,
    known: f64,
    unit: Option<&str>,
    values: impl FnOnce() -> Vec<f64>,
    (table, column): (&Table, usize),
    notices: &mut Vec<String>,
) -> Result<f64> {
    let title = || cells::title(table, column);
    let refuse = |own: &str, source: &str| {
        let fault = format!("column {} is in {own}, and the source's in {source}; write both alike", title());
        Err(Error::input(fault).at(&table.origin))
    };
    let typical = || transom_linalg::median(values()).unwrap_or(0.0).abs();
    match (unit, field.unit.as_deref()) {
        (Some(own), Some(source)) if own != source => refuse(own, source),
        (Some("%"), None) if known.abs() > LARGEST_FRACTION => {
            let remark = "as the source's numbers there are no fractions";
            notices.push(format!("{}: read 1% as 1 in column {}, {remark}", table.origin, title()));
            Ok(100.0)
        }
        (None, Some("%")) if typical() > LARGEST_FRACTION.max(OTHER_SCALE * known.abs()) => {
            refuse("plain numbers", "%")
        }
        _ => Ok(1.0),
    }
}
