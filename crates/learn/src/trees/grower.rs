//! Growing one tree of a boosting round, from histograms of gradients.

use std::ops::Range;

use rayon::prelude::*;
use transom_linalg::simd;

use super::bins::{Bins, MISSING};
use super::tree::{Split, Tree};

/// The penalty on a leaf's squared value, in units of curvature.
pub(super) const PENALTY: f32 = 1.0;
/// Fewer cells than this are not worth sharing between threads.
const PARALLEL_CELLS: usize = 1 << 18;

/// A row's curvature, and then its gradients.
pub(super) type Slopes<const N: usize> = [f32; N];

pub(super) struct Grower<'a> {
    pub bins: &'a Bins,
    /// The columns that this tree may split on.
    pub columns: Vec<usize>,
    pub depth: usize,
    /// The least curvature that a leaf must hold.
    pub least: f32,
}

#[inline(always)]
fn plus<const N: usize>(a: Slopes<N>, b: Slopes<N>) -> Slopes<N> {
    std::array::from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn minus<const N: usize>(a: Slopes<N>, b: Slopes<N>) -> Slopes<N> {
    std::array::from_fn(|lane| a[lane] - b[lane])
}

/// How far a leaf with these sums can lower the loss.
#[inline(always)]
fn worth<const N: usize>(sums: Slopes<N>) -> f32 {
    sums[1..].iter().map(|gradient| gradient * gradient).sum::<f32>() / (sums[0] + PENALTY)
}

impl Grower<'_> {
    /// A tree whose leaves have no values yet, and the range of `listed` that each of them has been given.
    pub fn grow<const N: usize>(
        &self,
        slopes: &[Slopes<N>],
        listed: &mut [u32],
    ) -> (Tree, Vec<(usize, Range<usize>)>) {
        let (mut tree, mut leaves, mut spare) = (Tree::new(), Vec::new(), listed.to_vec());
        let mut waiting = vec![(0, 0..listed.len(), 0, self.histogram(slopes, listed))];
        while let Some((node, range, depth, mut sums)) = waiting.pop() {
            let Some(split) = self.best(&sums) else {
                leaves.push((node, range));
                continue;
            };
            let middle = range.start + split.partition(self.bins, &mut listed[range.clone()], &mut spare);
            let (left, right) = tree.split(node, split, self.bins);
            let mut children = [(left, range.start..middle), (right, middle..range.end)];
            if depth + 1 == self.depth {
                leaves.extend(children);
                continue;
            }
            // The larger child's histogram is what the smaller leaves of their parent's.
            children.sort_by_key(|child| child.1.len());
            let [smaller, larger] = children;
            let own = self.histogram(slopes, &listed[smaller.1.clone()]);
            sums.iter_mut().zip(&own).for_each(|(sum, own)| *sum = minus(*sum, *own));
            waiting.extend([(larger.0, larger.1, depth + 1, sums), (smaller.0, smaller.1, depth + 1, own)]);
        }
        (tree, leaves)
    }

    /// The sums of the rows' slopes in each bin, column after column.
    fn histogram<const N: usize>(&self, slopes: &[Slopes<N>], listed: &[u32]) -> Vec<Slopes<N>> {
        let mut sums = vec![[0.0; N]; self.columns.iter().map(|&column| self.bins.count(column)).sum()];
        let mut rest = &mut sums[..];
        let part = |&column: &usize| {
            (self.bins.column(column), rest.split_off_mut(..self.bins.count(column)).expect("there is room"))
        };
        let mut parts: Vec<_> = self.columns.iter().map(part).collect();
        // Several columns at once, so that sums into one bin need not wait for each other.
        let fill = |parts: &mut [(&[u8], &mut [Slopes<N>])]| match parts {
            [a, b, c, d] => accumulate([a, b, c, d], slopes, listed),
            few => few.iter_mut().for_each(|part| accumulate([part], slopes, listed)),
        };
        if listed.len() * parts.len() < PARALLEL_CELLS {
            parts.chunks_mut(4).for_each(fill);
        } else {
            parts.par_chunks_mut(4).for_each(fill);
        }
        sums
    }

    fn best<const N: usize>(&self, mut sums: &[Slopes<N>]) -> Option<Split> {
        let first = self.bins.count(*self.columns.first()?);
        let total = sums[..first].iter().fold([0.0; N], |total, &sum| plus(total, sum));
        if total[0] < 2.0 * self.least {
            return None;
        }
        let mut best = (worth(total) * (1.0 + 1e-5) + 1e-9, None);
        for &column in &self.columns {
            let own = sums.split_off(..self.bins.count(column)).expect("each column has its sums");
            let missing = own[usize::from(MISSING)];
            if missing[0] > 1e-6 * total[0] {
                self.scan(column, own, total, true, &mut best);
            }
            self.scan(column, own, total, false, &mut best);
        }
        best.1
    }

    /// Replaces `best` by any better split of this column.
    #[inline(always)]
    fn scan<const N: usize>(
        &self,
        column: usize,
        sums: &[Slopes<N>],
        total: Slopes<N>,
        missing_right: bool,
        best: &mut (f32, Option<Split>),
    ) {
        let (mut left, mut found) = ([0.0; N], None);
        for (bin, &sum) in sums.iter().enumerate().skip(usize::from(missing_right)) {
            left = plus(left, sum);
            let right = minus(total, left);
            let gain = worth(left) + worth(right);
            if gain > best.0 && left[0] >= self.least && right[0] >= self.least {
                (best.0, found) = (gain, Some(bin));
            }
        }
        if let Some(bin) = found {
            // The threshold goes to the middle of a gap between the two sides.
            let gap = sums[bin + 1..].iter().take_while(|sum| sum[0] <= 1e-7 * total[0]).count();
            best.1 = Some(Split { column, bin: (bin + gap / 2) as u8, missing_right });
        }
    }
}

#[inline(always)]
fn accumulate<const N: usize, const COLUMNS: usize>(
    parts: [&mut (&[u8], &mut [Slopes<N>]); COLUMNS],
    slopes: &[Slopes<N>],
    listed: &[u32],
) {
    let mut parts = parts.map(|(cells, sums)| (&cells[..slopes.len()], &mut **sums));
    simd::dispatch(
        #[inline(always)]
        || {
            for &row in listed {
                let own = slopes[row as usize];
                for (cells, sums) in &mut parts {
                    let sum = &mut sums[usize::from(cells[row as usize])];
                    *sum = plus(*sum, own);
                }
            }
        },
    );
}
