//! The 1-D convolutional backbone for windows of a signal.

use serde::{Deserialize, Serialize};

use super::layers::{Pass, normalized_parameters};
use crate::ops::{self, Filter, Grid, Pool, Pooling, Window};
use crate::tensor::Tensor;
use crate::weights::Parameter;

/// The channels and the positions of the last feature map.
pub const CHANNELS: usize = 128;
pub const POSITIONS: usize = 4;
/// The shortest window that leaves the last pooling a position for each output.
pub const SHORTEST: usize = 32;

/// Each convolution's name, taps, channels and pooling.
const LAYERS: [(&str, usize, usize, Pool); 4] = [
    ("conv1", 15, 16, Pool::Runs(1)),
    ("conv2", 3, 32, Pool::Runs(2)),
    ("conv3", 3, 64, Pool::Runs(1)),
    ("conv4", 3, CHANNELS, Pool::Adaptive(POSITIONS)),
];

/// A row is a window of `length` instants with `channels` values each, channels fastest.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Cnn {
    pub length: usize,
    pub channels: usize,
}

impl Cnn {
    pub fn parameters(self) -> Vec<Parameter> {
        let inputs = std::iter::once(self.channels).chain(LAYERS.map(|layer| layer.2));
        let declare =
            |((name, taps, outputs, _), inputs)| normalized_parameters(name, taps * inputs, outputs);
        LAYERS.into_iter().zip(inputs).flat_map(declare).collect()
    }

    /// Gives each channel of a window a mean of 0 and a deviation of 1. A flat channel becomes zeros.
    pub fn standardize(self, window: &[f64], out: &mut [f32]) {
        for channel in 0..self.channels {
            let values = || window[channel..].iter().step_by(self.channels);
            let mean =
                window[channel] + values().map(|v| v - window[channel]).sum::<f64>() / self.length as f64;
            let deviation = (values().map(|v| (v - mean).powi(2)).sum::<f64>() / self.length as f64).sqrt();
            for (out, value) in out[channel..].iter_mut().step_by(self.channels).zip(values()) {
                *out = if deviation > 0.0 { ((value - mean) / deviation) as f32 } else { 0.0 };
            }
        }
    }

    /// Each window's last feature map, as a row with channels fastest.
    pub fn forward(self, pass: &Pass, windows: Tensor) -> Tensor {
        let (samples, mut length) = (windows.dims()[0], self.length);
        let mut maps = windows.reshape([samples * length, self.channels]);
        for (name, taps, _, pool) in LAYERS {
            let filter = Filter::new(Window::line(taps), pass.weights.get(name, "weight"));
            let pooling = Pooling { length: length + 1 - taps, pool };
            maps = pass.normalize(name, ops::convolve(maps, Grid::line(length), filter), pooling);
            length = pooling.outputs();
        }
        maps.reshape([samples, POSITIONS * CHANNELS])
    }
}
