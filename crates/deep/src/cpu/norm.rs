//! Batch normalisation, ReLU and max-pooling as one operation, in two passes forward and two backward.

use std::ops::Range;

use rayon::prelude::*;
use transom_linalg::simd::dispatch;

use super::{Buffer, record, zeros};
use crate::ops::operands::{EPSILON, Pooling, Statistics};
use crate::tensor::Tensor;

/// About how many values make one piece of parallel work.
const PIECE: usize = 1 << 16;

/// For each channel, the totals of the two terms that `add` accumulates from a row of each matrix.
fn totals(
    [a, b]: [&[f32]; 2],
    channels: usize,
    add: impl Fn(&mut [f32], &mut [f32], &[f32], &[f32]) + Sync,
) -> Vec<(f64, f64)> {
    let piece = PIECE.next_multiple_of(channels);
    let pieces = a.par_chunks(piece).zip(b.par_chunks(piece)).map(|(a, b)| {
        let (mut first, mut second) = (vec![0.0; channels], vec![0.0; channels]);
        dispatch(
            #[inline(always)]
            || {
                for (a, b) in a.chunks_exact(channels).zip(b.chunks_exact(channels)) {
                    add(&mut first, &mut second, a, b);
                }
            },
        );
        (first, second)
    });
    let pieces: Vec<_> = pieces.collect();
    let total =
        |c: usize| pieces.iter().fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x[c] as f64, sum.1 + y[c] as f64));
    (0..channels).map(total).collect()
}

/// The mean of each channel, and then each one's variance.
fn moments(maps: &[f32], channels: usize) -> Vec<f32> {
    // Measuring from the first row keeps a large mean from swamping the variance.
    let (pivot, count) = (&maps[..channels], (maps.len() / channels) as f64);
    let totals = totals(
        [maps, maps],
        channels,
        #[inline(always)]
        |sums, squares, row, _| {
            for (((sum, square), value), pivot) in sums.iter_mut().zip(squares).zip(row).zip(pivot) {
                *sum += value - pivot;
                *square += (value - pivot) * (value - pivot);
            }
        },
    );
    let means = totals.iter().zip(pivot).map(|((sum, _), pivot)| pivot + (sum / count) as f32);
    let variances = totals.iter().map(|(sum, square)| (square / count - (sum / count).powi(2)).abs() as f32);
    means.chain(variances).collect()
}

/// The normalisation of one part of a batch: `slope · value + intercept` in each channel.
struct Part {
    mean: Vec<f32>,
    inverse_deviation: Vec<f32>,
    slope: Vec<f32>,
    intercept: Vec<f32>,
    /// The rows of one sample, and those of them that each output row pools.
    length: usize,
    segments: Vec<Range<usize>>,
}

impl Part {
    fn new(moments: &[f32], scale: &[f32], shift: &[f32], pooling: Pooling) -> Self {
        let (mean, variance) = moments.split_at(scale.len());
        let inverse_deviation: Vec<f32> = variance.iter().map(|v| 1.0 / (v + EPSILON).sqrt()).collect();
        let slope: Vec<f32> = scale.iter().zip(&inverse_deviation).map(|(a, b)| a * b).collect();
        let intercept = (0..scale.len()).map(|c| shift[c] - slope[c] * mean[c]).collect();
        let (length, segments) = (pooling.length, pooling.segments().collect());
        Self { mean: mean.to_vec(), inverse_deviation, slope, intercept, length, segments }
    }

    /// The values in a piece of whole samples, before and after pooling.
    fn piece(&self) -> (usize, usize) {
        let row = self.slope.len() * PIECE.div_ceil(self.length * self.slope.len());
        (row * self.length, row * self.segments.len())
    }

    /// The values of a piece that each output row pools, in order and without end.
    #[inline(always)]
    fn pooled(&self) -> impl Iterator<Item = Range<usize>> {
        let channels = self.slope.len();
        (0..).step_by(self.length).flat_map(move |start| {
            self.segments
                .iter()
                .map(move |rows| (start + rows.start) * channels..(start + rows.end) * channels)
        })
    }

