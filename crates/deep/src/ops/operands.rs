//! What the heavy operations take besides their tensors.

use std::ops::Range;

use crate::tensor::Tensor;

/// Added to a variance before normalising by it.
pub const EPSILON: f32 = 1e-5;
/// SGD's momentum, and the decay of Adam's mean.
pub const MOMENTUM: f32 = 0.9;
pub const ADAM_SQUARES: f32 = 0.999;
pub const ADAM_EPSILON: f32 = 1e-8;

/// The size of one sample's feature map. A signal's has a height of 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    pub height: usize,
    pub width: usize,
}

impl Grid {
    pub const fn line(width: usize) -> Self {
        Self { height: 1, width }
    }

    pub const fn square(side: usize) -> Self {
        Self { height: side, width: side }
    }

    pub fn positions(self) -> usize {
        self.height * self.width
    }
}

/// How a filter slides over a map. Pairs are height, then width.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: usize,
    pub padding: [usize; 2],
}

impl Window {
    /// Along a signal, without padding.
    pub const fn line(size: usize) -> Self {
        Self { size: [1, size], stride: 1, padding: [0, 0] }
    }

    /// Over a photo, padded so that only the stride shrinks the map.
    pub const fn square(size: usize, stride: usize) -> Self {
        Self { size: [size; 2], stride, padding: [size / 2; 2] }
    }

    pub fn taps(self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn output(self, grid: Grid) -> Grid {
        let along =
            |axis: usize, length| (length + 2 * self.padding[axis] - self.size[axis]) / self.stride + 1;
        Grid { height: along(0, grid.height), width: along(1, grid.width) }
    }
}

/// A convolution, and what is done to its result: adding a bias and a shortcut, and then ReLU.
#[derive(Clone)]
pub struct Filter {
    pub window: Window,
    /// A row for each tap and input channel, channels fastest; a column for each output channel.
    pub weight: Tensor,
    pub bias: Option<Tensor>,
    pub shortcut: Option<Tensor>,
    pub relu: bool,
}

impl Filter {
    pub fn new(window: Window, weight: Tensor) -> Self {
        Self { window, weight, bias: None, shortcut: None, relu: false }
    }
}

/// Max-pooling along signals of `length` positions.
#[derive(Debug, Clone, Copy)]
pub struct Pooling {
    pub length: usize,
    pub pool: Pool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    /// Runs of this many positions. Those left over are dropped.
    Runs(usize),
    /// This many runs that cover the signal, overlapping by at most one position.
    Adaptive(usize),
}

impl Pooling {
    pub const NONE: Self = Self { length: 1, pool: Pool::Runs(1) };

    pub fn is_identity(self) -> bool {
        self.pool == Pool::Runs(1)
    }

    pub fn outputs(self) -> usize {
        match self.pool {
            Pool::Runs(size) => self.length / size,
            Pool::Adaptive(count) => count,
        }
    }

    /// The positions behind each output.
    pub fn segments(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.outputs()).map(move |i| match self.pool {
            Pool::Runs(size) => i * size..(i + 1) * size,
            Pool::Adaptive(count) => i * self.length / count..((i + 1) * self.length).div_ceil(count),
        })
    }
}

/// What batch normalisation takes for each channel's mean and variance.
#[derive(Clone, Copy)]
pub enum Statistics<'a> {
    /// Those of the batch, cut into this many equal parts that are each normalised by their own.
    Batch { parts: usize },
    /// A row of means and a row of variances.
    Stored(&'a Tensor),
}

#[derive(Debug, Clone, Copy)]
pub struct Update {
    pub rate: f32,
    /// The share of each weight that is added to its gradient.
    pub decay: f32,
}
