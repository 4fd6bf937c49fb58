use burn_tensor::activation;
use ndarray::{Axis, array, s};
use transom_core::mmd;
use transom_linalg::{Matrix, rows};

use super::discrepancy::*;
use super::linear_mmd::{Pairs, median};
use super::moments::*;
use super::*;
use crate::testing::{assert_close, assert_loss, differentiate, normal, on_cpu, softmax};

fn distance(rows: &Matrix, i: usize, j: usize) -> f64 {
    (&rows.row(i) - &rows.row(j)).pow2().sum()
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count * count).map(move |index| (index / count, index % count))
}

#[test]
fn cross_entropy_with_weighted_rows() {
    let (labels, weights) = ([2, 0, 1, 2], [1.0, 0.5, 2.0, 0.0]);
    let targets = rows::one_hot(&labels, 3) * &ndarray::arr1(&weights).insert_axis(Axis(1));
    assert_loss(
        [normal((4, 3), 1)],
        |[logits]| cross_entropy(logits, targets.view()),
        |[logits]| (0..4).map(|i| -weights[i] * softmax(logits)[[i, labels[i]]].ln() / 4.0).sum(),
    );
}

#[test]
fn square_loss_and_disagreement() {
    assert_loss(
        [normal((4, 3), 1)],
        |[logits]| square_loss(activation::softmax(logits, 1)),
        |[logits]| -0.5 * softmax(logits).pow2().sum() / 4.0,
    );
    assert_loss(
        [normal((4, 6), 1), normal((4, 6), 2)],
        |logits| disagreement(&logits.map(|logits| log_softmax(logits, 1))).mean(),
        |[first, second]| (softmax(first) - softmax(second)).abs().sum() / 24.0,
    );
}

#[test]
fn reversal_keeps_values_and_turns_gradients() {
    let inputs = [normal((3, 2), 1)];
    let (value, [gradient]) = differentiate(&inputs, |[rows]| reverse_gradient(&rows, 0.3).square().sum());
    assert!((value - inputs[0].pow2().sum()).abs() < 1e-5);
    assert_close(&gradient, &(-0.6 * &inputs[0]), 1e-6);
}

/// Equations 3 and 6 of SACNet's paper, sum by sum. The bandwidth and the weights are held constant.
#[test]
fn the_four_discrepancies() {
    // The source lacks class 3, and no target row is predicted to be class 2.
    let (labels, predicted) = ([0, 1, 2, 0, 1], [1, 0, 3, 1]);
    let inputs = [
        normal((9, 4), 1) + 2.0,
        0.5 * normal((9, 4), 2) + 3.0 * rows::one_hot(&[&labels[..], &predicted].concat(), 4),
    ];
    let (one_hot, soft) = (rows::one_hot(&labels, 4), softmax(&inputs[1]).slice_move(s![5.., ..]));
    assert_eq!(rows::argmax(soft.view()), predicted);
    let mean = pairs(9).map(|(i, j)| distance(&inputs[0], i, j)).sum::<f64>() / 72.0;
    for (local, joint) in [(false, false), (false, true), (true, false), (true, true)] {
        let weights = if local { local_weights(one_hot.view(), soft.view()) } else { mmd::marginal(5, 4) };
        let weight = |row: usize, class: usize| match (local, row < 5) {
            (false, true) => 1.0 / 5.0,
            (false, false) => -1.0 / 4.0,
            (true, true) => one_hot[[row, class]] / one_hot.column(class).sum(),
            (true, false) => -soft[[row - 5, class]] / soft.column(class).sum(),
        };
        assert_loss(
            inputs.clone(),
            |[features, logits]| {
                let of_softmax = softmax_kernel(&activation::softmax(logits, 1));
                trace(
                    feature_kernel(&features) * if joint { of_softmax } else { of_softmax * 0.0 + 1.0 },
                    weights.view(),
                )
            },
            |[features, logits]| {
                let kernel = |i, j| {
                    let gaussians = [0.25, 0.5, 1.0, 2.0, 4.0]
                        .map(|scale| (-distance(features, i, j) / (scale * mean)).exp());
                    gaussians.iter().sum::<f64>() / 5.0
                        * if joint { (-distance(&softmax(logits), i, j) / 1.68).exp() } else { 1.0 }
                };
                let of_class = |class| {
                    pairs(9).map(|(i, j)| weight(i, class) * weight(j, class) * kernel(i, j)).sum::<f64>()
                };
                (of_class(0) + of_class(1)) / 2.0
            },
        );
    }
}

