//! SACNet's adaptation layer: capsules with routing by agreement.

use burn_tensor::Tensor as Array;
use burn_tensor::activation::softmax;

use crate::tensor::Tensor;

/// The dimension of a digit capsule.
pub const DIMENSION: usize = 16;
/// Rows are padded to a multiple of this, since burn's product rounds a lone row differently from one in a batch.
pub const BATCH: usize = 16;
const ROUNDS: usize = 3;

/// `t ‖t‖ / (1 + ‖t‖²)` along the last axis.
fn squash(vectors: Array<3>) -> Array<3> {
    let square = vectors.clone().square().sum_dim(2);
    // The root's slope is infinite at zero.
    vectors * ((square.clone() + 1e-12).sqrt() / (square + 1.0))
}

/// Routes primary capsules to digit capsules, and returns those side by side.
///
/// A row of `primary` holds `count` capsules `u_i`, component by component. `weight` has a row for each digit
/// capsule `j` and each column of `primary`. The predictions `W_ij u_i` are never formed: `s_j = Σ_i c_ij W_ij u_i`
/// is one matrix product after weighting the `u_i`, and the agreement `v_j · W_ij u_i` is `(W_ijᵀ v_j) · u_i`.
pub fn route(mut primary: Tensor, count: usize, weight: Tensor) -> Tensor {
    let ([given, width], [rows, dimension]) = (primary.dims(), weight.dims());
    let samples = given.next_multiple_of(BATCH);
    if samples > given {
        let padding = Tensor::zeros([samples - given, width], &primary.device());
        primary = Tensor::cat(vec![primary, padding], 0);
    }
    let (digits, components) = (rows / width, width / count);
    let weight = weight.reshape([digits, width, dimension]);
    let primary = primary.reshape([1, samples, components, count]);

    let evenly = primary.clone().reshape([1, samples, width]) / digits as f32;
    let mut digit = squash(evenly.matmul(weight.clone()));
    let mut logits: Option<Array<4>> = None;
    for _ in 1..ROUNDS {
        let pulled_back =
            digit.matmul(weight.clone().transpose()).reshape([digits, samples, components, count]);
        let agreement = (pulled_back * primary.clone()).sum_dim(2);
        let total = logits.into_iter().fold(agreement, Array::add);
        let coupled = softmax(total.clone(), 0) * primary.clone();
        digit = squash(coupled.reshape([digits, samples, width]).matmul(weight.clone()));
        logits = Some(total);
    }
    digit.swap_dims(0, 1).reshape([samples, digits * dimension]).narrow(0, 0, given)
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, ArrayView1, s};
    use transom_linalg::Matrix;

    use super::*;
    use crate::testing::{assert_loss, differentiate, normal, on_cpu, softmax};

    /// Routing as Sabour, Frosst and Hinton give it, for 5 primary capsules of 2 and 3 digit capsules of 4.
    fn direct(row: ArrayView1<f64>, weight: &Matrix) -> Vec<f64> {
        let squash = |t: Array1<f64>| &t * t.dot(&t).sqrt() / (1.0 + t.dot(&t));
        let prediction =
            |i: usize, j: usize| row.slice(s![i..;5]).dot(&weight.slice(s![10 * j + i..10 * (j + 1);5, ..]));
        let (mut logits, mut digits) = (Matrix::zeros((5, 3)), Vec::new());
        for _ in 0..3 {
            let coupling = softmax(&logits);
            digits = (0..3)
                .map(|j| {
                    squash((0..5).fold(Array1::zeros(4), |sum, i| sum + coupling[[i, j]] * prediction(i, j)))
                })
                .collect();
            logits.indexed_iter_mut().for_each(|((i, j), logit)| *logit += prediction(i, j).dot(&digits[j]));
        }
        digits.into_iter().flatten().collect()
    }

    #[test]
    fn routing_and_its_gradients_equal_the_direct_computation() {
        let mix = normal((2, 12), 3);
        assert_loss(
            [normal((2, 10), 1), normal((30, 4), 2)],
            |[primary, weight]| (route(primary, 5, weight) * on_cpu(&mix)).sum(),
            |[primary, weight]| {
                (0..2).map(|i| Array1::from(direct(primary.row(i), weight)).dot(&mix.row(i))).sum()
            },
        );
    }

    #[test]
    fn silent_capsules_have_finite_gradients() {
        let inputs = [Matrix::zeros((2, 10)), normal((30, 4), 2)];
        let (_, gradients) = differentiate(&inputs, |[primary, weight]| route(primary, 5, weight).sum());
        assert!(gradients.iter().flatten().all(|slope| slope.is_finite()));
    }
}
