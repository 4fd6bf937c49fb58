//! The page of one fit.

use transom::{Context, Curve, Outcome, Result, Task};

use super::classes::{Classes, Grouping};
use super::{confusion, domains, rules, sot, values};
use crate::plot::{Axis, Bars, Chart, Layer, Mark, Style};
use crate::summary::fit_facts;
use crate::{Page, Plot, Rules, assessment};

/// The most points of a curve that are drawn.
const CURVE_POINTS: usize = 500;
/// What the curves of these names show.
const MEANINGS: [(&str, &str); 2] = [
    (
        "shift",
        "Shift is the discrepancy between the domains that a round leaves. It can rise in round 2, when the \
         target first has labels and the comparison goes class by class.",
    ),
    (
        "changed labels",
        "Changed labels are the target rows whose predicted class differs from the round before.",
    ),
];

/// The report on a fit: how far to trust it, its scores, both domains before and after, its rounds, and what the method found.
pub fn fit_page(outcome: &Outcome, context: &Context) -> Result<Page> {
    let model = &outcome.model;
    let grouping = Grouping::of(outcome);
    let classes = Classes::new(&grouping.names, &grouping.labelled);
    let mut page = Page::new(format!("A fit of {}", model.method().name));
    if let Some(judged) = model.assessment() {
        assessment::add(&mut page, judged, assessment::measured(outcome));
        page.heading("The fit");
    }
    page.facts(&fit_facts(outcome));
    page.lines("Notes", model.notices());
    page.lines("What the fit found", &model.describe());
    domains::add(&mut page, outcome, &grouping, &classes, context)?;

    if !model.curves().is_empty() {
        let step = if transom::is_deep(model.method().name) { "epoch" } else { "round" };
        page.heading(&format!("The fit, {step} by {step}"));
        for (_, meaning) in
            MEANINGS.iter().filter(|(name, _)| model.curves().iter().any(|curve| curve.name == *name))
        {
            page.paragraph(meaning);
        }
        page.show(model.curves().iter().map(|curve| curve_plot(curve, step)));
    }
    page.heading("Predictions");
    match &outcome.truth {
        _ if model.task() == Task::Values => values::add(&mut page, outcome),
        Some(truth) => confusion::add(&mut page, truth, &outcome.seen.classes),
        None => {
            page.paragraph(&format!(
                "The target has no labels to score the predictions by.{}",
                classes.caveat()
            ));
            page.show([class_shares(outcome, &classes)]);
        }
    }
    if let Ok(found) = Rules::of(model) {
        rules::add(&mut page, &found);
    }
    if let Some(found) = model.fitted().downcast() {
        sot::add(&mut page, found, &classes)?;
    }
    Ok(page)
}

fn curve_plot(Curve { name, values }: &Curve, step: &str) -> Plot {
    let points = values.iter().enumerate().map(|(index, &value)| ((index + 1) as f64, value));
    let points = points.step_by(values.len().div_ceil(CURVE_POINTS).max(1));
    let mut title = format!("{name} per {step}");
    title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let (x, y) = (Axis::counts(step), Axis::suited(name, values.iter().copied()));
    Chart { title, x, y, layers: vec![Layer::new("", Style::nth(0), Mark::Line, points)] }.draw()
}

fn class_shares(outcome: &Outcome, classes: &Classes) -> Plot {
    let groups = classes.groups();
    let shares = |labels: &[usize]| {
        let count = |group| labels.iter().filter(|&&label| classes.group_of(label) == group).count();
        (0..groups.len()).map(|group| 100.0 * count(group) as f64 / labels.len() as f64).collect()
    };
    Bars {
        title: "Class shares".into(),
        measure: "% of the domain's rows".into(),
        series: vec![
            ("source, labelled", shares(outcome.prepared.domains().labels())),
            ("target, predicted", shares(&outcome.seen.classes)),
        ],
        groups,
        decimals: 1,
    }
    .draw()
}
