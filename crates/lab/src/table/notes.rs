//! What stands under a table: the meaning of its marks, and what its tests can show.

use transom_core::Task;

use super::numbers::chance;
use crate::stored::Selection;
use crate::summary::{LEVEL, Series, Summary};

/// The notes on a table of the `shown` series, which are ranked and tested if they are `compared`.
pub(super) fn notes(summary: &Summary, shown: &[&Series], compared: bool) -> Vec<String> {
    let legend = match summary.kind {
        Task::Classes => {
            "Target accuracy in %, ± its deviation over seeds. Macro-F1 and seconds are means per task."
        }
        Task::Values => {
            "Target RMSE, ± its deviation over seeds; lower is better, and its means are geometric. R² and seconds are means per task."
        }
    };
    let mut notes = vec![legend.to_owned()];
    notes.extend(choices(shown));
    if compared {
        notes.extend(tests(summary));
    }
    let mut sources: Vec<(&str, Vec<&str>)> = Vec::new();
    for (series, published) in shown.iter().filter_map(|series| Some((series, series.published.as_ref()?))) {
        match sources.iter_mut().find(|(source, _)| *source == published.source) {
            Some((_, labels)) => labels.push(&series.label),
            None => sources.push((&published.source, vec![&series.label])),
        }
    }
    notes
        .extend(sources.iter().map(|(source, labels)| format!("Published {}: {source}.", labels.join(", "))));
    notes
}

/// What each way of choosing a grid's point means, if a column has it.
pub(super) fn choices(shown: &[&Series]) -> impl Iterator<Item = String> {
    let meanings = [
        (Selection::Circular, "that best recovers the source's labels when run backwards"),
        (Selection::ImportanceWeighted, "that does best on held-out source rows near the target"),
    ];
    let used = meanings.into_iter().filter(|(way, _)| shown.iter().any(|series| series.selection == *way));
    used.map(|(way, meaning)| format!("{}: the grid's point {meaning}, with no target label.", way.name()))
}

fn tests(summary: &Summary) -> Vec<String> {
    let (tasks, mut notes) = (summary.tasks.len(), Vec::new());
    let tested = summary.series.iter().filter(|series| series.p_value.is_some()).count();
    if let Some(reference) = summary.reference() {
        notes.push(format!(
            "p: two-sided Wilcoxon signed-rank test over the tasks, against {}.",
            reference.name()
        ));
    }
    if tested > 1 {
        notes.push(format!(
            "p (Holm): the same with Holm's correction for {tested} comparisons. Judge by this one."
        ));
    }
    if let Some(test) = &summary.friedman {
        let finding =
            if test.differ() { "so the methods differ" } else { "so the ranks may differ by chance" };
        notes.push(format!(
            "Friedman's test of {} methods on {tasks} tasks: chi-square {:.2}, p = {}, {finding}.",
            test.methods,
            test.statistic,
            chance(test.p_value)
        ));
    }
    // A method that wins every task has p = 2 / 2^tasks, which Holm multiplies by the number of tests.
    let needed = (2.0 * tested.max(1) as f64 / LEVEL).log2().floor() as usize + 1;
    if tasks == 1 {
        notes.push(
            "Too few tasks for any test: one task cannot show that a method is better on others.".into(),
        );
    } else if tasks < needed && tested > 0 {
        let p = if tested > 1 { "p (Holm)" } else { "p" };
        notes.push(format!(
            "Too few tasks: on {tasks}, not even winning them all brings {p} below {LEVEL}. That takes {needed}."
        ));
    }
    notes
}
