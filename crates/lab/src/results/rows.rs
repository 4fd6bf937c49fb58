//! Records as the rows of `results.csv`. This is where a grid's point is chosen.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use transom_core::{Result, Task};

use super::merged::Results;
use crate::stored::{Entry, Figures, Measures, Record, Selection, merit};
use crate::to_csv;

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
}

impl Results {
    /// What each measured fit predicted.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = Task> {
        self.records().filter_map(|(_, record)| Some(record.measures()?.figures.task()))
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

    /// Writes `results.csv`, whole or not at all.
    pub fn write_rows(&self, path: &Path) -> Result<()> {
        let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
        let values = self.tasks().any(|task| task == Task::Values);
        let rows = self.rows().into_iter().map(|row| {
            let seconds = row.fit_seconds.map(|seconds| (seconds * 1e6).round() / 1e6);
            let selection = row.selection.name().to_owned();
            let mut cells = vec![
                row.task,
                row.method,
                row.seed.to_string(),
                row.settings,
                selection,
                number(row.accuracy),
                number(seconds),
            ];
            cells.extend([row.rmse, row.mae, row.r2].map(number).into_iter().filter(|_| values));
            cells
        });
        let mut header = vec!["task", "method", "seed", "settings", "selection", "accuracy", "fit_seconds"];
        header.extend(["rmse", "mae", "r2"].into_iter().filter(|_| values));
        transom_io::write_atomic(path, to_csv(&header, rows))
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
        let (classes, values) = match measures.map(|measures| measures.figures) {
            Some(Figures::Classes { accuracy, macro_f1 }) => ([accuracy, macro_f1].map(Some), [None; 3]),
            Some(Figures::Values { rmse, mae, r2 }) => ([None; 2], [rmse, mae, r2].map(Some)),
            None => Default::default(),
        };
        let ([accuracy, macro_f1], [rmse, mae, r2]) = (classes, values);
        Some(Row {
            task: task.to_owned(),
            method: entry.label.clone(),
            seed,
            settings: record.settings.clone(),
            selection,
            accuracy,
            fit_seconds: measures.map(|measures| measures.fit_seconds),
            macro_f1,
            rmse,
            mae,
            r2,
            point,
        })
    };
    if selection == Selection::Fixed {
        return points
            .flat_map(|point| entry.seeds.iter().filter_map(move |&seed| row(point, seed)))
            .collect();
    }
    let worth = |measures: &Measures| match selection {
        Selection::Oracle => Some(merit(measures.figures.task(), measures.figures.main())),
        _ => measures.validations.get(&selection).map(|validation| validation.score),
    };
    let cost = |measures: &Measures| {
        measures.fit_seconds + measures.validations.get(&selection).map_or(0.0, |v| v.seconds)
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
        for chosen in seeds.iter().filter_map(|&seed| row(best, seed)) {
            let search =
                points.clone().filter_map(|point| record(point, chosen.seed)?.measures()).map(cost).sum();
            rows.push(Row { fit_seconds: chosen.fit_seconds.and(Some(search)), ..chosen });
        }
    }
    rows
}
