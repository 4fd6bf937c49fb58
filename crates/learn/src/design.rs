//! Rows as the linear learners take them, and the way back from a linear model of those to one of the rows.

use ndarray::s;
use serde::{Deserialize, Serialize};
use transom_core::{Context, Principal, Result};
use transom_linalg::{Matrix, Vector, View, matmul, rows};

use crate::linear::Linear;

/// Rows enough to find principal components.
const COMPONENT_ROWS: usize = 10_000;

/// Centres rows and gives their features a mean variance of 1, by one factor so that their geometry stays.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Design {
    mean: Vector,
    pub factor: f64,
    /// The principal components that stand in for wide rows.
    basis: Option<Matrix>,
}

impl Design {
    /// The most columns that are worth their time to a linear learner.
    pub const COLUMNS: usize = 256;

    /// Rows of more than `most` columns become that many principal components, or as many as their rank.
    pub fn fit(data: View, most: usize, context: &Context) -> Result<Self> {
        let (mean, variances) = rows::moments(data);
        let factor = variances.mean().map(|variance| variance.powf(-0.5)).filter(|factor| factor.is_normal());
        let some = data.slice(s![..;data.nrows().div_ceil(COMPONENT_ROWS), ..]);
        let basis = match factor {
            Some(_) if data.ncols() > most => Some(Principal::fit_roughly(some, most, context)?.basis),
            _ => None,
        };
        if basis.as_ref().is_some_and(|basis| basis.ncols() == most) {
            context.notice(format!(
                "the linear model sees {most} principal components of the {} features",
                data.ncols()
            ));
        }
        Ok(Self { mean, factor: factor.unwrap_or(1.0), basis })
    }

    pub fn apply(&self, data: View) -> Matrix {
        let centered = |data: View| rows::centered(data, &self.mean) * self.factor;
        let Some(basis) = &self.basis else { return centered(data) };
        rows::map_blocks(data, basis.ncols(), |block, mut out| {
            out.assign(&matmul(centered(block).view(), basis.view()));
        })
    }

    /// The model that gives rows the scores that `model` gives them after [`Self::apply`].
    pub fn restore(&self, model: Linear) -> Linear {
        let weights = match &self.basis {
            Some(basis) => matmul(basis.view(), model.weights.view()),
            None => model.weights,
        } * self.factor;
        Linear { intercepts: model.intercepts - rows::combination(self.mean.view(), weights.view()), weights }
    }

    /// Whether it takes rows of this many features and keeps their width.
    pub fn keeps(&self, features: usize) -> bool {
        self.mean.len() == features && self.basis.is_none()
    }
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    #[test]
    fn a_restored_model_scores_the_rows_themselves() {
        let mut rng = random::rng(0, 0);
        let data = random::normal((30, 12), &mut rng) * 40.0 + 7.0;
        for most in [5, 12] {
            let design = Design::fit(data.view(), most, &Context::new(0)).unwrap();
            let model = Linear { weights: random::normal((most, 2), &mut rng), intercepts: Vector::ones(2) };
            let expected = model.scores(design.apply(data.view()).view());
            assert!(rows::largest((design.restore(model).scores(data.view()) - expected).view()) < 1e-12);
        }
    }
}
