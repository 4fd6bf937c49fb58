//! The weights of source rows.

use transom_core::table::Table;
use transom_core::{Error, Result};

use super::cells;
use super::response::numbers;

/// The numbers in a column. A missing cell is NaN.
pub fn in_column(source: &Table, column: usize) -> Result<Vec<f64>> {
    let place = || format!("{}: the weights in column {}", source.origin, cells::title(source, column));
    numbers(&cells::amounts(&cells::labels(source, column), source, Some(column)))
        .map_err(|error| error.at(place()))
}

/// Of the listed `rows`, keeps those that weigh something, and returns their weights with a mean of 1.
pub fn keep_weighty(all: &[f64], rows: &mut Vec<usize>) -> Result<Vec<f64>> {
    if let Some(&row) = rows.iter().find(|&&row| !(all[row].is_finite() && all[row] >= 0.0)) {
        let weight = if all[row].is_nan() { "missing".to_owned() } else { all[row].to_string() };
        return Err(Error::input(format!(
            "the weight of row {} is {weight}; give it a number of 0 or more",
            row + 1
        )));
    }
    let largest = rows.iter().fold(f64::MIN_POSITIVE, |largest, &row| largest.max(all[row]));
    rows.retain(|&row| (all[row] / largest).is_normal());
    if rows.is_empty() {
        return Err(Error::input("the weights are all zero"));
    }
    let mean = rows.iter().map(|&row| all[row] / largest).sum::<f64>() / rows.len() as f64;
    Ok(rows.iter().map(|&row| all[row] / largest / mean).collect())
}
