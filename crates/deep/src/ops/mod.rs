//! The heavy operations. Each has a kernel in [`crate::cpu`], and for other devices a [`portable`] form made of
//! burn's own operations, which is also what the kernels are tested against.

pub mod operands;
mod portable;
#[cfg(test)]
mod tests;

pub use operands::*;

use crate::cpu;
use crate::tensor::Tensor;

pub fn convolve(maps: Tensor, grid: Grid, filter: Filter) -> Tensor {
    if cpu::holds(&maps) {
        cpu::convolution::convolve(maps, grid, filter)
    } else {
        portable::convolve(maps, grid, filter)
    }
}

/// A dense layer: a convolution of maps that have one position.
pub fn dense(rows: Tensor, weight: Tensor, bias: Option<Tensor>, relu: bool) -> Tensor {
    convolve(rows, Grid::line(1), Filter { bias, relu, ..Filter::new(Window::line(1), weight) })
}

/// The largest value in each window of frozen maps that have no negative value.
pub fn max_pool(maps: &Tensor, grid: Grid, window: Window) -> Tensor {
    if cpu::holds(maps) {
        cpu::convolution::max_pool(maps, grid, window)
    } else {
        portable::max_pool(maps, grid, window)
    }
}

/// Batch normalisation, ReLU and pooling. Also returns each part's row of means and row of variances.
pub fn normalize(
    maps: Tensor,
    scale: Tensor,
    shift: Tensor,
    statistics: Statistics,
    pooling: Pooling,
) -> (Tensor, Tensor) {
    let normalize = if cpu::holds(&maps) { cpu::norm::normalize } else { portable::normalize };
    normalize(maps, scale, shift, statistics, pooling)
}

/// A step of SGD on a weight and its velocity.
pub fn sgd(state: [Tensor; 2], gradient: &Tensor, update: Update) -> [Tensor; 2] {
    if cpu::holds(gradient) {
        cpu::update::sgd(state, gradient, update)
    } else {
        portable::sgd(state, gradient, update)
    }
}

/// Step number `step`, from 1, of Adam on a weight, the mean of its gradients and the mean of their squares.
pub fn adam(state: [Tensor; 3], gradient: &Tensor, update: Update, step: usize) -> [Tensor; 3] {
    let unbias = |decay: f32| 1.0 / (1.0 - decay.powf(step as f32));
    let adam = if cpu::holds(gradient) { cpu::update::adam } else { portable::adam };
    adam(state, gradient, Update { rate: update.rate * unbias(MOMENTUM), ..update }, unbias(ADAM_SQUARES))
}
