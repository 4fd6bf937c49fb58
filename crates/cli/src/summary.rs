//! What `adapt` says about a fit, as text and as JSON.

use serde_json::{Value, json};
use transom::{Outcome, Step};
use transom_report::fit_facts;

use crate::layout::{columns, percent, reading_order};

/// The source's classes and then those that only the target has, each with the rows predicted as it.
fn classes(outcome: &Outcome) -> Vec<(&String, usize)> {
    let names = outcome.truth.as_ref().map_or(outcome.model.classes(), |truth| truth.names());
    let mut classes: Vec<_> = names.iter().map(|name| (name, 0)).collect();
    outcome.predictions.classes.iter().for_each(|&class| classes[class].1 += 1);
    classes
}

pub fn text(outcome: &Outcome) -> String {
    let mut parts =
        vec![columns(&fit_facts(outcome), 2), outcome.model.describe().join("\n"), class_table(outcome)];
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn class_table(outcome: &Outcome) -> String {
    /// Rows of the table. JSON has every class.
    const SHOWN: usize = 40;
    let classes = classes(outcome);
    let names: Vec<String> = classes.iter().map(|&(name, _)| name.clone()).collect();
    let titles = ["Class", "Predicted", "Actual", "Precision", "Recall", "F1"].map(String::from);
    let mut rows = vec![titles[..if outcome.scores.is_some() { 6 } else { 2 }].to_vec()];
    for class in reading_order(&names).into_iter().take(SHOWN) {
        let (name, predicted) = classes[class];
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
