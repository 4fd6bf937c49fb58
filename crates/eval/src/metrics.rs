//! Scores of predicted classes or values against true ones.
//!
//! Classes are indices from 0. The truth may hold classes that are never predicted, and the reverse.
//! Every function panics if the two lists differ in length. A share of no rows is 0.

use transom_linalg::View;

use crate::stats::ranks;
use crate::uncertainty::root_mean_interval;

/// The share of rows whose class is right.
pub fn accuracy(truth: &[usize], predicted: &[usize]) -> f64 {
    share(pairs(truth, predicted).filter(|(truth, predicted)| truth == predicted).count(), truth.len())
}

/// The mean F1 of the classes that occur in either list, as scikit-learn's `average="macro"`.
pub fn macro_f1(truth: &[usize], predicted: &[usize]) -> f64 {
    let mut scores = per_class(truth, predicted, 0);
    scores.retain(|class| class.support + class.predicted > 0);
    scores.iter().fold(0.0, |sum, class| sum + class.f1) / scores.len().max(1) as f64
}

/// The mean recall of the classes that occur in the truth.
pub fn balanced_accuracy(truth: &[usize], predicted: &[usize]) -> f64 {
    let mut scores = per_class(truth, predicted, 0);
    scores.retain(|class| class.support > 0);
    scores.iter().fold(0.0, |sum, class| sum + class.recall) / scores.len().max(1) as f64
}

/// The area under the ROC curve of each class in the truth against the rest, averaged. `None` with only one class.
///
/// `chances` has a column for each class. A class past the last has no chance in any row.
pub fn auc(truth: &[usize], chances: View) -> Option<f64> {
    assert_eq!(truth.len(), chances.nrows(), "each row needs a true label and its chances");
    let mut present: Vec<_> = per_class(truth, truth, 0).iter().map(|own| own.support).enumerate().collect();
    present.retain(|&(_, rows)| rows > 0 && rows < truth.len());
    if chances.ncols() == 2 && truth.iter().all(|&class| class < 2) {
        // Both curves have one area, and the rarer class's small chances lose less to rounding.
        present.sort_by_key(|&(_, rows)| rows);
        present.truncate(1);
    }
    let area = |&(class, rows): &(usize, usize)| {
        if class >= chances.ncols() {
            return 0.5;
        }
        let ranked = ranks(&chances.column(class).to_vec()).into_iter().zip(truth);
        let total: f64 = ranked.filter(|(_, own)| **own == class).map(|(rank, _)| rank).sum();
        (total / rows as f64 - (rows + 1) as f64 / 2.0) / (truth.len() - rows) as f64
    };
    (!present.is_empty()).then(|| present.iter().map(area).sum::<f64>() / present.len() as f64)
}

/// How far predicted values are from the true ones, in their units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Errors {
    pub rows: usize,
    pub rmse: f64,
    /// Where the RMSE of all rows like these lies, 19 times in 20.
    pub rmse_interval: [f64; 2],
    pub mae: f64,
    /// The share of the true values' variance that is explained. As in scikit-learn, if they have none it is 1 for
    /// exact predictions and otherwise 0.
    pub r2: f64,
}

impl Errors {
    pub fn of(truth: &[f64], predicted: &[f64]) -> Self {
        let (rows, count) = (truth.len(), truth.len().max(1) as f64);
        let gaps = || pairs(truth, predicted).map(|(truth, predicted)| (truth - predicted).abs());
        let (squares, mean) = (gaps().map(|gap| gap * gap).sum::<f64>(), truth.iter().sum::<f64>() / count);
        let spread: f64 = truth.iter().map(|value| (value - mean).powi(2)).sum();
        let varies = spread > 0.0 && truth.iter().any(|value| *value != truth[0]);
        let r2 = if varies { 1.0 - squares / spread } else { f64::from(squares == 0.0) };
        let rmse_interval = root_mean_interval(&Vec::from_iter(gaps().map(|gap| gap * gap)));
        Self { rows, rmse: (squares / count).sqrt(), rmse_interval, mae: gaps().sum::<f64>() / count, r2 }
    }
}

/// How well one class is recognised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClassScore {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// Rows that are of this class.
    pub support: usize,
    /// Rows that were given this class.
    pub predicted: usize,
}

