//! What is said about a fit, as text and as JSON.

use serde_json::{Value, json};
use transom::{Errors, Outcome, Scores, Step, Task};

use crate::layout::{columns, number, percent, reading_order};

/// The source's classes and then those that only the target has, each with the rows predicted as it.
fn classes(outcome: &Outcome) -> Vec<(&String, usize)> {
    let names = outcome.truth.as_ref().map_or(outcome.model.classes(), |truth| truth.names());
    let mut classes: Vec<_> = names.iter().map(|name| (name, 0)).collect();
    outcome.predictions.classes.iter().for_each(|&class| classes[class].1 += 1);
    classes
}

/// The name and value of each headline fact about a fit.
pub fn fit_facts(outcome: &Outcome) -> Vec<[String; 2]> {
    let (model, target_rows) = (&outcome.model, outcome.predictions.rows());
    let column = model.schema().label_column().map(|column| match model.schema().has_names() {
        true => format!("column '{column}', "),
        false => format!("column {column}, "),
    });
    let mut facts = vec![
        ("Method", format!("{} {}", model.method().name, model.settings())),
        ("Label", format!("{}taken as {}", column.unwrap_or_default(), model.task())),
        ("Data", sizes(outcome)),
        ("Preprocessing", Step::names(model.preprocessor().steps()).join(", ")),
        ("Fit time", format!("{:.3} s", outcome.fit_seconds)),
    ];
    let partly = |rows: usize| {
        if rows < target_rows { format!(" on the {rows} labelled rows") } else { String::new() }
    };
    if let Some(scores) = &outcome.scores {
        let both = |of: fn(&Scores) -> f64| beside(scores, outcome.baseline.as_ref(), |own| percent(of(own)));
        facts.push(("Accuracy", both(|scores| scores.accuracy) + &partly(scores.rows)));
        facts.push(("Macro-F1", both(|scores| scores.macro_f1)));
    }
    if let Some((errors, covered)) = outcome.errors.zip(outcome.covered()) {
        let both = |of: fn(Errors) -> f64| beside(errors, outcome.baseline_errors, |own| number(of(own), 4));
        facts.push(("RMSE", both(|errors| errors.rmse) + &partly(errors.rows)));
        facts.push(("MAE", both(|errors| errors.mae)));
        facts.push(("R²", both(|errors| errors.r2)));
        let level = percent(outcome.coverage.share());
        facts.push((
            "Intervals",
            format!("hold {} of the actual values (meant to hold {level})", percent(covered)),
        ));
    }
    facts.into_iter().map(|(name, value)| [name.to_owned(), value]).collect()
}

/// A figure, and that of no adaptation if there is one.
fn beside<T>(own: T, baseline: Option<T>, show: impl Fn(T) -> String) -> String {
    show(own) + &baseline.map_or(String::new(), |baseline| format!(" (no adaptation: {})", show(baseline)))
}

fn sizes(outcome: &Outcome) -> String {
    let domains = outcome.prepared.domains();
    let (shape, sources) = (domains.shape(), domains.supervision().sources());
    let weighted = if domains.weights().is_some() { " weighted" } else { "" };
    let within = if sources > 1 { format!(" in {sources} domains") } else { String::new() };
    let counts = [
        (shape.source_rows, format!("{weighted} source rows{within}")),
        (shape.labelled_target_rows, " labelled target rows to learn from".to_owned()),
        (shape.target_rows, " target rows".to_owned()),
        (outcome.model.schema().features(), " features".to_owned()),
        (shape.classes, " classes".to_owned()),
    ];
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, what)| format!("{count}{what}")).collect::<Vec<_>>().join(", ")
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
    if outcome.model.task() == Task::Values {
        return String::new();
    }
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
    let values = outcome.predictions.values.iter().map(|&value| number(value, 5));
    let first: Vec<String> =
        outcome.model.labels(&outcome.predictions).map(str::to_owned).chain(values).take(10).collect();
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
    let (errors, baseline_errors) = (outcome.errors, outcome.baseline_errors);
    let figures = json!({
        "source_rows": shape.source_rows,
        "sources": outcome.prepared.domains().supervision().sources(),
        "labelled_target_rows": shape.labelled_target_rows,
        "target_rows": shape.target_rows,
        "features": model.schema().features(),
        "fit_seconds": outcome.fit_seconds,
        "accuracy": scores.map(|scores| scores.accuracy),
        "macro_f1": scores.map(|scores| scores.macro_f1),
        "baseline_accuracy": baseline.map(|scores| scores.accuracy),
        "baseline_macro_f1": baseline.map(|scores| scores.macro_f1),
        "rmse": errors.map(|errors| errors.rmse),
        "mae": errors.map(|errors| errors.mae),
        "r2": errors.map(|errors| errors.r2),
        "baseline_rmse": baseline_errors.map(|errors| errors.rmse),
        "baseline_mae": baseline_errors.map(|errors| errors.mae),
        "baseline_r2": baseline_errors.map(|errors| errors.r2),
        "coverage": (model.task() == Task::Values).then_some(outcome.coverage.share()),
        "covered": outcome.covered(),
        "classes": classes(outcome).into_iter().enumerate().map(class).collect::<Value>(),
        "description": model.describe(),
        "warnings": model.notices(),
    });
    let mut summary = model.summary();
    figures.as_object().into_iter().flatten().for_each(|(name, figure)| summary[name] = figure.clone());
    summary
}
