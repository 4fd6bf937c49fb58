//! A fitted Gaussian mixture: densities, likelihood and BIC.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use ndarray::Axis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Vector, View, matmul_into, rows};

use crate::block::{BLOCK, Quadratic, best_rows, moments};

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

/// Keeps one mixture's densities in the form that rows are scored by, which takes longer to make than a row does.
#[derive(Debug, Default)]
pub struct Form(OnceLock<(Vec<f64>, Quadratic)>);

impl Mixture {
    /// The log densities of components with no full covariance, about `origin`.
    pub(crate) fn quadratic(&self, origin: &[f64]) -> Quadratic {
        let variances = match self.covariance {
            Covariance::Shared { variance } => Matrix::from_elem(self.means.dim(), variance).into(),
            _ => ndarray::CowArray::from(self.variances.view()),
        };
        Quadratic::new(&self.weights, self.means.view(), variances.view(), origin)
    }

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

    /// What `work` makes of each block of rows, given its log densities with one row per component.
    fn map_blocks<T: Send>(
        &self,
        rows: View,
        form: &Form,
        work: impl Fn(Matrix) -> T + Sync + Send,
    ) -> Vec<T> {
        let blocks = rows.axis_chunks_iter(Axis(0), BLOCK).into_par_iter();
        if let Covariance::Full { whiteners } = &self.covariance {
            return blocks.map(|block| work(self.full_log_densities(whiteners, block))).collect();
        }
        let (origin, quadratic) = form.0.get_or_init(|| {
            let origin = self
                .means
                .rows()
                .into_iter()
                .zip(&self.weights)
                .fold(Vector::zeros(rows.ncols()), |sum, (mean, &weight)| sum + &mean * weight)
                .to_vec();
            let quadratic = self.quadratic(&origin);
            (origin, quadratic)
        });
        blocks.map(|block| work(quadratic.log_densities(moments(block, origin).view()))).collect()
    }

    fn full_log_densities(&self, whiteners: &[Matrix], block: View) -> Matrix {
        let mut out = Matrix::zeros((self.count(), block.nrows()));
        for (k, whitener) in whiteners.iter().enumerate() {
            let mut white = Matrix::zeros(block.dim());
            matmul_into(white.view_mut(), (&block - &self.means.row(k)).view(), whitener.t(), 1.0);
            let constant = self.weights[k].ln() + whitener.diag().mapv(|v| (v / TAU.sqrt()).ln()).sum();
            out.row_mut(k).assign(&white.map_axis(Axis(1), |w| constant - 0.5 * w.dot(&w)));
        }
        out
    }

    /// `ln(weight · density)` of each row under each component.
    pub fn log_densities(&self, rows: View) -> Matrix {
        let blocks = self.map_blocks(rows, &Form::default(), |densities| {
            densities.t().iter().copied().collect::<Vec<_>>()
        });
        Matrix::from_shape_vec((rows.nrows(), self.count()), blocks.concat())
            .expect("the blocks cover the rows")
    }

    /// The likeliest component of each row.
    pub fn assign(&self, rows: View, form: &Form) -> Vec<usize> {
        self.map_blocks(rows, form, |densities| best_rows(&densities)).concat()
    }

    /// The sum of the rows' log densities.
    pub fn log_likelihood(&self, rows: View) -> f64 {
        self.map_blocks(rows, &Form::default(), |mut densities| rows::softmax_columns(&mut densities))
            .iter()
            .sum()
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
