//! The whole way from tables to predictions and scores.

use std::time::Instant;

use transom_core::preprocess::Step;
use transom_core::table::Table;
use transom_core::{Context, Error, Method, Result, Settings, Task};
use transom_eval::metrics::Errors;

use crate::assess::Assessor;
use crate::gate::{ColumnChoices, Training};
use crate::methods::{baseline, default_method};
use crate::model::{Coverage, Decision, Model, Predictions, source_shares};
use crate::pipeline::{Prepared, Problem, admit};
use crate::scores::{Scores, Truth};
use crate::watch::Sample;

/// The most probabilities that are kept, unasked, for the sake of the AUC.
const AUC_CELLS: usize = 1 << 26;

const ASSESSMENT: &str = "the assessment, which --no-assessment leaves out";

/// What to fit, and how.
#[derive(Debug, Clone)]
pub struct Options {
    pub method: &'static Method,
    pub settings: Settings,
    /// Steps in place of the method's default ones.
    pub preprocess: Option<Vec<Step>>,
    pub columns: ColumnChoices,
    /// The level of the intervals in an [`Outcome`]. The model does not depend on it.
    pub coverage: Coverage,
    /// How a row's class follows from its probabilities, in the model and in the baseline.
    pub decision: Decision,
    /// Whether an [`Outcome`]'s predictions have their [`probabilities`](Predictions::probabilities).
    pub probabilities: bool,
    /// Whether the model gets an [assessment](Model::assessment). For any method but `auto`, that costs a fit of `auto`.
    pub assess: bool,
    /// Whether the model keeps a summary of the target, to [compare new rows](Model::check_rows) with. It does by default.
    pub remember_target: bool,
    /// Whether the target's labels also score `unadapted`, which may cost a fit of it. They do by default.
    pub baseline: bool,
}

impl Options {
    /// The method with these `(name, value)` settings, and defaults for all else.
    pub fn new(method: &'static Method, settings: &[(&str, &str)]) -> Result<Self> {
        let settings = method.configure(settings)?;
        Ok(Self {
            method,
            settings,
            preprocess: None,
            columns: ColumnChoices::default(),
            coverage: Coverage::default(),
            decision: Decision::default(),
            probabilities: false,
            assess: false,
            remember_target: true,
            baseline: true,
        })
    }

    /// Passes the gate, settles the preprocessing, and refuses a fit that cannot be made.
    fn admit(&self, source: Training, target: Table) -> Result<(Problem, Option<Truth>, Vec<Step>)> {
        let (problem, truth) = admit(source, target, &self.columns)?;
        let steps = problem.steps(self.method, self.preprocess.as_deref());
        problem.check(self.method, &self.settings, &steps)?;
        self.decision.rule(problem.schema().classes(), &source_shares(problem.supervision()))?;
        if self.probabilities && problem.schema().task() == Task::Values {
            return Err(Error::input("probabilities are for classes, and the labels were taken as values"));
        }
        Ok((problem, truth, steps))
    }

    fn sample(&self, problem: &Problem) -> Option<Sample> {
        self.remember_target.then(|| Sample::of(problem.rows(), problem.supervision(), problem.schema()))?
    }

    /// Fits a method, and gives its model the decision.
    fn fit(
        &self,
        prepared: &Prepared,
        method: &'static Method,
        settings: &Settings,
        context: &Context,
    ) -> Result<Model> {
        let mut model = prepared.fit(method, settings, context)?;
        model.decide(&self.decision).map(|()| model)
    }
}

/// The result of [`adapt`].
#[derive(Debug)]
pub struct Outcome {
    pub model: Model,
    /// The data as the method saw it.
    pub prepared: Prepared,
    /// For every row of the target's table, in order.
    pub predictions: Predictions,
    /// The same without the rows that have nothing in them, as `prepared` and `truth` are.
    pub seen: Predictions,
    pub coverage: Coverage,
    /// The time to check, preprocess, fit and predict. The baseline and the assessment are not in it.
    pub fit_seconds: f64,
    /// The time that the model's assessment took, if it has one.
    pub assessment_seconds: Option<f64>,
    /// The target's labels. This and the scores are `None` if it has none.
    pub truth: Option<Truth>,
    /// The scores of classes.
    pub scores: Option<Scores>,
    /// The scores of no adaptation: those of `unadapted`. `None` if it does not take the problem, as with photos.
    pub baseline: Option<Scores>,
    /// For values, in place of `scores` and `baseline`.
    pub errors: Option<Errors>,
    pub baseline_errors: Option<Errors>,
    /// The chance of so large a difference from the baseline on the labelled rows, if neither were better.
    pub p_value: Option<f64>,
}

impl Outcome {
    /// The share of the target's true values that their intervals hold.
    pub fn covered(&self) -> Option<f64> {
        let pairs = self.truth.as_ref()?.values().iter().zip(self.seen.intervals(self.coverage));
        let held =
            pairs.filter(|(value, [lower, upper])| value.is_some_and(|v| (*lower..=*upper).contains(&v)));
        Some(held.count() as f64 / self.errors?.rows as f64)
    }
}

