//! Linear models: ridge regression, and multinomial logistic regression by L-BFGS.

use ndarray::{Axis, s};
use rayon::prelude::*;
use transom_core::{Context, Result};
use transom_linalg::{Lbfgs, Matrix, Vector, matmul, rows, simd};

pub use crate::affine::Linear;
use crate::examples::{Answers, Examples, Validated};

const STEPS: usize = 100;
/// Penalties for logistic regression on features of about unit variance, strongest first.
const LOGISTIC_PENALTIES: [f64; 5] = [300.0, 40.0, 5.0, 0.6, 0.08];

/// Logistic regression for classes, whose scores are log odds, and ridge regression for values.
/// The rows are finite, roughly centred, and on one scale.
pub fn fit(examples: Examples, context: &Context) -> Result<Validated<Linear>> {
    fit_with(examples, None, context)
}

/// As [`fit`], with this `penalty` on the squared weights in place of the one that suits the held-out rows.
/// It is scikit-learn's `alpha` for ridge regression, and its `1 / C` for logistic regression.
pub fn fit_with(examples: Examples, penalty: Option<f64>, context: &Context) -> Result<Validated<Linear>> {
    match (examples.answers, penalty) {
        (Answers::Classes { labels, count }, None) => {
            logistic(examples, labels, count, &LOGISTIC_PENALTIES, context)
        }
        (Answers::Classes { labels, count }, Some(given)) => {
            logistic(examples, labels, count, &[given], context)
        }
        (Answers::Values(_), None) => least_squares(examples),
        (Answers::Values(_), Some(given)) => ridge(examples, &[given]),
    }
}

/// Ridge regression on the values, or on indicators of the classes.
pub fn least_squares(examples: Examples) -> Result<Validated<Linear>> {
    ridge(examples, &Vec::from_iter((-8..=7).rev().map(|power| 4f64.powi(power))))
}

fn ridge(examples: Examples, strengths: &[f64]) -> Result<Validated<Linear>> {
    let (count, width) = examples.rows.dim();
    crate::ridge::fit(examples, &Vec::from_iter(0..count), |rows| rows, Matrix::eye(width).view(), strengths)
}

/// Weakens the penalty for as long as the held-out loss falls, and averages the folds' fits.
fn logistic(
    examples: Examples,
    labels: &[usize],
    classes: usize,
    penalties: &[f64],
    context: &Context,
) -> Result<Validated<Linear>> {
    let folds = examples.folds;
    let mut fits: Vec<Logistic> = (0..folds.count())
        .map(|fold| Logistic::new(examples, labels, classes, &folds.training(fold)))
        .collect();
    let tests: Vec<Matrix> =
        (0..folds.count()).map(|fold| rows::select(examples.rows, &folds.testing(fold))).collect();
    let mut best: Option<(f64, Validated<Linear>)> = None;
    for &penalty in penalties {
        let models: Vec<Linear> =
            fits.par_iter_mut().map(|fit| fit.solve(penalty, context)).collect::<Result<_>>()?;
        let parts: Vec<Matrix> =
            models.iter().zip(&tests).map(|(model, test)| model.scores(test.view())).collect();
        let held_out = folds.merge(&parts);
        let probabilities = rows::softmax(held_out.clone());
        let loss = examples.mean_held_out(|at, row| -(probabilities[[at, labels[row]]] + 1e-3).ln());
        if best.as_ref().is_some_and(|best| loss > best.0 - 1e-3 * best.0.abs()) && !folds.held().is_empty() {
            break;
        }
        let share = 1.0 / models.len() as f64;
        let sum = |a: Linear, b: Linear| Linear {
            weights: a.weights + b.weights,
            intercepts: a.intercepts + b.intercepts,
        };
        let Linear { weights, intercepts } = models.into_iter().reduce(sum).expect("there is a fold");
        let model = Linear { weights: weights * share, intercepts: intercepts * share };
        best = Some((loss, Validated { model, held_out }));
    }
    Ok(best.expect("there is a penalty to try").1)
}

/// One fold's problem, and its latest solution.
struct Logistic {
    /// The rows, each with a 1 at its end.
    design: Matrix,
    labels: Vec<usize>,
    row_weights: Vec<f64>,
    /// A row for each class, which keeps the vectors full when classes are few.
    solution: Matrix,
}

