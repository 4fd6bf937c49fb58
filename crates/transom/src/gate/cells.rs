//! Looking at one column of a table, and naming columns in messages.

use std::collections::HashMap;

use transom_core::table::{Labels, Samples, Table};
use transom_core::{Error, Result, did_you_mean};
use transom_linalg::Numbers;

pub fn has_header(table: &Table) -> bool {
    name(table, 0).is_some()
}

pub fn name(table: &Table, column: usize) -> Option<&str> {
    table.columns.get(column)?.name.as_deref()
}

pub fn names(table: &Table) -> impl Iterator<Item = &str> {
    table.columns.iter().filter_map(|column| column.name.as_deref())
}

/// The distinct cells of a text column.
pub fn levels(table: &Table, column: usize) -> Option<&[String]> {
    table.columns.get(column)?.levels.as_deref()
}

/// The column's name in quotes, or its number from 1.
pub fn title(table: &Table, column: usize) -> String {
    match name(table, column) {
        Some(name) if !name.is_empty() => format!("'{name}'"),
        _ => (column + 1).to_string(),
    }
}

/// The column that a user means by a name, a number from 1, `first` or `last`.
pub fn find(table: &Table, wanted: &str) -> Option<usize> {
    let width = table.numbers.ncols();
    let number = match wanted {
        "first" => Some(1),
        "last" => Some(width),
        _ => wanted.parse().ok(),
    };
    let by_number = number.filter(|number| (1..=width).contains(number)).map(|number| number - 1);
    let respelled = || names(table).position(|name| Labels::loose_key(name) == Labels::loose_key(wanted));
    names(table).position(|name| name == wanted).or(by_number).or_else(respelled)
}

pub fn no_such_column(table: &Table, name: &str) -> Error {
    let hint = if has_header(table) {
        did_you_mean(name, names(table).filter(|name| !name.is_empty()))
    } else {
        format!("the columns have no names, so give first, last or a number up to {}", table.numbers.ncols())
    };
    Error::input(format!("there is no column '{name}'; {hint}")).at(&table.origin)
}

/// The cells of one column as labels. It is named as in [`ColumnChoices`](crate::ColumnChoices).
pub fn column(table: &Table, name: &str) -> Result<Labels> {
    find(table, name).map(|column| labels(table, column)).ok_or_else(|| no_such_column(table, name))
}

/// Refuses photos where the source has none, and the reverse. Windows may come as plain rows.
pub fn require_samples(table: &Table, source: Samples) -> Result<()> {
    match [table.samples, source].map(|samples| samples == Samples::Photos) {
        [true, false] => Err(Error::input("it holds photos, and the source does not").at(&table.origin)),
        [false, true] => Err(Error::input("it holds no photos, and the source does").at(&table.origin)),
        _ => Ok(()),
    }
}

/// A column's numbers, or its indices into [`levels`]. Missing cells are NaN.
pub fn values(table: &Table, column: usize) -> Box<dyn Iterator<Item = f64> + '_> {
    match &table.numbers {
        Numbers::Dense(matrix) => Box::new(matrix.column(column).into_iter().copied()),
        Numbers::Sparse(matrix) => Box::new((0..matrix.nrows()).map(move |row| {
            matrix.row(row).find(|&(index, _)| index == column).map_or(0.0, |(_, value)| value)
        })),
    }
}

pub fn is_empty(table: &Table, column: usize) -> bool {
    values(table, column).all(f64::is_nan)
}

/// Whether index 0 occurs in an svmlight file, which shows that it counts from 0.
pub fn uses_first_column(table: &Table) -> bool {
    table.numbers.ncols() > 0 && values(table, 0).any(|value| value != 0.0)
}

/// A column's cells as labels, spelled as in the file.
pub fn labels(table: &Table, column: usize) -> Labels {
    if let Some(levels) = levels(table, column) {
        let distinct = Labels::from_text(levels.iter().map(Some));
        let code = |level: f64| if level.is_nan() { None } else { distinct.codes[level as usize] };
        return Labels { codes: values(table, column).map(code).collect(), names: distinct.names };
    }
    let mut labels = Labels::from_numbers(values(table, column));
    let spellings = table.columns.get(column).map_or(&[][..], |column| &column.spellings);
    let spelled: HashMap<String, &String> =
        spellings.iter().map(|(value, text)| (Labels::key(&value.to_string()), text)).collect();
    for name in &mut labels.names {
        if let Some(text) = spelled.get(&Labels::key(name)) {
            name.clone_from(text);
        }
    }
    labels
}

/// Up to five items with commas between, and the count of the rest.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(5).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// `1 row` or `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Finds a label or a level among known ones: by its [`Labels::key`], and failing that in any case.
pub struct Lookup {
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
}

impl Lookup {
    pub fn new(known: &[String]) -> Self {
        // In reverse, so that the first of equals stays.
        let keyed = |key: fn(&str) -> String| {
            known.iter().enumerate().rev().map(|(index, name)| (key(name), index)).collect()
        };
        Self { exact: keyed(Labels::key), folded: keyed(Labels::loose_key) }
    }

    /// Each row's index into `classes`, to which the labels that it lacks are added.
    pub fn codes(classes: &mut Vec<String>, labels: &Labels) -> Vec<Option<usize>> {
        let (known, mut class_of) = (Self::new(classes), vec![None; labels.names.len()]);
        let mut class = |code: usize| {
            *class_of[code].get_or_insert_with(|| {
                known.get(&labels.names[code]).unwrap_or_else(|| {
                    classes.push(labels.names[code].clone());
                    classes.len() - 1
                })
            })
        };
        labels.codes.iter().map(|code| code.map(&mut class)).collect()
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.exact.get(&Labels::key(name)).or_else(|| self.folded.get(&Labels::loose_key(name))).copied()
    }
}
