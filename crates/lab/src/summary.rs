//! Results averaged over seeds and tasks, ranked and tested.

use std::collections::{HashMap, HashSet};

use transom_core::assessment::Verdict;
use transom_core::{Error, Result, Task, did_you_mean};
use transom_eval::comparisons::{Friedman, critical_difference, friedman, holm};
use transom_eval::stats::{mean_and_deviation, ranks, wilcoxon};

use crate::results::{Results, Row};
use crate::stored::{Entry, Published, Selection, TaskName, merit, one_kind};

/// The p-value below which a difference counts as real.
pub(crate) const LEVEL: f64 = 0.05;

#[derive(Debug, Clone)]
pub struct Summary {
    pub title: String,
    /// What all the tasks predict.
    pub kind: Task,
    /// Those whose targets have labels to score by.
    pub tasks: Vec<TaskName>,
    /// Those whose fits were assessed: on request, or for want of labels.
    pub assessed: Vec<TaskName>,
    pub series: Vec<Series>,
    /// The index of the series that the others are tested against.
    pub against: Option<usize>,
    /// It takes three ranked series and three tasks.
    pub friedman: Option<Ranking>,
}

/// Friedman's test of all the series that have a rank.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ranking {
    pub methods: usize,
    pub statistic: f64,
    pub p_value: f64,
    /// The least gap between two mean ranks that is real by Nemenyi's test.
    pub critical_difference: f64,
}

impl Ranking {
    /// Whether the ranks differ by more than chance.
    pub fn differ(&self) -> bool {
        self.p_value < LEVEL
    }
}

/// One method under one selection, or at one point of its grid: a column of the table.
#[derive(Debug, Clone)]
pub struct Series {
    pub label: String,
    /// The grid's point or the selection's name; empty for a plain method.
    pub detail: String,
    pub selection: Selection,
    pub baseline: bool,
    pub published: Option<Published>,
    /// Among the series that cover every task, 1 being best. An oracle has none.
    pub mean_rank: Option<f64>,
    /// Of the Wilcoxon test over tasks. An oracle has none.
    pub p_value: Option<f64>,
    /// With Holm's correction, if several series were tested.
    pub holm_p_value: Option<f64>,
    kind: Task,
    seeds: usize,
    /// For each task, a row for each seed that has one.
    pub(crate) rows: Vec<Vec<Row>>,
    /// The same for the assessed tasks.
    pub(crate) assessed: Vec<Vec<Row>>,
}

/// The assessments of a series on one task, as means over the seeds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outlook {
    /// The worst of the seeds.
    pub verdict: Verdict,
    /// The estimated accuracy or RMSE, and the low and high end of its range.
    pub expected: [f64; 3],
    pub changed: f64,
}

/// Means over seeds and tasks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The accuracy from 0 to 1, or for values the RMSE. Over tasks, whose units may differ, that has a geometric mean.
    pub main: f64,
    /// Its sample deviation over seeds.
    pub deviation: Option<f64>,
    /// Macro-F1, or for values R².
    pub second: f64,
    /// Files of predictions have no time.
    pub fit_seconds: Option<f64>,
}

impl Series {
    pub fn name(&self) -> String {
        if self.detail.is_empty() { self.label.clone() } else { format!("{} ({})", self.label, self.detail) }
    }

    pub fn is_oracle(&self) -> bool {
        self.selection == Selection::Oracle
    }

    /// The score on the tasks with these indices, unless a fit is missing or has failed.
    pub fn score(&self, tasks: &[usize]) -> Option<Score> {
        tasks.first()?;
        let mean = |of: fn(&Row) -> Option<f64>, geometric: bool| {
            let by_seed = (0..self.seeds).map(|seed| {
                let values = tasks.iter().map(|&task| of(self.rows[task].get(seed)?));
                let count = tasks.len() as f64;
                if geometric {
                    values.map(|value| Some(value?.powf(1.0 / count))).product()
                } else {
                    Some(values.sum::<Option<f64>>()? / count)
                }
            });
            Some(mean_and_deviation(&by_seed.collect::<Option<Vec<_>>>()?))
        };
        let (main, deviation) = mean(|row| row.accuracy.or(row.rmse), self.kind == Task::Values)?;
        Some(Score {
            main,
            deviation,
            second: mean(|row| row.macro_f1.or(row.r2), false)?.0,
            fit_seconds: mean(|row| row.fit_seconds, false).map(|(mean, _)| mean),
        })
    }

