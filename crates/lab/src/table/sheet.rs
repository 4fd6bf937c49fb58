//! A summary laid out as headings and figures, ready for any format.

use transom_core::Task;

use crate::stored::merit;
use crate::summary::{Series, Summary};

/// Series become rows, not columns, when they outnumber both the tasks and this.
const MOST_COLUMNS: usize = 8;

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

impl Heading {
    fn new(name: &str, detail: &str) -> Self {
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
    Seconds,
}

/// The main table and, apart from it, one of any oracles. Both hold no adaptation.
pub fn sheets(summary: &Summary) -> Vec<Sheet> {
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
        lines.extend(reference(summary).map(|_| ("p".to_owned(), Line::Test)));
    }
    lines.push(("seconds".to_owned(), Line::Seconds));
    lines
}

/// The series that the others were tested against, if any were.
fn reference(summary: &Summary) -> Option<&Series> {
    let tested = summary.series.iter().any(|series| series.p_value.is_some());
    summary.against.filter(|_| tested).map(|index| &summary.series[index])
}

fn figure(kind: Task, series: &Series, line: &Line, all: &[usize], best: Option<f64>) -> Figure {
    let show = if kind == Task::Values { significant } else { percent };
    match line {
        Line::Main(tasks) => match series.score(tasks) {
            Some(score) => Figure {
                text: show(score.main)
                    + &score.deviation.map_or(String::new(), |d| format!(" ± {}", show(d))),
                best: best.map(show) == Some(show(score.main)),
            },
            None => plain(Some(
                if tasks.iter().any(|&task| series.failed(task)) { "failed" } else { "missing" }.to_owned(),
            )),
        },
        Line::Second => plain(series.score(all).map(|score| show(score.second))),
        Line::Rank => plain(series.mean_rank.map(|rank| format!("{rank:.2}"))),
        Line::Test => {
            plain(series.p_value.map(|p| if p < 1e-3 { format!("{p:.1e}") } else { format!("{p:.3}") }))
        }
        Line::Seconds => plain(series.score(all).map(|score| format!("{:.3}", score.fit_seconds))),
    }
}

fn notes(summary: &Summary, shown: &[&Series], compared: bool) -> Vec<String> {
    let legend = match summary.kind {
        Task::Classes => {
            "Target accuracy in %, ± its deviation over seeds. Macro-F1 and seconds are means per task."
        }
        Task::Values => {
            "Target RMSE, ± its deviation over seeds; lower is better, and its means are geometric. R² and seconds are means per task."
        }
    };
    let mut notes = vec![legend.to_owned()];
    if let Some(reference) = reference(summary).filter(|_| compared) {
        notes.push(format!(
            "p: two-sided Wilcoxon signed-rank test over the tasks, against {}.",
            reference.name()
        ));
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

fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

/// At least four significant digits.
fn significant(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 3.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 20.0) as usize)
}

fn plain(text: Option<String>) -> Figure {
    Figure { text: text.unwrap_or_default(), best: false }
}
