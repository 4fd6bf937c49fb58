//! Judging any method's predictions by what a fit of `auto` has learned of the two files.
//!
//! `auto`'s calibrated outputs stand in for the unknown answers: a prediction is expected to be right as often as they say.

pub(crate) mod expectation;
mod reasons;

use std::sync::Arc;

use transom_core::assessment::{Assessment, ClassShare, Estimate, Reason, Verdict};
use transom_core::{Context, Domain, Domains};
use transom_eval::stats::mean_and_deviation;
use transom_linalg::{Matrix, Vector, rows};

use self::expectation::FOUR_IN_FIVE;
pub(crate) use self::reasons::rounded;
use crate::predictor::Predictor;
use crate::recipe::Recipe;
use crate::shares;

/// Where a method departs from `auto`, its accuracy is this much less certain for each row.
const DEPARTURE: f64 = 0.3;

/// What a method gave for each of the target's rows.
#[derive(Debug, Clone, Copy)]
pub enum Predicted<'a> {
    /// The classes that were `given`, which costs or a threshold may have moved away from the `likeliest` ones.
    Classes {
        given: &'a [usize],
        likeliest: &'a [usize],
    },
    Values(&'a [f64]),
}

/// What a fit of `auto` knows beyond its model.
#[derive(Debug)]
pub(crate) struct Findings {
    pub recipe: Recipe,
    pub unadapted: Arc<Predictor>,
    /// Of `auto`'s own predictions.
    pub expected: Estimate,
    /// How far the target's rows lie from the source's, where 1 is no further than those from each other.
    pub remoteness: f64,
    /// Whether more than the target's own structure speaks for the recipe.
    pub confirmed: bool,
    /// The target's rows that were studied, as indices into [`Domains::rows`].
    pub target: Vec<usize>,
}

/// The figures of an assessment, before they are put into words.
struct Figures {
    expected: Estimate,
    changed: f64,
    /// The share of predictions that differ from those of `auto`.
    departed: f64,
    class_shares: Vec<ClassShare>,
}

pub(crate) fn assess(
    findings: &Findings,
    auto: &Predictor,
    domains: &Domains,
    predicted: Predicted,
    classes: &[String],
    context: &Context,
) -> Assessment {
    let data = rows::select(domains.rows(), &findings.target);
    let [best, unadapted] =
        [auto, &*findings.unadapted].map(|predictor| predictor.outputs(data.view(), Domain::Target));
    let places = findings.target.iter().map(|row| row - domains.shape().labelled_rows());
    let (figures, mut reasons) = match predicted {
        Predicted::Classes { given, likeliest } => {
            let (own, likeliest): (Vec<usize>, Vec<usize>) =
                places.map(|place| (given[place], likeliest[place])).unzip();
            let figures = of_classes(findings, domains, [&own, &likeliest], [&best, &unadapted], classes);
            let mut reasons = reasons::of_classes(&figures);
            let lost = reasons::lost_classes(&figures, &shares::counted(&own, classes.len()), own.len());
            lost.iter().for_each(|reason| context.notice(reasons::warning(reason)));
            reasons.extend(lost);
            (figures, reasons)
        }
        Predicted::Values(all) => {
            let own: Vector = places.map(|place| all[place]).collect();
            let figures = of_values(findings, &own, [&best, &unadapted]);
            let (center, spread) = mean_and_deviation(domains.values());
            let reasons =
                reasons::of_values(&figures, spread.unwrap_or(0.0), own.mean().unwrap_or(center) - center);
            (figures, reasons)
        }
    };
    let far = reasons::far_from_the_others(&figures);
    far.iter().for_each(|reason| context.notice(reasons::warning(reason)));
    reasons.extend(far.into_iter().chain(reasons::of_shift(findings, &figures)));
    if reasons.is_empty() {
        reasons.push(reasons::all_clear());
    }
    reasons.sort_by_key(|reason: &Reason| std::cmp::Reverse(reason.verdict));
    Assessment {
        task: domains.task(),
        verdict: reasons.first().map_or(Verdict::Good, |reason| reason.verdict),
        reasons,
        expected: figures.expected,
        changed: figures.changed,
        class_shares: figures.class_shares,
        moved: Vec::new(),
    }
}

fn share_of(flags: impl ExactSizeIterator<Item = bool>) -> f64 {
    let count = flags.len().max(1) as f64;
    flags.filter(|&flag| flag).count() as f64 / count
}

fn of_classes(
    findings: &Findings,
    domains: &Domains,
    [own, likeliest]: [&[usize]; 2],
    [best, unadapted]: [&Matrix; 2],
    names: &[String],
) -> Figures {
    let differing = |other: &Matrix| {
        share_of(rows::argmax(other.view()).iter().zip(likeliest).map(|(other, own)| other != own))
    };
    let (departed, auto) = (differing(best), findings.expected);
    let value =
        own.iter().enumerate().map(|(row, &class)| best[[row, class]]).sum::<f64>() / own.len() as f64;
    let [below, above] =
        [auto.value - auto.low, auto.high - auto.value].map(|reach| reach.hypot(DEPARTURE * departed));
    let expected = Estimate { value, low: (value - below).max(0.0), high: (value + above).min(1.0) };

    // Counting predictions starves a rare class, and averaging probabilities pulls towards the source's shares.
    let (source, counted) =
        (shares::of_labelled(domains), shares::counted(&rows::argmax(best.view()), names.len()));
    let estimated = (counted + rows::mean(best.view()) * 2.0) / 3.0;
    let share = |(class, name): (usize, &String)| {
        let (value, either) = (estimated[class], estimated[class].midpoint(source[class]));
        let by_chance = FOUR_IN_FIVE * (either * (1.0 - either) / own.len() as f64).sqrt();
        let reach =
            by_chance + (1.0 - auto.low) * either.min(1.0 - either) + 0.2 * (value - source[class]).abs();
        let target = Estimate { value, low: (value - reach).max(0.0), high: (value + reach).min(1.0) };
        ClassShare { class: name.clone(), source: source[class], target }
    };
    Figures {
        expected,
        changed: differing(unadapted),
        departed,
        class_shares: names.iter().enumerate().map(share).collect(),
    }
}

fn of_values(findings: &Findings, own: &Vector, [best, unadapted]: [&Matrix; 2]) -> Figures {
    let auto = findings.expected;
    let gap = (own - &best.column(0)).pow2().mean().unwrap_or(0.0).sqrt();
    // A method that differs from `auto` may also be the one that is right.
    let expected = Estimate {
        value: auto.value.hypot(gap),
        low: auto.low.hypot(gap / 2.0),
        high: auto.high.hypot(1.2 * gap),
    };
    let differing = |other: &Matrix| {
        share_of(own.iter().zip(other.column(0)).map(|(own, other)| (own - other).abs() > auto.value / 2.0))
    };
    Figures { expected, changed: differing(unadapted), departed: differing(best), class_shares: Vec::new() }
}