    /// Writes each segment's input that is largest once normalised.
    fn pick(&self, maps: &[f32], winners: &mut [f32]) {
        let (channels, (read, written)) = (self.slope.len(), self.piece());
        winners.par_chunks_mut(written).zip(maps.par_chunks(read)).for_each(|(winners, maps)| {
            dispatch(
                #[inline(always)]
                || {
                    for (cells, winners) in self.pooled().zip(winners.chunks_exact_mut(channels)) {
                        let (first, rest) = maps[cells].split_at(channels);
                        winners.copy_from_slice(first);
                        for row in rest.chunks_exact(channels) {
                            for ((winner, &value), slope) in winners.iter_mut().zip(row).zip(&self.slope) {
                                *winner = if (value - *winner) * slope > 0.0 { value } else { *winner };
                            }
                        }
                    }
                },
            );
        });
    }

    fn activate(&self, winners: &[f32], out: &mut [f32]) {
        let piece = self.piece().1;
        out.par_chunks_mut(piece).zip(winners.par_chunks(piece)).for_each(|(out, winners)| {
            dispatch(
                #[inline(always)]
                || affine(out, winners, &self.slope, &self.intercept, 0.0),
            );
        });
    }

    /// Each channel's slope, and what is left of an output row's `gradient` below the ReLU.
    #[inline(always)]
    fn passed(&self, winners: &[f32], gradient: &[f32]) -> impl Iterator<Item = (f32, f32)> {
        let cells = self.slope.iter().zip(&self.intercept).zip(winners).zip(gradient);
        cells.map(|(((&slope, intercept), winner), &gradient)| {
            (slope, if slope * winner + intercept > 0.0 { gradient } else { 0.0 })
        })
    }

    /// The gradient of each channel's shift and scale.
    fn parameter_gradients(&self, winners: &[f32], gradient: &[f32]) -> Vec<(f64, f64)> {
        let totals = totals(
            [winners, gradient],
            self.slope.len(),
            #[inline(always)]
            |shift, scale, winners, gradient| {
                let cells = shift.iter_mut().zip(scale).zip(winners.iter().zip(&self.mean));
                for (((shift, scale), (winner, mean)), (_, passed)) in
                    cells.zip(self.passed(winners, gradient))
                {
                    *shift += passed;
                    *scale += passed * (winner - mean);
                }
            },
        );
        totals
            .iter()
            .zip(&self.inverse_deviation)
            .map(|(total, &by)| (total.0, total.1 * by as f64))
            .collect()
    }

    /// Every input moves the batch's mean and variance; the first winner of each segment also moves an output.
    fn input_gradient(&self, [maps, winners, gradient]: [&[f32]; 3], totals: &[(f64, f64)], out: &mut [f32]) {
        let (n, (read, written)) = (self.slope.len(), self.piece());
        let share = |c: usize, total: f64| -self.slope[c] * (total * n as f64 / maps.len() as f64) as f32;
        let by_value: Vec<f32> = (0..n).map(|c| share(c, totals[c].1) * self.inverse_deviation[c]).collect();
        let offset: Vec<f32> = (0..n).map(|c| share(c, totals[c].0) - by_value[c] * self.mean[c]).collect();
        let pooled = winners.par_chunks(written).zip(gradient.par_chunks(written));
        out.par_chunks_mut(read).zip(maps.par_chunks(read)).zip(pooled).for_each(|((out, maps), pooled)| {
            dispatch(
                #[inline(always)]
                || {
                    affine(out, maps, &by_value, &offset, f32::NEG_INFINITY);
                    let (mut owed, rows) =
                        (vec![0.0; n], pooled.0.chunks_exact(n).zip(pooled.1.chunks_exact(n)));
                    for (cells, (winners, gradient)) in self.pooled().zip(rows) {
                        for (owed, (slope, passed)) in owed.iter_mut().zip(self.passed(winners, gradient)) {
                            *owed = slope * passed;
                        }
                        for start in cells.step_by(n) {
                            pay(&mut out[start..start + n], &maps[start..], winners, &mut owed);
                        }
                    }
                },
            );
        });
    }
}

