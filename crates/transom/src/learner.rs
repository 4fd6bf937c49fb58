//! linfa's traits for every method.

use std::str::FromStr;

use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace, Transformer};
use ndarray::{Array1, ArrayBase, ArrayView2, Data, Ix2};
use transom_core::table::Labels;
use transom_core::{Context, Domain, Error, Result, Task};
use transom_linalg::Matrix;

use crate::adapt::{Options, fit};
use crate::gate::Training;
use crate::matrices::{Rows, table};
use crate::model::{Model, Predictions};
use crate::threads::in_pool;

/// A method and the unlabelled target that it adapts to. [`Fit::fit`] takes the source as a linfa dataset
/// of classes; see [`Self::values`] for numbers.
#[derive(Debug, Clone)]
pub struct Learner<'a, F> {
    options: Options,
    target: ArrayView2<'a, F>,
    seed: u64,
}

/// linfa asks for an error type that can hold its own errors too.
#[derive(Debug, thiserror::Error)]
pub enum FitError {
    #[error(transparent)]
    Transom(#[from] Error),
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl Options {
    /// A learner for this target, which has one sample a row.
    pub fn towards<'a, F>(self, target: impl Rows<'a, F>) -> Learner<'a, F> {
        Learner { options: self, target: target.into_rows(), seed: 0 }
    }
}

impl<F> Learner<'_, F> {
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<'a, F: Copy + Into<f64> + Sync> Learner<'a, F> {
    /// The same learner for a dataset whose targets are numbers to predict.
    pub fn values(self) -> ValueLearner<'a, F> {
        ValueLearner(self)
    }

    fn model(
        &self,
        source: ArrayView2<F>,
        labels: Labels,
        weights: Option<&[f32]>,
        task: Task,
    ) -> Result<Model> {
        let mut options = self.options.clone();
        options.columns.task = Some(task);
        let weights = weights.map(|weights| weights.iter().copied().map(f64::from).collect());
        in_pool(source.len() + self.target.len(), || {
            let source = Training { weights, ..table("the source", source).with_labels(labels).into() };
            fit(source, table("the target", self.target), &options, &Context::new(self.seed))
        })
    }
}

impl<F, D, T> Fit<ArrayBase<D, Ix2>, T, FitError> for Learner<'_, F>
where
    F: Copy + Into<f64> + Sync,
    D: Data<Elem = F>,
    T: AsSingleTargets<Elem: Clone + ToString>,
{
    type Object = Classifier<T::Elem>;

    fn fit(&self, source: &DatasetBase<ArrayBase<D, Ix2>, T>) -> std::result::Result<Self::Object, FitError> {
        let labels = source.targets.as_single_targets();
        let names: Vec<String> = labels.iter().map(ToString::to_string).collect();
        let (rows, spelled) = (source.records.view(), Labels::from_text(names.iter().map(Some)));
        // Classes are numbered as they first appear.
        let mut classes = Vec::new();
        for (label, &code) in labels.iter().zip(&spelled.codes) {
            classes.extend((code == Some(classes.len())).then(|| label.clone()));
        }
        let model = self.model(rows, spelled, source.weights(), Task::Classes)?;
        Ok(Classifier { classes, model })
    }
}

/// A [`Model`] whose labels are of type `L`. linfa's `Predict` and [`Transformer`] take target rows.
#[derive(Debug)]
pub struct Classifier<L> {
    model: Model,
    classes: Vec<L>,
}

