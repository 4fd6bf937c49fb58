//! The eigenproblem `S a = w (R + U Uᵀ) a` behind TCA, JDA and FIMR-FTL: factored once, then updated by low rank.
//!
//! `S` is the features' scatter, `R` a fixed regulariser, and `U` the few columns of mean gaps that change with
//! the pseudo-labels. There is a basis in which `R` is the identity and `S` a tridiagonal matrix `T`. There, each
//! wanted vector is a mix of the leading eigenvectors of `T`, the head, and of a tail in the span of `(T − w)⁻¹ U`.
//! Far from the rest of the spectrum that span varies slowly with `w`, so Rayleigh–Ritz on the head and the span at
//! a few shifts leaves a small problem for each round.

use ndarray::{Axis, concatenate, s};
use transom_core::Result;
use transom_linalg::{
    Cholesky, Eigen, Matrix, Reduction, Vector, View, gram, matmul, orthonormalize, root, rows,
    symmetric_product,
};

/// The residual of each eigenpair, relative to its value.
const TOLERANCE: f64 = 1e-8;
/// Eigenvectors in the head past those whose values can be as large as a wanted one.
const MARGIN: usize = 40;
/// Shifts that a round starts with.
const SHIFTS: usize = 5;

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
    /// The scatter in the metric's coordinates.
    scatter: Reduction,
    rank: usize,
}

impl Pencil {
    /// `R = I`.
    pub fn primal(scatter: Matrix) -> Result<Self> {
        Self::new(Metric::Identity, scatter)
    }

    /// `R = I` on the coefficients of the linear kernel, for `count` rows of this `mean` and `scatter`.
    pub fn dual(scatter: Matrix, mean: &Vector, count: usize) -> Result<Self> {
        let (mut moments, mean) = (scatter.clone(), mean.to_vec());
        rows::for_each(&mut moments, |i, row| {
            transom_linalg::simd::add_scaled(row, count as f64 * mean[i], &mean)
        });
        let (factor, _) = root(moments)?;
        let scatter = symmetric_product(factor.t(), matmul(scatter.view(), factor.view()).view());
        Self::new(Metric::Dual(factor), scatter)
    }

    /// `R` is the product of `regulariser` with its transpose.
    pub fn regularised(scatter: Matrix, regulariser: Cholesky) -> Result<Self> {
        let scatter = regulariser.whiten(scatter);
        Self::new(Metric::Regulariser(regulariser), scatter)
    }

    fn new(metric: Metric, scatter: Matrix) -> Result<Self> {
        let scatter = Reduction::new(scatter.view())?;
        Ok(Self { metric, rank: scatter.band.rank(), scatter })
    }

    /// The most directions that there are.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// Prepares to find `count` directions, for any `U` of at most `gaps` columns.
    pub fn solver(&self, count: usize, gaps: usize) -> Result<Solver<'_>> {
        let head = count + gaps + MARGIN;
        let head = if head + SHIFTS * gaps < self.rank { head } else { self.rank };
        Ok(Solver { pencil: self, count, head: self.scatter.band.leading(head)? })
    }
}

#[derive(Debug)]
pub(crate) struct Solver<'a> {
    pencil: &'a Pencil,
    count: usize,
    head: Eigen,
}

