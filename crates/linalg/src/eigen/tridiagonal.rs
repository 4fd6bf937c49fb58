//! Symmetric tridiagonal matrices, whose leading eigenpairs cost little more than their own size.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd;
use faer::{ColRef, Mat, Par};

use super::bisection::Bisection;
use super::pairs::Eigen;
use crate::bridge::owned;
use crate::factor::FactorError;
use crate::matrix::{Matrix, View};
use crate::product::{gram, matmul};
use crate::{rows, simd};

/// Up to this size, bisection's lanes would be mostly empty.
const SMALL: usize = 8;

/// `scale` times a matrix whose largest entries are about 1.
#[derive(Debug, Clone)]
pub struct Tridiagonal {
    diagonal: Vec<f64>,
    /// Entry `i` joins rows `i − 1` and `i`. There is one more than rows, and the first and last are zero.
    links: Vec<f64>,
    scale: f64,
}

impl Tridiagonal {
    pub(super) fn new(diagonal: Vec<f64>, below: impl Iterator<Item = f64>, scale: f64) -> Self {
        Self { diagonal, links: [0.0].into_iter().chain(below).chain([0.0]).collect(), scale }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// The product with `columns`.
    pub fn times(&self, columns: View) -> Matrix {
        let columns = columns.as_standard_layout();
        rows::build(
            columns.dim(),
            #[inline(always)]
            |i, out| {
                let (above, below) = (i.saturating_sub(1), (i + 1).min(self.size() - 1));
                for (row, weight) in
                    [(above, self.links[i]), (i, self.diagonal[i]), (below, self.links[i + 1])]
                {
                    simd::add_scaled(out, self.scale * weight, rows::row(columns.view(), row));
                }
            },
        )
    }

    /// `(T − shift · I)⁻¹ column` for each column and its own shift. There is no pivoting, so a shift among the
    /// eigenvalues can cost a few digits.
    pub fn solve_shifted(&self, shifts: &[f64], columns: View) -> Matrix {
        let shifts: Vec<f64> = shifts.iter().map(|shift| shift / self.scale).collect();
        let (mut out, mut inverses) =
            (columns.as_standard_layout().into_owned(), Matrix::zeros(columns.dim()));
        let (width, zeros) = (shifts.len().max(1), vec![0.0; shifts.len()]);
        let [entries, inverses] =
            [&mut out, &mut inverses].map(|all| all.as_slice_mut().expect("the layout is standard"));
        simd::dispatch(
            #[inline(always)]
            || {
                let (mut above, mut last) = (&zeros[..], &zeros[..]);
                for (i, (row, inverses)) in
                    entries.chunks_mut(width).zip(inverses.chunks_mut(width)).enumerate()
                {
                    let (diagonal, link) = (self.diagonal[i], self.links[i]);
                    for ((inverse, shift), last) in inverses.iter_mut().zip(&shifts).zip(last) {
                        let pivot = diagonal - shift - link * link * last;
                        *inverse = 1.0 / if pivot == 0.0 { f64::EPSILON } else { pivot };
                    }
                    for ((entry, above), inverse) in row.iter_mut().zip(above).zip(&*inverses) {
                        *entry = (*entry * (1.0 / self.scale) - link * above) * inverse;
                    }
                    (above, last) = (row, inverses);
                }
                let mut below = &zeros[..];
                for (i, (row, inverses)) in
                    entries.chunks_mut(width).zip(inverses.chunks(width)).enumerate().rev()
                {
                    let link = self.links[i + 1];
                    row.iter_mut()
                        .zip(below)
                        .zip(inverses)
                        .for_each(|((entry, below), inverse)| *entry -= link * inverse * below);
                    below = row;
                }
            },
        );
        out
    }

    /// The first `count` eigenpairs, or all if there are fewer.
    pub fn leading(&self, count: usize) -> Result<Eigen, FactorError> {
        let count = count.min(self.size());
        let worthwhile = count > 0 && self.size() > SMALL;
        let Eigen { values, vectors } = match worthwhile.then(|| self.bisect(count)).flatten() {
            Some(eigen) => eigen,
            None => self.divide_and_conquer(count)?,
        };
        Ok(Eigen { values: values * self.scale, vectors })
    }

    /// As [`Eigen::rank`], without finding the values.
    pub fn rank(&self) -> usize {
        self.bisection().rank()
    }

    fn bisection(&self) -> Bisection<'_> {
        Bisection { diagonal: &self.diagonal, links: &self.links }
    }

