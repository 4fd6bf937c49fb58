//! What each learner must be able to do, on small seeded data.

use ndarray::s;
use transom_core::Context;
use transom_learn::kernel::KernelRidge;
use transom_learn::trees::{Bins, boost, forest};
use transom_learn::{Answers, Ensemble, Examples, Folds, linear};
use transom_linalg::{Cholesky, Matrix, View, gram, random, rows};

fn normal(shape: (usize, usize), seed: u64) -> Matrix {
    random::normal(shape, &mut random::rng(seed, 0))
}

fn with<T>(data: View, answers: Answers, weights: Option<&[f64]>, work: impl FnOnce(Examples) -> T) -> T {
    let (folds, even) = (Folds::deal(answers, &mut random::rng(0, 0)), vec![1.0; data.nrows()]);
    work(Examples { rows: data.view(), answers, weights: weights.unwrap_or(&even), folds: &folds })
}

fn accuracy(scores: &Matrix, labels: &[usize]) -> f64 {
    rows::argmax(scores.view()).iter().zip(labels).filter(|(a, b)| a == b).count() as f64
        / labels.len() as f64
}

/// The quadrant of the first two columns, folded into `classes`. No line separates two of them.
fn quadrants(data: &Matrix, classes: usize) -> Vec<usize> {
    let class = |row: ndarray::ArrayView1<f64>| {
        [[0, 1], [3, 2]][usize::from(row[0] > 0.0)][usize::from(row[1] > 0.0)]
    };
    data.rows().into_iter().map(|row| class(row) % classes).collect()
}

#[test]
fn trees_and_kernels_learn_what_no_line_can() {
    let (data, new, context) = (normal((800, 4), 1), normal((500, 4), 2), Context::new(0));
    for count in [2, 3, 4] {
        let (labels, truth) = (quadrants(&data, count), quadrants(&new, count));
        with(data.view(), Answers::Classes { labels: &labels, count }, None, |examples| {
            let bins = Bins::new(data.view());
            for fit in [forest(examples, &bins, &context).unwrap(), boost(examples, &bins, &context).unwrap()]
            {
                assert!(accuracy(&fit.model.scores(new.view()), &truth) > 0.93, "{count}");
                assert!(accuracy(&fit.held_out, &labels) > 0.9, "{count}");
            }
            assert!(
                accuracy(&KernelRidge::fit(examples, &context).unwrap().model.scores(new.view()), &truth)
                    > 0.88
            );
        });
    }
}

#[test]
fn trees_learn_from_a_cell_being_missing() {
    let mut data = normal((600, 3), 3);
    let labels: Vec<usize> = (0..600).map(|row| usize::from(row % 3 == 0 || data[[row, 1]] > 1.0)).collect();
    data.slice_mut(s![..;3, 0]).fill(f64::NAN);
    with(data.view(), Answers::Classes { labels: &labels, count: 2 }, None, |examples| {
        let (bins, context) = (Bins::new(data.view()), Context::new(0));
        for fit in [forest(examples, &bins, &context).unwrap(), boost(examples, &bins, &context).unwrap()] {
            assert!(accuracy(&fit.held_out, &labels) > 0.96);
        }
    });
}

#[test]
fn held_out_scores_have_not_seen_their_rows() {
    let (data, labels) = (normal((600, 10), 4), rows::argmax(normal((600, 2), 5).view()));
    let fit = with(data.view(), Answers::Classes { labels: &labels, count: 2 }, None, |examples| {
        Ensemble::fit(examples, &Context::new(0)).unwrap()
    });
    assert!((accuracy(&fit.held_out, &labels) - 0.5).abs() < 0.07);
    assert!(fit.model.outputs(normal((300, 10), 6).view()).iter().all(|chance| (0.3..0.7).contains(chance)));
}

