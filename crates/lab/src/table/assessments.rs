//! The table of assessments, which need no label of the target.

use transom_core::Task;

use super::notes::choices;
use super::numbers::{percent, score};
use super::sheet::{Heading, Sheet, absent, plain};
use crate::summary::{Series, Summary};

/// A row for each method on each task that was assessed, or nothing if none was.
pub(super) fn sheet(summary: &Summary) -> Option<Sheet> {
    let shown: Vec<&Series> = summary.series.iter().filter(|series| !series.is_oracle()).collect();
    let row = |task: usize, series: &Series| {
        let texts = match series.assessment(task) {
            Some(own) => {
                let [expected, low, high] = own.expected.map(|value| score(summary.kind, value));
                [own.verdict.name().to_owned(), expected, low, high, percent(own.changed)].map(Some)
            }
            None => [Some(absent(&series.assessed[task]).to_owned()), None, None, None, None],
        };
        let name = format!("{}: {}", summary.assessed[task].name, series.name());
        (Heading::new(&name, ""), texts.map(plain).to_vec())
    };
    let pairs = (0..summary.assessed.len()).flat_map(|task| shown.iter().map(move |series| (task, series)));
    let expected = if summary.kind == Task::Values { "RMSE" } else { "accuracy in %" };
    let mut notes = vec![
        format!("These are estimates, made with no label of the target. Expected is the {expected}, as a mean over seeds."),
        "Low to high is meant to hold the truth four times in five. Where ranges overlap, they do not rank the methods.".into(),
        "Verdict, the worst of the seeds: good, use the predictions; check, test some first; poor, do not use them.".into(),
        "Changed: the % of predictions that differ from those of unadapted.".into(),
    ];
    notes.extend(choices(&shown));
    notes.extend(
        summary.unscored().next().map(|_| "A task whose target has no labels is in this table only.".into()),
    );
    (!summary.assessed.is_empty()).then(|| Sheet {
        title: format!("{}: assessments", summary.title),
        columns: ["verdict", "expected", "low", "high", "changed"]
            .map(|name| Heading::new(name, ""))
            .to_vec(),
        rows: pairs.map(|(task, series)| row(task, series)).collect(),
        rule: None,
        notes,
    })
}
