//! What `adapt` says about a fit, as text and as JSON.

use serde_json::{Value, json};
use transom::{Outcome, Scores, Step};

use crate::layout::{columns, percent};

/// The source's classes and then those that only the target has, each with the rows predicted as it.
fn classes(outcome: &Outcome) -> Vec<(&String, usize)> {
    let names = outcome.truth.as_ref().map_or(outcome.model.classes(), |truth| truth.names());
    let mut classes: Vec<_> = names.iter().map(|name| (name, 0)).collect();
    outcome.predictions.classes.iter().for_each(|&class| classes[class].1 += 1);
    classes
}

pub fn text(outcome: &Outcome) -> String {
    let (model, shape) = (&outcome.model, outcome.prepared.domains().shape());
    let data = format!(
        "{} source rows, {} target rows, {} features, {} classes",
        shape.source_rows,
        shape.target_rows,
        model.schema().features(),
        shape.classes
    );
    let mut facts = vec![
        ("Method", format!("{} {}", model.method().name, model.settings())),
        ("Data", data),
        ("Preprocessing", Step::names(model.preprocessor().steps()).join(", ")),
        ("Fit time", format!("{:.3} s", outcome.fit_seconds)),
    ];
    if let (Some(scores), Some(baseline)) = (&outcome.scores, &outcome.baseline) {
        let both = |of: fn(&Scores) -> f64| {
            format!("{} (no adaptation: {})", percent(of(scores)), percent(of(baseline)))
        };
        let partly = format!(" on the {} labelled rows", scores.rows);
        let rows = if scores.rows < shape.target_rows { &partly } else { "" };
        facts.push(("Accuracy", both(|scores| scores.accuracy) + rows));
        facts.push(("Macro-F1", both(|scores| scores.macro_f1)));
    }
    let facts: Vec<_> = facts.into_iter().map(|(name, value)| [name.to_owned(), value]).collect();
    let mut parts = vec![columns(&facts, 2), model.describe().join("\n"), class_table(outcome)];
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn class_table(outcome: &Outcome) -> String {
    /// Rows of the table. JSON has every class.
    const SHOWN: usize = 40;
    let mut classes: Vec<_> = classes(outcome).into_iter().enumerate().collect();
    let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
    classes.sort_by(|(_, (a, _)), (_, (b, _))| f64::total_cmp(&number(a), &number(b)).then(a.cmp(b)));
    let titles = ["Class", "Predicted", "Actual", "Precision", "Recall", "F1"].map(String::from);
    let mut rows = vec![titles[..if outcome.scores.is_some() { 6 } else { 2 }].to_vec()];
    for &(class, (name, predicted)) in classes.iter().take(SHOWN) {
        let mut row = vec![name.clone(), predicted.to_string()];
        if let Some(score) = outcome.scores.as_ref().map(|scores| scores.per_class[class]) {
            row.push(score.support.to_string());
            row.extend([score.precision, score.recall, score.f1].map(percent));
        }
        rows.push(row);
    }
    match classes.len().saturating_sub(SHOWN) {
        0 => columns(&rows, 1),
        rest => format!("{}\nand {rest} more classes, which --json lists", columns(&rows, 1)),
    }
}

/// A taste of the predictions, for when they are written nowhere.
pub fn first_rows(outcome: &Outcome) -> String {
    let first: Vec<&str> = outcome.model.labels(&outcome.predictions).take(10).collect();
    format!(
        "First predictions: {}\nAdd --out FILE to write them all, or --out - to print them.",
        first.join(", ")
    )
}

pub fn json(outcome: &Outcome) -> Value {
    let (model, shape) = (&outcome.model, outcome.prepared.domains().shape());
    let (scores, baseline) = (outcome.scores.as_ref(), outcome.baseline.as_ref());
    let class = |(index, (label, predicted)): (usize, (&String, usize))| {
        let score = scores.map(|scores| scores.per_class[index]);
        json!({
            "label": label,
            "predicted": predicted,
            "actual": score.map(|score| score.support),
            "precision": score.map(|score| score.precision),
            "recall": score.map(|score| score.recall),
            "f1": score.map(|score| score.f1),
        })
    };
    json!({
        "method": model.method().name,
        "settings": model.settings().iter().map(|(name, value)| (name, json!(value))).collect::<Value>(),
        "preprocess": Step::names(model.preprocessor().steps()),
        "seed": model.seed(),
        "source_rows": shape.source_rows,
        "target_rows": shape.target_rows,
        "features": model.schema().features(),
        "fit_seconds": outcome.fit_seconds,
        "accuracy": scores.map(|scores| scores.accuracy),
        "macro_f1": scores.map(|scores| scores.macro_f1),
        "baseline_accuracy": baseline.map(|scores| scores.accuracy),
        "baseline_macro_f1": baseline.map(|scores| scores.macro_f1),
        "classes": classes(outcome).into_iter().enumerate().map(class).collect::<Value>(),
        "description": model.describe(),
        "warnings": model.notices(),
    })
}
