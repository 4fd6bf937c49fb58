//! The whole way from two tables to predictions and scores.

use std::time::Instant;

use transom_core::preprocess::Step;
use transom_core::table::Table;
use transom_core::{Context, Method, Result, Settings};

use crate::{ColumnChoices, Model, Predictions, Prepared, Problem, Scores, Truth, admit, baseline};

/// What to fit, and how.
#[derive(Debug, Clone)]
pub struct Options {
    pub method: &'static Method,
    pub settings: Settings,
    /// Steps in place of the method's default ones.
    pub preprocess: Option<Vec<Step>>,
    pub columns: ColumnChoices,
}

impl Options {
    /// The method with these `(name, value)` settings, and defaults for all else.
    pub fn new(method: &'static Method, settings: &[(&str, &str)]) -> Result<Self> {
        let settings = method.configure(settings)?;
        Ok(Self { method, settings, preprocess: None, columns: ColumnChoices::default() })
    }

    /// Passes the gate, settles the preprocessing, and refuses a fit that would not have enough memory.
    fn admit(&self, source: Table, target: Table) -> Result<(Problem, Option<Truth>, Vec<Step>)> {
        let (problem, truth) = admit(source, target, &self.columns)?;
        let steps = problem.steps(self.method, self.preprocess.as_deref());
        problem.check_memory(self.method, &self.settings, &steps)?;
        Ok((problem, truth, steps))
    }
}

/// The result of [`adapt`].
#[derive(Debug)]
pub struct Outcome {
    pub model: Model,
    /// The data as the method saw it.
    pub prepared: Prepared,
    /// For the target's rows, in order.
    pub predictions: Predictions,
    /// The time to check, preprocess, fit and predict. The baseline is not in it.
    pub fit_seconds: f64,
    /// The target's labels. This and the scores are `None` if it has none.
    pub truth: Option<Truth>,
    pub scores: Option<Scores>,
    /// The scores of no adaptation: `1nn` after the user's preprocessing, or else its own default. `None` for photos.
    pub baseline: Option<Scores>,
}

/// The model that [`adapt`] would give, with nothing predicted or scored.
pub fn fit(source: Table, target: Table, options: &Options, context: &Context) -> Result<Model> {
    let (problem, _, steps) = options.admit(source, target)?;
    problem.prepare(&steps, context)?.fit(options.method, &options.settings, context)
}

/// Fits a method to a labelled source and a target, predicts the target, and scores that if it has labels.
pub fn adapt(source: Table, target: Table, options: &Options, context: &Context) -> Result<Outcome> {
    let Options { method, settings, preprocess, .. } = options;
    let start = Instant::now();
    let (problem, truth, steps) = options.admit(source, target)?;
    let checking = start.elapsed();

    // The baseline goes first, so that its copy of the data is gone before the fit needs room.
    let is_baseline = method.name == baseline().name;
    let mut unadapted = None;
    if let Some(truth) = truth.as_ref().filter(|_| !is_baseline && !problem.has_photos()) {
        let predictions = predict_unadapted(&problem, preprocess.as_deref(), context)?;
        unadapted = Some(truth.score(&predictions.classes));
    }

    let start = Instant::now();
    let prepared = problem.prepare(&steps, context)?;
    let model = prepared.fit(method, settings, context)?;
    let predictions = prepared.predict_target(&model, context)?;
    let fit_seconds = (checking + start.elapsed()).as_secs_f64();
    prepared.domains().forget();

    let scores = truth.as_ref().map(|truth| truth.score(&predictions.classes));
    let baseline = if is_baseline { scores.clone() } else { unadapted };
    Ok(Outcome { model, prepared, predictions, fit_seconds, truth, scores, baseline })
}

fn predict_unadapted(problem: &Problem, steps: Option<&[Step]>, context: &Context) -> Result<Predictions> {
    let prepared = problem.clone().prepare(&problem.steps(baseline(), steps), context)?;
    let model = prepared.fit(baseline(), &baseline().configure(&[])?, context)?;
    prepared.predict_target(&model, context)
}
