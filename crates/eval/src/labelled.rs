//! A problem's labelled rows, in the form that the plain learners take.

use transom_core::{Context, Domains, Response};
use transom_learn::{Answers, Examples, Folds};
use transom_linalg::View;

/// Labelled target rows enough to judge a fit by themselves.
const ENOUGH_TO_JUDGE: usize = 5;
/// The folds of target rows, and of a source so large that it would have only one.
const FOLDS: usize = 4;

/// The label of each labelled row.
pub fn answers(domains: &Domains) -> Answers<'_> {
    match domains.response() {
        Response::Classes { labels, count } => Answers::Classes { labels, count: *count },
        Response::Values(values) => Answers::Values(values),
    }
}

/// The weight of each labelled row.
pub fn weights(domains: &Domains) -> Vec<f64> {
    domains.weights().map_or_else(|| vec![1.0; domains.response().rows()], <[f64]>::to_vec)
}

/// The labelled rows, described by `features`.
pub fn examples<'a>(
    domains: &'a Domains,
    features: &'a View,
    weights: &'a [f64],
    folds: &'a Folds,
) -> Examples<'a> {
    Examples { rows: features.view(), answers: answers(domains), weights, folds }
}

/// Random folds in which every labelled target row is held out once.
pub fn folds(domains: &Domains, context: &Context) -> Folds {
    let (dealt, shape) = (Folds::deal(answers(domains), &mut context.rng(3)), domains.shape());
    if dealt.count() > 1 || shape.labelled_target_rows == 0 {
        return dealt;
    }
    let fold = |row| (row >= shape.source_rows || dealt.of(row).is_some()).then_some((row % FOLDS) as u8);
    Folds::new((0..shape.labelled_rows()).map(fold).collect())
}

/// Folds that hold out the labelled target rows alone, unless they are too few.
pub fn target_folds(domains: &Domains, context: &Context) -> Folds {
    let shape = domains.shape();
    if shape.labelled_target_rows < ENOUGH_TO_JUDGE {
        return folds(domains, context);
    }
    let fold = |row: usize| row.checked_sub(shape.source_rows).map(|own| (own % FOLDS) as u8);
    Folds::new((0..shape.labelled_rows()).map(fold).collect())
}

/// Holds out nothing.
pub fn no_folds(domains: &Domains) -> Folds {
    Folds::new(vec![None; domains.response().rows()])
}
