//! Kernel ridge regression on a sample of landmarks (the Nyström method).

use serde::{Deserialize, Serialize};
use transom_core::{Context, Result};
use transom_linalg::{Matrix, View, random, rows, simd};

use crate::examples::{Examples, Validated};
use crate::linear::Linear;

const LANDMARKS: usize = 500;
/// More rows than this add little to so few landmarks.
const MOST_ROWS: usize = 30_000;
/// Multiples of the usual inverse bandwidth to try.
const SHARPNESS: [f64; 2] = [0.7, 3.0];
const STRENGTHS: [f64; 3] = [3.0, 0.3, 0.03];

/// `exp(−gamma · ‖x − landmark‖²)` for each landmark.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Kernel {
    pub landmarks: Matrix,
    pub gamma: f64,
}

impl Kernel {
    /// The mean squared distance between rows, or 1 if they are all equal.
    pub fn spread(data: View) -> f64 {
        Some(2.0 * rows::total_variance(data)).filter(|spread| spread.is_normal()).unwrap_or(1.0)
    }

    pub fn apply(&self, data: View) -> Matrix {
        let (mut out, gamma) = (rows::squared_distances(data, self.landmarks.view()), self.gamma);
        rows::for_each(
            &mut out,
            #[inline(always)]
            |_, row| row.iter_mut().for_each(|value| *value = simd::exp(-gamma * *value)),
        );
        out
    }
}

/// Scores that are linear in a kernel's features.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KernelRidge {
    pub kernel: Kernel,
    pub linear: Linear,
}

impl KernelRidge {
    /// Scores aim at the values, or at indicators of the classes. The rows are finite and on one scale.
    pub fn fit(examples: Examples, context: &Context) -> Result<Validated<Self>> {
        let (count, mut rng) = (examples.rows.nrows(), context.rng(1));
        let landmarks = rows::select(examples.rows, &random::sample(count, LANDMARKS, &mut rng));
        let (listed, spread) = (random::sample(count, MOST_ROWS, &mut rng), Kernel::spread(examples.rows));
        let candidate = |sharpness: f64| {
            context.check()?;
            let kernel = Kernel { landmarks: landmarks.clone(), gamma: sharpness / spread };
            let penalty = rows::plus_identity(kernel.apply(landmarks.view()), 1e-4);
            let lift = |rows: Matrix| kernel.apply(rows.view());
            let fit = crate::ridge::fit(examples, &listed, lift, penalty.view(), &STRENGTHS)?;
            Ok((examples.squared_error(fit.held_out.view()), fit.map(|linear| Self { kernel, linear })))
        };
        let candidates = SHARPNESS.into_iter().map(candidate).collect::<Result<Vec<_>>>()?;
        Ok(candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1)
    }

    pub fn scores(&self, data: View) -> Matrix {
        rows::map_blocks(data, self.linear.intercepts.len(), |block, mut out| {
            out.assign(&self.linear.scores(self.kernel.apply(block).view()));
        })
    }

    pub fn fits(&self, features: usize, outputs: usize) -> bool {
        let (landmarks, width) = self.kernel.landmarks.dim();
        width == features && landmarks > 0 && self.linear.fits(landmarks, outputs)
    }
}
