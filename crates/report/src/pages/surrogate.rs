//! The page of the rules that imitate a model.

use transom::ndarray::{Array1, aview1};
use transom_explain::{Condition, Test};
use transom_fuzzy::Histogram;

use super::rules::{curve, name, outlines};
use crate::layout::largest;
use crate::plot::{Axis, Bars, Chart, Layer, Mark, Style};
use crate::surrogate::claims::{subject, unit};
use crate::{Page, Plot, Surrogate};

const PLOTTED_VARIABLES: usize = 9;
const PLOTTED_ROWS: usize = 1000;

/// The report on rules that imitate a model.
pub fn surrogate_page(rules: &Surrogate) -> Page {
    let mut page =
        Page::new(format!("Rules that imitate a model of the method {}", rules.model.method().name));
    page.paragraph(&rules.headline());
    page.lines("Notes", &rules.cautions());
    if rules.found.rules.rules.is_empty() {
        return page;
    }
    page.heading("Rules");
    page.listings(rules.listings());
    page.paragraph(&rules.how_to_read());
    page.heading("What the rules cover");
    let (words, second) = match rules.found.fidelity.error {
        Some(_) => {
            ("Each point is a row, and on the line the rules give the model's value.", agreement(rules))
        }
        None => (
            "A rule says the more, the further its rate exceeds that of its class among all rows.",
            rates(rules),
        ),
    };
    page.paragraph(words);
    page.show([coverage(rules), second]);

    let uses = (0..rules.found.variables.len()).map(|variable| graded(rules, variable).count() as f64);
    let plotted =
        largest(uses, PLOTTED_VARIABLES).into_iter().filter(|&own| graded(rules, own).next().is_some());
    let plots = Vec::from_iter(plotted.map(|variable| memberships(rules, variable)));
    if !plots.is_empty() {
        page.heading("Membership functions");
        page.paragraph(
            "The numbers that the rules name most. Each curve is how far a rule's conditions on that number hold, from 0 to \
             1. Behind the curves is the histogram of the rows, scaled to the height of the plot.",
        );
        page.show(plots);
    }
    page
}

/// Such as `Rule 2: yes`.
fn title(rules: &Surrogate, rule: usize) -> String {
    let label = rules.label(rules.found.rules.rules[rule].answer);
    label.map_or_else(|| name(rule), |label| format!("{}: {label}", name(rule)))
}

fn bars(
    rules: &Surrogate,
    [heading, measure]: [&str; 2],
    series: &[(&'static str, &dyn Fn(usize) -> f64)],
) -> Plot {
    let all = 0..rules.found.rules.rules.len();
    // A rule that covers no row has no rate, and `max` passes over NaN.
    let percentages =
        |share: &dyn Fn(usize) -> f64| all.clone().map(|rule| (100.0 * share(rule)).max(0.0)).collect();
    Bars {
        title: heading.into(),
        measure: measure.into(),
        groups: all.clone().map(|rule| title(rules, rule)).collect(),
        series: series.iter().map(|(name, share)| (*name, percentages(share))).collect(),
        decimals: 1,
    }
    .draw()
}

fn coverage(rules: &Surrogate) -> Plot {
    bars(
        rules,
        ["Coverage per rule", "% of rows that meet its conditions"],
        &[("", &|rule| rules.coverage(rule))],
    )
}

fn rates(rules: &Surrogate) -> Plot {
    let reaches = &rules.found.reaches;
    let by_chance = reaches.iter().any(|reach| reach.rates[1] == 1.0);
    let pair = |rule: usize| reaches[rule].chances.filter(|_| by_chance).unwrap_or(reaches[rule].rates);
    let measure = if by_chance { "mean chance of its class, in %" } else { "% predicted as its class" };
    bars(
        rules,
        ["Rate per rule", measure],
        &[("its rows", &|rule| pair(rule)[0]), ("all rows", &|rule| pair(rule)[1])],
    )
}

fn agreement(rules: &Surrogate) -> Plot {
    let answers = &rules.found.answers;
    let some = answers.iter().step_by(answers.len().div_ceil(PLOTTED_ROWS));
    let points = Vec::from_iter(some.map(|[model, rules]| (model.number(), rules.number())));
    let ends = [f64::min, f64::max].map(|pick| points.iter().map(|point| point.0).fold(f64::NAN, pick));
    let layers = vec![
        Layer::new("", Style::SOURCE, Mark::Cloud, points),
        Layer::new("", Style::OTHER, Mark::Outline, ends.map(|end| (end, end))),
    ];
    Chart {
        title: "Rules against the model".into(),
        x: Axis::linear("model"),
        y: Axis::linear("rules"),
        layers,
    }
    .draw()
}

/// Each rule that has graded conditions on `variable`, with their tests.
fn graded<'a>(rules: &'a Surrogate, variable: usize) -> impl Iterator<Item = (usize, Vec<&'a Test>)> {
    let is_graded = move |own: &&Condition| {
        own.variable == variable && matches!(own.test, Test::Beyond { softness, .. } if softness > 0.0)
    };
    let tests = rules.found.rules.rules.iter().map(move |rule| rule.conditions.iter().filter(is_graded));
    tests
        .map(|own| Vec::from_iter(own.map(|own| &own.test)))
        .enumerate()
        .filter(|(_, tests)| !tests.is_empty())
}

fn memberships(rules: &Surrogate, variable: usize) -> Plot {
    let values =
        Array1::from_iter(rules.found.values.column(variable).iter().copied().filter(|own| !own.is_nan()));
    let (histogram, own) =
        (Histogram::new(variable, aview1(&[]), values.view()), &rules.found.variables[variable]);
    let shown = |value: f64| if unit(own) == Some("%") { 100.0 * value } else { value };
    let [_, outline] = outlines(&histogram, shown);
    let mut layers = vec![Layer::new("rows", Style::OTHER, Mark::Area, outline)];
    layers.extend(graded(rules, variable).map(|(rule, tests)| {
        let points =
            curve(&histogram, shown, |value| tests.iter().map(|test| test.membership(value)).product());
        Layer::new(title(rules, rule), Style::nth(rule), Mark::Curve, points)
    }));
    let name = subject(own);
    let x = Axis::linear(unit(own).map_or_else(|| name.clone(), |unit| format!("{name}, in {unit}")));
    Chart { title: format!("Membership in {name}"), x, y: Axis::linear("membership"), layers }.draw()
}