/// Writes `slope · value + intercept` by channel, but no less than `floor`. NaN stays NaN.
#[inline(always)]
fn affine(out: &mut [f32], values: &[f32], slope: &[f32], intercept: &[f32], floor: f32) {
    for (out, row) in out.chunks_exact_mut(slope.len()).zip(values.chunks_exact(slope.len())) {
        for (((out, value), slope), intercept) in out.iter_mut().zip(row).zip(slope).zip(intercept) {
            let value = slope * value + intercept;
            *out = if value < floor { floor } else { value };
        }
    }
}

/// Moves what is `owed` to `out` in the channels where `row` has the winning value.
#[inline(always)]
fn pay(out: &mut [f32], row: &[f32], winners: &[f32], owed: &mut [f32]) {
    for (((out, value), winner), owed) in out.iter_mut().zip(row).zip(winners).zip(owed) {
        let paid = *owed * f32::from(value == winner);
        *out += paid;
        *owed -= paid;
    }
}

pub fn normalize(
    maps: Tensor,
    scale: Tensor,
    shift: Tensor,
    statistics: Statistics,
    pooling: Pooling,
) -> (Tensor, Tensor) {
    let (input, channels) = (Buffer::of(&maps), scale.dims()[1]);
    let (moments, measured) = match statistics {
        Statistics::Stored(moments) => (Buffer::of(moments), false),
        Statistics::Batch { parts } => {
            let values = input.chunks(input.len() / parts).flat_map(|part| moments(part, channels)).collect();
            (Buffer::new(values, [2 * parts, channels]), true)
        }
    };
    let (scales, shifts) = (Buffer::of(&scale), Buffer::of(&shift));
    let parts: Vec<Part> =
        moments.chunks(2 * channels).map(|part| Part::new(part, &scales, &shifts, pooling)).collect();
    let shape = [input.shape()[0] / pooling.length * pooling.outputs(), channels];
    let (read, written) = (input.len() / parts.len(), shape[0] * channels / parts.len());
    let each_part = |from: &[f32], work: fn(&Part, &[f32], &mut [f32])| {
        let mut out = zeros(shape[0] * channels);
        for ((part, from), out) in
            parts.iter().zip(from.chunks(from.len() / parts.len())).zip(out.chunks_mut(written))
        {
            work(part, from, out);
        }
        Buffer::new(out, shape)
    };
    let winners = if pooling.is_identity() { input.clone() } else { each_part(&input, Part::pick) };
    let output = each_part(&winners, Part::activate);
    let output = record([maps, scale, shift], output, move |gradient, _| {
        assert!(measured, "training normalises by the batch's statistics");
        let (mut to_maps, mut to_scale, mut to_shift) =
            (zeros(input.len()), vec![0.0; channels], vec![0.0; channels]);
        for (index, (part, out)) in parts.iter().zip(to_maps.chunks_mut(read)).enumerate() {
            let [winners, gradient] = [&winners, &gradient].map(|all| &all[index * written..][..written]);
            let totals = part.parameter_gradients(winners, gradient);
            part.input_gradient([&input[index * read..][..read], winners, gradient], &totals, out);
            for (c, (shift, scale)) in totals.into_iter().enumerate() {
                to_shift[c] += shift as f32;
                to_scale[c] += scale as f32;
            }
        }
        let row = |values| Some(Buffer::new(values, [1, channels]));
        [Some(Buffer::new(to_maps, input.shape())), row(to_scale), row(to_shift)]
    });
    (output, moments.into_tensor())
}
