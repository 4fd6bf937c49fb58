//! The page of an experiment.

use std::cmp::Reverse;
use std::collections::HashSet;

use transom::assessment::Reason;
use transom::{Task, Verdict};
use transom_lab::stored::{Cell, Entry, TaskName};
use transom_lab::table::sheets;
use transom_lab::{Results, Score, Series, Summary};

use crate::layout::{largest, reading_order};
use crate::plot::{Axis, Bars, Chart, Differences, Layer, Mark, Style};
use crate::{Page, Plot};

/// With more tasks than this, a sensitivity curve shows only their mean.
const CURVE_TASKS: usize = 6;
/// The names of more methods than this would cover their points.
const CAPTIONED_METHODS: usize = 16;

/// How the main figure of an experiment is shown.
struct Measure {
    name: &'static str,
    axis: &'static str,
    factor: f64,
    kind: Task,
}

impl Measure {
    fn of(kind: Task) -> Self {
        match kind {
            Task::Classes => Self { name: "Accuracy", axis: "accuracy, %", factor: 100.0, kind },
            Task::Values => Self { name: "RMSE", axis: "RMSE; lower is better", factor: 1.0, kind },
        }
    }
}

/// The report on an experiment: its tables, ranks, accuracy against time, and sensitivity curves.
pub fn experiment_page(results: &Results, summary: &Summary) -> Page {
    let (mut page, measure) = (Page::new(&summary.title), Measure::of(summary.kind));
    let experiment = results.design().experiment.clone().map(|name| ("Experiment", name));
    page = page.with_files(experiment.into_iter().chain([("Data", data_files(results))]));
    page.lines("Incomplete", results.missing().as_slice());
    for (index, sheet) in sheets(summary).iter().enumerate() {
        page.heading(if index == 0 && !summary.tasks.is_empty() { measure.name } else { &sheet.title });
        page.table(sheet);
    }
    page.lines("Reasons for the verdicts", &reasons(results));
    add_comparison(&mut page, summary, &measure);
    let curves = Vec::from_iter(
        results
            .design()
            .entries
            .iter()
            .flat_map(|entry| sensitivity(results, &summary.tasks, entry, &measure)),
    );
    if !curves.is_empty() {
        page.heading("Sensitivity");
        page.paragraph(&format!("{} against one setting, as a mean over the seeds and over the grid's other settings. These curves \
             use the target's labels, so a setting that is picked from them is an oracle's.", measure.name));
        page.show(curves);
    }
    page
}

/// The gravest reason of each verdict but `good`, once for each method and task.
fn reasons(results: &Results) -> Vec<String> {
    /// Reasons that are listed. The run's logs have all.
    const LISTED: usize = 40;
    let mut gravest: Vec<(&Cell, &Reason)> = (results.records())
        .filter_map(|(cell, record)| Some((cell, record.measures()?.assessment.as_ref()?.reasons.first()?)))
        .filter(|(_, reason)| reason.verdict != Verdict::Good)
        .collect();
    gravest.sort_by_key(|(_, reason)| Reverse(reason.verdict));
    let mut seen = HashSet::new();
    gravest.retain(|&(cell, _)| seen.insert((&cell.task, &cell.label)));
    let line = |(cell, reason): &(&Cell, &Reason)| {
        format!("{}: {}. {} {}", cell.task, cell.label, reason.finding, reason.advice)
    };
    let more = (gravest.len() > LISTED)
        .then(|| format!("The run's cells.jsonl has {} more.", gravest.len() - LISTED));
    gravest.iter().take(LISTED).map(line).chain(more).collect()
}

fn data_files(results: &Results) -> String {
    /// Files that are named. `run.json` has all.
    const NAMED: usize = 40;
    let files = &results.design().checksums;
    let more = (files.len() > NAMED).then(|| format!("and {} more", files.len() - NAMED));
    Vec::from_iter(files.keys().take(NAMED).cloned().chain(more)).join(", ")
}