impl Logistic {
    fn new(examples: Examples, labels: &[usize], classes: usize, listed: &[usize]) -> Self {
        let width = examples.rows.ncols();
        let design = rows::build((listed.len(), width + 1), |i, out| {
            out[..width].copy_from_slice(rows::row(examples.rows, listed[i]));
            out[width] = 1.0;
        });
        Self {
            design,
            labels: listed.iter().map(|&row| labels[row]).collect(),
            row_weights: listed.iter().map(|&row| examples.weights[row]).collect(),
            solution: Matrix::zeros((classes, width + 1)),
        }
    }

    /// The weighted log loss plus `penalties · w² / 2`, and the way in which it falls fastest.
    fn evaluate(&self, solution: &Matrix, penalties: &Vector) -> (f64, Vec<f64>) {
        let mut errors = matmul(solution.view(), self.design.t());
        rows::softmax_columns(&mut errors);
        let mut loss = (solution.pow2() * penalties).sum() / 2.0;
        for (row, (&label, weight)) in self.labels.iter().zip(&self.row_weights).enumerate() {
            loss -= weight * simd::ln(errors[[label, row]].max(1e-300));
            errors[[label, row]] -= 1.0;
        }
        errors *= &ndarray::aview1(&self.row_weights);
        (loss, Vec::from_iter(-(matmul(errors.view(), self.design.view()) + solution * penalties)))
    }

    /// Goes on from the latest solution to that for this `penalty`, which spares the intercepts.
    fn solve(&mut self, penalty: f64, context: &Context) -> Result<Linear> {
        let (classes, width) = (self.solution.nrows(), self.design.ncols() - 1);
        let mut penalties = Vector::from_elem(width + 1, penalty);
        penalties[width] = 0.01;
        // The diagonal of a typical Hessian, as a preconditioner.
        let curvature = rows::sum_of(self.design.view(), |_, v| v * v) * (0.1 / classes as f64) + &penalties;
        let scales = curvature.recip().to_vec().repeat(classes);

        let (mut memory, (mut loss, mut downhill)) =
            (Lbfgs::default(), self.evaluate(&self.solution, &penalties));
        for _ in 0..STEPS {
            context.check()?;
            let direction = memory.direction(&downhill, &scales);
            let slope = simd::dot(&direction, &downhill);
            let attempt = |halvings| {
                let (length, mut moved) = (0.5f64.powi(halvings), self.solution.clone());
                moved.iter_mut().zip(&direction).for_each(|(weight, step)| *weight += length * step);
                let (next_loss, next) = self.evaluate(&moved, &penalties);
                (next_loss < loss - 1e-4 * length * slope).then_some((length, moved, next_loss, next))
            };
            let found = (slope > 5e-5 * loss).then(|| (0..30).find_map(attempt)).flatten();
            let Some((length, moved, next_loss, next)) = found else { break };
            memory.record(direction.iter().map(|step| length * step).collect(), &downhill, &next);
            (self.solution, loss, downhill) = (moved, next_loss, next);
        }
        Ok(Linear {
            weights: rows::copy(self.solution.slice(s![.., ..width]).t()),
            intercepts: self.solution.index_axis(Axis(1), width).to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;
    use crate::Folds;

    #[test]
    fn the_weighted_gradient_vanishes_at_the_solution() {
        let mut rng = random::rng(1, 0);
        let data = random::normal((300, 6), &mut rng);
        let labels = rows::argmax((random::normal((300, 3), &mut rng) + data.slice(s![.., ..3])).view());
        let weights = Vector::from_shape_fn(300, |row| 0.5 + (row % 2) as f64);
        let (answers, folds) = (Answers::Classes { labels: &labels, count: 3 }, Folds::new(vec![None; 300]));
        let examples =
            Examples { rows: data.view(), answers, weights: weights.as_slice().unwrap(), folds: &folds };
        let model =
            Logistic::new(examples, &labels, 3, &folds.training(0)).solve(2.0, &Context::new(0)).unwrap();
        let errors = (rows::softmax(model.scores(data.view())) - rows::one_hot(&labels, 3))
            * weights.view().insert_axis(Axis(1));
        assert!((data.t().dot(&errors) + &model.weights * 2.0).iter().all(|slope| slope.abs() < 1.0));
    }
}
