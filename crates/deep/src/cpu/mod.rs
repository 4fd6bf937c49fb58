//! Kernels for the operations that take nearly all of the time on a CPU, and their way into burn's autodiff.
//!
//! Each result is summed in an order that its shape alone decides, so every thread count gives the same bits.

pub mod convolution;
pub mod norm;
mod product;
pub mod update;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use burn_dispatch::backends::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn_dispatch::backends::autodiff::grads::Gradients;
use burn_dispatch::backends::autodiff::ops::{Backward, Ops, OpsKind};
use burn_dispatch::backends::flex::FlexTensor;
use burn_dispatch::backends::{Autodiff, Flex};
use burn_tensor::{Device, TensorData};
use rayon::prelude::*;

use crate::tensor::{Tensor, constant};

pub fn holds(tensor: &Tensor) -> bool {
    tensor.device().without_autodiff() == Device::flex()
}

/// Zeros, written by all threads if they are many. For large maps this is a good part of a step.
fn zeros(count: usize) -> Vec<f32> {
    rayon::iter::repeat_n(0.0, count).with_min_len(1 << 17).collect()
}

/// A tensor's row-major values in main memory. Clones share them.
#[derive(Debug, Clone)]
pub struct Buffer(FlexTensor);

impl Buffer {
    pub fn new(values: Vec<f32>, shape: [usize; 2]) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub fn of(tensor: &Tensor) -> Self {
        Self::take(constant(tensor))
    }

    /// Like [`Self::of`], but the values can then be changed in place if nothing else holds them.
    fn take(tensor: Tensor) -> Self {
        Self::contiguous(tensor.try_into_primitive::<Flex>().expect("the tensor is on the CPU"))
    }

    fn contiguous(tensor: FlexTensor) -> Self {
        Self(tensor.to_contiguous())
    }

    pub fn shape(&self) -> [usize; 2] {
        let shape = self.0.layout().shape();
        [shape[0], shape[1]]
    }

    pub fn columns(&self) -> usize {
        self.shape()[1]
    }

    fn values_mut(&mut self) -> &mut [f32] {
        self.0.storage_mut()
    }

    pub fn into_tensor(self) -> Tensor {
        Tensor::from_primitive::<Flex>(self.0)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.storage()
    }
}

/// Given the output's gradient and which inputs need one, the gradients of at least those inputs.
type Derivative<const N: usize> = Arc<dyn Fn(Buffer, [bool; N]) -> [Option<Buffer>; N] + Send + Sync>;

#[derive(Clone)]
struct Recorded<const N: usize>(Derivative<N>);

impl<const N: usize> fmt::Debug for Recorded<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a CPU kernel")
    }
}

impl<const N: usize> Backward<Flex, N> for Recorded<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Buffer::contiguous(gradients.consume::<Flex>(&ops.node));
        let results = self.0(gradient, ops.parents.each_ref().map(Option::is_some));
        for (parent, result) in ops.parents.iter().zip(results) {
            if let (Some(parent), Some(result)) = (parent, result) {
                gradients.register::<Flex>(parent.id, result.0);
            }
        }
    }
}

/// Makes `output` a differentiable function of `inputs`.
fn record<const N: usize>(
    inputs: [Tensor; N],
    output: Buffer,
    derivative: impl Fn(Buffer, [bool; N]) -> [Option<Buffer>; N] + Send + Sync + 'static,
) -> Tensor {
    if !inputs.iter().any(Tensor::is_tracked) {
        return output.into_tensor();
    }
    let nodes = inputs.map(|input| {
        input.autodiff().try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU").node()
    });
    let step = Recorded(Arc::new(derivative)).prepare::<NoCheckpointing>(nodes).compute_bound();
    Tensor::from_primitive::<Autodiff<Flex>>(match step.stateful() {
        OpsKind::Tracked(step) => step.finish((), output.0),
        OpsKind::UnTracked(step) => step.finish(output.0),
    })
}
