//! ResNet, as a frozen front and any number of tuned last blocks.
//!
//! Batch norms keep their pretrained statistics. A frozen layer has its norm folded into its weights. A tuned
//! layer keeps the norm's factor apart as a fixed `gain`, so that its weights train at their own scale.

use serde::{Deserialize, Serialize};
use transom_core::photo;
use transom_linalg::View;

use crate::ops::{self, Filter, Grid, Window};
use crate::tensor::{self, Tensor};
use crate::weights::{Parameter, Role, Start, Weights};

/// The mean and deviation of each colour in ImageNet.
pub const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
pub const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
const STEM_POOL: Window = Window::square(3, 2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResNet {
    /// The stem's channels.
    pub width: usize,
    /// Blocks of three convolutions, as in ResNet-50, or of two, as in ResNet-18.
    pub bottleneck: bool,
    /// The blocks in each stage.
    pub depths: [usize; 4],
    /// How many of the last blocks are tuned.
    pub tuned: usize,
}

/// A convolution and its batch norm, under their names in torchvision and timm.
pub struct Layer {
    pub name: String,
    pub norm: String,
    pub window: Window,
    pub inputs: usize,
    pub outputs: usize,
    pub tuned: bool,
}

impl Layer {
    fn filter(&self, weights: &Weights) -> Filter {
        let mut weight = weights.get(&self.name, "weight");
        if self.tuned {
            weight = weight * weights.get(&self.name, "gain");
        }
        Filter { bias: Some(weights.get(&self.name, "bias")), relu: true, ..Filter::new(self.window, weight) }
    }
}

struct Block {
    /// The size of its input.
    grid: Grid,
    path: Vec<Layer>,
    projection: Option<Layer>,
}

impl Block {
    fn forward(&self, weights: &Weights, mut maps: Tensor) -> (Tensor, Grid) {
        let mut shortcut = Some(match &self.projection {
            Some(layer) => {
                ops::convolve(maps.clone(), self.grid, Filter { relu: false, ..layer.filter(weights) })
            }
            None => maps.clone(),
        });
        let mut grid = self.grid;
        for (index, layer) in self.path.iter().enumerate() {
            let shortcut = shortcut.take_if(|_| index + 1 == self.path.len());
            maps = ops::convolve(maps, grid, Filter { shortcut, ..layer.filter(weights) });
            grid = layer.window.output(grid);
        }
        (maps, grid)
    }
}

/// The mean of each sample's map over its positions.
fn average(maps: Tensor, grid: Grid) -> Tensor {
    let [rows, channels] = maps.dims();
    maps.reshape([rows / grid.positions(), grid.positions(), channels]).mean_dim(1).flatten(0, 1)
}

impl ResNet {
    pub fn block_count(self) -> usize {
        self.depths.iter().sum()
    }

    /// The number of features.
    pub fn outputs(self) -> usize {
        self.width * if self.bottleneck { 32 } else { 8 }
    }

    /// Whether the sizes are ones that a ResNet can have, so that the other methods are safe to call.
    pub fn is_sound(self) -> bool {
        (1..=1024).contains(&self.width)
            && self.depths.iter().all(|depth| (1..=100).contains(depth))
            && self.tuned <= self.block_count()
    }

    fn stem(self) -> Layer {
        let window = Window::square(7, 2);
        Layer {
            name: "conv1".into(),
            norm: "bn1".into(),
            window,
            inputs: 3,
            outputs: self.width,
            tuned: false,
        }
    }

    fn blocks(self) -> Vec<Block> {
        let (mut blocks, mut inputs, mut grid) = (Vec::new(), self.width, Grid::square(photo::SIDE / 4));
        for (stage, index) in
            (0..4).flat_map(|stage| (0..self.depths[stage]).map(move |index| (stage, index)))
        {
            let (inner, stride) = (self.width << stage, if stage > 0 && index == 0 { 2 } else { 1 });
            let outputs = if self.bottleneck { 4 * inner } else { inner };
            let tuned = blocks.len() + self.tuned >= self.block_count();
            let layer = |name: &str, norm: &str, (size, stride, inputs, outputs)| {
                let [name, norm] = [name, norm].map(|part| format!("layer{}.{index}.{part}", stage + 1));
                Layer { name, norm, window: Window::square(size, stride), inputs, outputs, tuned }
            };
            let sizes = if self.bottleneck {
                vec![(1, 1, inputs, inner), (3, stride, inner, inner), (1, 1, inner, outputs)]
            } else {
                vec![(3, stride, inputs, inner), (3, 1, inner, outputs)]
            };
            let path =
                (1..).zip(sizes).map(|(n, sizes)| layer(&format!("conv{n}"), &format!("bn{n}"), sizes));
            let projection = (inputs != outputs)
                .then(|| layer("downsample.0", "downsample.1", (1, stride, inputs, outputs)));
            blocks.push(Block { grid, path: path.collect(), projection });
            (inputs, grid) = (outputs, Window::square(1, stride).output(grid));
        }
        blocks
    }

    pub fn layers(self) -> impl Iterator<Item = Layer> {
        let in_blocks =
            self.blocks().into_iter().flat_map(|block| block.path.into_iter().chain(block.projection));
        std::iter::once(self.stem()).chain(in_blocks)
    }

    pub fn parameters(self) -> Vec<Parameter> {
        let declare = |layer: Layer| {
            let part = |part, rows, role| {
                Parameter::new(&layer.name, part, [rows, layer.outputs], Start::Pretrained, role)
            };
            let role = if layer.tuned { Role::Tuned } else { Role::Fixed };
            let gain = layer.tuned.then(|| part("gain", 1, Role::Fixed));
            [part("weight", layer.window.taps() * layer.inputs, role), part("bias", 1, role)]
                .into_iter()
                .chain(gain)
        };
        self.layers().flat_map(declare).collect()
    }

    /// The values that [`Self::frozen`] gives for each photo.
    pub fn frozen_width(self) -> usize {
        let first_tuned = self.blocks().into_iter().nth(self.block_count() - self.tuned);
        first_tuned.map_or(self.outputs(), |block| block.grid.positions() * block.path[0].inputs)
    }

    /// A row for each photo: the map that enters the first tuned block, or the features if none is tuned.
    pub fn frozen(self, weights: &Weights, photos: View) -> Tensor {
        let mut colours = Vec::with_capacity(6 * photos.len());
        let gain = DEVIATION.map(|deviation| 1.0 / (255.0 * deviation));
        for pair in photos.iter().map(|&number| photo::unpack(number)) {
            colours
                .extend([0, 1, 2, 3, 4, 5].map(|i| (f32::from(pair[i]) - 255.0 * MEAN[i % 3]) * gain[i % 3]));
        }
        let (stem, mut grid) = (self.stem(), Grid::square(photo::SIDE));
        let mut maps =
            tensor::from_values(colours, [photos.nrows() * grid.positions(), 3], &weights.device());
        maps = ops::max_pool(
            &ops::convolve(maps, grid, stem.filter(weights)),
            stem.window.output(grid),
            STEM_POOL,
        );
        for block in &self.blocks()[..self.block_count() - self.tuned] {
            (maps, grid) = block.forward(weights, maps);
        }
        if self.tuned == 0 {
            average(maps, grid)
        } else {
            maps.reshape([photos.nrows(), self.frozen_width()])
        }
    }

    /// The pooled map of each tuned block, from what [`Self::frozen`] gave.
    pub fn tuned(self, weights: &Weights, mut maps: Tensor) -> Vec<Tensor> {
        let mut pooled = Vec::new();
        for block in &self.blocks()[self.block_count() - self.tuned..] {
            let (output, grid) = block.forward(weights, maps.reshape([-1, block.path[0].inputs as isize]));
            pooled.push(average(output.clone(), grid));
            maps = output;
        }
        pooled
    }
}
