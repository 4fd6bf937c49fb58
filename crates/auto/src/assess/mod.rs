//! Judging any method's predictions by what a fit of `auto` has learned of the two files.
//!
//! `auto`'s calibrated outputs stand in for the unknown answers: a prediction is expected to be right as often as they say.

pub(crate) mod expectation;
mod figures;
mod reasons;

use transom_core::assessment::{Assessment, Reason, Verdict};
use transom_core::{Context, Domain, Domains};
use transom_eval::stats::mean_and_deviation;
use transom_linalg::{Vector, rows};

pub(crate) use self::figures::Findings;
pub(crate) use self::reasons::rounded;
use crate::predictor::Predictor;
use crate::shares;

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
            let figures =
                figures::of_classes(findings, domains, [&own, &likeliest], [&best, &unadapted], classes);
            let mut reasons = reasons::of_classes(&figures);
            let lost = reasons::lost_classes(&figures, &shares::counted(&own, classes.len()), own.len());
            lost.iter().for_each(|reason| context.notice(reasons::warning(reason)));
            reasons.extend(lost);
            (figures, reasons)
        }
        Predicted::Values(all) => {
            let own: Vector = places.map(|place| all[place]).collect();
            let figures = figures::of_values(findings, &own, [&best, &unadapted]);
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
