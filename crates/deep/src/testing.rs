//! Checks of values and gradients against plain double-precision code.

use burn_tensor::Device;
use transom_linalg::{Matrix, random};

use crate::tensor::{self, Loss, Tensor};

/// Normal values that single precision holds exactly.
pub fn normal(shape: (usize, usize), seed: u64) -> Matrix {
    random::normal(shape, &mut random::rng(seed, 0)).mapv(|value| f64::from(value as f32))
}

pub fn on_cpu(matrix: &Matrix) -> Tensor {
    tensor::from_matrix(matrix.view(), &Device::flex())
}

/// They must agree to `tolerance` times the largest expected magnitude.
#[track_caller]
pub fn assert_close(found: &Matrix, expected: &Matrix, tolerance: f64) {
    assert_eq!(found.dim(), expected.dim());
    let allowed = tolerance * expected.fold(1e-3, |top, value| value.abs().max(top));
    let differs = found.iter().zip(expected).find(|(a, b)| (*a - *b).abs() > allowed || a.is_nan());
    assert_eq!(differs, None, "allowed {allowed}");
}

/// The value of `loss`, and its gradient for each input.
pub fn differentiate<const N: usize>(
    inputs: &[Matrix; N],
    loss: impl Fn([Tensor; N]) -> Loss,
) -> (f64, [Matrix; N]) {
    let inputs = inputs.each_ref().map(|input| on_cpu(input).autodiff().require_grad());
    let loss = loss(inputs.clone());
    let (value, gradients) = (f64::from(tensor::values(&loss)[0]), loss.backward());
    (value, inputs.map(|input| tensor::to_matrix(&input.grad(&gradients).expect("the input is used"))))
}

/// `loss` must have the value of `direct`, and the gradients of its central differences.
#[track_caller]
pub fn assert_loss<const N: usize>(
    inputs: [Matrix; N],
    loss: impl Fn([Tensor; N]) -> Loss,
    direct: impl Fn(&[Matrix; N]) -> f64,
) {
    let ((value, gradients), expected) = (differentiate(&inputs, loss), direct(&inputs));
    assert!((value - expected).abs() < 2e-5 * expected.abs().max(0.1), "{value} is not {expected}");
    for (index, gradient) in gradients.iter().enumerate() {
        let moved = |cell: (usize, usize), step: f64| {
            let mut inputs = inputs.clone();
            inputs[index][cell] += step;
            direct(&inputs)
        };
        let differences =
            Matrix::from_shape_fn(gradient.dim(), |cell| (moved(cell, 1e-6) - moved(cell, -1e-6)) / 2e-6);
        assert_close(gradient, &differences, 1e-4);
    }
}

pub fn softmax(logits: &Matrix) -> Matrix {
    let powers = logits.exp();
    &powers / &powers.sum_axis(ndarray::Axis(1)).insert_axis(ndarray::Axis(1))
}
