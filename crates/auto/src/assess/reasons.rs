//! The grounds for a verdict, in plain words, each with what to do next.

use transom_core::assessment::{ClassShare, Reason, Verdict};
use transom_linalg::Vector;

use super::figures::{Figures, Findings};
use crate::evidence::drift::REMOTE;
use crate::recipe::Recipe;

const LABEL_SOME: &str =
    "Label about 20 target rows (`transom suggest` picks them) and give them to --target-train.";
/// Predictions are to be checked if they are expected to be right less often than the first of these, or may be less often
/// than the second.
const RELIABLE: (f64, f64) = (0.7, 0.6);
/// A range of accuracy that is wider than this says too little to rely on.
const VAGUE: f64 = 0.25;
/// If more than this share of the rows seem to have changed class, the files may hold different populations.
const OTHER_POPULATION: f64 = 0.25;
/// A method that differs from both `auto` and no adaptation on this share of the rows is on its own.
const FAR: f64 = 0.15;

fn reason(verdict: Verdict, finding: String, advice: &str) -> Reason {
    Reason { verdict, finding, advice: advice.to_owned() }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A number to three significant digits.
pub(crate) fn rounded(number: f64) -> String {
    format!("{number:.2e}")
        .parse::<f64>()
        .map_or_else(|_| number.to_string(), |short| transom_core::Value::Real(short).to_string())
}

pub(super) fn all_clear() -> Reason {
    let advice = "Use the predictions. A change in what the labels mean would not show in the rows, so check a few if you can.";
    reason(Verdict::Good, "Nothing in the two files speaks against these predictions.".to_owned(), advice)
}

/// A finding as one of a fit's notices.
pub(super) fn warning(reason: &Reason) -> String {
    let mut letters = reason.finding.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

pub(super) fn of_classes(figures: &Figures) -> Vec<Reason> {
    let (expected, shares) = (figures.expected, &figures.class_shares);
    let (guess, mut reasons) = (1.0 / shares.len() as f64, Vec::new());
    let range = format!("{} to {}", percent(expected.low), percent(expected.high));
    if expected.value < 0.5 || expected.value < guess + 0.2 * (1.0 - guess) {
        let finding = format!(
            "Only about {} of the predictions are likely to be right, and guessing gives {}.",
            percent(expected.value),
            percent(guess)
        );
        reasons.push(reason(Verdict::Poor, finding, LABEL_SOME));
    } else if expected.value < RELIABLE.0 || expected.low < RELIABLE.1 || expected.high - expected.low > VAGUE
    {
        reasons.push(reason(
            Verdict::Check,
            format!("The accuracy could be anywhere from {range}."),
            LABEL_SOME,
        ));
    }

    let moved = shares.iter().map(|share| (share.target.value - share.source).abs()).sum::<f64>() / 2.0;
    let growth = |share: &&ClassShare| share.target.value - share.source;
    if let Some(grown) =
        shares.iter().max_by(|a, b| growth(a).total_cmp(&growth(b))).filter(|_| moved > OTHER_POPULATION)
    {
        let (name, from, to) = (&grown.class, percent(grown.source), percent(grown.target.value));
        let finding =
            format!("Class {name} seems to make up {to} of the target, against {from} of the source.");
        let advice = "If you expect that, all is well. If not, the shift is misleading the model: label some target rows and give them to --target-train.";
        reasons.push(reason(Verdict::Check, finding, advice));
    }
    reasons
}

/// Names the classes that the target is likely to hold in some number, and that have next to none of the `counted` shares
/// of the predictions for so many `rows`.
pub(super) fn lost_classes(figures: &Figures, counted: &Vector, rows: usize) -> Option<Reason> {
    let lost = |(share, counted): &(&ClassShare, &f64)| {
        share.target.value * rows as f64 >= 5.0
            && share.target.value >= 0.3 * share.source
            && **counted < 0.2 * share.target.value
    };
    let names: Vec<&str> = figures
        .class_shares
        .iter()
        .zip(counted)
        .filter(lost)
        .map(|(share, _)| share.class.as_str())
        .collect();
    (!names.is_empty()).then(|| {
        let (listed, more) =
            (names[..names.len().min(5)].join(", "), if names.len() > 5 { " and others" } else { "" });
        let finding = format!(
            "The predictions all but leave out class {listed}{more}, which the target is likely to hold."
        );
        let advice =
            "If missing those rows is costly, add --costs balanced, or rank the rows with --probabilities.";
        reason(Verdict::Check, finding, advice)
    })
}

/// The source's values have this `deviation`, and the predictions' mean is `moved` from theirs.
pub(super) fn of_values(figures: &Figures, deviation: f64, moved: f64) -> Vec<Reason> {
    let (expected, mut reasons) = (figures.expected, Vec::new());
    let (error, spread) = (rounded(expected.value), rounded(deviation));
    if expected.value > 0.95 * deviation {
        let finding = format!(
            "The typical error, about {error}, is no smaller than the spread of the source's values, {spread}."
        );
        reasons.push(reason(Verdict::Poor, finding, LABEL_SOME));
    } else if expected.high > deviation || expected.high > 2.5 * expected.low {
        let (low, high) = (rounded(expected.low), rounded(expected.high));
        let finding = format!(
            "The typical error could be anywhere from {low} to {high}, and the source's values spread by {spread}."
        );
        reasons.push(reason(Verdict::Check, finding, LABEL_SOME));
    }
    if moved.abs() > deviation {
        let side = if moved > 0.0 { "above" } else { "below" };
        let finding =
            format!("The predictions lie {} {side} the source's values on average.", rounded(moved.abs()));
        let advice = "If you expect that, all is well. If not, label some target rows and give them to --target-train.";
        reasons.push(reason(Verdict::Check, finding, advice));
    }
    reasons
}

pub(super) fn far_from_the_others(figures: &Figures) -> Option<Reason> {
    (figures.changed.min(figures.departed) > FAR).then(|| {
        let finding = format!(
            "This method differs from no adaptation on {} of the rows, and from auto on {}.",
            percent(figures.changed),
            percent(figures.departed)
        );
        let verdict =
            if figures.changed.min(figures.departed) > 0.5 { Verdict::Poor } else { Verdict::Check };
        reason(
            verdict,
            finding,
            "Prefer --method auto, unless labelled target rows show this method to be better.",
        )
    })
}

/// The reasons that hold for classes and for values.
pub(super) fn of_shift(findings: &Findings, figures: &Figures) -> Vec<Reason> {
    let mut reasons = Vec::new();
    if findings.remoteness >= REMOTE && !findings.confirmed {
        let finding = format!(
            "The target's rows lie {:.0} times as far from the source's as those do from each other.",
            findings.remoteness
        );
        let advice = "See whether the features that moved have the same units in both files. If they do, label some target rows and give them to --target-train.";
        reasons.push(reason(Verdict::Check, finding, advice));
    }
    let assumption = match findings.recipe {
        recipe if recipe.rescales() => Some(
            "the columns moved because of how they were measured, and not because the population changed",
        ),
        recipe if recipe.assumes_shares() => Some("the target has about the source's class shares"),
        Recipe::Clusters => Some("each group among the target's rows is one class"),
        _ => None,
    };
    if let Some(assumption) = assumption
        .filter(|_| !findings.confirmed && figures.changed > 0.05 && figures.departed < figures.changed)
    {
        let finding = format!(
            "Adaptation changed {} of the predictions, on the assumption that {assumption}.",
            percent(figures.changed)
        );
        reasons.push(reason(Verdict::Check, finding, "If that is not so, use --method unadapted. Labelled target rows, given to --target-train, would settle it."));
    }
    reasons
}
