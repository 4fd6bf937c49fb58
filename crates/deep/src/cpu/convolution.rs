//! Convolution, its gradients and max-pooling, on channels-last feature maps.

use std::borrow::Cow;

use rayon::prelude::*;
use transom_linalg::simd::dispatch;

use super::product::{Finish, Gathered, product, strided};
use super::{Buffer, record, zeros};
use crate::ops::operands::{Filter, Grid, Window};
use crate::tensor::Tensor;

/// The windows of a batch of maps as a matrix, with a row for each position and a column for each tap and channel.
struct Patches<'a> {
    values: Cow<'a, [f32]>,
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl<'a> Patches<'a> {
    fn new(maps: &'a [f32], grid: Grid, channels: usize, window: Window) -> Self {
        let [above, beside] = window.padding;
        let padded = Grid { height: grid.height + 2 * above, width: grid.width + 2 * beside };
        Self::unpadded(spread(maps, grid, channels, padded, window.padding, 1), padded, channels, window)
    }

    /// The patches of maps that already have their padding.
    fn unpadded(values: Cow<'a, [f32]>, grid: Grid, channels: usize, window: Window) -> Self {
        let (out, line) = (Window { padding: [0, 0], ..window }.output(grid), grid.width * channels);
        let samples = values.len() / (grid.height * line);
        let mut rows = Vec::with_capacity(samples * out.positions());
        for sample in 0..samples {
            for y in 0..out.height {
                let start = (sample * grid.height + y * window.stride) * line;
                rows.extend((0..out.width).map(|x| start + x * window.stride * channels));
            }
        }
        let mut columns = Vec::with_capacity(window.taps() * channels);
        (0..window.size[0]).for_each(|y| columns.extend(y * line..y * line + window.size[1] * channels));
        Self { values, rows, columns }
    }

    fn matrix(&self) -> Gathered<'_> {
        Gathered::new(&self.values, &self.rows, &self.columns)
    }
}

/// Lays each map onto a larger one of zeros, from `corner` on and `step` positions apart.
fn spread(
    maps: &[f32],
    grid: Grid,
    channels: usize,
    onto: Grid,
    corner: [usize; 2],
    step: usize,
) -> Cow<'_, [f32]> {
    if onto == grid {
        return Cow::Borrowed(maps);
    }
    let line = grid.width * channels;
    let mut out = vec![0.0; maps.len() / grid.positions() * onto.positions()];
    for (index, values) in maps.chunks(line).enumerate() {
        let y = index / grid.height * onto.height + corner[0] + index % grid.height * step;
        let out = &mut out[(y * onto.width + corner[1]) * channels..];
        if step == 1 {
            out[..line].copy_from_slice(values);
        } else {
            for (out, cell) in out.chunks_mut(step * channels).zip(values.chunks(channels)) {
                out[..channels].copy_from_slice(cell);
            }
        }
    }
    Cow::Owned(out)
}

/// The sizes of one convolution.
#[derive(Clone, Copy)]
struct Shape {
    grid: Grid,
    window: Window,
    inputs: usize,
    outputs: usize,
}

impl Shape {
    fn depth(self) -> usize {
        self.window.taps() * self.inputs
    }

    /// The values of input and of output in one piece of work: few enough to stay in the cache, and enough
    /// to pay for packing the weights.
    fn piece(self) -> (usize, usize) {
        let positions = self.window.output(self.grid).positions();
        let samples = (4 * self.depth()).max(1000).div_ceil(positions);
        (samples * self.grid.positions() * self.inputs, samples * positions * self.outputs)
    }

    fn forward(self, maps: &[f32], weight: &[f32], finish: Finish) -> Buffer {
        let samples = maps.len() / (self.grid.positions() * self.inputs);
        let (rows, (read, written)) = (samples * self.window.output(self.grid).positions(), self.piece());
        let (weight_rows, weight_columns) = (strided(self.depth(), self.outputs), strided(self.outputs, 1));
        let weight = Gathered::new(weight, &weight_rows, &weight_columns);
        let mut out = zeros(rows * self.outputs);
        out.par_chunks_mut(written).zip(maps.par_chunks(read)).enumerate().for_each(
            |(piece, (out, maps))| {
                let finish =
                    Finish { shortcut: finish.shortcut.map(|all| &all[piece * written..]), ..finish };
                product(
                    out,
                    Patches::new(maps, self.grid, self.inputs, self.window).matrix(),
                    weight,
                    finish,
                );
            },
        );
        Buffer::new(out, [rows, self.outputs])
    }

