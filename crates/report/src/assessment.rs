//! How far a fit can be relied on, as text, as JSON and at the top of a page.

use serde_json::{Value, json};
use transom::{Outcome, Task};
use transom_core::assessment::{Assessment, ClassShare, Estimate, Move, Reason, Verdict};

use crate::Page;
use crate::layout::{columns, largest, number, number_to, reading_order, wrapped};

/// Classes whose shares are listed. JSON has all.
const SHOWN: usize = 12;

fn headline(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Good => "Good: you can use these predictions.",
        Verdict::Check => "Check: test some of these predictions before you rely on them.",
        Verdict::Poor => "Poor: do not use these predictions as they are.",
    }
}

/// A share with no more digits than an estimate deserves. Only none is 0%, and only all is 100%.
pub(crate) fn rough(share: f64) -> String {
    match 100.0 * share {
        tiny if tiny > 0.0 && tiny < 0.05 => "under 0.1%".to_owned(),
        nearly if nearly > 99.95 && nearly < 100.0 => "over 99.9%".to_owned(),
        edge if edge > 0.0 && edge < 1.0 || edge > 99.0 && edge < 100.0 => format!("{edge:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// What the target's labels show, which outranks the estimate. `None` if it has none.
pub(crate) fn measured(outcome: &Outcome) -> Option<String> {
    let (rows, found, [low, high]) = match (&outcome.scores, outcome.errors) {
        (Some(own), _) => {
            (own.rows, format!("{} were right", rough(own.accuracy)), own.accuracy_interval.map(rough))
        }
        (_, Some(own)) => (
            own.rows,
            format!("the typical error was {}", number(own.rmse, 3)),
            own.rmse_interval.map(|end| number(end, 3)),
        ),
        _ => return None,
    };
    let rows = if rows == 1 { "one labelled row".to_owned() } else { format!("{rows} labelled rows") };
    Some(format!(
        "That is judged without the target's labels. On its {rows}, {found} ({low} to {high}, allowing for chance)."
    ))
}

/// What to expect, what adaptation did, and what was `measured`.
fn figures(assessment: &Assessment, measured: Option<String>) -> Vec<String> {
    let Estimate { value, low, high } = assessment.expected;
    let (expected, how) = match assessment.task {
        Task::Classes => {
            let [value, low, high] = [value, low, high].map(rough);
            (format!("Expect about {value} of them to be right, probably between {low} and {high}."), "")
        }
        Task::Values => {
            let [value, low, high] = [value, low, high].map(|error| number(error, 3));
            (
                format!("Expect a typical error of about {value}, probably between {low} and {high}."),
                " markedly",
            )
        }
    };
    let changed = if assessment.changed > 0.0 { rough(assessment.changed) } else { "none".to_owned() };
    let changed = format!("Adapting to the target changed {changed} of the predictions{how}.");
    [expected].into_iter().chain(measured).chain([changed]).collect()
}

/// A title row and the largest classes, or nothing for values.
fn share_rows(shares: &[ClassShare]) -> Vec<Vec<String>> {
    if shares.is_empty() {
        return Vec::new();
    }
    let shown = largest(shares.iter().map(|share| share.target.value), SHOWN);
    let names: Vec<String> = shown.iter().map(|&class| shares[class].class.clone()).collect();
    let row = |place: usize| {
        let ClassShare { class, source, target } = &shares[shown[place]];
        let range = format!("{} to {}", rough(target.low), rough(target.high));
        vec![class.clone(), rough(*source), rough(target.value), range]
    };
    let title = match shares.len() {
        count if count > SHOWN => format!("Class (the {SHOWN} largest of {count})"),
        _ => "Class".to_owned(),
    };
    let titles = [&title, "Share of source", "Estimated in target", "Probably"].map(String::from).to_vec();
    std::iter::once(titles).chain(reading_order(&names).into_iter().map(row)).collect()
}

/// A title row and the features, or nothing if none moved.
fn move_rows(moved: &[Move]) -> Vec<Vec<String>> {
    let row = |Move { feature, indicator, source, target, .. }: &Move| {
        let show = |value: f64| match indicator {
            true => format!("{} of rows", rough(value)),
            false => number_to(value, (target - source).abs() / 10.0),
        };
        vec![feature.clone(), show(*source), show(*target)]
    };
    let titles = ["Feature that moved", "Average in source", "Average in target"].map(String::from).to_vec();
    moved.first().map(|_| titles).into_iter().chain(moved.iter().map(row)).collect()
}

fn tables(assessment: &Assessment) -> impl Iterator<Item = Vec<Vec<String>>> {
    [share_rows(&assessment.class_shares), move_rows(&assessment.moved)]
        .into_iter()
        .filter(|rows| !rows.is_empty())
}

pub(crate) fn reasons_text(reasons: &[Reason]) -> String {
    let reason = |Reason { finding, advice, .. }: &Reason| {
        format!("{}\n{}", wrapped(finding, "- "), wrapped(&format!("Next: {advice}"), "  "))
    };
    Vec::from_iter(reasons.iter().map(reason)).join("\n")
}

pub fn text(assessment: &Assessment) -> String {
    text_with(assessment, None)
}

pub(crate) fn text_with(assessment: &Assessment, measured: Option<String>) -> String {
    let figures = Vec::from_iter(figures(assessment, measured).iter().map(|figure| wrapped(figure, "")));
    let mut parts = vec![
        format!("{}\n{}", headline(assessment.verdict), figures.join("\n")),
        reasons_text(&assessment.reasons),
    ];
    parts.extend(tables(assessment).map(|rows| columns(&rows, 1)));
    parts.join("\n\n")
}

/// Each reason as one text: the finding, and then the advice.
pub(crate) fn sentences(reasons: &[Reason]) -> Vec<String> {
    reasons.iter().map(|reason| format!("{} {}", reason.finding, reason.advice)).collect()
}

pub fn json(assessment: &Assessment) -> Value {
    let share = |ClassShare { class, source, target }: &ClassShare| {
        let Estimate { value, low, high } = target;
        json!({ "class": class, "source": source, "share": value, "low": low, "high": high })
    };
    let moved = |Move { feature, indicator, source, target, deviations }: &Move| {
        json!({
            "feature": feature,
            "indicator": indicator,
            "source": source,
            "target": target,
            "change": target - source,
            "deviations": deviations,
        })
    };
    json!({
        "verdict": assessment.verdict,
        "reasons": sentences(&assessment.reasons),
        "expected": assessment.expected.value,
        "expected_low": assessment.expected.low,
        "expected_high": assessment.expected.high,
        "changed": assessment.changed,
        "class_shares": assessment.class_shares.iter().map(share).collect::<Value>(),
        "moved": assessment.moved.iter().map(moved).collect::<Value>(),
    })
}

/// A page that holds only the assessment.
pub fn page(assessment: &Assessment) -> Page {
    let mut page = Page::new("How far to trust the predictions");
    add(&mut page, assessment, None);
    page
}

pub(crate) fn add(page: &mut Page, assessment: &Assessment, measured: Option<String>) {
    let reasons = assessment.reasons.iter().map(|reason| [&*reason.finding, &*reason.advice]);
    page.verdict(
        assessment.verdict.name(),
        headline(assessment.verdict),
        &figures(assessment, measured),
        reasons,
    );
    page.small_tables(tables(assessment));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rough_share_never_rounds_to_none_or_all() {
        let texts = [0.0, 1e-5, 0.004, 0.724, 0.996, 0.9999, 1.0].map(rough);
        assert_eq!(texts, ["0%", "under 0.1%", "0.4%", "72%", "99.6%", "over 99.9%", "100%"]);
    }
}
