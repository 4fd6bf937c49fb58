//! How far off the nearest row's value is likely to be, given its distance.

use serde::{Deserialize, Serialize};
use transom_graph::Neighbors;

use crate::stats::mean_and_deviation;

/// The mean squared difference of two rows' values, as a line in their squared distance. It runs through what is
/// measured between nearest rows, and through what holds between rows drawn at random.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Variogram {
    /// The mean squared distance of a row to its nearest other row, and the mean squared error of taking its value.
    spacing: f64,
    error: f64,
    slope: f64,
}

impl Variogram {
    /// `neighbors` are the two nearest rows to each of the `probed` ones, and `variance` is that of all rows.
    pub fn measure(values: &[f64], probed: &[usize], neighbors: &Neighbors, variance: f64) -> Self {
        let (mut spacing, mut error) = (0.0, 0.0);
        for (&row, found) in probed.iter().zip(neighbors.iter()) {
            if let Some(other) = found.iter().find(|other| other.row != row) {
                spacing += other.distance.max(0.0) / probed.len() as f64;
                error += (values[other.row] - values[row]).powi(2) / probed.len() as f64;
            }
        }
        let unrelated = 2.0 * mean_and_deviation(values).1.unwrap_or(0.0).powi(2);
        let slope = (unrelated - error) / (2.0 * variance - spacing).max(variance);
        Self { spacing, error, slope: if slope.is_finite() { slope.max(0.0) } else { 0.0 } }
    }

    /// The root mean square error at this squared distance, which is never less than that of leaving one out.
    pub fn error(&self, distance: f64) -> f64 {
        (self.error + self.slope * (distance - self.spacing).max(0.0)).sqrt()
    }

    pub fn is_sound(&self) -> bool {
        [self.spacing, self.error, self.slope].iter().all(|part| part.is_finite() && *part >= 0.0)
    }
}
