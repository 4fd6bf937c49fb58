//! A summary laid out as headings and figures, ready for any format.

use transom_core::Task;

use super::notes::notes;
use super::numbers::{chance, percent, score};
use crate::Row;
use crate::stored::merit;
use crate::summary::{Series, Summary};

/// Series become rows, not columns, when they outnumber both the tasks and this.
const MOST_COLUMNS: usize = 8;

/// What stands in place of a figure.
const FAILED: &str = "failed";
const MISSING: &str = "missing";

#[derive(Debug, Clone)]
pub struct Sheet {
    pub title: String,
    pub columns: Vec<Heading>,
    pub rows: Vec<(Heading, Vec<Figure>)>,
    /// The first row below the line that sets the means apart.
    pub rule: Option<usize>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub name: String,
    /// Such as `published`, `oracle` or a grid's point; often empty.
    pub detail: String,
}

#[derive(Debug, Clone, Default)]
pub struct Figure {
    pub text: String,
    /// The highest accuracy, or the lowest error, among those compared.
    pub best: bool,
}

impl Sheet {
    /// What the bold type and the words among its figures mean, for a reader who has only the table.
    pub fn marks(&self) -> impl Iterator<Item = &str> {
        let any = |test: fn(&Figure) -> bool| self.rows.iter().flat_map(|(_, figures)| figures).any(test);
        let marks = [
            (
                any(|figure| figure.best),
                "Bold marks the best of the methods that were run, on a task or a mean.",
            ),
            (
                any(|figure| figure.text == FAILED),
                "failed: a fit ended in an error, which the run's cells.jsonl holds.",
            ),
            (
                any(|figure| figure.text == MISSING),
                "missing: a fit has not been run, or could not be assessed.",
            ),
        ];
        marks.into_iter().filter_map(|(used, meaning)| used.then_some(meaning))
    }
}

impl Heading {
    pub(super) fn new(name: &str, detail: &str) -> Self {
        Self { name: name.to_owned(), detail: detail.to_owned() }
    }

    /// The heading on one line.
    pub fn text(&self) -> String {
        if self.detail.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, self.detail) }
    }
}

/// What one row of the upright table shows.
enum Line {
    Main(Vec<usize>),
    Second,
    Rank,
    Test,
    CorrectedTest,
    Seconds,
}

/// The main table and, apart from it, one of any oracles. Both hold no adaptation.
pub(super) fn scores(summary: &Summary) -> Vec<Sheet> {
    if summary.tasks.is_empty() {
        return Vec::new();
    }
    let fair: Vec<&Series> = summary.series.iter().filter(|series| !series.is_oracle()).collect();
    let mut sheets = vec![sheet(summary, &fair, summary.title.clone())];
    if summary.series.iter().any(Series::is_oracle) {
        let shown: Vec<&Series> =
            summary.series.iter().filter(|series| series.is_oracle() || series.baseline).collect();
        let title = format!("{}: oracle, with settings chosen by the target's labels", summary.title);
        sheets.push(sheet(summary, &shown, title));
    }
    sheets
}

fn sheet(summary: &Summary, shown: &[&Series], title: String) -> Sheet {
    let compared = shown.len() > 1 && !shown.iter().any(|series| series.is_oracle());
    let lines = lines(summary, compared);
    let all: Vec<usize> = (0..summary.tasks.len()).collect();
    let best = |tasks: &[usize]| {
        shown
            .iter()
            .filter_map(|series| series.score(tasks))
            .map(|score| score.main)
            .max_by(|a, b| merit(summary.kind, *a).total_cmp(&merit(summary.kind, *b)))
    };
    let bests: Vec<Option<f64>> = lines
        .iter()
        .map(|(_, line)| if let (Line::Main(tasks), true) = (line, compared) { best(tasks) } else { None })
        .collect();

    let mut by_series: Vec<(Heading, Vec<Figure>)> = Vec::new();
    for &series in shown {
        let own =
            lines.iter().zip(&bests).map(|((_, line), &best)| figure(summary.kind, series, line, &all, best));
        by_series.push((Heading::new(&series.label, &series.detail), own.collect()));
        let published = lines.iter().map(|(_, line)| match line {
            Line::Main(tasks) => plain(summary.published(series, tasks).map(percent)),
            _ => Figure::default(),
        });
        let published: Vec<Figure> = published.collect();
        if published.iter().any(|figure| !figure.text.is_empty()) {
            by_series.push((Heading::new(&series.label, "published"), published));
        }
    }

    let (headings, notes) =
        (lines.into_iter().map(|(name, _)| Heading::new(&name, "")), notes(summary, shown, compared));
    if shown.len() > MOST_COLUMNS.max(all.len()) {
        return Sheet { title, columns: headings.collect(), rows: by_series, rule: None, notes };
    }
    let across = |line: usize| by_series.iter().map(|(_, figures)| figures[line].clone()).collect();
    let rows = headings.enumerate().map(|(line, heading)| (heading, across(line))).collect();
    let columns = by_series.into_iter().map(|(heading, _)| heading).collect();
    Sheet { title, columns, rows, rule: Some(all.len()), notes }
}

fn lines(summary: &Summary, compared: bool) -> Vec<(String, Line)> {
    let mut lines: Vec<_> =
        summary.lines().into_iter().map(|(name, tasks)| (name, Line::Main(tasks))).collect();
    lines.push((if summary.kind == Task::Values { "R²" } else { "macro-F1" }.to_owned(), Line::Second));
    if compared {
        lines.push(("mean rank".to_owned(), Line::Rank));
        lines.extend(summary.reference().map(|_| ("p".to_owned(), Line::Test)));
        lines.extend(summary.is_corrected().then(|| ("p (Holm)".to_owned(), Line::CorrectedTest)));
    }
    lines.push(("seconds".to_owned(), Line::Seconds));
    lines
}

fn figure(kind: Task, series: &Series, line: &Line, all: &[usize], best: Option<f64>) -> Figure {
    let show = |value| score(kind, value);
    match line {
        Line::Main(tasks) => match series.score(tasks) {
            Some(score) => Figure {
                text: show(score.main)
                    + &score.deviation.map_or(String::new(), |d| format!(" ± {}", show(d))),
                best: best.map(show) == Some(show(score.main)),
            },
            None => plain(Some(absent(tasks.iter().flat_map(|&task| &series.rows[task])).to_owned())),
        },
        Line::Second => plain(series.score(all).map(|score| show(score.second))),
        Line::Rank => plain(series.mean_rank.map(|rank| format!("{rank:.2}"))),
        Line::Test => plain(series.p_value.map(chance)),
        Line::CorrectedTest => plain(series.holm_p_value.map(chance)),
        Line::Seconds => {
            plain(series.score(all).and_then(|score| Some(format!("{:.3}", score.fit_seconds?))))
        }
    }
}

/// What stands in place of a figure that these rows do not give.
pub(super) fn absent<'a>(rows: impl IntoIterator<Item = &'a Row>) -> &'static str {
    if rows.into_iter().any(|row| row.failed) { FAILED } else { MISSING }
}

pub(super) fn plain(text: Option<String>) -> Figure {
    Figure { text: text.unwrap_or_default(), best: false }
}