impl Solver<'_> {
    /// The leading eigenvectors for `U = gaps`, whose columns must be differences of means.
    ///
    /// Each has unit Euclidean length, as in the authors' code; the papers' `AᵀSA = I` would whiten the output.
    pub fn leading(&mut self, gaps: Matrix) -> Result<Matrix> {
        let Pencil { metric, scatter, .. } = self.pencil;
        let gaps = scatter.reduce(match metric {
            Metric::Identity => gaps,
            Metric::Regulariser(factor) => factor.solve_lower(gaps),
            Metric::Dual(factor) => matmul(gaps.t(), factor.view()).reversed_axes(),
        });
        let directions = scatter.restore(self.in_band(gaps.view())?);
        Ok(match metric {
            Metric::Identity => directions,
            Metric::Dual(factor) => matmul(factor.view(), directions.view()),
            Metric::Regulariser(factor) => {
                let mut directions = factor.solve_upper(directions);
                rows::normalize_columns(&mut directions);
                directions
            }
        })
    }

    /// Solves `T a = w (I + U Uᵀ) a`, with more shifts until the residuals are small.
    fn in_band(&mut self, gaps: View) -> Result<Matrix> {
        let (Pencil { scatter, rank, .. }, mut shifts) = (self.pencil, SHIFTS);
        while self.head.values.len() + shifts * gaps.ncols() < *rank && shifts < 4 * SHIFTS {
            if let Some(vectors) = self.with_tail(self.tail(gaps, shifts), gaps)? {
                return Ok(vectors);
            }
            shifts += shifts / 2;
        }
        if self.head.values.len() < *rank {
            self.head = scatter.band.leading(*rank)?;
        }
        let small =
            diagonal_pencil(&self.head.values, matmul(gaps.t(), self.head.vectors.view()), self.count)?;
        Ok(matmul(self.head.vectors.view(), small.vectors.view()))
    }

    /// `columns` without their part in the head.
    fn beyond_head(&self, columns: View) -> Matrix {
        let head = self.head.vectors.view();
        &columns - &matmul(head, matmul(head.t(), columns).view())
    }

    /// Orthonormal columns beyond the head that span `(T − shift)⁻¹ U` there, for shifts from infinity down to the
    /// least wanted value.
    fn tail(&self, gaps: View, shifts: usize) -> Matrix {
        let values = &self.head.values;
        // By interlacing, the wanted values are at least this far above the tail's.
        let edge = values[values.len() - 1];
        let distance = (values[self.count + gaps.ncols() - 1] - edge).max(1e-6 * edge);
        let gaps = self.beyond_head(gaps);
        let mut span = Matrix::zeros((gaps.nrows(), shifts * gaps.ncols()));
        for (index, mut columns) in span.axis_chunks_iter_mut(Axis(1), gaps.ncols()).enumerate() {
            if index == 0 {
                columns.assign(&gaps);
            } else {
                // Chebyshev nodes that include the end at infinity.
                let node = (1.0 - (std::f64::consts::PI * index as f64 / (shifts as f64 - 0.5)).cos()) / 2.0;
                let shift = edge + edge / ((1.0 + edge / distance).powf(node) - 1.0);
                columns.assign(&self.pencil.scatter.band.solve_shifted(shift, gaps.view()));
            }
        }
        // The columns are close to dependent, so making them orthonormal brings back some of the head.
        let span = orthonormalize(self.beyond_head(span.view()).view());
        orthonormalize(self.beyond_head(span.view()).view())
    }

    /// Rayleigh–Ritz on the head and `tail`. `None` if that is not accurate enough.
    fn with_tail(&self, tail: Matrix, gaps: View) -> Result<Option<Matrix>> {
        let image = self.pencil.scatter.band.times(tail.view());
        let compressed = matmul(tail.t(), image.view());
        let own = Eigen::new(compressed.view())?;
        let basis = concatenate![Axis(1), self.head.vectors, matmul(tail.view(), own.vectors.view())];
        let values = concatenate![Axis(0), self.head.values, own.values];
        let ritz = diagonal_pencil(&values, matmul(gaps.t(), basis.view()), self.count)?;

        // The basis holds `U`, so the residual is the part of `T a` that leaves it.
        let leak = image - matmul(tail.view(), compressed.view());
        let in_tail = matmul(own.vectors.view(), ritz.vectors.slice(s![self.head.values.len().., ..]));
        let residuals = rows::sum_of(matmul(leak.view(), in_tail.view()).view(), |_, v| v * v).sqrt();
        let small = |(residual, value): (&f64, &f64)| *residual <= TOLERANCE * value + 1e-15 * values[0];
        Ok(residuals.iter().zip(&ritz.values).all(small).then(|| matmul(basis.view(), ritz.vectors.view())))
    }
}

/// The `count` leading pairs of `Λ a = w (I + U Uᵀ) a`, with vectors of unit length, for `Uᵀ = gaps`.
fn diagonal_pencil(values: &Vector, gaps: Matrix, count: usize) -> Result<Eigen> {
    // With (I + U Uᵀ)⁻¹ = I − Q Qᵀ, the vectors Λ^½ a are those of the symmetric matrix Λ − Λ^½ Q Qᵀ Λ^½.
    let inner = Cholesky::new(gram(gaps.t()) + Matrix::eye(gaps.nrows()))?;
    let q = inner.solve_lower(gaps).reversed_axes();
    let roots = values.mapv(|value| value.max(0.0).sqrt()).insert_axis(Axis(1));
    let mut downdated = -gram((&q * &roots).t());
    downdated.diag_mut().scaled_add(1.0, values);
    let Eigen { values, mut vectors } = Eigen::leading(downdated.view(), count)?;
    vectors *= &roots;
    vectors -= &matmul(q.view(), matmul(q.t(), vectors.view()).view());
    rows::normalize_columns(&mut vectors);
    Ok(Eigen { values, vectors })
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    #[test]
    fn a_head_and_a_tail_give_what_the_whole_basis_gives() {
        let mut rng = random::rng(1, 0);
        let basis = orthonormalize(random::normal((300, 300), &mut rng).view());
        let spectra: [fn(usize) -> f64; 4] = [
            |i| 1.0 / (1.0 + i as f64),
            |i| 1.0 - i as f64 / 3000.0,
            |i| 0.93f64.powi(i as i32),
            |i| if i < 200 { 1.0 / (1.0 + i as f64).powi(2) } else { 0.0 },
        ];
        for (spectrum, strength) in spectra.into_iter().flat_map(|s| [(s, 0.01), (s, 3.0), (s, 1e4)]) {
            let half = &basis * &Vector::from_shape_fn(300, spectrum).sqrt();
            let pencil = Pencil::primal(gram(half.t())).unwrap();
            let mut gaps = half.dot(&random::normal((300, 4), &mut rng)) * strength;
            gaps.column_mut(2).fill(0.0);
            let mut solvers = [4, 300].map(|gaps| pencil.solver(20, gaps).unwrap());
            let [fast, plain] = solvers.each_mut().map(|solver| solver.leading(gaps.clone()).unwrap());
            assert!(solvers[0].head.values.len() < 100 && solvers[1].head.values.len() == pencil.rank());
            let cosines = (fast * plain).sum_axis(Axis(0));
            assert!(cosines.iter().all(|cosine| (cosine.abs() - 1.0).abs() < 1e-9), "{cosines}");
        }
    }
}
