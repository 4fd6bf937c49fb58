//! Rules, and explanations of single rows.

use pyo3::prelude::*;
use transom_report::{Attribution, Rules, Surrogate, rules_page, surrogate_page};

use crate::model::Model;
use crate::report::Report;
use crate::table::Table;
use crate::work;

/// Rules that imitate the model on `rows`, or without those a FIMR model's own.
#[pyfunction]
pub fn rules_report(
    py: Python,
    model: &Model,
    rows: Option<Table>,
    threads: Option<usize>,
) -> PyResult<Report> {
    let (model, rows) = (model.0.clone(), rows.map(|rows| rows.copy()).transpose()?);
    work::run(py, threads, 0, move |context| match rows {
        Some(rows) => {
            let rules = Surrogate::fit(&model, &rows, context)?;
            Ok((rules.text(), rules.json().to_string(), Some(surrogate_page(&rules).html())))
        }
        None => {
            let rules = Rules::of(&model)?;
            Ok((rules.text(), rules.json().to_string(), Some(rules_page(&rules).html())))
        }
    })
}

/// Explains the row of that number, from 1, against `reference` or else `rows`.
#[pyfunction]
pub fn row_report(
    py: Python,
    model: &Model,
    rows: Table,
    row: usize,
    reference: Option<Table>,
    threads: Option<usize>,
) -> PyResult<Report> {
    let (model, rows, reference) =
        (model.0.clone(), rows.copy()?, reference.map(|own| own.copy()).transpose()?);
    work::run(py, threads, 0, move |context| {
        let found = Attribution::of(&model, &rows, row, reference.as_ref().unwrap_or(&rows), context)?;
        Ok((found.text(), found.json().to_string(), None))
    })
}
