//! Reports.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::json;
use transom::{Error, Options};
use transom_lab::table::{Format, render};
use transom_lab::{Results, Summary};
use transom_report::{assessment, experiment_page, fit_page, resemblance, summary};

use crate::model::{Model, Request};
use crate::table::{Labels, Table, Training};
use crate::work::{self, raise};

/// Text, JSON, and a page if there is one.
pub type Report = (String, String, Option<String>);

#[pyfunction]
pub fn assessment_report(model: &Model) -> Option<Report> {
    let own = model.0.assessment()?;
    Some((assessment::text(own), assessment::json(own).to_string(), Some(assessment::page(own).html())))
}

/// Compares rows with the model's target.
#[pyfunction]
pub fn resemblance_report(
    py: Python,
    model: &Model,
    rows: Table,
    threads: Option<usize>,
) -> PyResult<Report> {
    let (model, rows) = (model.0.clone(), rows.copy()?);
    work::run(py, threads, 0, move |context| {
        let (found, unusual) = model.check_rows(&rows, context)?;
        let mut data = resemblance::json(&found);
        data["unusual"] = json!(unusual);
        Ok((resemblance::text(&found), data.to_string(), None))
    })
}

#[pyfunction]
pub fn fit_report(
    py: Python,
    request: Request,
    training: Training,
    target: Table,
    truth: Option<Labels>,
) -> PyResult<Report> {
    let options = Options { assess: true, remember_target: false, ..request.options().map_err(raise)? };
    let source = training.copy()?;
    let target = transom::Table { labels: truth.map(Labels::copy).transpose()?, ..target.copy()? };
    work::run(py, request.threads, request.seed, move |context| {
        let outcome = transom::adapt(source, target, &options, context)?;
        let text = summary::overview(&outcome);
        Ok((text, summary::json(&outcome).to_string(), Some(fit_page(&outcome, context)?.html())))
    })
}

#[pyfunction]
pub fn experiment_report(py: Python, folders: Vec<PathBuf>, against: Option<String>) -> PyResult<Report> {
    work::run(py, None, 0, move |_| {
        let results = Results::read(&folders)?;
        if let Some(missing) = results.missing() {
            return Err(Error::input(missing));
        }
        let summary = Summary::new(&results, against.as_deref())?;
        let named = folders.iter().map(|folder| ("Results", folder.display()));
        let page = experiment_page(&results, &summary).with_files(named).html();
        Ok((render(&summary, Format::Terminal)?, json!(results.rows()).to_string(), Some(page)))
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write(py: Python, path: PathBuf, text: &str) -> PyResult<()> {
    py.detach(|| transom_io::write_atomic(path, text)).map_err(raise)
}