    /// On the task with this index among the assessed ones, unless a fit is missing or has no assessment.
    pub fn assessment(&self, task: usize) -> Option<Outlook> {
        let rows = Some(&self.assessed[task]).filter(|rows| rows.len() == self.seeds)?;
        let mean =
            |of: fn(&Row) -> Option<f64>| Some(rows.iter().map(of).sum::<Option<f64>>()? / rows.len() as f64);
        Some(Outlook {
            verdict: rows.iter().filter_map(|row| row.verdict).max()?,
            expected: [
                mean(|row| row.expected)?,
                mean(|row| row.expected_low)?,
                mean(|row| row.expected_high)?,
            ],
            changed: mean(|row| row.changed)?,
        })
    }

    /// The merit on each task, if it takes part in comparisons.
    fn contender(&self) -> Option<Vec<f64>> {
        let own = |task| {
            self.score(&[task]).filter(|_| !self.is_oracle()).map(|score| merit(self.kind, score.main))
        };
        self.rows.first()?;
        (0..self.rows.len()).map(own).collect()
    }
}

/// A value without its rounding error, so that equal shares and equal differences tie.
fn rounded(value: f64) -> f64 {
    (value * 1e12).round() / 1e12
}

impl Summary {
    /// Tests against the series named `against`, else the experiment's choice, else no adaptation.
    pub fn new(results: &Results, against: Option<&str>) -> Result<Self> {
        let (design, kind) = (results.design(), one_kind(results.tasks())?);
        let mut rows: HashMap<_, Vec<Row>> = HashMap::new();
        let all = results.rows();
        let having = |test: fn(&Row) -> bool| -> HashSet<&String> {
            all.iter().filter(|row| test(row)).map(|row| &row.task).collect()
        };
        let (unscored, with_verdict) = (having(Row::is_unscored), having(|row| row.verdict.is_some()));
        let (mut tasks, mut assessed) = (design.tasks.clone(), design.tasks.clone());
        tasks.retain(|task| !unscored.contains(&task.name));
        assessed.retain(|task| unscored.contains(&task.name) || with_verdict.contains(&task.name));
        for row in all {
            let point = (row.selection == Selection::Fixed).then_some(row.point);
            rows.entry((row.method.clone(), row.selection, point, row.task.clone())).or_default().push(row);
        }
        let mut series = Vec::new();
        for entry in &design.entries {
            let columns = columns(entry);
            for (index, &(selection, point)) in columns.iter().enumerate() {
                let rows_of = |task: &TaskName| {
                    rows.get(&(entry.label.clone(), selection, point, task.name.clone()))
                        .cloned()
                        .unwrap_or_default()
                };
                series.push(Series {
                    label: entry.label.clone(),
                    detail: point.map_or(selection.name(), |point| &entry.points[point]).to_owned(),
                    selection,
                    baseline: entry.baseline && selection != Selection::Oracle,
                    published: entry.published.clone().filter(|_| index + 1 == columns.len()),
                    mean_rank: None,
                    p_value: None,
                    holm_p_value: None,
                    kind,
                    seeds: entry.seeds.len(),
                    rows: tasks.iter().map(rows_of).collect(),
                    assessed: assessed.iter().map(rows_of).collect(),
                });
            }
        }
        let against = match against.or(design.against.as_deref()) {
            Some(name) => Some(find(&series, name)?),
            None => series.iter().position(|series| series.baseline),
        };
        let mut summary =
            Self { title: design.title.clone(), kind, tasks, assessed, series, against, friedman: None };
        summary.compare();
        Ok(summary)
    }

