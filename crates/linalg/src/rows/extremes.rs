//! The least and greatest values of columns, taken a row at a time.

use ndarray::Axis;
use rayon::prelude::*;

use crate::by_rows::block;
use crate::matrix::View;
use crate::simd;

/// The least and greatest value of each column. There must be a row.
pub fn ranges(matrix: View) -> Vec<(f64, f64)> {
    let widened = |(a, b): ((f64, f64), (f64, f64))| (a.0.min(b.0), a.1.max(b.1));
    let pieces = matrix.axis_chunks_iter(Axis(0), block(matrix.ncols()).max(128)).into_par_iter();
    let merged = pieces.map(extremes::<1>).reduce_with(|a, b| a.into_iter().zip(b).map(widened).collect());
    merged.expect("there is a row")
}

/// The `RANK`th least and the `RANK`th greatest value of each column, on the calling thread.
pub fn extremes<const RANK: usize>(matrix: View) -> Vec<(f64, f64)> {
    let (width, matrix) = (matrix.ncols(), matrix.as_standard_layout());
    let rows = matrix.as_slice().expect("the layout is standard").chunks_exact(width.max(1));
    let [mut lows, mut highs] = [f64::INFINITY, f64::NEG_INFINITY].map(|start| vec![start; RANK * width]);
    let ordered = |a: f64, b: f64| (if a < b { a } else { b }, if a > b { a } else { b });
    simd::dispatch(
        #[inline(always)]
        || {
            for row in rows {
                // From the last rank up, so that each meets the cell beside the former value of the rank before it.
                for rank in (1..RANK).rev() {
                    let (lows, highs) = (lows.split_at_mut(rank * width), highs.split_at_mut(rank * width));
                    let before = (rank - 1) * width;
                    for ((low, &before), &cell) in lows.1.iter_mut().zip(&lows.0[before..]).zip(row) {
                        *low = ordered(*low, ordered(before, cell).1).0;
                    }
                    for ((high, &before), &cell) in highs.1.iter_mut().zip(&highs.0[before..]).zip(row) {
                        *high = ordered(*high, ordered(before, cell).0).1;
                    }
                }
                for ((low, high), &cell) in lows.iter_mut().zip(&mut highs).zip(row) {
                    (*low, *high) = (ordered(cell, *low).0, ordered(cell, *high).1);
                }
            }
        },
    );
    lows.into_iter().zip(highs).skip((RANK - 1) * width).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn extremes_are_those_of_the_sorted_columns() {
        for count in [3, 16, 300] {
            let data = (random::normal((count, 601), &mut random::rng(0, 0)) * 5.0).round();
            let found = ranges(data.view()).into_iter().zip(extremes::<3>(data.view()));
            for (column, (first, third)) in data.columns().into_iter().zip(found) {
                let mut sorted = column.to_vec();
                sorted.sort_by(f64::total_cmp);
                assert_eq!([first, third], [0, 2].map(|rank| (sorted[rank], sorted[count - 1 - rank])));
            }
        }
    }
}