impl<L> Classifier<L> {
    /// For a model that was loaded. Fails if one of its labels is no `L`.
    pub fn new(model: Model) -> Result<Self>
    where
        L: FromStr,
    {
        model.require_task(Task::Classes)?;
        let kind = std::any::type_name::<L>();
        let parse = |name: &String| {
            name.parse()
                .map_err(|_| Error::input(format!("the model's label '{name}' is not of type {kind}")))
        };
        Ok(Self { classes: model.classes().iter().map(parse).collect::<Result<_>>()?, model })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The labels, in the order of [`Model::classes`].
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// As linfa's `predict`, with an error for rows that the model cannot take.
    pub fn try_predict<'a, F: Copy + Into<f64> + Sync + 'a>(
        &self,
        rows: impl Rows<'a, F>,
    ) -> Result<Array1<L>>
    where
        L: Clone,
    {
        let (rows, model) = (rows.into_rows(), &self.model);
        let classes =
            in_pool(rows.len(), || model.feed(&Context::default()).classes(table("the rows", rows)))?;
        Ok(classes.iter().map(|&class| self.classes[class].clone()).collect())
    }
}

impl<F: Copy + Into<f64> + Sync, D: Data<Elem = F>, L: Clone> PredictInplace<ArrayBase<D, Ix2>, Array1<L>>
    for Classifier<L>
{
    /// # Panics
    /// Where [`Classifier::try_predict`] fails, since linfa's trait has no place for an error.
    fn predict_inplace(&self, rows: &ArrayBase<D, Ix2>, labels: &mut Array1<L>) {
        *labels = self.try_predict(rows).unwrap_or_else(|error| panic!("{error}"));
    }

    fn default_target(&self, rows: &ArrayBase<D, Ix2>) -> Array1<L> {
        Array1::from_elem(rows.nrows(), self.classes[0].clone())
    }
}

impl<F: Copy + Into<f64> + Sync, D: Data<Elem = F>, L> Transformer<&ArrayBase<D, Ix2>, Result<Matrix>>
    for Classifier<L>
{
    fn transform(&self, rows: &ArrayBase<D, Ix2>) -> Result<Matrix> {
        self.model.transform(&table("the rows", rows), Domain::Target, &Context::default())
    }
}

/// A [`Learner`] whose [`Fit::fit`] gives a [`Regressor`].
#[derive(Debug, Clone)]
pub struct ValueLearner<'a, F>(Learner<'a, F>);

impl<F, D, T> Fit<ArrayBase<D, Ix2>, T, FitError> for ValueLearner<'_, F>
where
    F: Copy + Into<f64> + Sync,
    D: Data<Elem = F>,
    T: AsSingleTargets<Elem: Copy + Into<f64>>,
{
    type Object = Regressor;

    fn fit(&self, source: &DatasetBase<ArrayBase<D, Ix2>, T>) -> std::result::Result<Regressor, FitError> {
        let values =
            Labels::from_numbers(source.targets.as_single_targets().iter().map(|&value| value.into()));
        Ok(Regressor(self.0.model(source.records.view(), values, source.weights(), Task::Values)?))
    }
}

/// A [`Model`] of values. linfa's `Predict` takes target rows.
#[derive(Debug)]
pub struct Regressor(Model);

impl Regressor {
    /// For a model that was loaded. Fails if it predicts classes.
    pub fn new(model: Model) -> Result<Self> {
        model.require_task(Task::Values).map(|()| Self(model))
    }

    pub fn model(&self) -> &Model {
        &self.0
    }

    /// As linfa's `predict`, with the means to make intervals, and with an error for rows that the model cannot take.
    pub fn try_predict<'a, F: Copy + Into<f64> + Sync + 'a>(
        &self,
        rows: impl Rows<'a, F>,
    ) -> Result<Predictions> {
        let rows = rows.into_rows();
        in_pool(rows.len(), || self.0.predict(&table("the rows", rows), &Context::default()))
    }
}

impl<F: Copy + Into<f64> + Sync, D: Data<Elem = F>> PredictInplace<ArrayBase<D, Ix2>, Array1<f64>>
    for Regressor
{
    /// # Panics
    /// Where [`Regressor::try_predict`] fails, since linfa's trait has no place for an error.
    fn predict_inplace(&self, rows: &ArrayBase<D, Ix2>, values: &mut Array1<f64>) {
        *values = self.try_predict(rows).unwrap_or_else(|error| panic!("{error}")).values.into();
    }

    fn default_target(&self, rows: &ArrayBase<D, Ix2>) -> Array1<f64> {
        Array1::zeros(rows.nrows())
    }
}

/// The Rust examples of the manual run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
