//! Penalised least squares that is solved again and again for new labels on the same rows, and tells what it
//! would predict for each row had that row's own label been left out.

use ndarray::Axis;
use serde::{Deserialize, Serialize};
use transom_core::{Context, Result};
use transom_linalg::{Cholesky, Matrix, View, matmul, rows};
use transom_subspace::{Affine, Kernel, Lift, Space};

/// Class scores that are linear in lifted rows.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Scorer {
    pub lift: Lift,
    pub map: Affine,
}

impl Scorer {
    pub fn scores(&self, data: View) -> Matrix {
        self.map.apply(&self.lift, data, false)
    }

    pub fn fits(&self, features: usize, classes: usize) -> bool {
        self.lift.fits(features) && self.map.fits(self.lift.width(features), classes)
    }
}

/// RBF features of `data` from this many `landmarks`, at `sharpness` times the usual inverse bandwidth.
pub(crate) fn kernel_space(data: View, sharpness: f64, landmarks: usize, context: &Context) -> Result<Space> {
    Space::kernel(data, sharpness / Kernel::spread(data), landmarks, context)
}

/// Solves `A w = b + weight · Φᵀ Y` for changing labels `Y` on the rows `Φ`, where `A` includes `weight · ΦᵀΦ`.
pub(crate) struct Smoother {
    factor: Cholesky,
    /// `L⁻¹ Φᵀ` and `L⁻¹ b`, where `A = L Lᵀ`.
    rows: Matrix,
    fixed: Matrix,
    weight: f64,
    /// The weight of each row's label in its own fitted value, as a column.
    leverage: Matrix,
}

impl Smoother {
    pub fn new(normal: Matrix, fixed: Matrix, features: View, weight: f64) -> Result<Self> {
        let factor = Cholesky::new(normal)?;
        let rows = factor.solve_lower(features.t().to_owned());
        let leverage = (rows::sum_of(rows.view(), |_, v| v * v) * weight).mapv(|h| h.min(1.0 - 1e-9));
        Ok(Self {
            fixed: factor.solve_lower(fixed),
            factor,
            rows,
            weight,
            leverage: leverage.insert_axis(Axis(1)),
        })
    }

    fn half_solution(&self, labels: View) -> Matrix {
        matmul(self.rows.view(), labels) * self.weight + &self.fixed
    }

    pub fn solution(&self, labels: View) -> Matrix {
        self.factor.solve_upper(self.half_solution(labels))
    }

    fn fitted(&self, labels: View) -> Matrix {
        matmul(self.rows.t(), self.half_solution(labels).view())
    }

    /// Each row's scores from a fit without its own label.
    pub fn held_out(&self, labels: View) -> Matrix {
        (self.fitted(labels) - &labels * &self.leverage) / (1.0 - &self.leverage)
    }
}

#[cfg(test)]
mod tests {
    use transom_linalg::{gram, random};

    use super::*;

    #[test]
    fn held_out_scores_equal_a_refit_without_the_row() {
        let mut rng = random::rng(1, 0);
        let [features, labels, fixed] =
            [(20, 7), (20, 2), (7, 2)].map(|shape| random::normal(shape, &mut rng));
        let smoother = |features: View| {
            Smoother::new(rows::plus_identity(gram(features) * 2.0, 0.3), fixed.clone(), features, 2.0)
                .unwrap()
        };
        let rest = ndarray::s![1.., ..];
        let refit = features.row(0).dot(&smoother(features.slice(rest)).solution(labels.slice(rest)));
        let held_out = smoother(features.view()).held_out(labels.view());
        assert!((refit - held_out.row(0)).iter().all(|gap| gap.abs() < 1e-10));
    }
}