    /// The patches, transposed, times the gradient.
    fn weight_gradient(self, maps: &[f32], gradient: &[f32]) -> Buffer {
        let (read, written) = self.piece();
        let pieces = maps.par_chunks(read).zip(gradient.par_chunks(written)).map(|(maps, gradient)| {
            let patches = Patches::new(maps, self.grid, self.inputs, self.window);
            let (rows, columns) = (strided(patches.rows.len(), self.outputs), strided(self.outputs, 1));
            let (gradient, mut out) =
                (Gathered::new(gradient, &rows, &columns), zeros(self.depth() * self.outputs));
            product(&mut out, patches.matrix().transposed(), gradient, Finish::default());
            out
        });
        let mut pieces: Vec<Vec<f32>> = pieces.collect();
        let mut total = pieces.pop().expect("the batch is not empty");
        pieces.iter().for_each(|piece| add(&mut total, piece));
        Buffer::new(total, [self.depth(), self.outputs])
    }

    /// The gradient, spread out by the stride, convolved with the mirrored and transposed weights.
    fn input_gradient(self, gradient: &[f32], weight: &[f32]) -> Buffer {
        let (Self { grid, window, inputs, outputs }, (read, written)) = (self, self.piece());
        let onto = Grid { height: grid.height + window.size[0] - 1, width: grid.width + window.size[1] - 1 };
        let corner = [0, 1].map(|axis| window.size[axis] - 1 - window.padding[axis]);
        let mirrored = (0..window.taps()).rev().map(|tap| tap * inputs * outputs);
        let weight_rows: Vec<usize> = mirrored.flat_map(|start| start..start + outputs).collect();
        let weight_columns = strided(inputs, outputs);
        let weight = Gathered::new(weight, &weight_rows, &weight_columns);
        let rows = gradient.len() / (window.output(grid).positions() * outputs) * grid.positions();
        let mut out = zeros(rows * inputs);
        out.par_chunks_mut(read).zip(gradient.par_chunks(written)).for_each(|(out, gradient)| {
            let gradient = spread(gradient, window.output(grid), outputs, onto, corner, window.stride);
            let patches = Patches::unpadded(gradient, onto, outputs, Window { stride: 1, ..window });
            product(out, patches.matrix(), weight, Finish::default());
        });
        Buffer::new(out, [rows, inputs])
    }
}

#[inline(always)]
fn add(total: &mut [f32], values: &[f32]) {
    total.iter_mut().zip(values).for_each(|(total, value)| *total += value);
}

pub fn convolve(maps: Tensor, grid: Grid, filter: Filter) -> Tensor {
    let (input, weight) = (Buffer::of(&maps), Buffer::of(&filter.weight));
    let (bias, shortcut) = (filter.bias.as_ref().map(Buffer::of), filter.shortcut.as_ref().map(Buffer::of));
    let shape = Shape { grid, window: filter.window, inputs: input.columns(), outputs: weight.columns() };
    let finish = Finish { bias: bias.as_deref(), shortcut: shortcut.as_deref(), relu: filter.relu };
    let output = shape.forward(&input, &weight, finish);
    let rectified = filter.relu.then(|| output.clone());
    let or_constant = |part: Option<Tensor>| part.unwrap_or_else(|| weight.clone().into_tensor());
    let parts = [maps, filter.weight, or_constant(filter.bias), or_constant(filter.shortcut)];
    record(parts, output, move |mut gradient, [to_maps, to_weight, to_bias, to_shortcut]| {
        if let Some(output) = &rectified {
            let cells = gradient.values_mut().iter_mut().zip(output.iter());
            dispatch(|| cells.for_each(|(cell, &output)| *cell = if output > 0.0 { *cell } else { 0.0 }));
        }
        let column_sums = || {
            let mut sums = vec![0.0; shape.outputs];
            gradient.chunks(shape.outputs).for_each(|row| add(&mut sums, row));
            Buffer::new(sums, [1, shape.outputs])
        };
        let (to_maps, to_weight) = rayon::join(
            || to_maps.then(|| shape.input_gradient(&gradient, &weight)),
            || to_weight.then(|| shape.weight_gradient(&input, &gradient)),
        );
        [to_maps, to_weight, to_bias.then(column_sums), to_shortcut.then(|| gradient.clone())]
    })
}

/// The largest value in each window of maps that have no negative value. No gradient flows through it.
pub fn max_pool(maps: &Tensor, grid: Grid, window: Window) -> Tensor {
    let maps = Buffer::of(maps);
    let channels = maps.columns();
    let patches = Patches::new(&maps, grid, channels, window);
    let mut out = vec![0.0f32; patches.rows.len() * channels];
    for (out, row) in out.chunks_mut(channels).zip(&patches.rows) {
        for tap in patches.columns.iter().step_by(channels) {
            let cells = out.iter_mut().zip(&patches.values[row + tap..]);
            cells.for_each(|(top, &value)| *top = if value > *top { value } else { *top });
        }
    }
    Buffer::new(out, [patches.rows.len(), channels]).into_tensor()
}
