//! Rows with nothing in them. They take no part in a fit, and get no prediction.

use transom_core::table::Table;
use transom_linalg::Numbers;

use super::cells::{self, is_marker};
use super::schema::{Field, Role};

/// The rows of `table` in which every feature is missing. `columns` is where it has each of the `fields`.
pub fn empty_rows(
    table: &Table,
    fields: &[Field],
    columns: impl IntoIterator<Item = Option<usize>>,
) -> Vec<usize> {
    let features = fields.iter().zip(columns).filter(|(field, _)| field.role.is_feature());
    let mut rows: Option<Vec<usize>> = None;
    for (field, column) in features {
        // Past the end of an open-ended table there are zeros.
        let Some(column) = column else { return Vec::new() };
        let is_known =
            |text: &String| matches!(&field.role, Role::Category { levels, .. } if levels.contains(text));
        let is_missing = |row: &usize| {
            let cell = match &table.numbers {
                Numbers::Dense(matrix) => matrix[(*row, column)],
                Numbers::Sparse(matrix) => matrix
                    .row(*row)
                    .find(|entry| entry.0 >= column)
                    .filter(|entry| entry.0 == column)
                    .map_or(0.0, |entry| entry.1),
            };
            let text = || cells::levels(table, column).map(|levels| &levels[cell as usize]);
            cell.is_nan() || text().is_some_and(|text| is_marker(text) && !is_known(text))
        };
        let left: Vec<usize> = match rows {
            Some(rows) => rows.into_iter().filter(is_missing).collect(),
            None => (0..table.numbers.nrows()).filter(is_missing).collect(),
        };
        if left.is_empty() {
            return left;
        }
        rows = Some(left);
    }
    rows.unwrap_or_default()
}

/// `rows` without those that are `empty`. Both rise.
pub fn without(rows: impl IntoIterator<Item = usize>, empty: &[usize]) -> Vec<usize> {
    rows.into_iter().filter(|row| empty.binary_search(row).is_err()).collect()
}

/// What the user is told about the `count` empty rows of a table that is predicted.
pub fn notice(origin: &str, count: usize) -> Option<String> {
    (count > 0).then(|| {
        format!(
            "{origin}: no prediction for {} in which every feature is missing",
            cells::counted(count, "row")
        )
    })
}
