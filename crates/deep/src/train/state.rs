//! What a checkpoint holds.

use serde::{Deserialize, Serialize};
use transom_core::Curve;

use crate::weights::Weights;

/// Everything that changes as training goes on.
#[derive(Serialize, Deserialize)]
pub struct State {
    pub epochs_done: usize,
    pub weights: Weights,
    /// The optimiser's velocities or moments.
    pub memory: Weights,
    /// The weights at the end of the warm-up, if the objective keeps them.
    pub source_weights: Option<Weights>,
    pub curves: Vec<Curve>,
}
