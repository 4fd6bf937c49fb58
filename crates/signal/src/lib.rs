//! Turns windows of a signal into features.
//!
//! A window is a row of instants, with its channels side by side in each.

mod activity;
mod spectrum;

use transom_core::{Error, Result};
use transom_linalg::{Matrix, View};

pub use activity::activity;
pub use spectrum::spectra;

/// A row for each window, and a name for each column.
#[derive(Debug, Clone)]
pub struct Features {
    pub rows: Matrix,
    pub names: Vec<String>,
}

/// The instants in each of `windows`, once they are known to be usable.
fn instants(windows: View, channels: usize) -> Result<usize> {
    const FEWEST: usize = 4;
    let width = windows.ncols();
    if channels == 0 || !width.is_multiple_of(channels) || width / channels < FEWEST {
        return Err(Error::input(format!(
            "rows of {width} values are not windows of {FEWEST} or more instants with {channels} channels"
        )));
    }
    // Fourth powers of anything larger would overflow.
    match windows.outer_iter().position(|window| !window.iter().all(|value| value.abs() < 1e70)) {
        Some(row) => {
            Err(Error::input(format!("window {} has a value that is missing or too large", row + 1)))
        }
        None => Ok(width / channels),
    }
}

/// Subtracts the mean, and returns it. A flat signal becomes exact zeros.
fn center(values: &mut [f64]) -> f64 {
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    mean
}
