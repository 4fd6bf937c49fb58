//! The part of a fit's page that shows predicted values.

use transom::Outcome;
use transom_linalg::random;

use crate::html::Page;
use crate::layout::percent;
use crate::plot::{Axis, Chart, Layer, Mark, Plot, Style};

/// The most rows that are plotted. More would hide each other.
const PLOTTED_ROWS: usize = 1500;
/// The steps of a curve of quantiles.
const STEPS: usize = 100;

/// One row of the target.
struct Row {
    predicted: f64,
    interval: [f64; 2],
    actual: Option<f64>,
}

pub fn add(page: &mut Page, outcome: &Outcome) {
    let (predictions, level) = (&outcome.seen, percent(outcome.coverage.share()));
    let intervals: Vec<[f64; 2]> = predictions.intervals(outcome.coverage).collect();
    let row = |row: usize| Row {
        predicted: predictions.values[row],
        interval: intervals[row],
        actual: outcome.truth.as_ref().and_then(|truth| truth.values()[row]),
    };
    let mut listed: Vec<Row> = (0..intervals.len()).map(row).collect();
    if outcome.truth.is_some() {
        listed.retain(|row| row.actual.is_some());
    }
    let drawn = random::sample(listed.len(), PLOTTED_ROWS, &mut random::rng(outcome.model.seed(), 0));
    let mut rows: Vec<&Row> = drawn.into_iter().map(|row| &listed[row]).collect();
    rows.sort_by(|a, b| a.predicted.total_cmp(&b.predicted));

    let label = outcome.model.schema().label_name().unwrap_or("value");
    let some = format!(" A random {} of the {} rows are drawn.", rows.len(), listed.len());
    let some = if rows.len() < listed.len() { &some } else { "" };
    match outcome.covered() {
        Some(covered) => {
            page.paragraph(&format!(
                "The target's labelled rows. A perfect prediction lies on the dashed line. The {level} intervals hold {} of \
                 the actual values.{some}",
                percent(covered)
            ));
            page.show([against_actual(&rows, label)]);
        }
        None => page.paragraph(&format!("The target has no labels to score the predictions by.{some}")),
    }
    page.paragraph(&format!(
        "The grey band is meant to hold {level} of the actual values. The spread shows the value that each percentage \
         of a domain's rows stays below. A curve's marker, at its highest point, only matches it to the legend."
    ));
    page.show([with_intervals(&rows, label, &level), spread(outcome, label)]);
}

fn against_actual(rows: &[&Row], label: &str) -> Plot {
    let points = |held: bool| {
        let point = move |row: &&Row| {
            let actual =
                row.actual.filter(|actual| (row.interval[0]..=row.interval[1]).contains(actual) == held);
            Some((actual?, row.predicted))
        };
        rows.iter().filter_map(point)
    };
    let actual = || rows.iter().filter_map(|row| row.actual);
    let ends = [actual().fold(f64::INFINITY, f64::min), actual().fold(f64::NEG_INFINITY, f64::max)];
    Chart {
        title: "Predicted against actual".into(),
        x: Axis::linear(format!("actual {label}")),
        y: Axis::linear(format!("predicted {label}")),
        layers: vec![
            Layer::new("", Style::OTHER, Mark::Outline, ends.map(|end| (end, end))),
            Layer::new("within its interval", Style::nth(0), Mark::Cloud, points(true)),
            Layer::new("outside it", Style::nth(1), Mark::Cloud, points(false)),
        ],
    }
    .draw()
}

/// `rows` are in the order of their predictions.
fn with_intervals(rows: &[&Row], label: &str, level: &str) -> Plot {
    let points =
        |of: fn(&Row) -> f64| rows.iter().enumerate().map(move |(rank, row)| ((rank + 1) as f64, of(row)));
    let band = points(|row| row.interval[0]).chain(points(|row| row.interval[1]).rev());
    Chart {
        title: "Predictions and their intervals".into(),
        x: Axis::counts("rows, from the lowest prediction"),
        y: Axis::linear(label),
        layers: vec![
            Layer::new(format!("{level} interval"), Style::OTHER, Mark::Area, band),
            Layer::new(
                "actual",
                Style::nth(1),
                Mark::HollowCloud,
                points(|row| row.actual.unwrap_or(f64::NAN)),
            ),
            Layer::new("predicted", Style::nth(0), Mark::Curve, points(|row| row.predicted)),
        ],
    }
    .draw()
}

fn spread(outcome: &Outcome, label: &str) -> Plot {
    let quantiles = |name: &str, style, values: &[f64]| {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let point =
            |step: usize| (100.0 * step as f64 / STEPS as f64, sorted[step * (sorted.len() - 1) / STEPS]);
        Layer::new(name, style, Mark::Curve, (0..=STEPS).map(point))
    };
    let domains = outcome.prepared.domains();
    Chart {
        title: "Spread of the values".into(),
        x: Axis::linear("percentile of the domain's rows"),
        y: Axis::linear(label),
        layers: vec![
            quantiles("source, labelled", Style::SOURCE, &domains.values()[..domains.shape().source_rows]),
            quantiles("target, predicted", Style::TARGET, &outcome.seen.values),
        ],
    }
    .draw()
}
