//! The figures of an assessment, before they are put into words.

use std::sync::Arc;

use transom_core::Domains;
use transom_core::assessment::{ClassShare, Estimate};
use transom_linalg::{Matrix, Vector, rows};

use super::expectation::FOUR_IN_FIVE;
use crate::predictor::Predictor;
use crate::recipe::Recipe;
use crate::shares;

/// Where a method departs from `auto`, its accuracy is this much less certain for each row.
const DEPARTURE: f64 = 0.3;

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

pub(super) struct Figures {
    pub expected: Estimate,
    pub changed: f64,
    /// The share of predictions that differ from those of `auto`.
    pub departed: f64,
    pub class_shares: Vec<ClassShare>,
}

fn share_of(flags: impl ExactSizeIterator<Item = bool>) -> f64 {
    let count = flags.len().max(1) as f64;
    flags.filter(|&flag| flag).count() as f64 / count
}

pub(super) fn of_classes(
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

pub(super) fn of_values(findings: &Findings, own: &Vector, [best, unadapted]: [&Matrix; 2]) -> Figures {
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