/// The model that [`adapt`] would give, with nothing predicted or scored.
pub fn fit(
    source: impl Into<Training>,
    target: Table,
    options: &Options,
    context: &Context,
) -> Result<Model> {
    if options.assess {
        return Ok(run(source.into(), target, options, false, context)?.model);
    }
    let (problem, _, steps) = options.admit(source.into(), target)?;
    let sample = options.sample(&problem);
    let mut model =
        options.fit(&problem.prepare(&steps, context)?, options.method, &options.settings, context)?;
    model.remember(sample);
    Ok(model)
}

/// Fits a method to a labelled source, or to all that a [`Training`] holds, and
/// a target, predicts the target, and scores that if it has labels.
pub fn adapt(
    source: impl Into<Training>,
    target: Table,
    options: &Options,
    context: &Context,
) -> Result<Outcome> {
    run(source.into(), target, options, true, context)
}

/// As [`adapt`]. Unless the outcome is to be `scored`, the target's labels are dropped at once.
fn run(
    source: Training,
    target: Table,
    options: &Options,
    scored: bool,
    context: &Context,
) -> Result<Outcome> {
    let Options { method, settings, .. } = options;
    let start = Instant::now();
    let (problem, truth, steps) = options.admit(source, target)?;
    let (checking, empty_rows, truth) =
        (start.elapsed(), problem.empty_rows().to_vec(), truth.filter(|_| scored));

    // A fit of `auto` holds its own baseline and assessment. For another method they come first, so that their copies
    // of the data are gone or small before the fit needs room.
    let [is_auto, is_baseline] = [default_method(), baseline()].map(|other| method.name == other.name);
    let start = Instant::now();
    let moved = if options.assess && is_auto { problem.moves() } else { Vec::new() };
    let assessor = (options.assess && !is_auto && !problem.has_photos()).then(|| problem.assessor(context));
    let (assessor, assessing) =
        (assessor.transpose().map_err(|error| error.at(ASSESSMENT))?, start.elapsed());
    let compared = options.baseline && truth.is_some() && !is_baseline && problem.suits(baseline());
    let ranked = truth.is_some() && problem.shape().target_rows * problem.shape().classes <= AUC_CELLS;
    let fitted_apart = || predict_unadapted(&problem, assessor.as_ref(), options, ranked, context);
    let mut unadapted = (compared && !is_auto).then(fitted_apart).transpose()?;

    let start = Instant::now();
    let sample = options.sample(&problem);
    let prepared = problem.prepare(&steps, context)?;
    let mut model = options.fit(&prepared, method, settings, context)?;
    model.remember(sample);
    let mut predictions = prepared.predict_target_with(&model, ranked || options.probabilities, context)?;
    let fit_seconds = (checking + start.elapsed()).as_secs_f64();
    prepared.domains().forget();

    if let Some(own) = prepared.unadapted(&model).filter(|_| compared) {
        unadapted = Some(predict_decided(&prepared, own, options, ranked, context)?);
    }
    let (start, told) = (Instant::now(), context.inner(context.seed()));
    if options.assess {
        let assessment = match prepared.own_assessment(&model, &predictions, moved) {
            Some(own) => own,
            None => {
                let assessor = assessor.map_or_else(|| prepared.assessor(&model, context), Ok)?;
                assessor.assess_decided(&predictions, &prepared.likeliest(&model), &told)
            }
        };
        model.assessed(assessment, told.take_notices());
    }
    let assessment_seconds = options.assess.then(|| (assessing + start.elapsed()).as_secs_f64());

    let score = |predictions: Option<&Predictions>| match (&truth, predictions) {
        (Some(truth), Some(own)) if model.task() == Task::Values => (None, truth.errors(&own.values)),
        (Some(truth), Some(own)) => (Some(truth.score_predictions(own)), None),
        _ => (None, None),
    };
    let (scores, errors) = score(Some(&predictions));
    let (baseline, baseline_errors) =
        score(if is_baseline { Some(&predictions) } else { unadapted.as_ref() });
    let p_value =
        truth.as_ref().zip(unadapted.as_ref()).map(|(truth, other)| truth.p_value(&predictions, other));
    predictions.probabilities.take_if(|_| !options.probabilities);
    Ok(Outcome {
        model,
        prepared,
        predictions: predictions.with_empty_rows(empty_rows),
        seen: predictions,
        coverage: options.coverage,
        fit_seconds,
        assessment_seconds,
        truth,
        scores,
        baseline,
        errors,
        baseline_errors,
        p_value,
    })
}

/// The predictions of `unadapted`, after its own default preprocessing. An assessor has usually fitted it already.
fn predict_unadapted(
    problem: &Problem,
    assessor: Option<&Assessor>,
    options: &Options,
    probabilities: bool,
    context: &Context,
) -> Result<Predictions> {
    if let Some((prepared, model)) = assessor.and_then(Assessor::unadapted) {
        return predict_decided(prepared, model, options, probabilities, context);
    }
    let prepared = problem.clone().prepare(&problem.steps(baseline(), None), context)?;
    let model = prepared
        .fit(baseline(), &baseline().configure(&[])?, context)
        .map_err(|error| error.at("the baseline"))?;
    predict_decided(&prepared, model, options, probabilities, context)
}

fn predict_decided(
    prepared: &Prepared,
    mut model: Model,
    options: &Options,
    probabilities: bool,
    context: &Context,
) -> Result<Predictions> {
    model.decide(&options.decision)?;
    prepared.predict_target_with(&model, probabilities, context)
}