    /// `None` if some values are too close for bisection to give orthogonal vectors.
    fn bisect(&self, count: usize) -> Option<Eigen> {
        let Eigen { values, mut vectors } = self.bisection().leading(count);
        let within = |errors: &Matrix, bound: f64| rows::largest(errors.view()) <= bound;
        let (mut residuals, shifts) = (self.times(vectors.view()), values.to_vec());
        rows::for_each(
            &mut residuals,
            #[inline(always)]
            |i, row| {
                for ((out, entry), value) in row.iter_mut().zip(rows::row(vectors.view(), i)).zip(&shifts) {
                    *out = *out * (1.0 / self.scale) - entry * value;
                }
            },
        );
        let mut overlaps = gram(vectors.view());
        overlaps.diag_mut().mapv_inplace(|square| square - 1.0);
        if !within(&residuals, 1e-14 * self.bisection().radius()) || !within(&overlaps, 1e-6) {
            return None;
        }
        if !within(&overlaps, 1e-11) {
            // A Newton step towards the nearest orthonormal columns squares the error.
            vectors.scaled_add(-0.5, &matmul(vectors.view(), overlaps.view()));
        }
        Some(Eigen { values, vectors })
    }

    /// It finds every pair and copes with any spectrum.
    fn divide_and_conquer(&self, count: usize) -> Result<Eigen, FactorError> {
        let n = self.size();
        let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), Mat::zeros(n, n));
        if n > 0 {
            let params = evd::SelfAdjointEvdParams { recursion_threshold: 32, ..faer::Auto::<f64>::auto() };
            // Beside a diagonal of zeros, the iteration would never find a faint link negligible.
            let links: Vec<f64> =
                self.links[1..].iter().map(|&link| if link.abs() < 1e-17 { 0.0 } else { link }).collect();
            let wanted = evd::ComputeEigenvectors::Yes;
            let scratch = evd::self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, params.into());
            evd::tridiagonal_self_adjoint_evd(
                ColRef::from_slice(&self.diagonal).as_diagonal(),
                ColRef::from_slice(&links).as_diagonal(),
                values.as_mut(),
                Some(vectors.as_mut()),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
                params.into(),
            )
            .map_err(|_| FactorError::NoConvergence)?;
        }
        Ok(Eigen {
            values: values.column_vector().iter().rev().take(count).copied().collect(),
            vectors: owned(vectors.as_ref().reverse_cols().subcols(0, count)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    fn random_band(size: usize, seed: u64) -> Tridiagonal {
        let entries = random::normal((2, size), &mut random::rng(seed, 0));
        Tridiagonal::new(entries.row(0).to_vec(), entries.row(1).iter().skip(1).copied(), 3.0)
    }

    #[test]
    fn a_shifted_solve_undoes_the_product() {
        let (band, right) = (random_band(50, 1), random::normal((50, 3), &mut random::rng(2, 0)));
        let solved = band.solve_shifted(&[0.7, -2.0, 50.0], right.view());
        assert!(
            (band.times(solved.view()) - solved * ndarray::array![0.7, -2.0, 50.0] - right)
                .iter()
                .all(|gap| gap.abs() < 1e-9)
        );
    }

    #[test]
    fn bisection_finds_what_divide_and_conquer_finds() {
        for (size, count) in [(2, 1), (9, 8), (70, 33), (300, 100)] {
            let band = random_band(size, size as u64);
            let (fast, plain) = (band.bisect(count).unwrap(), band.divide_and_conquer(count).unwrap());
            assert!((&fast.values - &plain.values).iter().all(|gap| gap.abs() < 1e-13));
            let cosines = fast.vectors.t().dot(&plain.vectors).abs();
            assert!((cosines - Matrix::eye(count)).iter().all(|gap| gap.abs() < 1e-9));
        }
    }

    #[test]
    fn counts_hold_where_entries_vanish_or_equal_the_shift() {
        for seed in 0..200 {
            let picks = random::normal((2, 40), &mut random::rng(seed, 0));
            let entry = |pick: &f64| {
                [0.0, 1e-200, 1e-17, 1e-9, 0.0, 1.0, -0.5]
                    [(pick.abs() * 1e3) as usize % [3, 7][seed as usize % 2]]
            };
            let mut diagonal: Vec<f64> = picks.row(0).iter().map(entry).collect();
            diagonal[seed as usize % 40] = 1.0;
            let band = Tridiagonal::new(diagonal, picks.row(1).iter().skip(1).map(entry), 1.0);
            let (fast, plain) = (band.bisection().leading(32).values, band.divide_and_conquer(32).unwrap());
            assert!(fast.iter().zip(&plain.values).all(|(a, b)| (a - b).abs() < 1e-14), "{seed}");
        }
    }

    #[test]
    fn repeated_values_get_orthogonal_vectors() {
        let band = Tridiagonal::new(vec![1.0; 6], [0.5, 0.0, 0.5, 0.0, 0.5].into_iter(), 1.0);
        assert!(band.bisect(3).is_none());
        let Eigen { values, vectors } = band.leading(3).unwrap();
        assert!(values.iter().all(|value| (value - 1.5).abs() < 1e-14));
        assert!((gram(vectors.view()) - Matrix::eye(3)).iter().all(|gap| gap.abs() < 1e-14));
    }
}
