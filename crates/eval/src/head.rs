//! The plain learner that a method ends with, once it has mapped or weighted the labelled rows.

use serde::{Deserialize, Serialize};
use transom_core::{Context, Domain, Domains, Range, Result, Setting, Shape, Task, choices, require};
use transom_learn::linear::{self, Linear};
use transom_learn::{Design, Ensemble, Validated};
use transom_linalg::{Matrix, View};

use crate::intervals::{Residuals, Uncertainty, linear_outputs, suits};
use crate::labelled;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LearnerChoice {
    Linear,
    Ensemble,
}

choices!(LearnerChoice { Linear = "linear", Ensemble = "ensemble" });

pub const LEARNER: Setting = Setting::new(
    "linear",
    LearnerChoice::CHOICES,
    "Logistic or ridge regression, or the ensemble of that, a kernel model and trees",
);

pub const PENALTY: Setting = Setting::new(
    "auto",
    Range::Real(1e-9, 1e9),
    "Weight of the linear model's squared norm, in units of the features' mean variance; auto is chosen on held-out rows",
);

impl LearnerChoice {
    /// An estimate of the bytes that a [`Head`] needs to learn from this many `features` of each labelled row.
    pub fn memory(self, shape: Shape, features: usize) -> f64 {
        let reduced = features.min(Design::COLUMNS);
        let copies = if self == Self::Ensemble { 2 * features + 1000 } else { 0 };
        let per_row = copies + 5 * (reduced + shape.classes);
        8.0 * (shape.labelled_rows() as f64 * per_row as f64 + 4.0 * features as f64 * reduced as f64)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Predictor {
    Linear(Linear),
    Ensemble(Design, Box<Ensemble>),
}

impl Predictor {
    fn scores(&self, features: View) -> Matrix {
        match self {
            Self::Linear(linear) => linear.scores(features),
            Self::Ensemble(design, ensemble) => ensemble.outputs(design.apply(features).view()),
        }
    }
}

/// Class probabilities, or a value with the error to expect of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Head {
    predictor: Predictor,
    /// What labelled target rows have shown the target's values to lie above the predictor's.
    offset: f64,
    /// For values.
    uncertainty: Option<Uncertainty>,
}

impl Head {
    /// Learns from the `features` of the labelled rows, which have these `weights`. `map` makes features of target rows.
    pub fn fit(
        domains: &Domains,
        features: View,
        weights: &[f64],
        map: impl Fn(View) -> Matrix,
        (learner, penalty): (LearnerChoice, Option<f64>),
        context: &Context,
    ) -> Result<Self> {
        let is_linear = learner == LearnerChoice::Linear;
        let needless = is_linear && penalty.is_some() && domains.task() == Task::Classes;
        let folds = if needless { labelled::no_folds(domains) } else { labelled::folds(domains, context) };
        let design = Design::fit(features, if is_linear { Design::COLUMNS } else { usize::MAX }, context)?;
        let rows = design.apply(features);
        let rows = rows.view();
        let examples = labelled::examples(domains, &rows, weights, &folds);
        let Validated { model, held_out } = if is_linear {
            linear::fit_with(examples, penalty, context)?
                .map(|model| Predictor::Linear(design.restore(model)))
        } else {
            Ensemble::fit(examples, context)?.map(|model| Predictor::Ensemble(design, Box::new(model)))
        };
        match domains.task() {
            Task::Classes => Ok(Self { predictor: model, offset: 0.0, uncertainty: None }),
            Task::Values => Self::of_values(
                domains,
                model,
                Residuals::new(domains, &folds, held_out.view()),
                map,
                context,
            ),
        }
    }

    /// For a `linear` model of values that is fitted already. `map` makes its features of target rows.
    pub fn from_linear(
        domains: &Domains,
        linear: Linear,
        residuals: Residuals,
        map: impl Fn(View) -> Matrix,
        context: &Context,
    ) -> Result<Self> {
        Self::of_values(domains, Predictor::Linear(linear), residuals, map, context)
    }

    fn of_values(
        domains: &Domains,
        predictor: Predictor,
        mut residuals: Residuals,
        map: impl Fn(View) -> Matrix,
        context: &Context,
    ) -> Result<Self> {
        let offset = residuals.take_offset();
        let predict = |rows: View| predictor.scores(map(rows).view()) + offset;
        let uncertainty = Some(Uncertainty::fit(domains, &residuals, predict, context)?);
        Ok(Self { predictor, offset, uncertainty })
    }

    /// Its scores for target rows as a linear function of their features, if they are one.
    pub fn linear(&self) -> Option<Linear> {
        let Predictor::Linear(Linear { weights, intercepts }) = &self.predictor else { return None };
        Some(Linear { weights: weights.clone(), intercepts: intercepts + self.offset })
    }

    /// As [`Fitted::outputs`](transom_core::Fitted::outputs), for `rows` that have these `features`.
    pub fn outputs(&self, rows: View, features: View, domain: Domain) -> Matrix {
        let scores =
            self.predictor.scores(features) + if domain == Domain::Target { self.offset } else { 0.0 };
        match (&self.predictor, self.uncertainty.as_ref()) {
            (Predictor::Ensemble(..), None) => scores,
            (_, uncertainty) => linear_outputs(scores, uncertainty, rows, domain),
        }
    }

    /// Checks a loaded head against the `width` of rows, that of their `features`, and the number of classes.
    pub fn check(&self, width: usize, features: usize, classes: usize) -> Result<()> {
        require(suits(self.uncertainty.as_ref(), width, classes), "the intervals")?;
        match &self.predictor {
            Predictor::Linear(linear) => require(linear.fits(features, classes.max(1)), "the linear model"),
            Predictor::Ensemble(design, ensemble) => {
                require(design.keeps(features), "the scaling")?;
                ensemble.check(features, classes.max(1))
            }
        }
    }
}
