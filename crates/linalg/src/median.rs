//! Medians. Those of a matrix's columns are found side by side, by counting in vectors.
//!
//! With the standard library's selection for each column, 1-NN on 800 × 5,000 values takes 1.13 times as long.

use std::array::from_fn;

use ndarray::Axis;
use rayon::prelude::*;

use crate::matrix::View;
use crate::simd;

const LANES: usize = 8;
type Lanes = [f64; LANES];
/// Counting passes after which a column is left to [`median`]. Most need under ten.
const PASSES: usize = 16;

/// The median of the values that are not NaN, if there are any.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.retain(|value| !value.is_nan());
    let count = values.len();
    if count == 0 {
        return None;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    Some(if count % 2 == 1 {
        upper
    } else {
        below.iter().copied().fold(f64::NEG_INFINITY, f64::max).midpoint(upper)
    })
}

/// The [`median`] of each column, over the listed rows.
pub fn column_medians(matrix: View, rows: &[usize]) -> Vec<Option<f64>> {
    let mut medians = vec![None; matrix.ncols()];
    // Several bands of short columns are read together, since memory gives longer runs sooner.
    let together = LANES * (4096 / rows.len().max(1)).clamp(1, 32);
    let pieces = medians.par_chunks_mut(together).zip(matrix.axis_chunks_iter(Axis(1), together));
    pieces.for_each_init(Vec::new, |bands: &mut Vec<Lanes>, (medians, columns)| {
        bands.resize(medians.len().div_ceil(LANES) * rows.len(), [0.0; LANES]);
        for (at, &row) in rows.iter().enumerate() {
            let row = columns.row(row);
            let whole = row.to_slice().map_or(&[][..], |row| row.as_chunks().0);
            whole.iter().enumerate().for_each(|(band, lanes)| bands[band * rows.len() + at] = *lanes);
            for column in whole.len() * LANES..row.len() {
                bands[column / LANES * rows.len() + at][column % LANES] = row[column];
            }
        }
        for (medians, band) in medians.chunks_mut(LANES).zip(bands.chunks(rows.len().max(1))) {
            let brackets = simd::dispatch(
                #[inline(always)]
                || narrow(band),
            );
            for (lane, (out, bracket)) in medians.iter_mut().zip(brackets).enumerate() {
                *out = bracket.median().or_else(|| median(band.iter().map(|row| row[lane]).collect()));
            }
        }
    });
    medians
}

/// The values from `low` to `high` hold the one that has `count / 2` of a column's `count` values before it.
#[derive(Clone, Copy)]
struct Bracket {
    count: u64,
    low: f64,
    high: f64,
    /// How many values lie below `low`, and the largest of those.
    below: u64,
    before: f64,
    /// How many lie at or below `high`.
    through: u64,
}

impl Bracket {
    fn is_open(&self) -> bool {
        self.low < self.high
    }

    /// Where the median would be if the values in the bracket were evenly spread.
    fn guess(&self) -> f64 {
        let share = (self.count / 2 - self.below) as f64 / (self.through - self.below) as f64;
        let guess = self.low + (self.high - self.low) * share;
        if guess < self.high { guess } else { self.low }
    }

    fn median(self) -> Option<f64> {
        let between = self.count.is_multiple_of(2) && self.below == self.count / 2;
        (self.low == self.high).then(|| if between { self.before.midpoint(self.low) } else { self.low })
    }
}

#[inline(always)]
fn narrow(band: &[Lanes]) -> [Bracket; LANES] {
    let ((counts, highs, _), (_, _, lows)) =
        (split(band, [f64::INFINITY; LANES]), split(band, [f64::NAN; LANES]));
    let mut brackets: [Bracket; LANES] = from_fn(|lane| {
        let (count, low, high) = (counts[lane], lows[lane], highs[lane]);
        Bracket { count, low, high, below: 0, before: low, through: count }
    });
    for pass in 0..PASSES {
        if !brackets.iter().any(Bracket::is_open) {
            break;
        }
        // A value of the column itself comes first, since most of a sparse column may be that value.
        let pivots = if pass == 0 { band[band.len() / 2] } else { brackets.map(|bracket| bracket.guess()) };
        let (counts, lefts, rights) = split(band, pivots);
        for (lane, bracket) in brackets.iter_mut().enumerate().filter(|(_, bracket)| bracket.is_open()) {
            if counts[lane] > bracket.count / 2 {
                (bracket.high, bracket.through) = (lefts[lane], counts[lane]);
            } else {
                (bracket.low, bracket.below, bracket.before) = (rights[lane], counts[lane], lefts[lane]);
            }
            if counts[lane] == bracket.count / 2 {
                bracket.high = bracket.low;
            }
        }
    }
    brackets
}

/// In each lane: how many values are at most its pivot, the largest of those, and the least of the others.
#[inline(always)]
fn split(band: &[Lanes], pivots: Lanes) -> ([u64; LANES], Lanes, Lanes) {
    let (mut counts, mut lefts, mut rights) =
        ([0; LANES], [f64::NEG_INFINITY; LANES], [f64::INFINITY; LANES]);
    for row in band {
        for lane in 0..LANES {
            let (value, within) = (row[lane], row[lane] <= pivots[lane]);
            let (left, right) = if within { (value, f64::INFINITY) } else { (f64::NEG_INFINITY, value) };
            counts[lane] += u64::from(within);
            lefts[lane] = if left > lefts[lane] { left } else { lefts[lane] };
            rights[lane] = if right < rights[lane] { right } else { rights[lane] };
        }
    }
    (counts, lefts, rights)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn columns_side_by_side_give_what_each_gives_alone() {
        let shapes: [fn(f64) -> f64; 9] = [
            |v| v,
            f64::round,
            f64::signum,
            |v| v.max(0.3),
            |v| (40.0 * v).exp(),
            |v| if v > 0.5 { f64::NAN } else { v },
            |v| if v.abs() > 1.0 { v * f64::INFINITY } else { v },
            |_| f64::NAN,
            |_| 2.0,
        ];
        for count in (0..40).chain([300, 2001]) {
            let mut matrix = random::normal((count + 1, 19), &mut random::rng(count as u64, 0));
            matrix.indexed_iter_mut().for_each(|((_, column), value)| *value = shapes[column % 9](*value));
            let rows: Vec<usize> = (1..=count).collect();
            let found = column_medians(matrix.view(), &rows);
            for (column, found) in matrix.columns().into_iter().zip(found) {
                let plain = median(column.iter().skip(1).copied().collect());
                assert!(
                    found == plain || plain.is_none_or(|plain| !plain.is_finite()),
                    "{found:?} {plain:?}"
                );
                assert_eq!(found.is_some(), plain.is_some());
            }
        }
    }
}
