//! An optimiser's step as one pass over a parameter, in place.

use rayon::prelude::*;
use transom_linalg::simd::dispatch;

use super::Buffer;
use crate::ops::operands::{ADAM_EPSILON, ADAM_SQUARES, MOMENTUM, Update};
use crate::tensor::Tensor;

const PIECE: usize = 1 << 17;

pub fn sgd(state: [Tensor; 2], gradient: &Tensor, Update { rate, decay }: Update) -> [Tensor; 2] {
    let ([mut weight, mut velocity], gradient) = (state.map(Buffer::take), Buffer::of(gradient));
    let pieces = weight.values_mut().par_chunks_mut(PIECE).zip(velocity.values_mut().par_chunks_mut(PIECE));
    pieces.zip(gradient.par_chunks(PIECE)).for_each(|((weight, velocity), gradient)| {
        dispatch(
            #[inline(always)]
            || {
                for ((weight, velocity), gradient) in weight.iter_mut().zip(velocity).zip(gradient) {
                    *velocity = MOMENTUM * *velocity + gradient + decay * *weight;
                    *weight -= rate * *velocity;
                }
            },
        );
    });
    [weight, velocity].map(Buffer::into_tensor)
}

pub fn adam(
    state: [Tensor; 3],
    gradient: &Tensor,
    Update { rate, decay }: Update,
    unbias: f32,
) -> [Tensor; 3] {
    let ([mut weight, mut mean, mut square], gradient) = (state.map(Buffer::take), Buffer::of(gradient));
    let cells =
        weight.values_mut().iter_mut().zip(mean.values_mut()).zip(square.values_mut()).zip(gradient.iter());
    dispatch(
        #[inline(always)]
        || {
            for (((weight, mean), square), gradient) in cells {
                let gradient = gradient + decay * *weight;
                *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient;
                *square = ADAM_SQUARES * *square + (1.0 - ADAM_SQUARES) * gradient * gradient;
                *weight -= rate * *mean / ((*square * unbias).sqrt() + ADAM_EPSILON);
            }
        },
    );
    [weight, mean, square].map(Buffer::into_tensor)
}
