//! Principal components, of dense or sparse rows.

use ndarray::{Axis, s};
use serde::{Deserialize, Serialize};
use transom_linalg::{Csr, Eigen, Matrix, Vector, View, gram, matmul, orthonormalize, random, rows};

use crate::{Context, Result};

/// The rows' mean, and orthonormal directions of falling variance about it, one a column.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Principal {
    pub mean: Vector,
    pub basis: Matrix,
    pub variances: Vector,
}

impl Principal {
    /// The first `count` components, or as many as the rows' rank. Works in the smaller of their two spaces.
    pub fn fit(data: View, count: usize) -> Result<Self> {
        let mean = rows::mean(data);
        let Eigen { values, vectors } = if data.ncols() > data.nrows() {
            let products = rows::centered_products(data, &mean);
            let Eigen { values, mut vectors } =
                Eigen::positive(products.view(), count.min(data.nrows() - 1))?;
            // With weights that sum to zero, the rows need no centring.
            vectors -= &rows::mean(vectors.view());
            vectors /= &values.sqrt();
            Eigen { vectors: matmul(data.t(), vectors.view()), values }
        } else {
            Eigen::positive(rows::scatter(data, &mean).view(), count)?
        };
        Ok(Self::oriented(mean, vectors, values / (data.nrows().max(2) - 1) as f64))
    }

    /// Approximates the first `count` components by randomised subspace iteration, with no square matrix
    /// as large as either side of `data`.
    pub fn fit_sparse(data: &Csr, count: usize, context: &Context) -> Result<Self> {
        let (shape, transposed) = ((data.nrows(), data.ncols()), data.transpose());
        Self::iterate(shape, |right| data.matmul(right), |right| transposed.matmul(right), count, 4, context)
    }

    /// As [`Self::fit`] on small data. On larger data, directions that hold nearly as much variance, much sooner.
    pub fn fit_roughly(data: View, count: usize, context: &Context) -> Result<Self> {
        if data.nrows().min(data.ncols()) <= 3 * count {
            return Self::fit(data, count);
        }
        let context = context.inner(0);
        Self::iterate(
            data.dim(),
            |right| matmul(data, right),
            |right| matmul(data.t(), right),
            count,
            1,
            &context,
        )
    }

    /// Randomised subspace iteration on the matrix that `times` multiplies by, and `transposed_times` by its transpose.
    fn iterate(
        (n, features): (usize, usize),
        times: impl Fn(View) -> Matrix,
        transposed_times: impl Fn(View) -> Matrix,
        count: usize,
        passes: usize,
        context: &Context,
    ) -> Result<Self> {
        let mean = transposed_times(Matrix::ones((n, 1)).view()).index_axis_move(Axis(1), 0) / n as f64;
        let width = (count + 16).min(n).min(features);
        let mut span = random::normal((n, width), &mut random::rng(0, 0));
        let mut loadings = Matrix::zeros((0, 0));
        for pass in 0..=passes {
            context.progress("principal components", pass, passes + 1)?;
            // Centred columns in `span` make the product with the raw rows equal that with the centred rows.
            span -= &rows::mean(span.view());
            span = orthonormalize(span.view());
            span -= &rows::mean(span.view());
            loadings = transposed_times(span.view());
            if pass < passes {
                span = times(loadings.view());
            }
        }
        let eigen = Eigen::positive(gram(loadings.view()).view(), count)?;
        let mut basis = matmul(loadings.view(), eigen.vectors.view());
        rows::normalize_columns(&mut basis);
        Ok(Self::oriented(mean, basis, eigen.values / (n.max(2) - 1) as f64))
    }

    fn oriented(mean: Vector, mut basis: Matrix, variances: Vector) -> Self {
        rows::orient_columns(&mut basis);
        Self { mean, basis, variances }
    }

    /// The first `count` components, or all if there are fewer.
    pub fn truncated(&self, count: usize) -> Self {
        let count = count.min(self.basis.ncols());
        Self {
            mean: self.mean.clone(),
            basis: self.basis.slice(s![.., ..count]).to_owned(),
            variances: self.variances.slice(s![..count]).to_owned(),
        }
    }

    /// The coordinates of centred rows.
    pub fn project(&self, data: View) -> Matrix {
        matmul(data, self.basis.view()) - rows::combination(self.mean.view(), self.basis.view())
    }

    pub fn project_sparse(&self, data: &Csr) -> Matrix {
        data.matmul(self.basis.view()) - rows::combination(self.mean.view(), self.basis.view())
    }
}
