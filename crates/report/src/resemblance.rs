//! Whether new rows still look like a model's target, as text and as JSON.

use serde_json::{Value, json};
use transom::{Drift, Resemblance, Typical, Verdict};
use transom_core::assessment::Reason;

use crate::assessment::{reasons_text, rough, sentences};
use crate::layout::{number, number_to};

/// The moved features that a sentence names, and that JSON lists.
const NAMED: usize = 3;
const LISTED: usize = 20;

const ADAPT_AGAIN: &str = "run `transom adapt` again with these rows as the target.";

fn change(Drift { feature, indicator, target, new, .. }: &Drift) -> String {
    if *indicator {
        return format!(
            "{feature} holds for {} of rows (was {})",
            rough(new.positive),
            rough(target.positive)
        );
    }
    let steps = [new.low - target.low, new.median - target.median, new.high - target.high];
    let step = steps.into_iter().map(f64::abs).fold(0.0, f64::max);
    let spans = [target, new].map(|own| own.high - own.low).into_iter().chain([step]);
    let resolution = spans.filter(|span| *span > 0.0).reduce(f64::min);
    let show = |value| resolution.map_or_else(|| number(value, 6), |span| number_to(value, span / 10.0));
    let usual = |Typical { low, median, high, .. }: &Typical| match low == high {
        true => format!("mostly {}", show(*median)),
        false => format!("about {}, mostly {} to {}", show(*median), show(*low), show(*high)),
    };
    format!("{feature} is {} (was {})", usual(new), usual(target))
}

/// At least one, the gravest first.
fn reasons(found: &Resemblance) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let mut add =
        |finding: String, advice: String| reasons.push(Reason { verdict: found.verdict(), finding, advice });
    if found.too_many_unusual {
        let first =
            Vec::from_iter(found.first_unusual.iter().map(|place| (place + 1).to_string())).join(", ");
        add(
            format!(
                "{} of the {} rows are unlike any class that the model knows, where {} of the target's were. \
                 The first are rows {first}.",
                found.unusual,
                found.rows,
                rough(found.unusual_in_target)
            ),
            "Look at those rows before you use their predictions; --mark-unusual marks them all.".to_owned(),
        );
    }
    if !found.moved.is_empty() {
        let named = Vec::from_iter(found.moved.iter().take(NAMED).map(change)).join("; ");
        let count = match found.moved.len() {
            1 => "One feature has moved".to_owned(),
            count @ ..=NAMED => format!("{count} features have moved"),
            count => format!("{count} features have moved, and these most"),
        };
        add(
            format!("{count}: {named}."),
            format!(
                "Check for a changed unit, a faulty sensor or empty cells. If the change is real, {ADAPT_AGAIN}"
            ),
        );
    } else if found.further && !found.too_many_unusual {
        add(
            "No one feature has moved much, but the rows lie further from the known classes than the target's did."
                .to_owned(),
            format!("Check that the columns still mean the same. If they do, {ADAPT_AGAIN}"),
        );
    }
    if found.verdict() == Verdict::Good {
        let (finding, advice) = match found.few_rows {
            true => (
                "No change from the target shows, but with so few rows only a gross one would.",
                "Check a larger batch when you have one.",
            ),
            false => (
                "The rows look like the target that the model was adapted to.",
                "Rely on their predictions as far as on the target's.",
            ),
        };
        add(finding.to_owned(), advice.to_owned());
    }
    reasons
}

const WARNING: &str = "these rows no longer look like the target that the model was adapted to";

/// What to tell the user, unless the rows look like the target.
pub fn warning(found: &Resemblance) -> Option<String> {
    (found.verdict() != Verdict::Good).then(|| format!("{WARNING}\n{}", text(found)))
}

/// Each finding, with what to do next.
pub fn text(found: &Resemblance) -> String {
    reasons_text(&reasons(found))
}

pub fn json(found: &Resemblance) -> Value {
    let moved = |Drift { feature, indicator, target, new, gap }: &Drift| {
        let [old, now] = [target, new].map(|own| if *indicator { own.positive } else { own.median });
        json!({
            "feature": feature,
            "indicator": indicator,
            "target": old,
            "new": now,
            "change": now - old,
            "target_range": [target.low, target.high],
            "new_range": [new.low, new.high],
            "gap": gap,
        })
    };
    json!({
        "verdict": found.verdict(),
        "reasons": sentences(&reasons(found)),
        "moved": found.moved.iter().take(LISTED).map(moved).collect::<Value>(),
        "moved_features": found.moved.len(),
        "unusual_rows": found.unusual,
        "unusual_share": found.unusual as f64 / found.rows as f64,
        "unusual_share_in_target": found.unusual_in_target,
    })
}
