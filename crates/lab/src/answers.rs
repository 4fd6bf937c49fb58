//! Predictions that come from outside, checked against their task.

use transom::{Labels, Matrix, Numbers, Predictions, Problem, Table, Truth};
use transom_core::{Error, Response, Result, Task, did_you_mean};
use transom_io::{Hint, attach_labels};

/// The predictions in a file: one for each row of the target, with or without the rows that have nothing in them.
pub(crate) fn read(spec: &str, problem: &Problem) -> Result<Predictions> {
    let (rows, empty) = (problem.shape().target_rows, problem.empty_rows());
    let labels = match column(spec, rows) {
        Err(error) if !empty.is_empty() => {
            let all = column(spec, rows + empty.len()).map_err(|_| error)?;
            let kept = (0..all.codes.len()).filter(|row| empty.binary_search(row).is_err());
            Labels::from_text(kept.map(|row| all.get(row)))
        }
        labels => labels?,
    };
    let response = || {
        if let Some(row) = labels.codes.iter().position(Option::is_none) {
            return Err(Error::input(format!("prediction {} is missing", row + 1)));
        }
        match problem.schema().task() {
            Task::Classes => classes(&labels, problem.schema().classes()),
            Task::Values => values(&labels),
        }
    };
    response().and_then(|response| checked(response, problem)).map_err(|error| error.at(spec))
}

/// The column `prediction`, or the file's only one.
fn column(spec: &str, rows: usize) -> Result<Labels> {
    let mut target = Table::new("the target", Numbers::Dense(Matrix::zeros((rows, 0))));
    attach_labels(&mut target, spec, &Hint { label: Some("prediction".to_owned()), ..Hint::default() })?;
    Ok(target.labels.unwrap_or_default())
}

fn classes(labels: &Labels, classes: &[String]) -> Result<Response> {
    // A class that looks like a formula was written with an apostrophe before it.
    let unguarded = |name: &String| match name.strip_prefix('\'') {
        Some(bare) if !classes.contains(name) => bare.to_owned(),
        _ => name.clone(),
    };
    let labels = Labels { names: labels.names.iter().map(unguarded).collect(), codes: labels.codes.clone() };
    let Some(matched) = Truth::new(classes, &labels) else { return Ok(Response::of_classes(Vec::new())) };
    if let Some(stray) = matched.names().get(classes.len()) {
        let hint = did_you_mean(stray, classes.iter().map(String::as_str));
        return Err(Error::input(format!("'{stray}' is not one of the source's classes; {hint}")));
    }
    Ok(Response::of_classes(matched.codes().iter().flatten().copied().collect()))
}

fn values(labels: &Labels) -> Result<Response> {
    let number = |&code: &usize| {
        let name = &labels.names[code];
        name.parse().map_err(|_| Error::input(format!("'{name}' is not a number")))
    };
    labels.codes.iter().flatten().map(number).collect::<Result<_>>().map(Response::Values)
}

/// Refuses anything but one of the source's classes, or a finite value, for each of the problem's target rows.
pub(crate) fn checked(response: Response, problem: &Problem) -> Result<Predictions> {
    /// The squares of larger values could overflow.
    const LARGEST: f64 = 1e100;
    let (shape, task) = (problem.shape(), problem.schema().task());
    let stray_class = response.labels().iter().position(|&class| class >= shape.classes);
    let stray_value = response.values().iter().position(|value| value.is_nan() || value.abs() > LARGEST);
    Err(Error::input(match (stray_class, stray_value) {
        _ if response.task() != task => format!("the task is to predict {task}"),
        _ if response.rows() != shape.target_rows => {
            format!("there are {} predictions for {} target rows", response.rows(), shape.target_rows)
        }
        (Some(row), _) => format!("prediction {} is not one of the source's classes", row + 1),
        (_, Some(row)) => format!("prediction {} is not a number of a usable size", row + 1),
        (None, None) => {
            let (classes, values) = (response.labels().to_vec(), response.values().to_vec());
            return Ok(Predictions { classes, values, ..Predictions::default() });
        }
    }))
}
