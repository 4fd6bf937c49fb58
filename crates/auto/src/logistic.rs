//! Multinomial logistic regression by L-BFGS.

use ndarray::Axis;
use transom_linalg::{Lbfgs, Matrix, View, matmul, rows, simd};
use transom_subspace::Affine;

const STEPS: usize = 100;

/// Minimises the summed log loss plus `ridge / 2` times the squared weights, not counting the intercepts.
pub(crate) fn fit(data: View, labels: &[usize], classes: usize, ridge: f64) -> Affine {
    let (width, mean) = (data.ncols(), rows::mean(data));
    let mut design = Matrix::ones((data.nrows(), width + 1));
    design.slice_mut(ndarray::s![.., ..width]).assign(&(&data - &mean));
    let mut penalty = Matrix::from_elem((width + 1, 1), ridge);
    penalty[[width, 0]] = 1e-6;
    // The diagonal of a typical Hessian, as a preconditioner.
    let curvature =
        rows::sum_of(design.view(), |_, v| v * v).insert_axis(Axis(1)) * (0.1 / classes as f64) + &penalty;

    let scales: Vec<f64> =
        curvature.iter().flat_map(|curve| std::iter::repeat_n(1.0 / curve, classes)).collect();

    // The loss, and the way in which it falls fastest.
    let evaluate = |weights: &Matrix| {
        let mut errors = rows::softmax(matmul(design.view(), weights.view()));
        let mut loss = (weights.pow2() * &penalty).sum() / 2.0;
        for (row, &label) in labels.iter().enumerate() {
            loss -= errors[[row, label]].max(f64::MIN_POSITIVE).ln();
            errors[[row, label]] -= 1.0;
        }
        (loss, Vec::from_iter(-(matmul(design.t(), errors.view()) + weights * &penalty)))
    };
    let (mut weights, mut history) = (Matrix::zeros((width + 1, classes)), Lbfgs::default());
    let (mut loss, mut downhill) = evaluate(&weights);
    for _ in 0..STEPS {
        let direction = history.direction(&downhill, &scales);
        let slope = simd::dot(&direction, &downhill);
        let attempt = |halvings| {
            let (length, mut moved) = (0.5f64.powi(halvings), weights.clone());
            moved.iter_mut().zip(&direction).for_each(|(weight, step)| *weight += length * step);
            let (next_loss, next) = evaluate(&moved);
            (next_loss < loss - 1e-4 * length * slope).then_some((length, moved, next_loss, next))
        };
        let found = (slope > 1e-6 * loss).then(|| (0..30).find_map(attempt)).flatten();
        let Some((length, moved, next_loss, next)) = found else { break };
        history.record(direction.iter().map(|step| length * step).collect(), &downhill, &next);
        (weights, loss, downhill) = (moved, next_loss, next);
    }
    let (slopes, intercepts) = weights.view().split_at(Axis(0), width);
    Affine { offset: mean.dot(&slopes) - intercepts.row(0), weights: slopes.to_owned() }
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;
    use transom_subspace::Lift;

    use super::*;

    #[test]
    fn the_gradient_vanishes_at_the_solution() {
        let mut rng = random::rng(1, 0);
        let data = random::normal((300, 6), &mut rng) + 2.0;
        let labels =
            rows::argmax((random::normal((300, 3), &mut rng) + data.slice(ndarray::s![.., ..3])).view());
        let model = fit(data.view(), &labels, 3, 2.0);
        let errors =
            rows::softmax(model.apply(&Lift::Identity, data.view(), false)) - rows::one_hot(&labels, 3);
        assert!((data.t().dot(&errors) + &model.weights * 2.0).iter().all(|slope| slope.abs() < 0.3));
        assert!(errors.sum_axis(Axis(0)).iter().all(|slope| slope.abs() < 0.1));
    }
}
