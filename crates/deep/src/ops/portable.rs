//! The heavy operations in terms of burn's, for any device.

use burn_tensor::activation::relu;
use burn_tensor::module::{conv2d, max_pool2d};
use burn_tensor::ops::{ConvOptions, MaxPoolOptions};

use super::operands::{
    ADAM_EPSILON, ADAM_SQUARES, EPSILON, Filter, Grid, MOMENTUM, Pool, Pooling, Statistics, Update, Window,
};
use crate::tensor::{Tensor, constant};

fn channels_first(maps: Tensor, grid: Grid) -> burn_tensor::Tensor<4> {
    let [rows, channels] = maps.dims();
    maps.reshape([rows / grid.positions(), grid.height, grid.width, channels]).permute([0, 3, 1, 2])
}

fn channels_last(maps: burn_tensor::Tensor<4>) -> Tensor {
    maps.permute([0, 2, 3, 1]).flatten(0, 2)
}

pub fn convolve(maps: Tensor, grid: Grid, filter: Filter) -> Tensor {
    let (window, inputs, outputs) = (filter.window, maps.dims()[1], filter.weight.dims()[1]);
    let product = if window.taps() == 1 && window.stride == 1 {
        maps.matmul(filter.weight)
    } else {
        let weight =
            filter.weight.reshape([window.size[0], window.size[1], inputs, outputs]).permute([3, 2, 0, 1]);
        let options = ConvOptions::new([window.stride; 2], window.padding, [1, 1], 1);
        channels_last(conv2d(channels_first(maps, grid), weight, None, options))
    };
    let sum = [filter.bias, filter.shortcut].into_iter().flatten().fold(product, Tensor::add);
    if filter.relu { relu(sum) } else { sum }
}

pub fn max_pool(maps: &Tensor, grid: Grid, window: Window) -> Tensor {
    let mut options = MaxPoolOptions::new(window.size);
    (options.stride, options.padding) = ([window.stride; 2], window.padding.map(|size| (size, size)));
    channels_last(max_pool2d(channels_first(constant(maps), grid), options))
}

pub fn normalize(
    maps: Tensor,
    scale: Tensor,
    shift: Tensor,
    statistics: Statistics,
    pooling: Pooling,
) -> (Tensor, Tensor) {
    let [rows, channels] = maps.dims();
    let count = if let Statistics::Batch { parts } = statistics { parts } else { 1 };
    let parts = maps.reshape([count, rows / count, channels]);
    let [mean, variance] = match statistics {
        Statistics::Stored(moments) => [0, 1].map(|row| moments.clone().narrow(0, row, 1).unsqueeze()),
        Statistics::Batch { .. } => {
            let mean = parts.clone().mean_dim(1);
            [mean.clone(), (parts.clone() - mean).square().mean_dim(1)]
        }
    };
    let moments = burn_tensor::Tensor::cat(vec![constant(&mean), constant(&variance)], 1).flatten(0, 1);
    let normalized = ((parts - mean) / (variance + EPSILON).sqrt()).reshape([rows, channels]);
    (pool(relu(normalized * scale + shift), pooling), moments)
}

fn pool(maps: Tensor, pooling: Pooling) -> Tensor {
    let [rows, channels] = maps.dims();
    let (samples, outputs) = (rows / pooling.length, pooling.outputs());
    let maps = maps.reshape([samples, pooling.length, channels]);
    let pooled = match pooling.pool {
        Pool::Runs(1) => maps,
        Pool::Runs(size) => {
            maps.narrow(1, 0, outputs * size).reshape([samples * outputs, size, channels]).max_dim(1)
        }
        Pool::Adaptive(_) => {
            let tops = pooling.segments().map(|run| maps.clone().narrow(1, run.start, run.len()).max_dim(1));
            burn_tensor::Tensor::cat(tops.collect(), 1)
        }
    };
    pooled.flatten(0, 1)
}

pub fn sgd(
    [weight, velocity]: [Tensor; 2],
    gradient: &Tensor,
    Update { rate, decay }: Update,
) -> [Tensor; 2] {
    let velocity = velocity * MOMENTUM + gradient.clone() + weight.clone() * decay;
    [weight - velocity.clone() * rate, velocity]
}

pub fn adam(
    [weight, mean, square]: [Tensor; 3],
    gradient: &Tensor,
    update: Update,
    unbias: f32,
) -> [Tensor; 3] {
    let gradient = gradient.clone() + weight.clone() * update.decay;
    let mean = mean * MOMENTUM + gradient.clone() * (1.0 - MOMENTUM);
    let square = square * ADAM_SQUARES + gradient.square() * (1.0 - ADAM_SQUARES);
    let step = mean.clone() * update.rate / ((square.clone() * unbias).sqrt() + ADAM_EPSILON);
    [weight - step, mean, square]
}
