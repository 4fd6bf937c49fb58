//! What every kind of features starts from and ends in.

use transom_linalg::{Matrix, View};

/// Why rows cannot be taken for windows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub(crate) String);

pub type Result<T> = std::result::Result<T, Unfit>;

/// A row for each window, and a name for each column.
#[derive(Debug, Clone)]
pub struct Features {
    pub rows: Matrix,
    pub names: Vec<String>,
}

/// The instants in each of `windows`, once they are known to be usable.
pub fn instants(windows: View, channels: usize) -> Result<usize> {
    const FEWEST: usize = 4;
    let width = windows.ncols();
    if channels == 0 || !width.is_multiple_of(channels) || width / channels < FEWEST {
        return Err(Unfit(format!(
            "rows of {width} values are not windows of {FEWEST} or more instants with {channels} channels"
        )));
    }
    // Fourth powers of anything larger would overflow.
    match windows.outer_iter().position(|window| !window.iter().all(|value| value.abs() < 1e70)) {
        Some(row) => Err(Unfit(format!("window {} has a value that is missing or too large", row + 1))),
        None => Ok(width / channels),
    }
}

/// Subtracts the mean, and returns it. A flat signal becomes exact zeros.
pub fn center(values: &mut [f64]) -> f64 {
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    mean
}
