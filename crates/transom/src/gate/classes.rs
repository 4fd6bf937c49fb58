//! From the source's labels to class indices.

use transom_core::table::{Labels, Table};
use transom_core::{Error, Result};

use super::cells;
use crate::limits::MAX_CLASSES;

/// The source's labelled rows and their classes, numbered in order of first appearance.
pub struct Classes {
    pub names: Vec<String>,
    pub rows: Vec<usize>,
    pub codes: Vec<usize>,
}

impl Classes {
    /// `column` is where the labels came from, unless the file keeps them apart.
    pub fn new(
        source: &Table,
        column: Option<usize>,
        labels: &Labels,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let mut classes = Self { names: Vec::new(), rows: Vec::new(), codes: Vec::new() };
        let mut class_of = vec![None; labels.names.len()];
        for (row, code) in labels.codes.iter().enumerate().filter_map(|(row, code)| Some((row, (*code)?))) {
            classes.rows.push(row);
            classes.codes.push(*class_of[code].get_or_insert_with(|| {
                classes.names.push(labels.names[code].clone());
                classes.names.len() - 1
            }));
        }
        if let Some(fault) = fault(&classes.names, classes.rows.len()) {
            let place =
                column.map_or(String::new(), |column| format!(" in column {}", cells::title(source, column)));
            return Err(Error::input(format!("the labels{place} {fault}")).at(&source.origin));
        }
        let unlabelled = labels.codes.len() - classes.rows.len();
        if unlabelled > 0 {
            notices.push(format!(
                "{}: left out {} with no label",
                source.origin,
                cells::counted(unlabelled, "row")
            ));
        }
        Ok(classes)
    }
}

/// Whether these distinct labels of so many rows look like measurements or ids.
pub fn too_varied(names: &[String], rows: usize) -> bool {
    let numbers: Option<Vec<f64>> = names.iter().map(|name| name.trim().parse().ok()).collect();
    let fractional = numbers.is_some_and(|numbers| numbers.iter().any(|number| number.fract() != 0.0));
    let mostly_distinct = 2 * names.len() > rows;
    match names.len() {
        0..=5 => false,
        6..=50 => fractional && mostly_distinct,
        _ => fractional || mostly_distinct,
    }
}

fn fault(names: &[String], rows: usize) -> Option<String> {
    let count = names.len();
    match names {
        [] => Some("are all missing".to_owned()),
        [only] => Some(format!("hold one class, '{only}', and at least two are needed")),
        _ if too_varied(names, rows) => Some(format!(
            "take {count} values in {rows} rows, so they look like continuous measurements or ids. \
             transom predicts classes: group the values into classes, or name another column with --label"
        )),
        _ if count > MAX_CLASSES => Some(format!("hold {count} classes, and the limit is {MAX_CLASSES}")),
        _ => None,
    }
}