#[test]
fn probabilities_are_near_the_true_ones() {
    let (data, noise, new) = (normal((3000, 3), 7), normal((3000, 1), 8), normal((500, 3), 9));
    let labels: Vec<usize> =
        (0..3000).map(|row| usize::from(data[[row, 0]] + noise[[row, 0]] > 1.0)).collect();
    let model = with(data.view(), Answers::Classes { labels: &labels, count: 2 }, None, |examples| {
        Ensemble::fit(examples, &Context::new(0)).unwrap().model
    });
    // The logistic curve is within 0.01 of the normal distribution's.
    let truth = new.column(0).mapv(|value| 1.0 / (1.0 + (-1.702 * (value - 1.0)).exp()));
    assert!((&model.outputs(new.view()).column(1) - &truth).abs().mean().unwrap() < 0.03);
}

#[test]
fn rows_without_weight_teach_nothing() {
    let data = normal((800, 3), 10);
    let values: Vec<f64> = (0..800).map(|row| 500.0 + [40.0, -40.0][row % 2] * data[[row, 0]]).collect();
    let weights: Vec<f64> = (0..800).map(|row| [2.0, 0.0][row % 2]).collect();
    let model = with(data.view(), Answers::Values(&values), Some(&weights), |examples| {
        Ensemble::fit(examples, &Context::new(0)).unwrap().model
    });
    let errors = &model.outputs(data.view()).column(0) - &(&data.column(0) * 40.0 + 500.0);
    assert!(errors.pow2().mean().unwrap().sqrt() < 3.0);
}

#[test]
fn ridge_regression_solves_its_normal_equations() {
    let data = rows::centered(normal((60, 5), 11).view(), &rows::mean(normal((60, 5), 11).view()));
    let values = (data.dot(&normal((5, 1), 12)) + normal((60, 1), 13) + 3.0).into_raw_vec_and_offset().0;
    let model = with(data.view(), Answers::Values(&values), None, |examples| {
        linear::least_squares(examples).unwrap().model
    });
    let plain = |strength: f64| {
        let products = data.t().dot(&ndarray::aview1(&values)).insert_axis(ndarray::Axis(1));
        Cholesky::new(rows::plus_identity(gram(data.view()), strength)).unwrap().solve(products)
    };
    assert!((-8..=7).any(|power| (plain(4f64.powi(power)) - &model.weights).abs().sum() < 1e-7));
    assert!((model.intercepts[0] - values.iter().sum::<f64>() / 60.0).abs() < 1e-7);
}

#[test]
fn threads_and_batches_change_nothing() {
    let data = normal((500, 250), 14);
    let labels: Vec<usize> = rows::argmax(data.slice(s![.., ..9]));
    let on = |threads: usize| {
        let fit = |examples: Examples| Ensemble::fit(examples, &Context::new(3)).unwrap().model;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| with(data.view(), Answers::Classes { labels: &labels, count: 9 }, None, fit))
    };
    let (model, outputs) = (on(1), on(3).outputs(data.view()));
    assert_eq!(model.outputs(data.view()), outputs);
    assert!((&model.outputs(data.slice(s![7..8, ..])).row(0) - &outputs.row(7)).abs().sum() < 1e-9);
    assert!(model.check(250, 9).is_ok() && model.check(249, 9).is_err() && model.check(250, 8).is_err());
}

#[test]
fn the_smallest_and_dullest_inputs_give_finite_outputs() {
    for (count, spread) in [(1, 1.0), (2, 1.0), (3, 1.0), (9, 0.0), (40, 0.0)] {
        let (data, labels) = (normal((count, 2), 15) * spread, Vec::from_iter((0..count).map(|row| row % 2)));
        for answers in [Answers::Classes { labels: &labels, count: 3 }, Answers::Values(&vec![4.0; count])] {
            let model = with(data.view(), answers, None, |examples| {
                Ensemble::fit(examples, &Context::new(0)).unwrap().model
            });
            assert!(rows::all_finite(model.outputs(normal((5, 2), 16).view()).view()), "{count}");
        }
    }
}
