//! The page of a rule base.

use ndarray::{ArrayView1, Axis as Dimension, s};
use transom::{Domain, Matrix};
use transom_core::preprocess::Stage;
use transom_fuzzy::Histogram;

use crate::layout::largest;
use crate::plot::{Axis, Bars, Chart, Images, Layer, Mark, Style};
use crate::{Page, Plot, Rules};

/// The most rules in a plot of curves or images.
const PLOTTED_RULES: usize = 12;
const CURVE_STEPS: usize = 120;
/// The sides of images that are drawn, and the most pixels of them in all.
const SIDES: std::ops::RangeInclusive<usize> = 6..=100;
const MOST_PIXELS: usize = 60_000;
const PICTURED_OUTPUTS: usize = 3;
/// In an image, neighbours differ by less than this share of what any two pixels do.
const SMOOTH: f64 = 0.7;

/// The report on a model's rules.
pub fn rules_page(rules: &Rules) -> Page {
    let mut page = Page::new("The rules of a fimr model");
    page.facts(&[["Settings".into(), rules.model.settings().to_string()]]);
    add(&mut page, rules);
    page
}

pub fn add(page: &mut Page, rules: &Rules) {
    page.heading("Rules");
    // A sign stays with its term when a line wraps.
    let text = |rule| rules.rule_text(rule).replace(" + ", " +\u{a0}").replace(" - ", " −\u{a0}");
    page.listings((0..rules.count()).map(text));
    page.paragraph(&rules.notes().join(" "));
    page.heading("What the rules cover");
    let side = image_side(rules);
    if let Some(side) = side {
        page.paragraph(&format!(
            "The features look like the pixels of a {side} × {side} image, so the rules are also drawn as images, row \
             by row. Each is scaled to its own largest value."
        ));
    }
    page.show(std::iter::once(coverage(rules)).chain(side.map(|side| images(rules, side))));
    let plotted = widest(rules, PLOTTED_RULES);
    let (yes_no, histograms): (Vec<_>, Vec<_>) =
        rules.coverage.histograms.iter().partition(|own| rules.indicator(own.feature).is_some());
    let is_named = |&feature: &usize| {
        plotted.iter().flat_map(|&rule| rules.conditions(rule)).any(|own| own.feature == feature)
    };
    let features = yes_no.iter().map(|own| own.feature).filter(is_named);
    let plots = Vec::from_iter(features.filter_map(|feature| shares_of_yes(rules, &plotted, feature)));
    if !plots.is_empty() {
        page.heading("Yes or no");
        page.paragraph(
            "The yes/no conditions that set the rules apart most, and how often each holds under each rule.",
        );
        page.show(plots);
    }
    if histograms.is_empty() {
        return;
    }
    page.heading("Membership functions");
    let some = format!(" The {PLOTTED_RULES} rules that cover most are drawn.");
    page.paragraph(&format!(
        "The features that set the rules apart most. Behind the curves are the histograms of the two domains, scaled \
         to the height of the plot.{}{}",
        if rules.units.is_some_and(|units| units.differ()) { " The target is on the source's scale." } else { "" },
        if rules.count() > PLOTTED_RULES { &some } else { "" }
    ));
    page.show(histograms.into_iter().map(|histogram| memberships(rules, &plotted, histogram)));
}

pub(super) fn name(rule: usize) -> String {
    format!("Rule {}", rule + 1)
}

/// The `count` rules that cover most, in their own order.
fn widest(rules: &Rules, count: usize) -> Vec<usize> {
    let mut widest = largest((0..rules.count()).map(|rule| rules.shares(rule).iter().sum()), count);
    widest.sort_unstable();
    widest
}

fn coverage(rules: &Rules) -> Plot {
    let shares = |domain: usize| (0..rules.count()).map(|rule| 100.0 * rules.shares(rule)[domain]).collect();
    Bars {
        title: "Coverage per domain".into(),
        measure: "% of rows for which the rule is the strongest".into(),
        groups: (0..rules.count()).map(name).collect(),
        series: vec![("source", shares(0)), ("target", shares(1))],
        decimals: 1,
    }
    .draw()
}

fn shares_of_yes(rules: &Rules, plotted: &[usize], feature: usize) -> Option<Plot> {
    let shares = |domain| {
        plotted.iter().map(|&rule| 100.0 * rules.share_of_yes(rule, feature, domain).unwrap_or(0.0)).collect()
    };
    let bars = Bars {
        title: format!("How often {}", rules.indicator(feature)?.words(true)),
        measure: if rules.coverage.profile.is_some() {
            "% of the rule's rows"
        } else {
            "% at the rule's centre"
        }
        .into(),
        groups: plotted.iter().copied().map(name).collect(),
        series: vec![("source", shares(Domain::Source)), ("target", shares(Domain::Target))],
        decimals: 1,
    };
    Some(bars.draw())
}

