//! The source's labels as columns of numbers, and their means within each value of a text column.

use ndarray::{Array1, Axis};
use transom_core::Response;
use transom_core::table::Labels;
use transom_linalg::Matrix;

/// Of more classes than this, the commonest are taken.
const MOST_CLASSES: usize = 32;
/// A source row is encoded by the rows of the other folds, so that its own label does not show in its features.
pub const FOLDS: usize = 5;
/// A mean is drawn towards the overall one as if by this many more rows.
const PRIOR_ROWS: f64 = 4.0;

/// A column for values or for two classes, and otherwise an indicator for each class. Each has the mean 0.
pub struct Outcomes {
    centred: Matrix,
    variances: Array1<f64>,
    /// The class of each column. Empty for values.
    pub classes: Vec<usize>,
}

/// For each value of a text column, how far its rows' outcomes lie from the overall mean.
pub struct Means {
    pub column: usize,
    pub overall: Matrix,
    /// The same with the rows of each fold left out.
    pub without_fold: Vec<Matrix>,
    pub fold_of_row: Vec<usize>,
}

impl Outcomes {
    pub fn of(response: &Response) -> Self {
        let (mut centred, classes) = match response {
            Response::Values(values) => (Array1::from_vec(values.clone()).insert_axis(Axis(1)), Vec::new()),
            Response::Classes { labels, count } => {
                let (mut classes, mut sizes): (Vec<usize>, _) = ((0..*count).collect(), vec![0usize; *count]);
                labels.iter().for_each(|&class| sizes[class] += 1);
                classes.sort_by_key(|&class| std::cmp::Reverse(sizes[class]));
                classes.truncate(if *count == 2 { 1 } else { MOST_CLASSES });
                (
                    Matrix::from_shape_fn((labels.len(), classes.len()), |(i, j)| {
                        f64::from(labels[i] == classes[j])
                    }),
                    classes,
                )
            }
        };
        centred -= &(centred.sum_axis(Axis(0)) / centred.nrows() as f64);
        Self { variances: centred.var_axis(Axis(0), 0.0), centred, classes }
    }

    pub fn width(&self) -> usize {
        self.centred.ncols()
    }

    /// The largest squared deviation of these rows' mean outcomes from the overall ones, in standard errors.
    pub fn surprise(&self, rows: &[usize]) -> f64 {
        /// The mean of fewer rows is too far from normal.
        const FEWEST_ROWS: usize = 5;
        let (count, all) = (rows.len() as f64, self.centred.nrows() as f64);
        let sums = self.centred.select(Axis(0), rows).sum_axis(Axis(0));
        let squares = sums
            .iter()
            .zip(&self.variances)
            .map(|(sum, variance)| sum * sum / (variance * count * (1.0 - count / all)));
        squares.filter(|square| rows.len() >= FEWEST_ROWS && square.is_finite()).fold(0.0, f64::max)
    }

    /// `cells` are those of a `column`, one for each of the source's rows.
    pub fn means(&self, column: usize, cells: &Labels) -> Means {
        // By a hash of the row's number, which no order of the file is likely to follow.
        let rows = cells.codes.len();
        let fold_of_row: Vec<usize> =
            (0..rows as u64).map(|row| crc32fast::hash(&row.to_le_bytes()) as usize % FOLDS).collect();
        let without = |fold: usize| {
            let (mut sums, mut counts) =
                (Matrix::zeros((cells.names.len(), self.width())), vec![PRIOR_ROWS; cells.names.len()]);
            for (row, level) in (0..rows)
                .filter(|&row| fold_of_row[row] != fold)
                .filter_map(|row| Some((row, cells.codes[row]?)))
            {
                sums.row_mut(level).scaled_add(1.0, &self.centred.row(row));
                counts[level] += 1.0;
            }
            sums / Array1::from_vec(counts).insert_axis(Axis(1))
        };
        Means {
            column,
            overall: without(FOLDS),
            without_fold: (0..FOLDS).map(without).collect(),
            fold_of_row,
        }
    }
}
