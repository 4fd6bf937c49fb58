//! Estimates of the bytes that a fit needs.

use transom_core::Shape;
use transom_eval::LearnerChoice;

use crate::settings::{self, KernelChoice};

/// Bytes for a fit that factors a matrix of this `order`, and projects every row to `dim`.
pub fn of_order(shape: Shape, order: usize, dim: usize) -> f64 {
    let order = order.min(shape.rows()) as f64;
    let per_row = 2.5 * order.min(dim as f64) + 4.0 * shape.classes as f64 + 0.5 * shape.features as f64;
    let head =
        if shape.classes == 0 { LearnerChoice::Ensemble.memory(shape, dim.min(order as usize)) } else { 0.0 };
    8.0 * (8.0 * order * order + shape.rows() as f64 * per_row) + head
}

/// As [`of_order`], for a method with RBF features.
pub fn kernel(shape: Shape, dim: usize, landmarks: Option<usize>) -> f64 {
    let landmarks = settings::landmarks(landmarks, shape.rows());
    of_order(shape, landmarks, dim) + 10.0 * shape.rows() as f64 * landmarks as f64
}

/// As [`of_order`], for a method that works on the rows themselves.
pub fn linear(shape: Shape, dim: usize) -> f64 {
    of_order(shape, shape.features, dim)
}

/// As [`of_order`], for a method with the setting `kernel`.
pub fn by_kernel(shape: Shape, dim: usize, choice: KernelChoice, landmarks: Option<usize>) -> f64 {
    if choice == KernelChoice::Rbf { kernel(shape, dim, landmarks) } else { linear(shape, dim) }
}