fn between(histogram: &Histogram, step: usize, steps: usize) -> f64 {
    histogram.low + (histogram.high - histogram.low) * step as f64 / steps as f64
}

/// The outlines of the source's bins and the target's, with the tallest at 1. `shown` gives a value's place on the axis.
pub(super) fn outlines(histogram: &Histogram, shown: impl Fn(f64) -> f64) -> [Vec<(f64, f64)>; 2] {
    let shares = [&histogram.source, &histogram.target].map(|counts| {
        let total = counts.iter().copied().map(f64::from).sum::<f64>().max(1.0);
        Vec::from_iter(counts.iter().map(|&count| f64::from(count) / total))
    });
    let tallest = shares.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.map(|shares| {
        let edge = |bin| shown(between(histogram, bin, shares.len()));
        let tops = shares
            .iter()
            .enumerate()
            .flat_map(|(bin, share)| [bin, bin + 1].map(|at| (edge(at), share / tallest)));
        Vec::from_iter([(edge(0), 0.0)].into_iter().chain(tops).chain([(edge(shares.len()), 0.0)]))
    })
}

/// A membership function over the width of the histogram.
pub(super) fn curve(
    histogram: &Histogram,
    shown: impl Fn(f64) -> f64,
    membership: impl Fn(f64) -> f64,
) -> Vec<(f64, f64)> {
    let values = (0..=CURVE_STEPS).map(|step| between(histogram, step, CURVE_STEPS));
    values.map(|value| (shown(value), membership(value))).collect()
}

fn memberships(rules: &Rules, plotted: &[usize], histogram: &Histogram) -> Plot {
    let feature = histogram.feature;
    let shown = |value| rules.shown(feature, value, Domain::Source);
    let [source, target] = outlines(histogram, shown);
    let mut layers = vec![
        Layer::new("source", Style::OTHER, Mark::Area, source),
        Layer::new("target", Style::OTHER, Mark::Outline, target),
    ];
    layers.extend(plotted.iter().enumerate().map(|(index, &rule)| {
        let points = curve(histogram, shown, |value| rules.antecedents.membership(rule, feature, value));
        Layer::new(name(rule), Style::nth(index), Mark::Curve, points)
    }));
    let feature = &rules.features[feature];
    let x = Axis::linear(if rules.units.is_some() {
        feature.clone()
    } else {
        format!("{feature}, preprocessed")
    });
    Chart { title: format!("Membership in {feature}"), x, y: Axis::linear("membership"), layers }.draw()
}

/// The side of the square image that the features form, if they are as smooth as one, across and down.
fn image_side(rules: &Rules) -> Option<usize> {
    let (count, stages) = (rules.features.len(), rules.model.preprocessor().stages());
    let side = count.isqrt();
    if side * side != count
        || !SIDES.contains(&side)
        || stages.iter().any(|stage| matches!(stage, Stage::Project(_) | Stage::Signal { .. }))
    {
        return None;
    }
    let centers =
        Matrix::from_shape_fn((rules.count(), count), |(rule, feature)| center(rules, rule, feature));
    let smooth = |lag: usize| {
        let steps = &centers.slice(s![.., lag..]) - &centers.slice(s![.., ..count - lag]);
        steps.pow2().mean()
            < centers.var_axis(Dimension(1), 0.0).mean().map(|variance| SMOOTH * 2.0 * variance)
    };
    (smooth(1) && smooth(side)).then_some(side)
}

fn center(rules: &Rules, rule: usize, feature: usize) -> f64 {
    rules.shown(feature, rules.antecedents.centers[[rule, feature]], Domain::Source)
}

fn images(rules: &Rules, side: usize) -> Plot {
    let image = |values: ArrayView1<f64>| {
        let peak = values.fold(f64::MIN_POSITIVE, |peak, value| value.abs().max(peak));
        Matrix::from_shape_fn((side, side), |(row, column)| values[row * side + column] / peak)
    };
    let outputs = rules.outputs().min(PICTURED_OUTPUTS);
    let row = |rule: usize| {
        let center = Vec::from_iter((0..side * side).map(|feature| center(rules, rule, feature)));
        let weights = (0..outputs).map(|output| image(rules.consequent(rule).slice(s![1.., output])));
        (name(rule), std::iter::once(image((&center).into())).chain(weights).collect())
    };
    let room = (MOST_PIXELS / (side * side * (1 + outputs))).min(PLOTTED_RULES);
    let some = format!(" of the {room} widest rules");
    Images {
        title: format!("Centres and consequents{}", if rules.count() > room { &some } else { "" }),
        columns: std::iter::once("centre".into())
            .chain((0..outputs).map(|output| format!("weights of {}", rules.output_name(output))))
            .collect(),
        rows: widest(rules, room).into_iter().map(row).collect(),
    }
    .draw()
}
