//! What a method from outside may see of a task. It is made from a [`Problem`], which holds no label of the target.

use std::path::Path;

use transom::{Prepared, Problem};
use transom_core::preprocess::Step;
use transom_core::{Context, Domains, Error, Result, Task};
use transom_io::{make_folder, write_atomic, write_failed, write_matrix};

use crate::to_csv;

/// A task's rows as finite numbers, with the labels of those that a fit may learn from.
#[derive(Debug)]
pub struct Handout {
    prepared: Prepared,
    classes: Vec<String>,
}

impl Handout {
    /// `steps` are the data set's own preprocessing, if it names any.
    pub(crate) fn new(problem: Problem, steps: Option<&[Step]>, context: &Context) -> Result<Self> {
        if problem.has_photos() {
            return Err(Error::input("photos are no table to hand out; make one with 'transom features'"));
        }
        let classes = problem.schema().classes().to_vec();
        Ok(Self { prepared: problem.prepare(steps.unwrap_or_default(), context)?, classes })
    }

    pub fn domains(&self) -> &Domains {
        self.prepared.domains()
    }

    /// The labels that the indices of classes stand for. Empty for values.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Writes each part as a CSV file of features, and its labels as another, so that no column's name can clash.
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let (domains, shape) = (self.domains(), self.domains().shape());
        let names =
            domains.features().map(|features| Vec::from_iter(features.iter().map(|own| own.name.clone())));
        let features = |name: &str, rows| write_matrix(folder.join(name), rows, names.as_deref(), None);
        let label = |row: usize| match domains.task() {
            Task::Classes => self.classes[domains.labels()[row]].clone(),
            Task::Values => domains.values()[row].to_string(),
        };
        make_folder(folder)?;
        features("source.csv", domains.source())?;
        features("target.csv", domains.target())?;

        let (several, weights) = (domains.supervision().sources() > 1, domains.weights());
        let header = [Some("label"), several.then_some("domain"), weights.map(|_| "weight")];
        let line = |row: usize| {
            let domain = several.then(|| (domains.source_domains()[row] + 1).to_string());
            [Some(label(row)), domain, weights.map(|weights| weights[row].to_string())].into_iter().flatten()
        };
        let header = Vec::from_iter(header.into_iter().flatten());
        write_atomic(folder.join("source_labels.csv"), to_csv(&header, (0..shape.source_rows).map(line)))?;

        let [rows, labels] = ["target_train.csv", "target_train_labels.csv"];
        if shape.labelled_target_rows == 0 {
            // An earlier export may have had them, and they may be rows of today's target.
            let mut earlier =
                [rows, labels].map(|name| folder.join(name)).into_iter().filter(|path| path.exists());
            return earlier.try_for_each(|path| {
                std::fs::remove_file(&path).map_err(|error| write_failed(&path, error))
            });
        }
        features(rows, domains.labelled_target())?;
        let lines = (shape.source_rows..shape.labelled_rows()).map(|row| [label(row)]);
        write_atomic(folder.join(labels), to_csv(&["label"], lines))
    }
}
