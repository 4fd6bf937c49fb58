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
    if rules.coverage.histograms.is_empty() {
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
    let plotted = widest(rules, PLOTTED_RULES);
    page.show(rules.coverage.histograms.iter().map(|histogram| memberships(rules, &plotted, histogram)));
}

fn name(rule: usize) -> String {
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

fn memberships(rules: &Rules, plotted: &[usize], histogram: &Histogram) -> Plot {
    let &Histogram { feature, low, high, .. } = histogram;
    let between = |step: usize, steps: usize| low + (high - low) * step as f64 / steps as f64;
    let shown = |value| rules.shown(feature, value, Domain::Source);
    let [source, target] = [&histogram.source, &histogram.target].map(|counts| {
        let total = counts.iter().copied().map(f64::from).sum::<f64>().max(1.0);
        Vec::from_iter(counts.iter().map(|&count| f64::from(count) / total))
    });
    let tallest = source.iter().chain(&target).copied().fold(f64::MIN_POSITIVE, f64::max);
    let outline = |shares: &[f64]| {
        let edge = |bin| shown(between(bin, shares.len()));
        let tops = shares
            .iter()
            .enumerate()
            .flat_map(|(bin, share)| [bin, bin + 1].map(|at| (edge(at), share / tallest)));
        Vec::from_iter([(shown(low), 0.0)].into_iter().chain(tops).chain([(shown(high), 0.0)]))
    };
    let mut layers = vec![
        Layer::new("source", Style::OTHER, Mark::Area, outline(&source)),
        Layer::new("target", Style::OTHER, Mark::Outline, outline(&target)),
    ];
    layers.extend(plotted.iter().enumerate().map(|(index, &rule)| {
        let values = (0..=CURVE_STEPS).map(|step| between(step, CURVE_STEPS));
        let points = values.map(|value| (shown(value), rules.antecedents.membership(rule, feature, value)));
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
