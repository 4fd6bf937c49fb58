//! Eigenvalues by bisection and a vector for each, many side by side.
//!
//! JDA on COIL20 is 1.5 times as fast as with faer's divide and conquer, which has to find every pair.

use rayon::prelude::*;

use super::pairs::Eigen;
use crate::matrix::Vector;
use crate::{rows, simd};

/// Eigenvalues that are worked on side by side, enough to hide the latency of each step.
const LANES: usize = 32;
type Lanes = [f64; LANES];
/// Stands in for a pivot of zero, in a matrix whose entries are about 1.
const TINY: f64 = 1e-40;

/// The pivot that follows `last` in the factorisation `L D Lᵀ` of a tridiagonal matrix.
#[inline(always)]
fn pivot(diagonal: f64, link: f64, last: f64) -> f64 {
    let pivot = diagonal - link * link / last;
    if pivot.abs() < TINY { -TINY } else { pivot }
}

/// The power of two that brings a positive number to between 1 and 2.
#[inline(always)]
fn inverse_power_of_two(number: f64) -> f64 {
    f64::from_bits((2046 - (number.to_bits() >> 52)) << 52)
}

/// The entries of a tridiagonal matrix, of which the largest are about 1.
pub(super) struct Bisection<'a> {
    pub diagonal: &'a [f64],
    /// Entry `i` joins rows `i − 1` and `i`.
    pub links: &'a [f64],
}

impl Bisection<'_> {
    fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// As [`Eigen::rank`], without finding the values.
    pub fn rank(&self) -> usize {
        let top = simd::dispatch(
            #[inline(always)]
            || self.values_from(0, 10)[0],
        );
        if top < 0.5 {
            // The largest value of a positive semidefinite matrix is at least its largest entry, so this one is zero.
            return 0;
        }
        self.count_above(&[Eigen::floor(top, self.size()); LANES])[0] as usize
    }

    /// The first `count` pairs, each found on its own. The vectors of close values need not be orthogonal.
    pub fn leading(&self, count: usize) -> Eigen {
        let group = |index: usize| {
            simd::dispatch(
                #[inline(always)]
                || {
                    let values = self.values_from(index * LANES, f64::MANTISSA_DIGITS);
                    (values, self.vectors_of(&values))
                },
            )
        };
        let groups: Vec<_> =
            (0..count.div_ceil(LANES)).into_par_iter().with_min_len(256 / self.size()).map(group).collect();
        let values: Vector = groups.iter().flat_map(|group| group.0).take(count).collect();
        let mut vectors = rows::build((self.size(), count), |i, row| {
            for (out, group) in row.chunks_mut(LANES).zip(&groups) {
                out.copy_from_slice(&group.1[i][..out.len()]);
            }
        });
        rows::normalize_columns(&mut vectors);
        Eigen { values, vectors }
    }

    /// Gershgorin's bound on the size of the values.
    pub fn radius(&self) -> f64 {
        let reach = |i: usize| self.diagonal[i].abs() + self.links[i].abs() + self.links[i + 1].abs();
        (0..self.size()).map(reach).fold(0.0, f64::max)
    }

    /// How many values lie above each shift: as many as the leading minors of `shift · I − T` change sign (Sturm).
    #[inline(always)]
    fn count_above(&self, shifts: &Lanes) -> [u64; LANES] {
        /// With squared links of at least `FAINT`, the minors cannot underflow in `RUN` steps, nor stay at zero.
        const FAINT: f64 = 1e-34;
        const RUN: usize = 8;
        let (mut minors, mut before, mut counts) = ([1.0f64; LANES], [0.0; LANES], [0; LANES]);
        for (diagonals, links) in self.diagonal.chunks(RUN).zip(self.links.chunks(RUN)) {
            for (diagonal, link) in diagonals.iter().zip(links) {
                let square = (link * link).max(FAINT);
                for lane in 0..LANES {
                    let next = (shifts[lane] - diagonal) * minors[lane] - square * before[lane];
                    counts[lane] += (next.to_bits() ^ minors[lane].to_bits()) >> 63;
                    (before[lane], minors[lane]) = (minors[lane], next);
                }
            }
            for lane in 0..LANES {
                let scale = inverse_power_of_two(minors[lane].abs() + before[lane].abs());
                (before[lane], minors[lane]) = (before[lane] * scale, minors[lane] * scale);
            }
        }
        counts
    }

    /// The values that follow the `first` largest, to so many binary `digits`, by bisection.
    #[inline(always)]
    fn values_from(&self, first: usize, digits: u32) -> Lanes {
        let (mut values, mut step) = ([0.0; LANES], self.radius());
        for _ in 0..=digits {
            step /= 2.0;
            let counts = self.count_above(&values);
            for lane in 0..LANES {
                values[lane] += if counts[lane] > (first + lane) as u64 { step } else { -step };
            }
        }
        values
    }

    /// A vector for each value, from the factorisations of `T − value · I` from above and from below, joined at the
    /// row where the vector is largest (Parlett and Dhillon's twisted factorisation).
    #[inline(always)]
    fn vectors_of(&self, values: &Lanes) -> Vec<Lanes> {
        let (n, diagonal, links) = (self.size(), self.diagonal, self.links);
        // Row `i` is at `i + 1` in these and in `vectors`, with a margin at each end.
        let (mut down, mut up) = (vec![[1.0; LANES]; n + 2], vec![[1.0; LANES]; n + 2]);
        let advance = |row: usize, link: f64, last: Lanes| -> Lanes {
            std::array::from_fn(|lane| pivot(diagonal[row] - values[lane], link, last[lane]))
        };
        for (top, bottom) in (0..n).zip((0..n).rev()) {
            down[top + 1] = advance(top, links[top], down[top]);
            up[bottom + 1] = advance(bottom, links[bottom + 1], up[bottom + 2]);
        }
        let (mut twists, mut least) = ([1; LANES], [f64::INFINITY; LANES]);
        for at in 1..=n {
            for lane in 0..LANES {
                let residual = (down[at][lane] + up[at][lane] - (diagonal[at - 1] - values[lane])).abs();
                twists[lane] = if residual < least[lane] { at } else { twists[lane] };
                least[lane] = least[lane].min(residual);
            }
        }
        let mut vectors = vec![[0.0; LANES]; n + 2];
        // Entries that fade to subnormal numbers would slow every later product.
        let flushed = |entry: f64| if entry.abs() < TINY * TINY { 0.0 } else { entry };
        for at in (1..=n).rev() {
            let (last, pivots) = (vectors[at + 1], down[at]);
            vectors[at] = std::array::from_fn(|lane| {
                if at == twists[lane] { 1.0 } else { flushed(-links[at] * last[lane] / pivots[lane]) }
            });
        }
        for at in 1..=n {
            let (last, own, pivots) = (vectors[at - 1], vectors[at], up[at]);
            vectors[at] = std::array::from_fn(|lane| {
                if at > twists[lane] {
                    flushed(-links[at - 1] * last[lane] / pivots[lane])
                } else {
                    own[lane]
                }
            });
        }
        vectors.remove(0);
        vectors
    }
}
