//! The eigenproblem `S a = w (R + U Uᵀ) a` behind TCA, JDA and FIMR-FTL: factored once, then updated by low rank.
//!
//! `S` is the features' scatter, `R` a fixed regulariser, and `U` the few columns of mean gaps that change with
//! the pseudo-labels. In the basis `V` with `VᵀRV = I` and `VᵀSV = Λ`, each round's problem is a diagonal
//! matrix minus a low-rank one.

use ndarray::{Axis, s};
use transom_core::Result;
use transom_linalg::{
    Cholesky, Eigen, Matrix, Vector, View, gram, matmul, orthonormalize, root, rows, symmetric_product,
};

/// The residual of each eigenpair, relative to its value.
const TOLERANCE: f64 = 1e-8;

/// How coordinates in which `R` is the identity map back to those of the features.
#[derive(Debug)]
enum Metric {
    Identity,
    /// `R = L Lᵀ`.
    Regulariser(Cholesky),
    /// The kernel form on `Φ Φᵀ` is the primal form on `Φ` times this factor of `ΦᵀΦ`.
    Dual(Matrix),
}

#[derive(Debug)]
pub(crate) struct Pencil {
    metric: Metric,
    /// The scatter's eigenpairs in the metric's coordinates, without its null space.
    eigen: Eigen,
}

impl Pencil {
    /// `R = I`.
    pub fn primal(scatter: Matrix) -> Result<Self> {
        Self::new(Metric::Identity, scatter)
    }

    /// `R = I` on the coefficients of the linear kernel, for `count` rows of this `mean` and `scatter`.
    pub fn dual(scatter: Matrix, mean: &Vector, count: usize) -> Result<Self> {
        let mean = mean.view().insert_axis(Axis(0));
        let (factor, _) = root(gram(mean) * count as f64 + &scatter)?;
        let scatter = symmetric_product(factor.t(), matmul(scatter.view(), factor.view()).view());
        Self::new(Metric::Dual(factor), scatter)
    }

    pub fn regularised(scatter: Matrix, regulariser: Matrix) -> Result<Self> {
        let factor = Cholesky::new(regulariser)?;
        let scatter = factor.solve_lower(factor.solve_lower(scatter).reversed_axes());
        Self::new(Metric::Regulariser(factor), scatter)
    }

    fn new(metric: Metric, scatter: Matrix) -> Result<Self> {
        let eigen = Eigen::new(scatter.view())?;
        Ok(Self { metric, eigen: eigen.truncated(eigen.rank()) })
    }

    /// The most directions that there are.
    pub fn rank(&self) -> usize {
        self.eigen.values.len()
    }

    /// The `count` leading eigenvectors for `U = gaps`, whose columns must be differences of means.
    ///
    /// Each has unit Euclidean length, as in the authors' code; the papers' `AᵀSA = I` would whiten the output.
    pub fn leading(&self, count: usize, gaps: Matrix) -> Result<Matrix> {
        let gaps = match &self.metric {
            Metric::Identity => gaps,
            Metric::Regulariser(factor) => factor.solve_lower(gaps),
            Metric::Dual(factor) => matmul(gaps.t(), factor.view()).reversed_axes(),
        };
        let gaps = matmul(gaps.t(), self.eigen.vectors.view());
        // (I + U Uᵀ)⁻¹ = I − Q Qᵀ.
        let inner = Cholesky::new(gram(gaps.t()) + Matrix::eye(gaps.nrows()))?;
        let q = inner.solve_lower(gaps).reversed_axes();
        let roots = self.eigen.values.sqrt().insert_axis(Axis(1));
        let mut coordinates = downdated(&self.eigen.values, (&q * &roots).view(), count)? * &roots;
        coordinates -= &matmul(q.view(), matmul(q.t(), coordinates.view()).view());
        rows::normalize_columns(&mut coordinates);
        let directions = matmul(self.eigen.vectors.view(), coordinates.view());
        Ok(match &self.metric {
            Metric::Identity => directions,
            Metric::Dual(factor) => matmul(factor.view(), directions.view()),
            Metric::Regulariser(factor) => {
                let mut directions = factor.solve_upper(directions);
                rows::normalize_columns(&mut directions);
                directions
            }
        })
    }
}

/// The `count` leading eigenvectors of `diag(values) − W Wᵀ`, where the values fall.
///
/// Past the first coordinates, the eigenvector of value `w` lies in the span of `(w − Λ)⁻¹ W`, which varies slowly
/// with `w`. So Rayleigh–Ritz on the first coordinates and that span at a few shifts solves a small problem.
fn downdated(values: &Vector, update: View, count: usize) -> Result<Matrix> {
    let (size, rank) = update.dim();
    let (mut head, mut shifts) = (count + rank + 40, 5);
    while head + shifts * rank < size {
        let (tail_values, tail_update) =
            (values.slice(s![head..]).insert_axis(Axis(1)), update.slice(s![head.., ..]));
        // By interlacing, the wanted values are at least this far above the tail's.
        let (edge, gap) = (values[head], (values[count + rank - 1] - values[head]).max(1e-6 * values[head]));
        let mut span = Matrix::zeros((size - head, shifts * rank));
        for (index, mut columns) in span.axis_chunks_iter_mut(Axis(1), rank).enumerate() {
            let node = (1.0 - (std::f64::consts::PI * (index as f64 + 0.5) / shifts as f64).cos()) / 2.0;
            let shift = edge + edge / ((1.0 + edge / gap).powf(node) - 1.0);
            columns.assign(&(&tail_update / &(shift - &tail_values)));
        }
        let span = orthonormalize(span.view());

        let small_update =
            ndarray::concatenate![Axis(0), update.slice(s![..head, ..]), matmul(span.t(), tail_update)];
        let mut small = -gram(small_update.t());
        small.diag_mut().slice_mut(s![..head]).scaled_add(1.0, &values.slice(s![..head]));
        small.slice_mut(s![head.., head..]).scaled_add(1.0, &matmul(span.t(), (&span * &tail_values).view()));
        let ritz = Eigen::new(small.view())?.truncated(count);

        let tail = matmul(span.view(), ritz.vectors.slice(s![head.., ..]));
        let mut residuals = matmul(tail_update, matmul(small_update.t(), ritz.vectors.view()).view());
        ndarray::Zip::from(&mut residuals)
            .and(&tail)
            .and_broadcast(&ritz.values)
            .and_broadcast(&tail_values)
            .for_each(|residual, entry, value, diagonal| *residual += (value - diagonal) * entry);
        let residuals = rows::sum_of(residuals.view(), |_, v| v * v).sqrt();
        if residuals
            .iter()
            .zip(&ritz.values)
            .all(|(residual, value)| *residual <= TOLERANCE * value + 1e-15 * values[0])
        {
            let mut vectors = Matrix::zeros((size, count));
            vectors.slice_mut(s![..head, ..]).assign(&ritz.vectors.slice(s![..head, ..]));
            vectors.slice_mut(s![head.., ..]).assign(&tail);
            return Ok(vectors);
        }
        (head, shifts) = (head + head / 4, shifts + shifts / 2);
    }
    Ok(Eigen::new((Matrix::from_diag(values) - gram(update.t())).view())?.truncated(count).vectors)
}
