//! The target's labels, which reach scoring and nothing else.

use ndarray::Array2;
use transom_core::Task;
use transom_core::table::Labels;
use transom_eval::metrics::{self, ClassScore, Errors};
use transom_eval::uncertainty::{mcnemar, share_interval, sign_flip};
use transom_linalg::rows;

use crate::gate::{Lookup, Schema, cells, number};
use crate::model::Predictions;

/// The target's labels as indices of the model's classes, or as values.
#[derive(Debug, Clone)]
pub struct Truth {
    /// The source's classes, and then those that only the target has.
    names: Vec<String>,
    source_classes: usize,
    codes: Vec<Option<usize>>,
    values: Vec<Option<f64>>,
}

/// How well the labelled rows were predicted.
#[derive(Debug, Clone)]
pub struct Scores {
    /// The rows that have a label.
    pub rows: usize,
    pub accuracy: f64,
    /// Where the accuracy on all rows like these lies, 19 times in 20.
    pub accuracy_interval: [f64; 2],
    pub macro_f1: f64,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The area under the ROC curve, averaged over the classes. It needs probabilities, and rows of two classes.
    pub auc: Option<f64>,
    /// The scores of each of [`Truth::names`].
    pub per_class: Vec<ClassScore>,
}

impl Truth {
    /// Matches `labels` to the source's `classes`. `None` if no row has a label.
    pub fn new(classes: &[String], labels: &Labels) -> Option<Self> {
        let mut names = classes.to_vec();
        let codes = Lookup::codes(&mut names, labels);
        let labelled = codes.iter().any(Option::is_some);
        labelled.then_some(Self { names, source_classes: classes.len(), codes, values: Vec::new() })
    }

    /// Reads `labels` as the schema's classes or values. `None` if no row has one.
    pub(crate) fn of(schema: &Schema, labels: &Labels, notices: &mut Vec<String>) -> Option<Self> {
        if schema.task() == Task::Classes {
            return Self::new(schema.classes(), labels).inspect(|truth| notices.extend(truth.notice()));
        }
        let numbers: Vec<Option<f64>> = labels.names.iter().map(|name| number(name)).collect();
        let mut strays = labels.codes.iter().flatten().filter(|&&code| numbers[code].is_none());
        if let Some(&code) = strays.next() {
            let (rows, example) = (cells::counted(1 + strays.count(), "target row"), &labels.names[code]);
            notices.push(format!(
                "left out of the scores: {rows} whose label, such as '{example}', is no number"
            ));
        }
        let values: Vec<Option<f64>> = labels.codes.iter().map(|&code| numbers[code?]).collect();
        let labelled = values.iter().any(Option::is_some);
        labelled.then_some(Self { names: Vec::new(), source_classes: 0, codes: Vec::new(), values })
    }

    /// Each row's value, or `None` where it has none. Empty for classes.
    pub fn values(&self) -> &[Option<f64>] {
        &self.values
    }

    /// Scores a value for each target row. `None` for classes.
    pub fn errors(&self, predicted: &[f64]) -> Option<Errors> {
        let (truth, predicted) = labelled(&self.values, predicted);
        (!truth.is_empty()).then(|| Errors::of(&truth, &predicted))
    }

    /// The source's classes, and then those that only the target has.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each row's index into [`Self::names`], or `None` where it has no label. Empty for values.
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    /// Names the classes that the source lacks.
    fn notice(&self) -> Option<String> {
        let rows = self.codes.iter().flatten().filter(|&&code| code >= self.source_classes).count();
        let names = cells::list(self.names[self.source_classes..].iter().map(|name| format!("'{name}'")));
        let rows_text = cells::counted(rows, "target row");
        (rows > 0).then(|| format!("the source lacks the class {names}: {rows_text} scored as wrong"))
    }

    /// Scores a class for each target row.
    pub fn score(&self, predicted: &[usize]) -> Scores {
        let (truth, predicted) = labelled(&self.codes, predicted);
        let accuracy = metrics::accuracy(&truth, &predicted);
        Scores {
            rows: truth.len(),
            accuracy,
            accuracy_interval: share_interval(accuracy, truth.len()),
            balanced_accuracy: metrics::balanced_accuracy(&truth, &predicted),
            auc: None,
            macro_f1: metrics::macro_f1(&truth, &predicted),
            per_class: metrics::per_class(&truth, &predicted, self.names.len()),
        }
    }

    /// As [`Self::score`], with the AUC if the predictions have their probabilities.
    pub fn score_predictions(&self, predictions: &Predictions) -> Scores {
        let auc = predictions.probabilities.as_ref().and_then(|chances| {
            let (truth, places) = labelled(&self.codes, &Vec::from_iter(0..chances.nrows()));
            metrics::auc(&truth, rows::select(chances.view(), &places).view())
        });
        Scores { auc, ..self.score(&predictions.classes) }
    }

    /// The chance that two equally good models differ as much as these in accuracy or squared error, row by row.
    pub fn p_value(&self, own: &Predictions, other: &Predictions) -> f64 {
        if self.values.is_empty() {
            let rows = || self.codes.iter().zip(own.classes.iter().zip(&other.classes));
            let only = |(truth, (right, wrong)): (&Option<usize>, (&usize, &usize))| {
                *truth == Some(*right) && right != wrong
            };
            let losses = rows().filter(|&(truth, (own, other))| only((truth, (other, own)))).count();
            return mcnemar(rows().filter(|&row| only(row)).count(), losses);
        }
        let rows = self.values.iter().zip(own.values.iter().zip(&other.values));
        let gains = rows.filter_map(|(truth, (own, other))| {
            truth.map(|truth| (other - truth).powi(2) - (own - truth).powi(2))
        });
        sign_flip(&Vec::from_iter(gains))
    }

    /// Row counts indexed by `[true class, predicted class]`.
    pub fn confusion(&self, predicted: &[usize]) -> Array2<usize> {
        let (truth, predicted) = labelled(&self.codes, predicted);
        metrics::confusion(&truth, &predicted, self.names.len())
    }
}

/// The true and the predicted labels of the rows that have a true one.
fn labelled<T: Copy>(truth: &[Option<T>], predicted: &[T]) -> (Vec<T>, Vec<T>) {
    truth.iter().zip(predicted).filter_map(|(truth, &predicted)| Some(((*truth)?, predicted))).unzip()
}
