//! The stages between the gate and a model.

use std::sync::Arc;

use ndarray::{ArrayView2, s};

use transom_core::preprocess::{Kind, Preprocessor, Profile, Stage, Step};
use transom_core::table::{Labels, Table};
use transom_core::{
    Accepts, Context, Domain, Domains, Error, Fitted, Method, Result, Samples, Settings, Shape, Supervision,
};
use transom_linalg::{Numbers, View};

use crate::gate::{self, Admitted, ColumnChoices, Schema, Training};
use crate::limits::require_memory;
use crate::matrices::table;
use crate::methods::{TO_FEATURES, is_deep, require_accepts};
use crate::model::{Model, Place, Predictions, Record, Rule, blocks, source_shares};
use crate::scores::Truth;

/// Checks the tables and turns them into a problem. The target's labels, if it has any, come back apart.
pub fn admit(
    source: impl Into<Training>,
    target: Table,
    choices: &ColumnChoices,
) -> Result<(Problem, Option<Truth>)> {
    let (Admitted { schema, stacked, supervision, empty_rows, mut notices }, labels) =
        gate::admit(source.into(), target, choices)?;
    let truth = labels.and_then(|labels| Truth::of(&schema, &labels, &mut notices));
    Ok((Problem { schema: Arc::new(schema), stacked, supervision, empty_rows, notices }, truth))
}

/// Refuses a method that does not take such a problem, or whose fit would need more memory than is free
/// once `taken` more bytes are.
fn require_fit(
    method: &Method,
    settings: &Settings,
    supervision: &Supervision,
    shape: Shape,
    taken: f64,
) -> Result<()> {
    require_accepts(method, &Accepts::needed(supervision, shape.samples))?;
    let work = || format!("{} on {} rows of {} features", method.name, shape.rows(), shape.features);
    let remedy = "use fewer rows, fewer features (--preprocess pca:256) or smaller settings";
    require_memory(taken + (method.memory)(shape, settings)?, work, remedy)
}

/// Finite features of both domains and what is known of the labelled rows, as [`admit`] gives them.
#[derive(Debug, Clone)]
pub struct Problem {
    schema: Arc<Schema>,
    stacked: Numbers,
    supervision: Supervision,
    empty_rows: Vec<usize>,
    notices: Vec<String>,
}

impl Problem {
    /// Admits plain matrices with one sample a row.
    pub fn from_arrays<T: Copy + Into<f64> + Sync>(
        source: ArrayView2<T>,
        labels: &[impl ToString],
        target: ArrayView2<T>,
    ) -> Result<Self> {
        let labels = Labels::from_text(labels.iter().map(|label| Some(label.to_string())));
        let source = table("the source", source).with_labels(labels);
        Ok(admit(source, table("the target", target), &ColumnChoices::default())?.0)
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The labelled rows and then the target's, before preprocessing.
    pub fn rows(&self) -> &Numbers {
        &self.stacked
    }

    /// The class of each labelled row. Empty for values.
    pub fn labels(&self) -> &[usize] {
        self.supervision.response.labels()
    }

    pub fn supervision(&self) -> &Supervision {
        &self.supervision
    }

    /// Whether the method takes such a problem.
    pub fn suits(&self, method: &Method) -> bool {
        method.suits(&Accepts::needed(&self.supervision, self.schema.samples()))
    }

    /// The rows of the target's table, from 0, in which every feature is missing. The problem does not hold them.
    pub fn empty_rows(&self) -> &[usize] {
        &self.empty_rows
    }

    /// What the readers and the gate have to tell the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub fn shape(&self) -> Shape {
        Shape::of((self.stacked.nrows(), self.stacked.ncols()), &self.supervision, self.schema.samples())
    }

    /// What a method's default preprocessing depends on.
    pub fn profile(&self) -> Profile {
        let profile = Profile::of(&self.stacked, &self.supervision);
        // Many indicators look like counts or pixels, but they come from a table.
        if self.schema.is_mixed() { Profile { kind: Kind::Table, ..profile } } else { profile }
    }

