//! Records as the rows of `results.csv`. This is where a grid's point is chosen.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use transom_core::assessment::Verdict;
use transom_core::{Result, Task};

use super::merged::Results;
use crate::stored::{Entry, Figures, Measures, Record, Selection, merit};
use crate::to_csv;

pub(crate) const ASSESSMENT_COLUMNS: [&str; 5] =
    ["verdict", "expected", "expected_low", "expected_high", "changed"];

/// One task, method and seed, at a fixed or a chosen point. A fit that failed has no figures.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    pub task: String,
    /// The label in the experiment file, which is the method's name unless one is given.
    pub method: String,
    pub seed: u64,
    pub settings: String,
    pub selection: Selection,
    pub accuracy: Option<f64>,
    /// For a chosen point, the time of the whole search.
    pub fit_seconds: Option<f64>,
    pub macro_f1: Option<f64>,
    /// For values, in place of the accuracy and macro-F1.
    pub rmse: Option<f64>,
    pub mae: Option<f64>,
    pub r2: Option<f64>,
    /// An index into the entry's points.
    pub point: usize,
    pub failed: bool,
    /// This and the next four are those of the assessment, if there is one.
    pub verdict: Option<Verdict>,
    pub expected: Option<f64>,
    pub expected_low: Option<f64>,
    pub expected_high: Option<f64>,
    pub changed: Option<f64>,
    /// The file with a prediction for each row, from the run's folder, if one was asked for.
    pub predictions: Option<String>,
}

impl Row {
    /// Whether the fit was made, and its target has no labels to score it by.
    pub(crate) fn is_unscored(&self) -> bool {
        !self.failed && self.accuracy.or(self.rmse).is_none()
    }
}

impl Results {
    /// What each measured fit predicted.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = Task> {
        let task =
            |own: &Measures| own.figures.map(Figures::task).or(own.assessment.as_ref().map(|own| own.task));
        self.records().filter_map(move |(_, record)| task(record.measures()?))
    }

    /// The rows in the experiment's order. A choice is made only once its whole grid has been run.
    pub fn rows(&self) -> Vec<Row> {
        let found: HashMap<_, &Record> = self
            .records()
            .map(|(cell, record)| ((&cell.task, &cell.label, cell.point, cell.seed), record))
            .collect();
        let mut rows = Vec::new();
        for task in &self.design.tasks {
            for entry in &self.design.entries {
                let record = |point, seed| found.get(&(&task.name, &entry.label, point, seed)).copied();
                for &selection in &entry.selections {
                    rows.extend(select(&task.name, entry, selection, record));
                }
            }
        }
        rows
    }

    /// The columns of `results.csv`. Those after `fit_seconds` are there only if some row has them.
    pub fn columns(&self) -> Vec<&'static str> {
        let any =
            |has: fn(&Measures) -> bool| self.records().filter_map(|(_, record)| record.measures()).any(has);
        let optional: [(&[&str], bool); 3] = [
            (&["rmse", "mae", "r2"], self.tasks().any(|task| task == Task::Values)),
            (&ASSESSMENT_COLUMNS, any(|own| own.assessment.is_some())),
            (&["predictions"], any(|own| own.file.is_some())),
        ];
        let mut columns = vec!["task", "method", "seed", "settings", "selection", "accuracy", "fit_seconds"];
        columns.extend(optional.into_iter().filter(|(_, present)| *present).flat_map(|(names, _)| names));
        columns
    }

    /// Writes `results.csv`, whole or not at all.
    pub fn write_rows(&self, path: &Path) -> Result<()> {
        let columns = self.columns();
        let line = |row: Row| {
            let fit_seconds = row.fit_seconds.map(|seconds| (seconds * 1e6).round() / 1e6);
            let mut fields = json!(Row { fit_seconds, ..row });
            columns.iter().map(move |name| match fields[name].take() {
                Value::String(text) => text,
                Value::Number(number) => number
                    .as_f64()
                    .filter(|_| number.is_f64())
                    .map_or(number.to_string(), |real| real.to_string()),
                _ => String::new(),
            })
        };
        transom_io::write_atomic(path, to_csv(&columns, self.rows().into_iter().map(line)))
    }
}

fn select<'a>(
    task: &str,
    entry: &Entry,
    selection: Selection,
    record: impl Fn(usize, u64) -> Option<&'a Record>,
) -> Vec<Row> {
    let points = 0..entry.points.len();
    let row = |point: usize, seed: u64| {
        let (record, measures) = record(point, seed).map(|record| (record, record.measures()))?;
        let (classes, values) = match measures.and_then(|measures| measures.figures) {
            Some(Figures::Classes { accuracy, macro_f1 }) => ([accuracy, macro_f1].map(Some), [None; 3]),
            Some(Figures::Values { rmse, mae, r2 }) => ([None; 2], [rmse, mae, r2].map(Some)),
            None => Default::default(),
        };
        let ([accuracy, macro_f1], [rmse, mae, r2]) = (classes, values);
        let assessed = measures.and_then(|measures| measures.assessment.as_ref());
        Some(Row {
            task: task.to_owned(),
            method: entry.label.clone(),
            seed,
            settings: record.settings.clone(),
            selection,
            accuracy,
            fit_seconds: measures.and_then(|measures| measures.fit_seconds),
            macro_f1,
            rmse,
            mae,
            r2,
            point,
            failed: measures.is_none(),
            verdict: assessed.map(|own| own.verdict),
            expected: assessed.map(|own| own.expected.value),
            expected_low: assessed.map(|own| own.expected.low),
            expected_high: assessed.map(|own| own.expected.high),
            changed: assessed.map(|own| own.changed),
            predictions: measures.and_then(|measures| measures.file.clone()),
        })
    };
    if selection == Selection::Fixed {
        return points
            .flat_map(|point| entry.seeds.iter().filter_map(move |&seed| row(point, seed)))
            .collect();
    }
    let worth = |measures: &Measures| match selection {
        Selection::Oracle => measures.figures.map(|figures| merit(figures.task(), figures.main())),
        _ => measures.validations.get(&selection).map(|validation| validation.score),
    };
    let cost = |measures: &Measures| {
        measures.fit_seconds.unwrap_or(0.0) + measures.validations.get(&selection).map_or(0.0, |v| v.seconds)
    };
    // The oracle picks one point for all the seeds; a label-free score sees one seed's fits, as a user would.
    let together = if selection == Selection::Oracle { entry.seeds.len() } else { 1 };
    let mut rows = Vec::new();
    for seeds in entry.seeds.chunks(together) {
        if points.clone().any(|point| seeds.iter().any(|&seed| record(point, seed).is_none())) {
            continue;
        }
        let total =
            |point| seeds.iter().map(|&seed| worth(record(point, seed)?.measures()?)).sum::<Option<f64>>();
        // The first of equals. A point that failed has no total, which is below any other.
        let best =
            points.clone().fold(0, |best, point| if total(point) > total(best) { point } else { best });
        // With no labels there is no oracle.
        let is_choice = |row: &Row| selection != Selection::Oracle || !row.is_unscored();
        for chosen in seeds.iter().filter_map(|&seed| row(best, seed)).filter(is_choice) {
            let search =
                points.clone().filter_map(|point| record(point, chosen.seed)?.measures()).map(cost).sum();
            rows.push(Row { fit_seconds: chosen.fit_seconds.and(Some(search)), ..chosen });
        }
    }
    rows
}
