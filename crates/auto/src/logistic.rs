//! Multinomial logistic regression by L-BFGS.

use ndarray::Axis;
use transom_linalg::{Matrix, View, matmul, rows};
use transom_subspace::Affine;

const STEPS: usize = 100;
const HISTORY: usize = 8;

fn inner(a: &Matrix, b: &Matrix) -> f64 {
    ndarray::Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + a * b)
}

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

    let evaluate = |weights: &Matrix| {
        let mut errors = rows::softmax(matmul(design.view(), weights.view()));
        let mut loss = inner(&(weights * &penalty), weights) / 2.0;
        for (row, &label) in labels.iter().enumerate() {
            loss -= errors[[row, label]].max(f64::MIN_POSITIVE).ln();
            errors[[row, label]] -= 1.0;
        }
        (loss, matmul(design.t(), errors.view()) + weights * &penalty)
    };
    let mut weights = Matrix::zeros((width + 1, classes));
    let (mut loss, mut gradient) = evaluate(&weights);
    let mut history: Vec<(Matrix, Matrix)> = Vec::new();
    for _ in 0..STEPS {
        let direction = descent(&gradient, &history, &curvature);
        let slope = inner(&direction, &gradient);
        let attempt = |halvings| {
            let step = &direction * 0.5f64.powi(halvings);
            let (next_loss, next_gradient) = evaluate(&(&weights + &step));
            (next_loss < loss + 1e-4 * inner(&step, &gradient)).then_some((step, next_loss, next_gradient))
        };
        let Some((step, next_loss, next_gradient)) =
            (-slope > 1e-6 * loss).then(|| (0..30).find_map(attempt)).flatten()
        else {
            break;
        };
        weights += &step;
        history.push((step, &next_gradient - &gradient));
        history.drain(..history.len().saturating_sub(HISTORY));
        (loss, gradient) = (next_loss, next_gradient);
    }
    let (slopes, intercepts) = weights.view().split_at(Axis(0), width);
    Affine { offset: mean.dot(&slopes) - intercepts.row(0), weights: slopes.to_owned() }
}

/// The two-loop recursion over `(step, change of gradient)` pairs.
fn descent(gradient: &Matrix, history: &[(Matrix, Matrix)], curvature: &Matrix) -> Matrix {
    let mut direction = -gradient;
    let mut factors = Vec::new();
    for (step, change) in history.iter().rev() {
        factors.push(inner(step, &direction) / inner(step, change));
        direction.scaled_add(-factors[factors.len() - 1], change);
    }
    direction /= curvature;
    if let Some((step, change)) = history.last() {
        direction *= inner(step, change) / inner(change, &(change / curvature));
    }
    for ((step, change), factor) in history.iter().zip(factors.iter().rev()) {
        direction.scaled_add(factor - inner(change, &direction) / inner(step, change), step);
    }
    direction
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