#[test]
fn equal_rows_and_unshared_classes_give_no_loss() {
    let (value, [gradient]) = differentiate(&[Matrix::from_elem((4, 3), 0.7)], |[rows]| {
        trace(feature_kernel(&rows), mmd::marginal(2, 2).view())
    });
    assert!(value.abs() < 1e-6 && gradient.iter().all(|slope| slope.abs() < 1e-6));
    assert_eq!(local_weights(array![[1.0, 0.0]].view(), array![[0.2, 0.8]].view()), Matrix::zeros((2, 2)));
}

fn linear_mmd(stacked: Tensor, first: usize, bandwidth: f64) -> Loss {
    let pairs = Pairs::new(first, stacked.dims()[0] - first);
    pairs.estimate(pairs.squared_distances(&stacked), bandwidth)
}

#[test]
fn linear_mmd_by_its_groups() {
    assert_loss(
        [normal((4 + 5, 3), 1)],
        |[rows]| linear_mmd(rows, 4, 5.0),
        |[rows]| {
            let k = |i, j| (-distance(rows, i, j) / 5.0).exp();
            let across = |two: [usize; 2], dealt: &[usize]| {
                dealt.iter().map(|&j| k(two[0], j) + k(two[1], j)).sum::<f64>() / (2 * dealt.len()) as f64
            };
            let first = k(0, 1) + k(4, 5) - 2.0 * across([0, 1], &[4, 5]);
            let second = k(2, 3) + (k(6, 7) + k(7, 8) + k(6, 8)) / 3.0 - 2.0 * across([2, 3], &[6, 7, 8]);
            (first + second) / 2.0
        },
    );
    assert_eq!(median(&on_cpu(&array![[9.0], [1.0], [4.0]])), 4.0);
}

/// For unit normals `shift` apart and the kernel `exp(−d²/4)`, the squared MMD is `√2 (1 − exp(−shift²/8))`.
#[test]
fn linear_mmd_is_unbiased() {
    const DRAWS: usize = 2000;
    for (first, second, shift) in [(64, 143, 0.0), (64, 143, 1.0), (7, 4, 2.0f64)] {
        let estimates = ndarray::Array1::from_shape_fn(DRAWS, |draw| {
            let mut rows = normal((first + second, 1), draw as u64);
            rows.slice_mut(s![first.., ..]).mapv_inplace(|value| value + shift);
            f64::from(tensor::values(&linear_mmd(on_cpu(&rows), first, 4.0))[0])
        });
        let (truth, error) =
            (2f64.sqrt() * (1.0 - (-shift * shift / 8.0).exp()), estimates.std(1.0) / (DRAWS as f64).sqrt());
        assert!(
            (estimates.sum() / DRAWS as f64 - truth).abs() < 3.5 * error,
            "{first} and {second}, {shift} apart"
        );
    }
}

#[test]
fn linear_mmd_takes_linearly_many_kernel_values() {
    for (first, second) in [(64, 143), (640, 1430), (2, 5000), (5000, 2)] {
        let values =
            Pairs::new(first, second).squared_distances(&on_cpu(&normal((first + second, 1), 0))).dims()[0];
        assert_eq!(values, first.min(second) / 2 + 3 * second);
    }
}

#[test]
fn losses_on_moments() {
    let inputs = || [normal((5, 3), 1).abs(), normal((7, 3), 2).abs()];
    let mean = |rows: &Matrix| rows.mean_axis(Axis(0)).unwrap();
    let covariance =
        |rows: &Matrix| (rows - mean(rows)).t().dot(&(rows - mean(rows))) / (rows.nrows() - 1) as f64;
    assert_loss(inputs(), |[a, b]| coral(a, b), |[a, b]| (covariance(a) - covariance(b)).pow2().sum() / 36.0);
    assert_loss(inputs(), |[a, b]| bregman(a, b, 2.0), |[a, b]| (mean(a) - mean(b)).pow2().sum() / 2.0);
    assert_loss(
        inputs(),
        |[a, b]| kullback_leibler(a, b),
        |batches| {
            let [p, q] =
                batches.each_ref().map(|rows| (mean(rows) + SMOOTHING) / (mean(rows) + SMOOTHING).sum());
            (&p * (&p / &q).ln()).sum() + (&q * (&q / &p).ln()).sum()
        },
    );
}
