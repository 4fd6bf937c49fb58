//! A fitted model. Classes are in the engine's order, which the estimators translate.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde_json::json;
use transom::{ColumnChoices, Coverage, Decision, Domain, Matrix, Options, Role, Step, Truth};

use crate::table::{Labels, Table, Training, to_array};
use crate::work::{self, raise};

/// What to fit, as the command line would spell it.
#[derive(FromPyObject)]
pub struct Request {
    method: String,
    task: String,
    settings: Vec<(String, String)>,
    preprocess: Option<String>,
    choice: Choice,
    assess: bool,
    pub seed: u64,
    pub threads: Option<usize>,
}

/// How a row's class follows from its probabilities.
#[derive(FromPyObject)]
enum Choice {
    /// As `--costs` takes them.
    Spelled(String),
    Costs(Vec<(String, f64)>),
    Threshold(String, f64),
}

impl Choice {
    fn decision(&self) -> transom::Result<Decision> {
        match self {
            Self::Spelled(text) => Decision::costs(text),
            Self::Costs(costs) => Ok(Decision::Costs(costs.clone())),
            Self::Threshold(label, chance) => Ok(Decision::Threshold(label.clone(), *chance)),
        }
    }
}

impl Request {
    pub fn options(&self) -> transom::Result<Options> {
        let settings: Vec<_> = self.settings.iter().map(|(name, value)| (&**name, &**value)).collect();
        let preprocess = self.preprocess.as_deref().map(Step::parse_list).transpose()?;
        let columns = ColumnChoices { task: Some(self.task.parse()?), ..ColumnChoices::default() };
        let (decision, plain) =
            (self.choice.decision()?, Options::new(transom::method(&self.method)?, &settings)?);
        Ok(Options { preprocess, columns, decision, assess: self.assess, ..plain })
    }
}

#[pyclass(frozen, module = "transom._engine")]
pub struct Model(pub Arc<transom::Model>);

#[pymethods]
impl Model {
    /// Reads a model file's contents.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let bytes = bytes.to_vec();
        work::run(py, None, 0, move |_| transom::Model::from_bytes(&bytes).map(Arc::new)).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let model = self.0.clone();
        Ok((py.get_type::<Self>(), (work::run(py, None, 0, move |_| model.to_bytes())?,)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        work::run(py, None, 0, move |_| transom::Model::load(path).map(Arc::new)).map(Self)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        let bytes = work::run(py, None, 0, move |_| model.to_bytes())?;
        py.detach(|| transom_io::write_atomic(path, bytes)).map_err(raise)
    }

    /// A copy that chooses classes in this way, since other threads may be using the model.
    fn decided(&self, py: Python, choice: Choice) -> PyResult<Self> {
        let model = self.0.clone();
        work::run(py, None, 0, move |_| {
            let mut copy = transom::Model::from_bytes(&model.to_bytes()?)?;
            copy.decide(&choice.decision()?).map(|()| Self(Arc::new(copy)))
        })
    }

    #[staticmethod]
    fn fit(py: Python, request: Request, training: Training, target: Table) -> PyResult<Self> {
        let options = request.options().map_err(raise)?;
        let (source, target) = (training.copy()?, target.copy()?);
        work::run(py, request.threads, request.seed, move |context| {
            let model = transom::fit(source, target, &options, context)?;
            model.notices().iter().for_each(|notice| context.notice(notice));
            Ok(Self(Arc::new(model)))
        })
    }

    /// All but the numbers, as JSON.
    fn facts(&self) -> String {
        let (model, schema) = (&self.0, self.0.schema());
        let inputs = || schema.fields().iter().filter(|field| field.role != Role::Label);
        let mut facts = model.summary();
        facts["classes"] = json!(model.classes());
        facts["width"] = json!(inputs().count());
        facts["names"] =
            json!(schema.has_names().then(|| inputs().map(|field| &field.name).collect::<Vec<_>>()));
        facts["notices"] = json!(model.notices());
        facts["curves"] = json!(model.curves());
        facts.to_string()
    }

    fn describe(&self, py: Python) -> PyResult<Vec<String>> {
        let model = self.0.clone();
        work::run(py, None, 0, move |_| Ok(model.describe()))
    }

    /// The number of columns that `transform` gives.
    fn dimensions(&self, py: Python) -> PyResult<usize> {
        let (model, row) = (self.0.clone(), Matrix::zeros((1, self.0.feature_names().len())));
        work::run(py, None, 0, move |_| Ok(model.fitted().transform(row.view(), Domain::Target).ncols()))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: Table,
        source: bool,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<usize>>> {
        let (model, rows) = (self.0.clone(), rows.copy()?);
        let classes = work::run(py, threads, 0, move |context| {
            model.feed(context).of_domain(domain(source)).classes(rows)
        })?;
        Ok(PyArray1::from_vec(py, classes))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        rows: Table,
        source: bool,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (model, rows) = (self.0.clone(), rows.copy()?);
        let scores = work::run(py, threads, 0, move |context| {
            model.feed(context).of_domain(domain(source)).probabilities(&rows)
        })?;
        to_array(py, scores)
    }

    /// For each row, the value and the two ends of its interval.
    fn values<'py>(
        &self,
        py: Python<'py>,
        rows: Table,
        source: bool,
        threads: Option<usize>,
        coverage: f64,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (model, rows) = (self.0.clone(), rows.copy()?);
        let lines = work::run(py, threads, 0, move |context| {
            let (coverage, own) =
                (Coverage::new(coverage)?, model.feed(context).of_domain(domain(source)).predict(&rows)?);
            let lines = own
                .values
                .iter()
                .zip(own.intervals(coverage))
                .map(|(&value, [lower, upper])| [value, lower, upper]);
            Ok(Matrix::from(lines.collect::<Vec<_>>()))
        })?;
        to_array(py, lines)
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        rows: Table,
        source: bool,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (model, rows) = (self.0.clone(), rows.copy()?);
        to_array(
            py,
            work::run(py, threads, 0, move |context| model.transform(&rows, domain(source), context))?,
        )
    }

    fn suggest(
        &self,
        py: Python,
        rows: Table,
        count: usize,
        threads: Option<usize>,
        seed: u64,
    ) -> PyResult<Vec<usize>> {
        let (model, rows) = (self.0.clone(), rows.copy()?);
        work::run(py, threads, seed, move |context| model.suggest(&rows, count, context))
    }

    /// The class of each label: -1 if it is missing, and past the model's classes if the source lacks it.
    fn classes_of<'py>(&self, py: Python<'py>, labels: Labels) -> PyResult<Bound<'py, PyArray1<isize>>> {
        let truth = Truth::new(self.0.classes(), &labels.copy()?)
            .ok_or_else(|| raise(transom::Error::input("y: the labels are all missing")))?;
        Ok(PyArray1::from_iter(py, truth.codes().iter().map(|code| code.map_or(-1, |code| code as isize))))
    }
}

fn domain(source: bool) -> Domain {
    if source { Domain::Source } else { Domain::Target }
}
