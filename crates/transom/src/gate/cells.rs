//! Looking at one column of a table, and naming columns in messages.

use std::collections::HashMap;

use transom_core::table::{Labels, Samples, Table};
use transom_core::{Error, Result, did_you_mean};
use transom_io::{Amounts, Decimal};
pub use transom_io::{column_labels as labels, column_values as values, truth};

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
    names(table).position(|name| name == wanted).or(by_number).or_else(|| find_name(table, wanted))
}

/// The column of this name, in any case if none has it exactly.
pub fn find_name(table: &Table, wanted: &str) -> Option<usize> {
    let key = Labels::loose_key(wanted);
    names(table)
        .position(|name| name == wanted)
        .or_else(|| names(table).position(|name| Labels::loose_key(name) == key))
}

/// As [`find`], and also the columns that a list or a record of that name became, such as `name[0]` and `name.part`.
pub fn find_all(table: &Table, wanted: &str) -> Vec<usize> {
    let named = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        names(table)
            .enumerate()
            .filter(|(_, name)| name.strip_prefix(wanted).is_some_and(test))
            .map(|(j, _)| j)
            .collect()
    };
    let mut found = named(&str::is_empty);
    found.extend(find(table, wanted).filter(|_| found.is_empty()));
    if found.is_empty() { named(&|rest| rest.starts_with(['[', '.'])) } else { found }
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

/// The labels with numbers such as `12,5` or `$1,200` spelled plainly. `column` is where the table has them, if anywhere.
pub fn amounts(labels: &Labels, table: &Table, column: Option<usize>) -> Labels {
    // The reader has seen the rest of the file, and so knows best what `1.970` is.
    if let Some(column) = column.filter(|&column| levels(table, column).is_none()) {
        return Labels::from_numbers(values(table, column));
    }
    let is_plain = labels.names.iter().all(|name| name.parse::<f64>().is_ok());
    match (!is_plain).then(|| transom_io::numbers_in(&labels.names, false)).flatten() {
        Some(Amounts { values, .. }) => {
            Labels::from_numbers(labels.codes.iter().map(|code| code.map_or(f64::NAN, |code| values[code])))
        }
        None => labels.clone(),
    }
}

/// Refuses photos where the source has none, and the reverse. Windows may come as plain rows.
pub fn require_samples(table: &Table, source: Samples) -> Result<()> {
    match [table.samples, source].map(|samples| samples == Samples::Photos) {
        [true, false] => Err(Error::input("it holds photos, and the source does not").at(&table.origin)),
        [false, true] => Err(Error::input("it holds no photos, and the source does").at(&table.origin)),
        _ => Ok(()),
    }
}

pub fn is_empty(table: &Table, column: usize) -> bool {
    values(table, column).all(f64::is_nan)
}

/// Whether text such as `NA` or `-` stands for no value.
pub fn is_marker(text: &str) -> bool {
    transom_io::is_missing_number(text.as_bytes())
}

/// 1 and 0, if the cells are `True` and `False`, perhaps among those digits. `yes` and `no` stay words.
pub fn truth_values(cells: &[String]) -> Option<Amounts> {
    let value = |cell: &String| match Labels::loose_key(cell).as_str() {
        "1" | "true" => Some(1.0),
        "0" | "false" => Some(0.0),
        _ => None,
    };
    Some(Amounts { values: cells.iter().map(value).collect::<Option<_>>()?, unit: None })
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

/// Finds a label or a level among known ones: as it is spelled, as a number, in any case, or as a truth value.
pub struct Lookup {
    strict: HashMap<(String, (usize, usize)), usize>,
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    /// Empty unless all that is known is a truth value.
    truths: HashMap<bool, usize>,
}

impl Lookup {
    pub fn new(known: &[String]) -> Self {
        // In reverse, so that the first of equals stays.
        let places = || known.iter().enumerate().rev();
        let keyed = |key: fn(&str) -> String| places().map(|(index, name)| (key(name), index)).collect();
        Self {
            strict: places().map(|(index, name)| (Labels::strict_key(name), index)).collect(),
            exact: keyed(Labels::key),
            folded: keyed(Self::folded),
            truths: places()
                .map(|(index, name)| Some((truth(name)?, index)))
                .collect::<Option<_>>()
                .unwrap_or_default(),
        }
    }

    /// Equal across case, and across decimal signs where those leave no doubt.
    fn folded(name: &str) -> String {
        let number = Decimal::Comma
            .parse(name.as_bytes())
            .filter(|_| name.contains(',') && !transom_io::could_be_grouped(name.as_bytes()));
        number.map_or_else(|| Labels::loose_key(name), |number| number.to_string())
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
        let key = Labels::strict_key(name);
        (self.strict.get(&key).or_else(|| self.exact.get(&key.0)))
            .or_else(|| self.folded.get(&Self::folded(name)))
            .or_else(|| self.truths.get(&truth(name)?))
            .copied()
    }
}