    fn compare(&mut self) {
        let contenders: Vec<(usize, Vec<f64>)> = self
            .series
            .iter()
            .enumerate()
            .filter_map(|(index, series)| Some((index, series.contender()?)))
            .collect();
        let task_ranks =
            |task: usize| ranks(&contenders.iter().map(|(_, own)| -rounded(own[task])).collect::<Vec<_>>());
        let by_task: Vec<Vec<f64>> = (0..self.tasks.len()).map(task_ranks).collect();
        let reference = contenders.iter().find(|(index, _)| Some(*index) == self.against);
        for (position, (index, own)) in contenders.iter().enumerate() {
            let series = &mut self.series[*index];
            series.mean_rank =
                Some(by_task.iter().map(|ranks| ranks[position]).sum::<f64>() / by_task.len() as f64);
            series.p_value =
                reference.filter(|(other, _)| other != index && own.len() > 1).map(|(_, other)| {
                    wilcoxon(
                        &own.iter().zip(other).map(|(own, other)| rounded(own - other)).collect::<Vec<_>>(),
                    )
                    .p_value
                });
        }
        let p_values: Vec<f64> = self.series.iter().filter_map(|series| series.p_value).collect();
        if p_values.len() > 1 {
            let tested = self.series.iter_mut().filter(|series| series.p_value.is_some());
            tested.zip(holm(&p_values)).for_each(|(series, p)| series.holm_p_value = Some(p));
        }
        let (methods, tasks) = (contenders.len(), by_task.len());
        self.friedman = (methods.min(tasks) >= 3).then(|| {
            let Friedman { statistic, p_value } = friedman(&by_task);
            Ranking {
                methods,
                statistic,
                p_value,
                critical_difference: critical_difference(methods, tasks, LEVEL),
            }
        });
    }

    /// The series that the others were tested against, if any were.
    pub(crate) fn reference(&self) -> Option<&Series> {
        let tested = self.series.iter().any(|series| series.p_value.is_some());
        self.against.filter(|_| tested).map(|index| &self.series[index])
    }

    /// Whether there were several tests, and so corrected p-values.
    pub(crate) fn is_corrected(&self) -> bool {
        self.series.iter().any(|series| series.holm_p_value.is_some())
    }

    /// The tasks whose targets have no labels.
    pub(crate) fn unscored(&self) -> impl Iterator<Item = &TaskName> {
        self.assessed.iter().filter(|task| !self.tasks.contains(task))
    }

    /// The name and tasks of each line of a table: every task, the mean of each data set where that adds
    /// something, and the mean of all.
    pub fn lines(&self) -> Vec<(String, Vec<usize>)> {
        let all: Vec<usize> = (0..self.tasks.len()).collect();
        let mut lines: Vec<_> = all.iter().map(|&task| (self.tasks[task].name.clone(), vec![task])).collect();
        for (index, TaskName { data, .. }) in self.tasks.iter().enumerate() {
            let tasks: Vec<usize> =
                all.iter().copied().filter(|&task| self.tasks[task].data == *data).collect();
            if tasks[0] == index && (2..all.len()).contains(&tasks.len()) {
                lines.push((format!("mean {data}"), tasks));
            }
        }
        lines.extend((!all.is_empty()).then(|| ("mean".to_owned(), all)));
        lines
    }

    /// The published accuracy of `series`, from 0 to 1, averaged over the tasks with these indices.
    pub fn published(&self, series: &Series, tasks: &[usize]) -> Option<f64> {
        let published =
            series.published.as_ref().filter(|_| self.kind == Task::Classes && !tasks.is_empty())?;
        let total: Option<f64> =
            tasks.iter().map(|&task| published.accuracy.get(&self.tasks[task].name)).sum();
        let stated = published.mean.filter(|_| tasks.len() == self.tasks.len());
        stated.or(total.map(|total| total / tasks.len() as f64)).map(|percent| percent / 100.0)
    }
}

/// An entry's series: each point if they are reported as they are, and each way of choosing among them.
fn columns(entry: &Entry) -> Vec<(Selection, Option<usize>)> {
    let of = |&selection: &Selection| match selection {
        Selection::Fixed => (0..entry.points.len()).map(|point| (selection, Some(point))).collect(),
        _ => vec![(selection, None)],
    };
    entry.selections.iter().flat_map(of).collect()
}

fn find(series: &[Series], name: &str) -> Result<usize> {
    let fair = || series.iter().enumerate().filter(|(_, series)| !series.is_oracle());
    let found: Vec<_> = fair().filter(|(_, series)| series.label == name || series.name() == name).collect();
    if let [(index, _)] = found[..] {
        return Ok(index);
    }
    let names: Vec<String> = fair().map(|(_, series)| series.name()).collect();
    let hint = did_you_mean(name, names.iter().map(String::as_str));
    Err(Error::input(format!("'{name}' is not one column to test against; {hint}")))
}
