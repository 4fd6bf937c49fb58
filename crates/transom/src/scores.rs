//! The target's labels, which reach scoring and nothing else.

use ndarray::Array2;
use transom_core::table::Labels;
use transom_eval::metrics::{self, ClassScore};

use crate::gate::{Lookup, cells};

/// The target's labels as indices of the source's classes.
#[derive(Debug, Clone)]
pub struct Truth {
    /// The source's classes, and then those that only the target has.
    names: Vec<String>,
    source_classes: usize,
    codes: Vec<Option<usize>>,
}

/// How well the labelled rows were predicted.
#[derive(Debug, Clone)]
pub struct Scores {
    /// The rows that have a label.
    pub rows: usize,
    pub accuracy: f64,
    pub macro_f1: f64,
    /// The scores of each of [`Truth::names`].
    pub per_class: Vec<ClassScore>,
}

impl Truth {
    /// Matches `labels` to the source's `classes`. `None` if no row has a label.
    pub fn new(classes: &[String], labels: &Labels) -> Option<Self> {
        let (known, mut names) = (Lookup::new(classes), classes.to_vec());
        let mut class_of = vec![None; labels.names.len()];
        let mut class = |code: usize| {
            *class_of[code].get_or_insert_with(|| {
                known.get(&labels.names[code]).unwrap_or_else(|| {
                    names.push(labels.names[code].clone());
                    names.len() - 1
                })
            })
        };
        let codes: Vec<Option<usize>> = labels.codes.iter().map(|code| code.map(&mut class)).collect();
        codes.iter().any(Option::is_some).then_some(Self { names, source_classes: classes.len(), codes })
    }

    /// The source's classes, and then those that only the target has.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each row's index into [`Self::names`], or `None` where it has no label.
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    /// Names the classes that the source lacks.
    pub(crate) fn notice(&self) -> Option<String> {
        let rows = self.codes.iter().flatten().filter(|&&code| code >= self.source_classes).count();
        let names = cells::list(self.names[self.source_classes..].iter().map(|name| format!("'{name}'")));
        let rows_text = cells::counted(rows, "target row");
        (rows > 0).then(|| format!("the source lacks the class {names}: {rows_text} scored as wrong"))
    }

    /// Scores a class for each target row.
    pub fn score(&self, predicted: &[usize]) -> Scores {
        let (truth, predicted) = self.labelled(predicted);
        Scores {
            rows: truth.len(),
            accuracy: metrics::accuracy(&truth, &predicted),
            macro_f1: metrics::macro_f1(&truth, &predicted),
            per_class: metrics::per_class(&truth, &predicted, self.names.len()),
        }
    }

    /// Row counts indexed by `[true class, predicted class]`.
    pub fn confusion(&self, predicted: &[usize]) -> Array2<usize> {
        let (truth, predicted) = self.labelled(predicted);
        metrics::confusion(&truth, &predicted, self.names.len())
    }

    fn labelled(&self, predicted: &[usize]) -> (Vec<usize>, Vec<usize>) {
        self.codes
            .iter()
            .zip(predicted)
            .filter_map(|(truth, &predicted)| Some(((*truth)?, predicted)))
            .unzip()
    }
}
