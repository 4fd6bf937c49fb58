//! The fixed feature map in front of a learned projection.

use ndarray::{CowArray, Ix2, s};
use serde::{Deserialize, Serialize};
use transom_fuzzy::Antecedents;
use transom_learn::kernel::Kernel;
use transom_linalg::{Matrix, View, gram, matmul, matmul_into, rows, sum_blocks};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lift {
    Identity,
    Kernel(Kernel),
    /// The features of TSK fuzzy rules.
    Rules(Antecedents),
}

impl Lift {
    pub fn apply<'a>(&self, data: View<'a>) -> CowArray<'a, f64, Ix2> {
        match self {
            Self::Identity => data.into(),
            Self::Kernel(kernel) => kernel.apply(data).into(),
            Self::Rules(rules) => rules.features(data).into(),
        }
    }

    /// The Gram matrix of the lifted rows, given `narrow` rows that have the inner products of `data`.
    pub(crate) fn gram(&self, data: View, narrow: View) -> Matrix {
        match self {
            Self::Rules(rules) => rules.gram(data, narrow),
            _ => gram(self.apply(data).t()),
        }
    }

    /// The length of a lifted row of this many features.
    pub fn width(&self, features: usize) -> usize {
        match self {
            Self::Identity => features,
            Self::Kernel(kernel) => kernel.landmarks.nrows(),
            Self::Rules(rules) => rules.width(),
        }
    }

    /// Whether it can take rows of this many features.
    pub fn fits(&self, features: usize) -> bool {
        match self {
            Self::Identity => true,
            Self::Kernel(kernel) => kernel.landmarks.ncols() == features && !kernel.landmarks.is_empty(),
            Self::Rules(rules) => rules.fits(features),
        }
    }

    /// The transpose of the lifted rows times `weights`, a block at a time.
    pub(crate) fn transposed_times(&self, data: View, weights: View) -> Matrix {
        if matches!(self, Self::Identity) {
            return matmul(data.t(), weights);
        }
        // Each block passes over the whole sum, so it needs rows enough to be worth that.
        let block = 128.max(8 * weights.ncols());
        sum_blocks(data.nrows(), block, (self.width(data.ncols()), weights.ncols()), |range, sum| {
            let (data, weights) = (data.slice(s![range.clone(), ..]), weights.slice(s![range, ..]));
            match self.long_rules(weights) {
                Some(rules) => rules.add_contraction(sum, data, weights),
                None => matmul_into(sum.view_mut(), self.apply(data).t(), weights, 1.0),
            }
        })
    }

    /// The lifted rows times `weights`, a block at a time.
    pub(crate) fn times(&self, data: View, weights: View) -> Matrix {
        if matches!(self, Self::Identity) {
            return matmul(data, weights);
        }
        rows::map_blocks(data, weights.ncols(), |block, mut out| match self.long_rules(weights) {
            Some(rules) => out.assign(&rules.outputs(block, weights)),
            None => matmul_into(out, self.apply(block).view(), weights, 1.0),
        })
    }

    /// The rules, if their features would cost more to make than to apply their strengths to a product with `weights`.
    fn long_rules(&self, weights: View) -> Option<&Antecedents> {
        match self {
            Self::Rules(rules) if rules.centers.ncols() > 4 * weights.ncols() => Some(rules),
            _ => None,
        }
    }
}
