//! The eigenproblem `S a = w (R + U Uᵀ) a` behind TCA, JDA and FIMR-FTL: factored once, then updated by low rank.
//!
//! `S` is the features' scatter, `R` a fixed regulariser, and `U` the few columns of mean gaps that change with
//! the pseudo-labels. There is a basis in which `R` is the identity and `S` a tridiagonal matrix `T`. There, each
//! wanted vector is a mix of the leading eigenvectors of `T`, the head, and of a tail in the span of `(T − w)⁻¹ U`.
//! Far from the rest of the spectrum that span varies slowly with `w`, so Rayleigh–Ritz on the head and the span at
//! a few shifts leaves a small problem for each round. One solve at each Ritz value then squares the error.

mod metric;
mod solver;

use std::sync::OnceLock;

use metric::Metric;
use solver::Solver;
use transom_core::Result;
use transom_linalg::{
    Cholesky, Eigen, FactorError, Matrix, Reduction, Vector, View, gram, matmul, matmul_into, root, rows,
    simd,
};

#[derive(Debug)]
pub(crate) struct Pencil {
    metric: Metric,
    /// The scatter in the metric's coordinates.
    scatter: Matrix,
    /// Its tridiagonal form and its rank, which one round on a large problem does without.
    reduced: OnceLock<(Reduction, usize)>,
}

impl Pencil {
    /// `R = I`.
    pub fn primal(scatter: Matrix) -> Result<Self> {
        Self::new(Metric::Identity, scatter)
    }

    /// `R = I` on the coefficients of the linear kernel, for `count` rows of this `mean` and `scatter`.
    pub fn dual(scatter: Matrix, mean: &Vector, count: usize) -> Result<Self> {
        let (mut moments, mean) = (scatter.clone(), mean.to_vec());
        rows::for_each(&mut moments, |i, row| simd::add_scaled(row, count as f64 * mean[i], &mean));
        let (factor, pivots) = root(moments)?;
        let scatter = pivots.symmetric_product(factor.view(), matmul(scatter.view(), factor.view()).view());
        Self::new(Metric::Dual(factor), scatter)
    }

    /// As [`Self::dual`], by way of the kernel matrix: the shorter one if `features` are about as many as rows.
    pub fn kernel(features: View) -> Result<Self> {
        let kernel = gram(features.t());
        Self::new(
            Metric::Dual(features.t().to_owned()),
            rows::scatter(kernel.view(), &rows::mean(kernel.view())),
        )
    }

    /// `R` is the product of `regulariser` with its transpose.
    pub fn regularised(scatter: Matrix, regulariser: Cholesky) -> Result<Self> {
        let scatter = regulariser.whiten(scatter);
        Self::new(Metric::Regulariser(regulariser), scatter)
    }

    fn new(metric: Metric, scatter: Matrix) -> Result<Self> {
        if !rows::all_finite(scatter.view()) {
            return Err(FactorError::NotFinite.into());
        }
        Ok(Self { metric, scatter, reduced: OnceLock::new() })
    }

    fn reduced(&self) -> &(Reduction, usize) {
        // Built outside the cell, whose lock must not be held while other threads help.
        self.reduced.get().unwrap_or_else(|| {
            let reduction = Reduction::new(self.scatter.view()).expect("the scatter is finite");
            let rank = reduction.band.rank();
            self.reduced.get_or_init(|| (reduction, rank))
        })
    }

    /// The most directions that there are.
    pub fn rank(&self) -> usize {
        self.reduced().1
    }

    /// As [`Solver::leading`] for a single round: `count` directions, or as many as there are.
    pub fn once(&self, count: usize, gaps: Matrix) -> Result<Matrix> {
        if Eigen::iterates(self.scatter.nrows(), count) {
            // With (I + U Uᵀ)^-½ = I − Z Zᵀ on both sides of the scatter, the problem is an ordinary one.
            let gaps = self.metric.enter(gaps.clone());
            let Eigen { values, vectors } = Eigen::new(gram(gaps.view()).view())?;
            let stretches = (values + 1.0).sqrt();
            let z = matmul(gaps.view(), vectors.view()) / (&stretches * (&stretches + 1.0)).sqrt();
            let shrink = |mut columns: Matrix| {
                let along = matmul(z.t(), columns.view());
                matmul_into(columns.view_mut(), z.view(), along.view(), -1.0);
                columns
            };
            let eigen = Eigen::leading(shrink(shrink(self.scatter.clone()).reversed_axes()).t(), count)?;
            if eigen.rank() == count {
                let mut vectors = shrink(eigen.vectors);
                rows::normalize_columns(&mut vectors);
                return Ok(self.metric.leave(vectors));
            }
        }
        match count.min(self.rank()) {
            0 => Ok(Matrix::zeros((gaps.nrows(), 0))),
            count => self.solver(count, gaps.ncols())?.leading(gaps),
        }
    }

    /// Prepares to find `count` directions, for any `U` of at most `gaps` columns.
    pub fn solver(&self, count: usize, gaps: usize) -> Result<Solver<'_>> {
        Solver::new(&self.metric, &self.reduced().0, self.rank(), count, gaps)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Axis;
    use transom_linalg::{orthonormalize, random};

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
        for (spectrum, strength) in spectra.into_iter().flat_map(|s| [(s, 0.01), (s, 3.0), (s, 30.0)]) {
            let half = &basis * &Vector::from_shape_fn(300, spectrum).sqrt();
            let pencil = Pencil::primal(gram(half.t())).unwrap();
            let mut gaps = half.dot(&random::normal((300, 4), &mut rng)) * strength;
            gaps.column_mut(2).fill(0.0);
            let mut solvers = [4, 300].map(|gaps| pencil.solver(20, gaps).unwrap());
            let [fast, plain] = solvers.each_mut().map(|solver| solver.leading(gaps.clone()).unwrap());
            assert!(solvers[0].head_size() < 100 && solvers[1].head_size() == pencil.rank());
            assert_same_directions(fast, plain);
        }
    }

    #[test]
    fn one_round_by_iteration_gives_what_the_solver_gives() {
        let mut rng = random::rng(2, 0);
        for (rank, strength) in [(450, 0.1), (450, 30.0), (3, 1.0)] {
            let half = random::normal((420, rank), &mut rng) / Vector::range(20.0, 20.0 + rank as f64, 1.0);
            let pencil = Pencil::primal(gram(half.t())).unwrap();
            let gaps = half.dot(&random::normal((rank, 2), &mut rng)) * strength;
            let fast = pencil.once(5, gaps.clone()).unwrap();
            assert_eq!(pencil.reduced.get().is_none(), rank > 5);
            assert_same_directions(fast, pencil.solver(rank.min(5), 2).unwrap().leading(gaps).unwrap());
        }
    }

    #[track_caller]
    fn assert_same_directions(fast: Matrix, plain: Matrix) {
        let signs = (&fast * &plain).sum_axis(Axis(0)).signum();
        let error = (fast * signs - plain).fold(0.0, |top, gap| gap.abs().max(top));
        assert!(error < 1e-7, "{error}");
    }
}
