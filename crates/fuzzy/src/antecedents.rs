//! The IF parts of first-order Takagi–Sugeno–Kang rules, and the features that make their output linear.

use ndarray::{Axis, s};
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, gram, matmul, matmul_into, rows, simd};

use crate::Partition;

/// No rule's variance in a feature falls below this share of the features' mean variance.
const VARIANCE_FLOOR: f64 = 0.01;

/// How a rule's memberships in the single features combine into its strength.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Conjunction {
    /// Their geometric mean, which stays graded with many features.
    Geometric,
    /// Their product, as in the paper.
    Product,
}

transom_core::choices!(Conjunction { Geometric = "geometric", Product = "product" });

/// A rule a row. Its membership in feature `j` is `exp(−((x_j − center_j) / width_j)² / 2)`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Antecedents {
    pub centers: Matrix,
    pub widths: Matrix,
    pub conjunction: Conjunction,
}

impl Antecedents {
    /// A rule per cluster: the membership-weighted mean, and `width` times the weighted variance.
    pub fn fit(data: View, partition: &Partition, width: f64, conjunction: Conjunction) -> Self {
        let mean = rows::mean(data);
        let mut centered = rows::centered(data, &mean);
        let masses = rows::sum_of(partition.memberships.view(), |_, membership| membership);
        let weights = &partition.memberships / &masses.mapv(|mass| mass.max(f64::MIN_POSITIVE));
        let centers = matmul(weights.t(), centered.view());
        rows::for_each(&mut centered, |_, row| row.iter_mut().for_each(|value| *value *= *value));
        let floor = rows::mean(centered.view())
            .mean()
            .filter(|&variance| variance > 0.0)
            .map_or(1.0, |variance| VARIANCE_FLOOR * variance);
        let variances = matmul(weights.t(), centered.view()) - centers.pow2();
        Self {
            centers: centers + &mean,
            widths: variances.mapv(|v| (width * v).max(floor).sqrt()),
            conjunction,
        }
    }

    pub fn rules(&self) -> usize {
        self.centers.nrows()
    }

    /// The length of a row of [`Self::features`].
    pub fn width(&self) -> usize {
        self.rules() * (self.centers.ncols() + 1)
    }

    /// Whether the parts agree with each other and with rows of this many features.
    pub fn fits(&self, features: usize) -> bool {
        self.rules() > 0 && self.centers.ncols() == features && self.widths.dim() == self.centers.dim()
    }

    /// Each row's firing strength for each rule, normalised to sum to 1.
    pub fn firing(&self, data: View) -> Matrix {
        let (data, scales) = (data.as_standard_layout(), self.widths.recip());
        let factor = if self.conjunction == Conjunction::Product { -0.5 } else { -0.5 / data.ncols() as f64 };
        rows::build(
            (data.nrows(), self.rules()),
            #[inline(always)]
            |i, strengths| {
                for (rule, strength) in strengths.iter_mut().enumerate() {
                    let (center, scale) =
                        (rows::row(self.centers.view(), rule), rows::row(scales.view(), rule));
                    *strength = factor * simd::scaled_distance(rows::row(data.view(), i), center, scale);
                }
                simd::softmax(strengths);
            },
        )
    }

    /// `g(x) = [f₁(x)·(1, x), …, f_M(x)·(1, x)]` for each row, where `f` is [`Self::firing`].
    pub fn features(&self, data: View) -> Matrix {
        let (firing, data) = (self.firing(data), data.as_standard_layout());
        rows::build(
            (data.nrows(), self.width()),
            #[inline(always)]
            |i, out| Self::add_features(out, 1.0, rows::row(firing.view(), i), rows::row(data.view(), i)),
        )
    }

