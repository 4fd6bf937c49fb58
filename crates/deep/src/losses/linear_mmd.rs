//! L-MMD: an unbiased estimate of the squared MMD, in time linear in two batches of unequal size.

use burn_tensor::{Int, TensorData};

use super::discrepancy::{NARROWEST, gaussians};
use crate::tensor::{self, Loss, Tensor};

/// The pairs of rows whose kernel values make up the estimate, and the weight of each.
///
/// The first batch is cut into twos, and the second is dealt evenly among them. Each such group gives an
/// unbiased estimate from its own two, a ring of neighbours among the dealt rows, and all pairs across.
pub struct Pairs {
    ends: [Vec<i64>; 2],
    weights: Vec<f32>,
}

impl Pairs {
    /// For `first` rows with `second` rows stacked below them. Each batch has at least two.
    pub fn new(first: usize, second: usize) -> Self {
        let groups = first.min(second) / 2;
        let mut pairs = Self { ends: [Vec::new(), Vec::new()], weights: Vec::new() };
        let mut add = |a: usize, b: usize, weight: f32| {
            pairs.ends[0].push(a as i64);
            pairs.ends[1].push(b as i64);
            pairs.weights.push(weight / groups as f32);
        };
        for group in 0..groups {
            let dealt = first + group * second / groups..first + (group + 1) * second / groups;
            let share = 1.0 / dealt.len() as f32;
            add(2 * group, 2 * group + 1, 1.0);
            for row in dealt.clone() {
                add(row, if row + 1 < dealt.end { row + 1 } else { dealt.start }, share);
                add(row, 2 * group, -share);
                add(row, 2 * group + 1, -share);
            }
        }
        pairs
    }

    /// A column with the squared distance of each pair.
    pub fn squared_distances(&self, stacked: &Tensor) -> Tensor {
        let [a, b] = self.ends.each_ref().map(|rows| {
            let rows = TensorData::new(rows.clone(), [rows.len()]);
            stacked.clone().select(0, burn_tensor::Tensor::<1, Int>::from_data(rows, &stacked.device()))
        });
        (a - b).square().sum_dim(1)
    }

    pub fn estimate(&self, squared_distances: Tensor, bandwidth: f64) -> Loss {
        let weights =
            tensor::from_values(self.weights.clone(), squared_distances.dims(), &squared_distances.device());
        (gaussians(squared_distances, &[bandwidth]) * weights).sum()
    }
}

/// The bandwidth by the median rule.
pub fn median(squared_distances: &Tensor) -> f64 {
    let mut values = tensor::values(squared_distances);
    let middle = values.len() / 2;
    f64::from(*values.select_nth_unstable_by(middle, f32::total_cmp).1).max(NARROWEST)
}
