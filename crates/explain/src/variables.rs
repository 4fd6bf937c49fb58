//! A model's features as a reader thinks of them: a category is one variable, and a date has an hour and a weekday.

use std::f64::consts::TAU;
use std::ops::Range;

use transom::{Cycle, Error, Model, Result, Role, Samples, Step};
use transom_linalg::{Matrix, Numbers, rows};

use crate::learn::Scale;

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// `missing` stands in for an empty cell.
    Number { unit: Option<String>, missing: f64 },
    /// A column of numbers that are all 0 or 1.
    YesNo { missing: f64 },
    /// The index of a level.
    Category { levels: Vec<String>, missing: usize },
    /// Text with many values, each of which the model knows as a number. Unknown and missing cells are 0.
    Ranked { levels: Vec<String>, numbers: Vec<f64> },
    /// How often a word stands in a text.
    Word(String),
    /// The hour from 0 to 24, the weekday from 0 for Monday, or the month from 1 to 13.
    Time(Cycle),
    /// A statistic of a window of a signal.
    Summary,
}

#[derive(Debug, Clone)]
pub struct Variable {
    /// The name of its column, or of the statistic.
    pub column: String,
    pub kind: Kind,
    features: Range<usize>,
}

impl Variable {
    /// The variables of the model's columns. `features` are encoded rows, which show the columns that are yes or no.
    pub(crate) fn of_columns(model: &Model, features: &Numbers) -> Vec<Self> {
        let mut is_yes_no = vec![true; features.ncols()];
        for row in 0..features.nrows() {
            features.for_each_nonzero(row, |feature, value| is_yes_no[feature] &= value == 1.0);
        }
        let mut variables = Vec::new();
        for Span { name, role, unit, features, .. } in spans(model) {
            let mut next = features.start;
            let mut add = |kind, width: usize| {
                variables.push(Self { column: name.clone(), kind, features: next..next + width });
                next += width;
            };
            match role {
                &Role::Number(missing)
                    if is_yes_no[features.start] && unit.is_none() && [0.0, 1.0].contains(&missing) =>
                {
                    add(Kind::YesNo { missing }, 1)
                }
                &Role::Number(missing) => add(Kind::Number { unit: unit.map(String::from), missing }, 1),
                Role::Category { levels, usual } => {
                    add(Kind::Category { levels: levels.clone(), missing: *usual }, levels.len())
                }
                Role::Means { levels, means, .. } => (0..features.len()).for_each(|part| {
                    let numbers = means.iter().skip(part).step_by(features.len()).copied().collect();
                    add(Kind::Ranked { levels: levels.clone(), numbers }, 1);
                }),
                Role::Words(words) => words.iter().for_each(|word| add(Kind::Word(word.clone()), 1)),
                Role::Time { cycles, .. } => cycles.iter().for_each(|&cycle| add(Kind::Time(cycle), 2)),
                Role::Label | Role::Unused => {}
            }
        }
        variables
    }

    /// The variables of windows, which are their statistics, and those statistics.
    pub(crate) fn of_windows(windows: &Numbers, channels: usize) -> Result<(Vec<Self>, Numbers)> {
        let windows = windows.clone().into_dense();
        transom_signal::instants(windows.view(), channels)?;
        let names = transom_signal::summary_names(windows.ncols(), channels).into_iter().enumerate();
        let variables = names.map(|(at, column)| Self { column, kind: Kind::Summary, features: at..at + 1 });
        Ok((variables.collect(), Numbers::Dense(transom_signal::summarise(windows.view(), channels))))
    }

    /// The names of the levels, where its values are their indices.
    pub fn levels(&self) -> Option<Vec<&str>> {
        match &self.kind {
            Kind::Category { levels, .. } => Some(levels.iter().map(String::as_str).collect()),
            Kind::Time(Cycle::Weekday) => Some(WEEKDAYS.into()),
            _ => None,
        }
    }

    pub(crate) fn scale(&self) -> Scale {
        match (self.levels(), &self.kind) {
            (Some(levels), _) => Scale::Levels(levels.len()),
            (_, Kind::YesNo { .. } | Kind::Ranked { .. } | Kind::Word(_)) => Scale::Sharp,
            _ => Scale::Graded,
        }
    }

    /// Its value in a row of features. It is NaN for a level that the source lacks, and for a missing date.
    fn read(&self, row: &[f64]) -> f64 {
        match (&self.kind, &row[self.features.clone()]) {
            (Kind::Category { .. }, own) => {
                own.iter().position(|&on| on != 0.0).map_or(f64::NAN, |at| at as f64)
            }
            (Kind::Time(_), [0.0, 0.0]) => f64::NAN,
            (Kind::Time(cycle), &[sine, cosine]) => {
                let (first, steps) = match cycle {
                    Cycle::Hour => (0.0, 24.0),
                    Cycle::Weekday => (0.0, 7.0),
                    Cycle::Season => (1.0, 12.0),
                };
                // Rounding takes away what the way through a sine has added.
                first + (sine.atan2(cosine) / TAU * steps * 1e6).round().rem_euclid(steps * 1e6) / 1e6
            }
            (_, own) => own[0],
        }
    }
}

/// The values of `variables` in the listed rows of `features`.
pub fn read(variables: &[Variable], features: &Numbers, listed: &[usize]) -> Matrix {
    rows::build((listed.len(), variables.len()), |index, out| {
        let row = dense_row(features, listed[index]);
        out.iter_mut().zip(variables).for_each(|(value, variable)| *value = variable.read(&row));
    })
}

pub fn dense_row(features: &Numbers, row: usize) -> Vec<f64> {
    let mut dense = vec![0.0; features.ncols()];
    features.for_each_nonzero(row, |feature, value| dense[feature] = value);
    dense
}

/// Rows in the form of `like`, so that sparse ones stay sparse.
pub fn assemble(like: &Numbers, rows: impl Iterator<Item = Vec<f64>>) -> Numbers {
    let mut sparse = transom_linalg::Csr::new(like.ncols());
    rows.for_each(|row| sparse.push_row((0..).zip(row).filter(|(_, value)| *value != 0.0)));
    if matches!(like, Numbers::Sparse(_)) {
        Numbers::Sparse(sparse)
    } else {
        Numbers::Dense(sparse.to_dense())
    }
}

/// A column of the source, and the features that it becomes.
pub struct Span<'a> {
    /// Its place among the schema's fields.
    pub field: usize,
    pub name: String,
    pub role: &'a Role,
    pub unit: Option<&'a str>,
    pub features: Range<usize>,
}

pub fn spans(model: &Model) -> Vec<Span<'_>> {
    let (mut spans, mut end) = (Vec::new(), 0);
    for (field, own) in model.schema().fields().iter().enumerate().filter(|(_, own)| own.role.features() > 0)
    {
        let name = own.name.clone().unwrap_or_else(|| format!("x{}", field + 1));
        let features = end..end + own.role.features();
        end = features.end;
        spans.push(Span { field, name, role: &own.role, unit: own.unit.as_deref(), features });
    }
    spans
}

/// The number of channels, if the model takes its rows for windows of a signal. Photos are refused.
pub fn window_channels(model: &Model) -> Result<Option<usize>> {
    match (model.schema().samples(), model.preprocessor().steps().first()) {
        (Samples::Photos, _) => Err(Error::input(
            "the model takes photos, which have no columns to explain it by; fit one to the output of `transom features`",
        )),
        (Samples::Windows { channels }, _) | (_, Some(&Step::Signal(channels))) => Ok(Some(channels)),
        _ => Ok(None),
    }
}