/// The scores of each class: at least `classes` of them, and more if the lists name more.
pub fn per_class(truth: &[usize], predicted: &[usize], classes: usize) -> Vec<ClassScore> {
    let classes = class_count(truth, predicted, classes);
    let (mut right, mut support, mut given) = (vec![0; classes], vec![0; classes], vec![0; classes]);
    for (truth, predicted) in pairs(truth, predicted) {
        right[truth] += usize::from(truth == predicted);
        support[truth] += 1;
        given[predicted] += 1;
    }
    let score = |class: usize| ClassScore {
        precision: share(right[class], given[class]),
        recall: share(right[class], support[class]),
        f1: share(2 * right[class], support[class] + given[class]),
        support: support[class],
        predicted: given[class],
    };
    (0..classes).map(score).collect()
}

/// Row counts indexed by `[true class, predicted class]`, for the same classes as [`per_class`].
pub fn confusion(truth: &[usize], predicted: &[usize], classes: usize) -> ndarray::Array2<usize> {
    let classes = class_count(truth, predicted, classes);
    let mut counts = ndarray::Array2::zeros((classes, classes));
    pairs(truth, predicted).for_each(|cell| counts[cell] += 1);
    counts
}

fn pairs<'a, T: Copy>(truth: &'a [T], predicted: &'a [T]) -> impl Iterator<Item = (T, T)> + 'a {
    assert_eq!(truth.len(), predicted.len(), "each row needs a true and a predicted label");
    truth.iter().copied().zip(predicted.iter().copied())
}

fn class_count(truth: &[usize], predicted: &[usize], at_least: usize) -> usize {
    truth.iter().chain(predicted).fold(at_least, |count, class| count.max(class + 1))
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Class 2 occurs nowhere, class 3 is never predicted and class 4 is never true.
    const TRUTH: [usize; 8] = [0, 0, 0, 1, 1, 3, 3, 0];
    const PREDICTED: [usize; 8] = [0, 0, 1, 1, 1, 0, 1, 4];

    #[test]
    fn scores_follow_their_definitions() {
        assert_eq!(accuracy(&TRUTH, &PREDICTED), 0.5);
        let scores = per_class(&TRUTH, &PREDICTED, 0);
        let first = ClassScore { precision: 2.0 / 3.0, recall: 0.5, f1: 4.0 / 7.0, support: 4, predicted: 3 };
        assert_eq!((scores.len(), scores[0]), (5, first));
        assert!((macro_f1(&TRUTH, &PREDICTED) - (4.0 / 7.0 + 2.0 / 3.0) / 4.0).abs() < 1e-15);
    }

    /// The figures are those of scikit-learn's `balanced_accuracy_score` and `roc_auc_score`, with `"ovr"`.
    #[test]
    fn scores_for_rare_classes_agree_with_scikit_learn() {
        assert!((balanced_accuracy(&TRUTH, &PREDICTED) - 0.5).abs() < 1e-12);
        for (classes, expected) in [(2, 0.9358974358974359), (3, 0.93725)] {
            let truth: Vec<usize> = (0..40).map(|row| row * row / 7 % 5 % classes).collect();
            let mut chances = ndarray::Array2::from_shape_fn((40, classes), |(row, class)| {
                (1 + row * (class + 2) % 5 + 2 * usize::from(truth[row] == class)) as f64
            });
            chances.rows_mut().into_iter().for_each(|mut row| row /= row.sum());
            assert!((auc(&truth, chances.view()).unwrap() - expected).abs() < 1e-12, "{classes} classes");
            assert_eq!(auc(&[1; 40], chances.view()), None);
        }
    }

    #[test]
    fn confusion_has_true_classes_as_rows() {
        let counts = confusion(&TRUTH, &PREDICTED, 6);
        assert_eq!((counts.dim(), counts.sum(), counts[(3, 1)], counts[(1, 3)]), ((6, 6), 8, 1, 0));
    }

    #[test]
    fn errors_follow_their_definitions() {
        let errors = Errors::of(&[1.0, 3.0, 5.0, 7.0], &[1.0, 3.0, 5.0, 11.0]);
        assert_eq!(errors, Errors { rows: 4, rmse: 2.0, mae: 1.0, r2: 1.0 - 16.0 / 20.0, ..errors });
        assert_eq!(Errors::of(&[0.1; 3], &[0.2; 3]).r2, 0.0);
    }

    #[test]
    fn no_rows_score_zero() {
        assert_eq!((accuracy(&[], &[]), macro_f1(&[], &[])), (0.0, 0.0));
    }
}