    /// [`Self::features`] times `consequents`, a rule at a time, so that the features are never made.
    pub fn outputs(&self, data: View, consequents: View) -> Matrix {
        let (firing, mut out) = (self.firing(data), Matrix::zeros((data.nrows(), consequents.ncols())));
        for (rule, own) in consequents.axis_chunks_iter(Axis(0), data.ncols() + 1).enumerate() {
            let (constant, linear) = (own.row(0).to_vec(), matmul(data, own.slice(s![1.., ..])));
            rows::for_each(
                &mut out,
                #[inline(always)]
                |i, row| {
                    simd::add_scaled(row, firing[[i, rule]], &constant);
                    simd::add_scaled(row, firing[[i, rule]], rows::row(linear.view(), i));
                },
            );
        }
        out
    }

    /// Adds the transpose of [`Self::features`] times `weights` to `sum`, likewise.
    pub fn add_contraction(&self, sum: &mut Matrix, data: View, weights: View) {
        let firing = self.firing(data);
        for (rule, mut own) in sum.axis_chunks_iter_mut(Axis(0), data.ncols() + 1).enumerate() {
            let fired = &weights * &firing.slice(s![.., rule..=rule]);
            own.row_mut(0).scaled_add(1.0, &fired.sum_axis(Axis(0)));
            matmul_into(own.slice_mut(s![1.., ..]), data.t(), fired.view(), 1.0);
        }
    }

    /// Adds `weight · g(x)` to `out`, given the firing strengths of `x`.
    #[inline(always)]
    pub fn add_features(out: &mut [f64], weight: f64, firing: &[f64], x: &[f64]) {
        for (out, strength) in out.chunks_exact_mut(x.len() + 1).zip(firing) {
            out[0] += weight * strength;
            simd::add_scaled(&mut out[1..], weight * strength, x);
        }
    }

    /// The Gram matrix of [`Self::features`], `(F Fᵀ) ∘ (1 + X Xᵀ)`, at a cost that does not grow with the rules.
    /// `X` is `narrow`, whose rows have the inner products of `data`.
    pub fn gram(&self, data: View, narrow: View) -> Matrix {
        let (firing, mut out) = (self.firing(data), gram(narrow.t()));
        let by_rule = firing.t().as_standard_layout().into_owned();
        rows::for_each(
            &mut out,
            #[inline(always)]
            |i, row| {
                let mut overlap = vec![0.0; row.len()];
                for (rule, &strength) in firing.row(i).iter().enumerate() {
                    simd::add_scaled(&mut overlap, strength, rows::row(by_rule.view(), rule));
                }
                row.iter_mut().zip(overlap).for_each(|(value, overlap)| *value = overlap * (1.0 + *value));
            },
        );
        out
    }
}

#[cfg(test)]
mod tests {
    use transom_core::Context;
    use transom_linalg::random;

    use super::*;

    #[test]
    fn firing_features_and_gram_follow_their_definitions() {
        let data = random::normal((50, 11), &mut random::rng(1, 0));
        let partition = Partition::fit(data.view(), 3, 1.1, &Context::new(0)).unwrap();
        let rules = Antecedents::fit(data.view(), &partition, 1.0, Conjunction::Product);
        let features = rules.features(data.view());
        for (i, x) in data.rows().into_iter().enumerate() {
            let memberships = ((&x - &rules.centers) / &rules.widths).mapv(|z| (-z * z / 2.0).exp());
            let strengths = memberships.product_axis(Axis(1));
            for rule in 0..3 {
                assert!(
                    (features[[i, 12 * rule + 5]] - strengths[rule] / strengths.sum() * x[4]).abs() < 1e-12
                );
            }
        }
        let (consequents, mut sum) =
            (random::normal((36, 2), &mut random::rng(2, 0)), Matrix::ones((36, 11)));
        rules.add_contraction(&mut sum, data.view(), data.view());
        assert!((sum - 1.0 - features.t().dot(&data)).iter().all(|gap| gap.abs() < 1e-11));
        let outputs = rules.outputs(data.view(), consequents.view());
        assert!((outputs - features.dot(&consequents)).iter().all(|gap| gap.abs() < 1e-11));
        assert!(
            (rules.gram(data.view(), data.view()) - features.dot(&features.t()))
                .iter()
                .all(|gap| gap.abs() < 1e-11)
        );
    }
}
