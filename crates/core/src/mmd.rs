//! The weights behind every maximum mean discrepancy.
//!
//! The papers' n × n MMD matrix is `E Eᵀ`, where each column of `E` subtracts a target mean from a source
//! mean. So a discrepancy is `tr(Eᵀ K E)` for a kernel matrix `K`, and `‖Φᵀ E‖²` for features `Φ`.

use ndarray::{Axis, s};
use transom_linalg::{Matrix, View, gram, rows};

use crate::Response;

/// The column of `E` that compares the two domains as wholes.
pub fn marginal(source_rows: usize, target_rows: usize) -> Matrix {
    conditional(Matrix::ones((source_rows, 1)).view(), Matrix::ones((target_rows, 1)).view())
}

/// A column of `E` per class, from each row's class memberships, hard or soft.
/// The column of a class that either domain lacks is zero.
pub fn conditional(source: View, target: View) -> Matrix {
    let (source_mass, target_mass) = (source.sum_axis(Axis(0)), target.sum_axis(Axis(0)));
    let unit = |own: f64, other: f64| if own > 0.0 && other > 0.0 { 1.0 / own } else { 0.0 };
    let masses = || source_mass.iter().zip(&target_mass);
    let source_units: Vec<f64> = masses().map(|(&source, &target)| unit(source, target)).collect();
    let target_units: Vec<f64> = masses().map(|(&source, &target)| -unit(target, source)).collect();
    let mut weights = rows::stack(source, target);
    rows::for_each(&mut weights, |i, row| {
        let units = if i < source.nrows() { &source_units } else { &target_units };
        row.iter_mut().zip(units).for_each(|(weight, unit)| *weight *= unit);
    });
    weights
}

/// `E` for the MMD matrix `marginal_weight · M₀ + conditional_weight · Σ M_c`, scaled to unit Frobenius norm.
/// Without pseudo-labels it has the marginal column alone.
pub fn joint(
    response: &Response,
    target_rows: usize,
    pseudo_labels: Option<&[usize]>,
    (marginal_weight, conditional_weight): (f64, f64),
) -> Matrix {
    let (labels, classes) = (response.labels(), response.classes());
    let mut weights =
        Matrix::zeros((response.rows() + target_rows, 1 + pseudo_labels.map_or(0, |_| classes)));
    weights
        .slice_mut(s![.., ..1])
        .scaled_add(marginal_weight.sqrt(), &marginal(response.rows(), target_rows));
    if let Some(pseudo_labels) = pseudo_labels {
        let (source, target) = (rows::one_hot(labels, classes), rows::one_hot(pseudo_labels, classes));
        weights
            .slice_mut(s![.., 1..])
            .scaled_add(conditional_weight.sqrt(), &conditional(source.view(), target.view()));
    }
    let norm = gram(weights.view()).fold(0.0, |sum, v| sum + v * v).sqrt();
    if norm > 0.0 {
        weights *= 1.0 / norm.sqrt();
    }
    weights
}
