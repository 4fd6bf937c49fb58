//! The fitted form of the linear learners.

use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Vector, View, matmul};

/// `features · weights + intercepts`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Linear {
    pub weights: Matrix,
    pub intercepts: Vector,
}

impl Linear {
    pub fn scores(&self, features: View) -> Matrix {
        matmul(features, self.weights.view()) + &self.intercepts
    }

    pub fn fits(&self, features: usize, outputs: usize) -> bool {
        self.weights.dim() == (features, outputs) && self.intercepts.len() == outputs
    }
}
