//! Scores of predicted classes or values against true ones.
//!
//! Classes are indices from 0. The truth may hold classes that are never predicted, and the reverse.
//! Every function panics if the two lists differ in length. A share of no rows is 0.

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

/// How far predicted values are from the true ones, in their units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Errors {
    pub rows: usize,
    pub rmse: f64,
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
        Self { rows, rmse: (squares / count).sqrt(), mae: gaps().sum::<f64>() / count, r2 }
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

    #[test]
    fn confusion_has_true_classes_as_rows() {
        let counts = confusion(&TRUTH, &PREDICTED, 6);
        assert_eq!((counts.dim(), counts.sum(), counts[(3, 1)], counts[(1, 3)]), ((6, 6), 8, 1, 0));
    }

    #[test]
    fn errors_follow_their_definitions() {
        let errors = Errors::of(&[1.0, 3.0, 5.0, 7.0], &[1.0, 3.0, 5.0, 11.0]);
        assert_eq!(errors, Errors { rows: 4, rmse: 2.0, mae: 1.0, r2: 1.0 - 16.0 / 20.0 });
        assert_eq!(Errors::of(&[0.1; 3], &[0.2; 3]).r2, 0.0);
    }

    #[test]
    fn no_rows_score_zero() {
        assert_eq!((accuracy(&[], &[]), macro_f1(&[], &[])), (0.0, 0.0));
    }
}
