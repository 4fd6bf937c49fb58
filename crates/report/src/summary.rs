//! What is said about a fit, as text and as JSON.

use serde_json::{Value, json};
use transom::{Decision, Errors, Model, Outcome, SCORE_LEVEL, Scores, Step, Task};

use crate::assessment;
use crate::layout::{columns, number, percent, reading_order};

/// The source's classes and then those that only the target has, each with the rows predicted as it.
fn classes(outcome: &Outcome) -> Vec<(&String, usize)> {
    let names = outcome.truth.as_ref().map_or(outcome.model.classes(), |truth| truth.names());
    let mut classes: Vec<_> = names.iter().map(|name| (name, 0)).collect();
    outcome.seen.classes.iter().for_each(|&class| classes[class].1 += 1);
    classes
}

const INTERVAL: &str = "Its 95% interval";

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
    facts.extend(outcome.assessment_seconds.map(|seconds| ("Assessment time", format!("{seconds:.3} s"))));
    facts.extend(decision(model));
    let partly = |rows: usize| {
        if rows < target_rows { format!(" on the {rows} labelled rows") } else { String::new() }
    };
    if let Some(scores) = &outcome.scores {
        let both = |of: fn(&Scores) -> f64| beside(scores, outcome.baseline.as_ref(), |own| percent(of(own)));
        facts.push(("Accuracy", both(|scores| scores.accuracy) + &partly(scores.rows)));
        let range = |scores: &Scores| scores.accuracy_interval.map(percent).join(" to ");
        facts.push((INTERVAL, beside(scores, outcome.baseline.as_ref(), range)));
        facts.extend(difference(outcome));
        facts.push(("Balanced accuracy", both(|scores| scores.balanced_accuracy)));
        facts.push(("Macro-F1", both(|scores| scores.macro_f1)));
        let baseline = outcome.baseline.as_ref().and_then(|scores| scores.auc);
        facts.extend(scores.auc.map(|auc| ("AUC", beside(auc, baseline, |auc| format!("{auc:.3}")))));
    }
    if let Some((errors, covered)) = outcome.errors.zip(outcome.covered()) {
        let both = |of: fn(Errors) -> f64| beside(errors, outcome.baseline_errors, |own| number(of(own), 4));
        facts.push(("RMSE", both(|errors| errors.rmse) + &partly(errors.rows)));
        let range = |errors: Errors| errors.rmse_interval.map(|end| number(end, 4)).join(" to ");
        facts.push((INTERVAL, beside(errors, outcome.baseline_errors, range)));
        facts.extend(difference(outcome));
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

/// How classes are chosen, unless it is the likeliest.
fn decision(model: &Model) -> Option<(&'static str, String)> {
    /// Costs that are listed. JSON has all.
    const SHOWN: usize = 10;
    match model.decision() {
        Decision::Costs(costs) => {
            let listed =
                costs.iter().take(SHOWN).map(|(label, cost)| format!("{label}: {}", number(*cost, 3)));
            let more = (costs.len() > SHOWN).then(|| "…".to_owned());
            Some(("Cost of a miss", Vec::from_iter(listed.chain(more)).join(", ")))
        }
        Decision::Threshold(label, chance) => {
            Some(("Threshold", format!("{label} wherever its probability is at least {chance}")))
        }
        Decision::Likeliest | Decision::Balanced => None,
    }
}

fn is_real(p_value: f64) -> bool {
    p_value < 1.0 - SCORE_LEVEL
}

/// Whether the labelled rows show that adaptation helped or harmed.
fn difference(outcome: &Outcome) -> Option<(&'static str, String)> {
    let p_value = outcome.p_value?;
    let better = match outcome.scores.as_ref().zip(outcome.baseline.as_ref()) {
        Some((own, baseline)) => own.accuracy > baseline.accuracy,
        None => outcome.errors?.rmse < outcome.baseline_errors?.rmse,
    };
    let finding = match (is_real(p_value), better) {
        (true, true) => "real: adaptation helped",
        (true, false) => "real: adaptation did harm",
        (false, _) => "may be chance: these rows do not show which is better",
    };
    let p_value = if p_value < 0.001 { "< 0.001".to_owned() } else { format!("= {}", number(p_value, 2)) };
    Some(("Difference", format!("{finding} (p {p_value})")))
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
        (outcome.predictions.rows(), " target rows".to_owned()),
        (outcome.model.schema().features(), " features".to_owned()),
        (shape.classes, " classes".to_owned()),
    ];
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, what)| format!("{count}{what}")).collect::<Vec<_>>().join(", ")
}

/// The assessment, if one was made, and the headline facts.
pub fn overview(outcome: &Outcome) -> String {
    let judged =
        outcome.model.assessment().map(|own| assessment::text_with(own, assessment::measured(outcome)));
    Vec::from_iter(judged.into_iter().chain([columns(&fit_facts(outcome), 2)])).join("\n\n")
}

pub fn text(outcome: &Outcome) -> String {
    let mut parts = vec![overview(outcome), outcome.model.describe().join("\n"), class_table(outcome)];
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
    let values = outcome.seen.values.iter().map(|&value| number(value, 5));
    let first: Vec<String> =
        outcome.model.labels(&outcome.seen).map(str::to_owned).chain(values).take(10).collect();
    format!(
        "First predictions: {}\nAdd --out FILE to write them all, or --out - to print them.",
        first.join(", ")
    )
}

/// What the target's labels show of one model.
fn measured(scores: Option<&Scores>, errors: Option<Errors>) -> [(&'static str, Value); 9] {
    [
        ("accuracy", json!(scores.map(|scores| scores.accuracy))),
        ("accuracy_interval", json!(scores.map(|scores| scores.accuracy_interval))),
        ("balanced_accuracy", json!(scores.map(|scores| scores.balanced_accuracy))),
        ("macro_f1", json!(scores.map(|scores| scores.macro_f1))),
        ("auc", json!(scores.and_then(|scores| scores.auc))),
        ("rmse", json!(errors.map(|errors| errors.rmse))),
        ("rmse_interval", json!(errors.map(|errors| errors.rmse_interval))),
        ("mae", json!(errors.map(|errors| errors.mae))),
        ("r2", json!(errors.map(|errors| errors.r2))),
    ]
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
    let figures = json!({
        "source_rows": shape.source_rows,
        "sources": outcome.prepared.domains().supervision().sources(),
        "labelled_target_rows": shape.labelled_target_rows,
        "target_rows": outcome.predictions.rows(),
        "features": model.schema().features(),
        "fit_seconds": outcome.fit_seconds,
        "assessment": model.assessment().map(assessment::json),
        "assessment_seconds": outcome.assessment_seconds,
        "p_value": outcome.p_value,
        "difference_is_real": outcome.p_value.map(is_real),
        "coverage": (model.task() == Task::Values).then_some(outcome.coverage.share()),
        "covered": outcome.covered(),
        "classes": classes(outcome).into_iter().enumerate().map(class).collect::<Value>(),
        "description": model.describe(),
        "warnings": model.notices(),
    });
    let mut summary = model.summary();
    figures.as_object().into_iter().flatten().for_each(|(name, figure)| summary[name] = figure.clone());
    for (prefix, scores, errors) in
        [("", scores, outcome.errors), ("baseline_", baseline, outcome.baseline_errors)]
    {
        measured(scores, errors)
            .into_iter()
            .for_each(|(name, figure)| summary[format!("{prefix}{name}")] = figure);
    }
    summary
}
