//! Experiments. Groups of fits and their records cross between processes as JSON.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use serde_json::json;
use transom::{Error, Result};
use transom_lab::{Estimator, Experiment, Group, Outcome, Record, Shard, catalog};

use crate::trial::Trial;
use crate::work::{self, raise};

/// The folder of data, found as the command line finds it.
#[pyfunction]
pub fn data_folder(given: Option<PathBuf>) -> PyResult<PathBuf> {
    catalog::data_folder(given.as_deref()).map_err(raise)
}

/// `Job` of `transom/_sweep.py`.
#[derive(FromPyObject)]
struct Job {
    experiment: PathBuf,
    data: PathBuf,
    methods: Vec<String>,
    tasks: Vec<String>,
    files: Vec<(String, String)>,
    estimators: Vec<(String, String, bool)>,
    assess: bool,
    save_predictions: bool,
    token: String,
}

#[pyclass(frozen, module = "transom._engine")]
pub struct Plan(Arc<transom_lab::Plan>);

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, job: Job) -> PyResult<Self> {
        work::run(py, Some(1), 0, move |_| {
            let mut experiment = Experiment::read(&job.experiment)?.with_tasks(&job.tasks)?;
            for (label, pattern) in &job.files {
                experiment = experiment.with_files(label, pattern)?;
            }
            for (label, description, seeded) in job.estimators {
                experiment = experiment
                    .with_estimator(&label, Estimator { description, identity: job.token.clone(), seeded })?;
            }
            let experiment = experiment.with_methods(&job.methods)?.with_assessments(job.assess);
            let experiment = experiment.with_saved_predictions(job.save_predictions);
            Ok(Self(Arc::new(transom_lab::Plan::new(experiment, &job.data)?)))
        })
    }

    /// The inputs of an estimator's group.
    fn trial(&self, py: Python, group: String, threads: Option<usize>) -> PyResult<Trial> {
        let plan = self.0.clone();
        work::run(py, threads, 0, move |context| {
            let trial = plan.trial(&serde_json::from_str(&group).map_err(foreign)?, context)?;
            Ok(Trial { plan, trial: Arc::new(trial), threads })
        })
    }

    /// The records of one group.
    fn run(&self, py: Python, group: String, threads: Option<usize>) -> PyResult<String> {
        let plan = self.0.clone();
        work::run(py, threads, 0, move |context| {
            let mut records = Vec::new();
            plan.run(&serde_json::from_str::<Group>(&group).map_err(foreign)?, context, |record| {
                records.push(record);
                Ok(())
            })?;
            Ok(json!(records).to_string())
        })
    }
}

/// The folder of a run. Only the process that started the run writes to it.
#[pyclass(frozen, module = "transom._engine")]
pub struct Store {
    plan: Arc<transom_lab::Plan>,
    pending: Vec<Group>,
    keys: HashSet<String>,
    open: Open,
}

/// Empty once the run is finished, so that interrupted work can write no more.
#[derive(Clone)]
struct Open(Arc<Mutex<Option<transom_lab::Store>>>);

impl Open {
    fn lock(&self) -> MutexGuard<'_, Option<transom_lab::Store>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn append(&self, record: Record) -> Result<()> {
        self.lock().as_mut().ok_or(Error::Cancelled)?.append(record)
    }
}

#[pymethods]
impl Store {
    #[new]
    fn new(py: Python, plan: &Plan, folder: PathBuf, threads: Option<usize>) -> PyResult<Self> {
        let (checked, plan) = (plan.0.clone(), plan.0.clone());
        work::run(py, threads, 0, move |_| checked.check(Shard::ALL))?;
        let store = py.detach(|| transom_lab::Store::open(&folder, &plan, Shard::ALL)).map_err(raise)?;
        let keys = store.results().design().cells.iter().map(|cell| cell.key.clone()).collect();
        Ok(Self { pending: store.pending(&plan), plan, keys, open: Open(Arc::new(Mutex::new(Some(store)))) })
    }

    /// The groups that have fits left, each with the label of its estimator if it has one.
    fn pending(&self) -> Vec<(String, Option<&str>)> {
        self.pending.iter().map(|group| (json!(group).to_string(), self.plan.estimator_of(group))).collect()
    }

    /// Runs those that have none here, and keeps each fit as it finishes.
    fn run(&self, py: Python, threads: Option<usize>) -> PyResult<()> {
        let (plan, groups, open) = (self.plan.clone(), self.pending.clone(), self.open.clone());
        work::run(py, threads, 0, move |context| {
            let mut own = groups.iter().filter(|group| plan.estimator_of(group).is_none());
            own.try_for_each(|group| plan.run(group, context, |record| open.append(record)))
        })
    }

    /// Keeps the records of a group that a worker ran.
    fn append(&self, py: Python, records: &str) -> PyResult<()> {
        let keep = |record: Record| match self.keys.contains(&record.key) {
            true => self.open.append(record),
            false => Err(foreign(format_args!("{} on {} differs", record.method, record.task))),
        };
        py.detach(|| {
            serde_json::from_str::<Vec<Record>>(records).map_err(foreign)?.into_iter().try_for_each(keep)
        })
        .map_err(raise)
    }

    /// Closes the folder, and returns its columns, its rows and the fits that failed as JSON.
    fn finish(&self, py: Python) -> PyResult<String> {
        let results =
            py.detach(|| self.open.lock().take().ok_or(Error::Cancelled)?.finish()).map_err(raise)?;
        let failures = results.records().filter_map(|(cell, record)| match &record.outcome {
            Outcome::Failed(message) => Some(format!("{} on {}: {message}", cell.label, cell.task)),
            Outcome::Measured(_) => None,
        });
        Ok(json!({ "columns": results.columns(), "rows": results.rows(), "failures": failures.collect::<Vec<_>>() }).to_string())
    }
}

fn foreign(cause: impl std::fmt::Display) -> Error {
    Error::input(format!(
        "a worker has another experiment file, other data or another build of transom ({cause})"
    ))
}
