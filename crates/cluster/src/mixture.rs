//! A fitted Gaussian mixture: densities, likelihood and BIC.

use std::f64::consts::TAU;

use ndarray::{Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Vector, View, matmul_into, rows, simd};

/// Rows per piece of parallel work.
pub(crate) const BLOCK: usize = 256;

/// The form of the components' covariances.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Covariance {
    /// Each component has its own variance for each feature.
    Diagonal,
    /// One variance serves every component and feature, as k-means assumes.
    Shared { variance: f64 },
    /// Per component, the lower triangular `L⁻¹`, where `L Lᵀ` is its covariance.
    Full { whiteners: Vec<Matrix> },
}

/// A mixture of Gaussians, one component a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    /// The components' shares, which sum to 1.
    pub weights: Vector,
    pub means: Matrix,
    /// Each component's variance along each feature.
    pub variances: Matrix,
    pub covariance: Covariance,
}

/// The rows as `(d, d²)` with `d = x − origin`: log densities and EM's sums are both linear in these.
pub(crate) fn moments(block: View, origin: &[f64]) -> Matrix {
    let (block, width) = (block.as_standard_layout(), origin.len());
    let mut moments = Vec::with_capacity(2 * block.len());
    simd::dispatch(
        #[inline(always)]
        || {
            for row in block.as_slice().expect("the layout is standard").chunks_exact(width) {
                moments.extend(row.iter().zip(origin).map(|(x, o)| x - o));
                moments.extend(row.iter().zip(origin).map(|(x, o)| (x - o) * (x - o)));
            }
        },
    );
    Matrix::from_shape_vec((block.nrows(), 2 * width), moments).expect("each row gave two runs of values")
}

/// The weighted log densities of diagonal components, as a linear function of [`moments`].
pub(crate) struct Quadratic {
    coefficients: Matrix,
    constants: Vector,
}

impl Quadratic {
    pub(crate) fn new(mixture: &Mixture, origin: &[f64]) -> Self {
        let (count, width) = mixture.means.dim();
        let mut coefficients = Matrix::zeros((count, 2 * width));
        let mut constants = mixture.weights.mapv(f64::ln);
        for ((k, j), mean) in mixture.means.indexed_iter() {
            let variance = match mixture.covariance {
                Covariance::Shared { variance } => variance,
                _ => mixture.variances[[k, j]],
            };
            let (offset, precision) = (mean - origin[j], 1.0 / variance);
            coefficients[[k, j]] = offset * precision;
            coefficients[[k, width + j]] = -0.5 * precision;
            constants[k] -= 0.5 * (offset * offset * precision + (TAU * variance).ln());
        }
        Self { coefficients, constants }
    }

    /// One row per component and one column per row of `moments`.
    pub(crate) fn log_densities(&self, moments: View) -> Matrix {
        let mut out = Matrix::zeros((self.constants.len(), moments.nrows()));
        out.rows_mut().into_iter().zip(&self.constants).for_each(|(mut row, &constant)| row.fill(constant));
        matmul_into(out.view_mut(), self.coefficients.view(), moments.t(), 1.0);
        out
    }
}

impl Mixture {
    /// The number of components.
    pub fn count(&self) -> usize {
        self.weights.len()
    }

    /// Whether the parts agree with each other and with rows of this width.
    pub fn is_sound(&self, width: usize) -> bool {
        let shape = (self.count(), width);
        let positive = |v: &f64| v.is_finite() && *v > 0.0;
        let covariance_is_sound = match &self.covariance {
            Covariance::Diagonal => true,
            Covariance::Shared { variance } => positive(variance),
            Covariance::Full { whiteners } => {
                whiteners.len() == shape.0 && whiteners.iter().all(|w| w.dim() == (width, width))
            }
        };
        covariance_is_sound
            && shape.0 * width > 0
            && (self.means.dim(), self.variances.dim()) == (shape, shape)
            && self.weights.iter().chain(&self.variances).all(positive)
            && self.means.iter().all(|v| v.is_finite())
    }

    /// `ln(weight · density)` of each row under each component.
    pub fn log_densities(&self, rows: View) -> Matrix {
        let mut out = Matrix::zeros((rows.nrows(), self.count()));
        let blocks = out.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter();
        let blocks = blocks.zip(rows.axis_chunks_iter(Axis(0), BLOCK));
        if let Covariance::Full { whiteners } = &self.covariance {
            blocks.for_each(|(mut out, block)| {
                for (k, whitener) in whiteners.iter().enumerate() {
                    let mut white = Matrix::zeros(block.dim());
                    matmul_into(white.view_mut(), (&block - &self.means.row(k)).view(), whitener.t(), 1.0);
                    let constant =
                        self.weights[k].ln() + whitener.diag().mapv(|v| (v / TAU.sqrt()).ln()).sum();
                    out.column_mut(k).assign(&white.map_axis(Axis(1), |w| constant - 0.5 * w.dot(&w)));
                }
            });
        } else {
            let origin = self.weights.dot(&self.means).to_vec();
            let quadratic = Quadratic::new(self, &origin);
            blocks.for_each(|(mut out, block)| {
                out.assign(&quadratic.log_densities(moments(block, &origin).view()).t());
            });
        }
        out
    }

    /// The sum of the rows' log densities.
    pub fn log_likelihood(&self, rows: View) -> f64 {
        let mut densities = self.log_densities(rows);
        rows::for_each(&mut densities, |_, row| row[0] = simd::softmax(row));
        densities.slice(s![.., 0]).sum()
    }

    /// The number of free parameters.
    pub fn parameters(&self) -> usize {
        let (count, width) = self.means.dim();
        let spreads = match self.covariance {
            Covariance::Diagonal => count * width,
            Covariance::Shared { .. } => 1,
            Covariance::Full { .. } => count * width * (width + 1) / 2,
        };
        count - 1 + count * width + spreads
    }

    /// The Bayesian information criterion, `parameters · ln n − 2 · log likelihood`. Less is better.
    pub fn bic(&self, rows: View) -> f64 {
        self.parameters() as f64 * (rows.nrows() as f64).ln() - 2.0 * self.log_likelihood(rows)
    }

    /// The same mixture without the components whose weight is under `least`.
    pub(crate) fn pruned(self, least: f64) -> Self {
        let kept: Vec<usize> = (0..self.count()).filter(|&k| self.weights[k] >= least).collect();
        if kept.len() == self.count() {
            return self;
        }
        let weights = self.weights.select(Axis(0), &kept);
        Self {
            weights: &weights / weights.sum(),
            means: rows::select(self.means.view(), &kept),
            variances: rows::select(self.variances.view(), &kept),
            covariance: match self.covariance {
                Covariance::Full { whiteners } => {
                    Covariance::Full { whiteners: kept.iter().map(|&k| whiteners[k].clone()).collect() }
                }
                other => other,
            },
        }
    }
}