    /// These labelled rows, the source's first, and the target's rows at these `places`.
    pub(crate) fn select(&self, labelled: &[usize], places: &[usize]) -> Self {
        let target = places.iter().map(|place| place + self.supervision.response.rows());
        Self {
            schema: self.schema.clone(),
            stacked: self.stacked.select(&Vec::from_iter(labelled.iter().copied().chain(target))),
            supervision: self.supervision.select(labelled),
            empty_rows: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Whether the rows are photos, which only a network can read.
    pub fn has_photos(&self) -> bool {
        self.schema.samples() == Samples::Photos
    }

    /// The `given` steps, or else the method's default ones for this data.
    pub fn steps(&self, method: &Method, given: Option<&[Step]>) -> Vec<Step> {
        let given = given.or(self.has_photos().then_some(&[]));
        match (given, self.signal_step().filter(|_| !is_deep(method.name))) {
            (Some(given), _) => given.to_vec(),
            (None, Some(signal)) => {
                let profile = Profile {
                    kind: Kind::Table,
                    columns: signal.width(self.stacked.ncols()),
                    flawed: false,
                    ..self.profile()
                };
                // Most bands hold only noise, which must not be blown up to the size of the few that differ.
                let damped = |step| match step {
                    Step::Zscore => Step::Damp,
                    Step::ZscoreSource => Step::DampSource,
                    step => step,
                };
                [signal].into_iter().chain((method.preprocess)(&profile).into_iter().map(damped)).collect()
            }
            (None, None) => (method.preprocess)(&self.profile()),
        }
    }

    /// For raw windows, whose values at one instant say next to nothing. An array of small images is none.
    pub(crate) fn signal_step(&self) -> Option<Step> {
        const FEWEST_INSTANTS: usize = 32;
        let Samples::Windows { channels } = self.schema.samples() else { return None };
        let (width, instants) = (self.stacked.ncols(), self.stacked.ncols() / channels);
        (instants * channels == width && instants >= FEWEST_INSTANTS.max(2 * channels))
            .then_some(Step::Signal(channels))
    }

    /// Refuses at once a method that does not take this problem, or a fit after these steps that would not have
    /// enough memory.
    pub fn check(&self, method: &Method, settings: &Settings, steps: &[Step]) -> Result<()> {
        let (bytes, shape) = self.preprocessing_memory(steps);
        require_fit(method, settings, &self.supervision, shape, bytes)
    }

    /// The bytes that `steps` take beyond what the problem holds already, and the shape that they leave.
    fn preprocessing_memory(&self, steps: &[Step]) -> (f64, Shape) {
        let (mut shape, mut cells) = (self.shape(), 0.0);
        let (rows, mut sparse) = (shape.rows() as f64, matches!(self.stacked, Numbers::Sparse(_)));
        for step in steps.iter().filter(|step| !step.keeps_zeros()) {
            let width = shape.features as f64;
            if let Step::Pca(count) = *step {
                shape.features = count.min(shape.features).min(shape.rows());
                cells += 3.0 * (rows + width) * shape.features as f64;
                cells += if sparse { 0.0 } else { 3.0 * rows.min(width).powi(2) };
            } else {
                shape.features = step.width(shape.features);
                cells += if sparse { rows * width } else { 0.0 };
            }
            sparse = false;
        }
        if sparse {
            cells += rows * shape.features as f64;
        }
        (8.0 * cells, shape)
    }

    /// Fits `steps` and applies them in place. Clone the problem first to prepare it in several ways.
    pub fn prepare(self, steps: &[Step], context: &Context) -> Result<Prepared> {
        if self.has_photos() && !steps.is_empty() {
            return Err(Error::input(format!("photos take no preprocessing steps; {TO_FEATURES}")));
        }
        let (bytes, shape) = self.preprocessing_memory(steps);
        let work = || format!("preprocessing {} rows of {} features", shape.rows(), self.stacked.ncols());
        require_memory(bytes, work, "reduce the features first, as with --preprocess pca:256")?;
        let (preprocessor, rows) =
            Preprocessor::fit(steps, self.stacked, self.supervision.source_rows(), context)?;
        let mut notices = self.notices;
        if let Some(Stage::Screen(screen)) = preprocessor.stages().first() {
            notices.extend(screen.notices(&self.schema.feature_names()));
        }
        notices.extend(context.take_notices());
        let mixed = steps.iter().any(|step| matches!(step, Step::Pca(_) | Step::Signal(_)))
            || shape.samples == Samples::Photos;
        let features = (!mixed).then(|| self.schema.feature_list().into());
        // What is made of windows is a table.
        let samples = if steps.iter().any(|step| matches!(step, Step::Signal(_))) {
            Samples::Table
        } else {
            shape.samples
        };
        let domains = Domains::new(rows, self.supervision)?.with_features(features).with_samples(samples);
        Ok(Prepared { schema: self.schema, preprocessor: Arc::new(preprocessor), domains, notices })
    }
}

/// A preprocessed problem. Fits to the same one share graphs and factorisations.
#[derive(Debug)]
pub struct Prepared {
    schema: Arc<Schema>,
    preprocessor: Arc<Preprocessor>,
    domains: Domains,
    notices: Vec<String>,
}

impl Prepared {
    pub fn domains(&self) -> &Domains {
        &self.domains
    }

    /// Fits a method. The model takes over the context's notices and curves.
    pub fn fit(&self, method: &'static Method, settings: &Settings, context: &Context) -> Result<Model> {
        require_fit(method, settings, self.domains.supervision(), self.domains.shape(), 0.0)?;
        Ok(self.model(method, settings, (method.fit)(&self.domains, settings, context)?, context))
    }

    /// The same problem with other rows, which no model of it can be given from a file.
    pub(crate) fn with_domains(&self, domains: Domains) -> Self {
        Self { schema: self.schema.clone(), preprocessor: Arc::default(), domains, notices: Vec::new() }
    }

    pub(crate) fn without_notices(self) -> Self {
        Self { notices: Vec::new(), ..self }
    }

    pub(crate) fn model(
        &self,
        method: &'static Method,
        settings: &Settings,
        fitted: Box<dyn Fitted>,
        context: &Context,
    ) -> Model {
        let record = Record {
            method: method.name.to_owned(),
            settings: settings.clone(),
            seed: context.seed(),
            schema: self.schema.clone(),
            preprocessor: self.preprocessor.clone(),
            notices: [self.notices.clone(), context.take_notices()].concat(),
            curves: context.take_curves(),
            source_shares: source_shares(self.domains.supervision()),
            rule: Rule::default(),
            assessment: None,
            portrait: Default::default(),
        };
        Model::new(method, record, fitted)
    }

    /// What a model fitted here predicts for the target's rows.
    pub fn predict_target(&self, model: &Model, context: &Context) -> Result<Predictions> {
        self.predict_target_with(model, false, context)
    }

    /// As [`Self::predict_target`], with or without [`Predictions::probabilities`].
    pub fn predict_target_with(
        &self,
        model: &Model,
        probabilities: bool,
        context: &Context,
    ) -> Result<Predictions> {
        let mut predictions = model.no_predictions(probabilities);
        self.target_blocks(context, |rows, place| {
            model.predict_block(rows, Domain::Target, place, &mut predictions)
        })?;
        Ok(predictions)
    }

    /// The classes of [`Self::predict_target`] without their confidence, which takes less time.
    pub fn classify_target(&self, model: &Model, context: &Context) -> Result<Vec<usize>> {
        let mut classes = Vec::new();
        self.target_blocks(context, |rows, place| {
            model.classify(rows, Domain::Target, place).map(|own| classes.extend(own))
        })?;
        Ok(classes)
    }

    fn target_blocks(
        &self,
        context: &Context,
        mut take: impl FnMut(View, Place) -> Result<()>,
    ) -> Result<()> {
        let target = self.domains.target();
        blocks(target.nrows()).try_for_each(|run| {
            context.progress("predicting", run.start, target.nrows())?;
            take(target.slice(s![run.clone(), ..]), Place { origin: "the target", rows_before: run.start })
        })
    }
}