fn add_comparison(page: &mut Page, summary: &Summary, measure: &Measure) {
    let tasks: Vec<usize> = (0..summary.tasks.len()).collect();
    let ranked =
        summary.series.iter().filter_map(|series| Some((series, series.mean_rank?, series.score(&tasks)?)));
    let ranked: Vec<(&Series, f64, Score)> = ranked.collect();
    let order = largest(ranked.iter().map(|(_, rank, _)| -rank), Style::DISTINCT);
    let best: Vec<_> = order.into_iter().map(|index| ranked[index]).collect();
    if best.len() < 2 {
        return;
    }
    page.heading("Comparison");
    let some = format!(" The best {} of {} are shown.", best.len(), ranked.len());
    page.paragraph(&format!(
        "Means over the tasks, for the methods that have a result on every task. On each task the best method \
         has rank 1, and equal ones share their ranks. Oracles take no part.{}{}",
        if best.len() < ranked.len() { &some } else { "" },
        if best.iter().any(|(.., score)| score.fit_seconds.is_none()) { " Files of predictions have no time to plot." } else { "" }
    ));
    let ranks = Bars {
        title: "Ranks".into(),
        measure: "mean rank; 1 is best".into(),
        groups: best.iter().map(|(series, ..)| series.name()).collect(),
        series: vec![("", best.iter().map(|&(_, rank, _)| rank).collect())],
        decimals: 2,
    };
    let point = |(index, (series, _, score)): (usize, &(&Series, f64, Score))| {
        Layer::new(
            series.name(),
            Style::nth(index),
            Mark::Markers,
            score.fit_seconds.map(|seconds| (seconds, measure.factor * score.main)),
        )
        .captioned(best.len() <= CAPTIONED_METHODS)
    };
    let times = Chart {
        title: format!("{} against time", measure.name),
        x: Axis::suited("seconds per task", best.iter().filter_map(|(.., score)| score.fit_seconds)),
        y: Axis::linear(measure.axis),
        layers: best.iter().enumerate().map(point).collect(),
    };
    page.show([ranks.draw(), times.draw()]);
    let Some(test) = summary.friedman else { return };
    page.heading("Which differences are real");
    page.paragraph(&format!(
        "Each line leads from a method to its mean rank. A thick bar joins methods that these {} tasks cannot tell \
         apart: {}",
        tasks.len(),
        match test.differ() {
            true => "their ranks are closer than the critical difference of Nemenyi's test, at the 5% level.",
            false => "here that is all of them, since Friedman's test finds no difference at the 5% level.",
        }
    ));
    let diagram = Differences {
        ranks: best.iter().map(|(series, rank, _)| (series.name(), *rank)).collect(),
        methods: test.methods,
        critical: test.critical_difference,
        differ: test.differ(),
    };
    page.show([diagram.draw()]);
}

/// The `name=value` pairs of a grid's point.
fn settings(point: &str) -> impl Iterator<Item = (&str, &str)> {
    point.split(' ').filter_map(|pair| pair.split_once('='))
}

/// A plot for each setting that the entry's grid varies.
fn sensitivity(results: &Results, tasks: &[TaskName], entry: &Entry, measure: &Measure) -> Vec<Plot> {
    entry
        .points
        .iter()
        .take(1)
        .flat_map(|point| settings(point))
        .filter_map(|(name, _)| curve(results, tasks, entry, name, measure))
        .collect()
}

fn curve(
    results: &Results,
    tasks: &[TaskName],
    entry: &Entry,
    setting: &str,
    measure: &Measure,
) -> Option<Plot> {
    let value_at =
        |point: usize| Some(settings(entry.points.get(point)?).find(|(name, _)| *name == setting)?.1);
    let all: Vec<String> = (0..entry.points.len()).filter_map(value_at).map(String::from).collect();
    let mut values: Vec<String> = reading_order(&all).into_iter().map(|index| all[index].clone()).collect();
    values.dedup();
    if values.len() < 2 || tasks.is_empty() {
        return None;
    }
    let (x, places) = axis(setting, &values);

    let mut sums = ndarray::Array2::<f64>::zeros((tasks.len(), values.len()));
    let mut fits = sums.clone();
    for (cell, record) in results.records().filter(|(cell, _)| cell.label == entry.label) {
        let task = tasks.iter().position(|task| task.name == cell.task);
        let value = values.iter().position(|value| Some(value.as_str()) == value_at(cell.point));
        let figures = record.measures().and_then(|measures| measures.figures);
        if let (Some(task), Some(value), Some(figures)) = (task, value, figures) {
            sums[[task, value]] += measure.factor * figures.main();
            fits[[task, value]] += 1.0;
        }
    }
    // Where a task has no fit, its figure and the mean are NaN, which a layer leaves out.
    let figures = sums / fits;
    let line = |name: &str, index, figures: Vec<f64>| {
        Layer::new(name, Style::nth(index), Mark::Line, places.iter().copied().zip(figures))
    };
    let layers = if tasks.len() <= CURVE_TASKS {
        tasks
            .iter()
            .enumerate()
            .map(|(index, task)| line(&task.name, index, figures.row(index).to_vec()))
            .collect()
    } else {
        vec![line(
            &format!("mean of {} tasks", tasks.len()),
            0,
            match measure.kind {
                Task::Classes => figures.mean_axis(ndarray::Axis(0))?.to_vec(),
                Task::Values => figures.ln().mean_axis(ndarray::Axis(0))?.exp().to_vec(),
            },
        )]
    };
    Some(
        Chart {
            title: format!("Sensitivity of {} to {setting}", entry.label),
            x,
            y: Axis::linear(measure.axis),
            layers,
        }
        .draw(),
    )
}

/// An axis for a setting's values, and their places on it. Words are evenly spaced, and so are numbers that need
/// a logarithmic axis but start at zero.
fn axis(setting: &str, values: &[String]) -> (Axis, Vec<f64>) {
    let crowded =
        |numbers: &[f64]| matches!(numbers, [0.0, next, .., last] if *last >= Axis::LOG_SPAN * next);
    match values.iter().map(|value| value.parse().ok()).collect::<Option<Vec<f64>>>() {
        Some(numbers) if !crowded(&numbers) => (Axis::suited(setting, numbers.iter().copied()), numbers),
        _ => (Axis::names(setting, values.to_vec()), (0..values.len()).map(|index| index as f64).collect()),
    }
}
