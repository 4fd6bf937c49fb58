//! Putting columns on one scale in a way that a few wild cells cannot upset.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, rows};

/// Rows enough to place a column's quantiles.
const SAMPLE: usize = 8192;
/// Beyond this many scales from the centre, values count by their logarithm.
const LINEAR_RANGE: f64 = 3.0;
/// The share of cells at each end of a column that cannot influence its scale.
const TAIL: f64 = 0.025;

/// The centre and scale of a column: its mean and deviation once both tails have been pulled in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub center: f64,
    /// Zero for a constant column.
    pub scale: f64,
}

/// The sorted known cells of each column, among evenly spaced rows, given to `summarise`.
pub(crate) fn by_sorted_column<T: Send>(data: View, summarise: impl Fn(&[f64]) -> T + Sync) -> Vec<T> {
    let sample = data.slice(ndarray::s![..;data.nrows().div_ceil(SAMPLE).max(1), ..]);
    let of_column = |column| {
        // Zeros fill most of a sparse column, and need no sorting.
        let cells = sample.column(column);
        let (mut sorted, mut zeros) = (Vec::with_capacity(cells.len()), 0);
        for &cell in cells.iter().filter(|cell| !cell.is_nan()) {
            if cell == 0.0 { zeros += 1 } else { sorted.push(cell) }
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let at = sorted.partition_point(|&cell| cell < 0.0);
        sorted.splice(at..at, std::iter::repeat_n(0.0, zeros));
        summarise(&sorted)
    };
    (0..data.ncols()).into_par_iter().map(of_column).collect()
}

impl Spread {
    /// The spread of each column. Missing cells are NaN.
    pub fn of_columns(data: View) -> Vec<Self> {
        by_sorted_column(data, Self::of_sorted)
    }

    fn of_sorted(sorted: &[f64]) -> Self {
        let Some(&median) = sorted.get(sorted.len() / 2) else { return Self { center: 0.0, scale: 0.0 } };
        // Cells at the median are not counted, or a column that is mostly one value would lose all its others.
        let (below, above) =
            (sorted.partition_point(|&v| v < median), sorted.partition_point(|&v| v <= median));
        let cut = |side: usize| if side < 8 { 0 } else { (2.0 * TAIL * side as f64).ceil() as usize };
        let (low, high) = (sorted[cut(below)], sorted[sorted.len() - 1 - cut(sorted.len() - above)]);
        let pulled_in = || sorted.iter().map(|cell| cell.clamp(low, high) - median);
        let (count, size) = (sorted.len() as f64, (high - low).max(f64::MIN_POSITIVE));
        let mean = pulled_in().map(|cell| cell / count).sum::<f64>();
        let scale =
            size * (pulled_in().map(|cell| ((cell - mean) / size).powi(2)).sum::<f64>() / count).sqrt();
        Self { center: median + mean, scale: if scale > 1e-12 * median.abs() { scale } else { 0.0 } }
    }
}

/// `(cell − center) · factor` for each column, with far values pulled in to grow by their logarithm.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scaling {
    centers: Vec<f64>,
    factors: Vec<f64>,
}

impl Scaling {
    /// A column with a scale of zero always gives 0.
    pub fn new(spreads: &[Spread]) -> Self {
        let factor = |spread: &Spread| if spread.scale > 0.0 { 1.0 / spread.scale } else { 0.0 };
        Self {
            centers: spreads.iter().map(|spread| spread.center).collect(),
            factors: spreads.iter().map(factor).collect(),
        }
    }

    /// Missing cells stay NaN.
    pub fn apply(&self, data: View) -> Matrix {
        rows::build(
            data.dim(),
            #[inline(always)]
            |i, out| self.apply_row(rows::row(data, i), out),
        )
    }

    #[inline(always)]
    pub fn apply_row(&self, row: &[f64], out: &mut [f64]) {
        for (((out, cell), center), factor) in out.iter_mut().zip(row).zip(&self.centers).zip(&self.factors) {
            *out = (cell - center) * factor;
        }
        for far in out.iter_mut().filter(|value| value.abs() > LINEAR_RANGE) {
            *far = (LINEAR_RANGE + (far.abs().min(f64::MAX) - LINEAR_RANGE).ln_1p()).copysign(*far);
        }
    }

    pub fn fits(&self, features: usize) -> bool {
        self.centers.len() == features && self.factors.len() == features
    }
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    #[test]
    fn wild_cells_and_gaps_leave_the_spread_alone() {
        let mut data = random::normal((400, 1), &mut random::rng(0, 0)) * 2.0 + 10.0;
        let clean = Spread::of_columns(data.view())[0];
        (data[[3, 0]], data[[9, 0]], data[[20, 0]]) = (-999.0, 1e30, f64::NAN);
        let soiled = Spread::of_columns(data.view())[0];
        assert!((clean.center - 10.0).abs() < 0.3 && (clean.scale - 2.0).abs() < 0.3);
        assert!(
            (soiled.center - clean.center).abs() < 0.05 && (soiled.scale / clean.scale - 1.0).abs() < 0.03
        );
    }

    #[test]
    fn a_rare_indicator_has_a_scale_and_a_constant_has_none() {
        let data = Matrix::from_shape_fn((500, 2), |(row, column)| f64::from(column == 1 || row < 3));
        let spreads = Spread::of_columns(data.view());
        assert!(spreads[0].scale > 0.05 && spreads[1].scale == 0.0);
    }
}
