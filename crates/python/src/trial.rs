//! One task for an estimator in Python. The target's labels stay on this side.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;
use transom::{Error, Result, Task};
use transom_core::Response;
use transom_lab::Answer;

use crate::table::to_array;
use crate::work;

#[pyclass(frozen, module = "transom._engine")]
pub struct Trial {
    pub plan: Arc<transom_lab::Plan>,
    pub trial: Arc<transom_lab::Trial>,
    pub threads: Option<usize>,
}

#[pymethods]
impl Trial {
    fn seeds(&self) -> Vec<u64> {
        self.plan.seeds(&self.trial)
    }

    /// Empty for values.
    fn classes(&self) -> Vec<String> {
        self.trial.handout().classes().to_vec()
    }

    /// A copy of the source's rows, any labelled target rows, and then the rows to predict.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        to_array(py, self.trial.handout().domains().rows().as_standard_layout().into_owned())
    }

    /// The value of each labelled row, or the index of its class.
    fn labels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        let domains = self.trial.handout().domains();
        let classes = domains.labels().iter().map(|&class| class as f64);
        PyArray1::from_iter(py, classes.chain(domains.values().iter().copied()))
    }

    /// The domain of each labelled row, from 1. The labelled target rows are one more after the sources.
    fn domains<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        let known = self.trial.handout().domains().supervision();
        let domain =
            |row: usize| 1 + known.source_domains.get(row).copied().unwrap_or(known.sources()) as isize;
        PyArray1::from_iter(py, (0..known.response.rows()).map(domain))
    }

    fn weights<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        self.trial.handout().domains().weights().map(|weights| PyArray1::from_slice(py, weights))
    }

    /// The record of a fit that gave these values, or indices of classes.
    fn score(
        &self,
        py: Python,
        seed: u64,
        predicted: PyReadonlyArray1<f64>,
        seconds: f64,
    ) -> PyResult<String> {
        let predicted = predicted.to_vec()?;
        let predicted = match self.trial.handout().domains().task() {
            Task::Classes => {
                Response::of_classes(predicted.into_iter().map(|class| class as usize).collect())
            }
            Task::Values => Response::Values(predicted),
        };
        self.record(py, seed, Ok(Answer { predicted, seconds }))
    }

    /// The record of a fit that raised an error.
    fn fail(&self, py: Python, seed: u64, message: String) -> PyResult<String> {
        self.record(py, seed, Err(Error::failed(message)))
    }
}

impl Trial {
    /// As a list of one, which is what the store takes.
    fn record(&self, py: Python, seed: u64, answer: Result<Answer>) -> PyResult<String> {
        let (plan, trial) = (self.plan.clone(), self.trial.clone());
        work::run(py, self.threads, seed, move |context| {
            Ok(json!([plan.record(&trial, seed, answer, context)?]).to_string())
        })
    }
}
