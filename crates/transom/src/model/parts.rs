//! What a model holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use transom_core::assessment::Assessment;
use transom_core::preprocess::{Preprocessor, Stage, Step};
use transom_core::{Curve, Fitted, Method, Result, Settings, Task};

use super::decision::{Decision, Rule};
use super::predictions::Predictions;
use crate::gate::Schema;
use crate::watch::{Memory, Sample};

/// All of a model but the method's own part. Its fields are part of the model file format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub method: String,
    pub settings: Settings,
    pub seed: u64,
    pub schema: Arc<Schema>,
    pub preprocessor: Arc<Preprocessor>,
    pub notices: Vec<String>,
    pub curves: Vec<Curve>,
    #[serde(default)]
    pub source_shares: Vec<f64>,
    #[serde(default)]
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessment>,
    #[serde(default)]
    pub portrait: Memory,
}

/// The columns, the preprocessing and the fitted method. A row's result depends on that row alone.
///
/// Calls that take a table give their notices, such as the count of filled cells, to the context.
#[derive(Debug)]
pub struct Model {
    method: &'static Method,
    pub(super) record: Record,
    fitted: Box<dyn Fitted>,
}

impl Model {
    pub(crate) fn new(method: &'static Method, record: Record, fitted: Box<dyn Fitted>) -> Self {
        Self { method, record, fitted }
    }

    pub fn method(&self) -> &'static Method {
        self.method
    }

    pub fn settings(&self) -> &Settings {
        &self.record.settings
    }

    pub fn seed(&self) -> u64 {
        self.record.seed
    }

    pub fn schema(&self) -> &Schema {
        &self.record.schema
    }

    pub fn task(&self) -> Task {
        self.schema().task()
    }

    pub fn preprocessor(&self) -> &Preprocessor {
        &self.record.preprocessor
    }

    /// The method's own model, which takes preprocessed rows.
    pub fn fitted(&self) -> &dyn Fitted {
        &*self.fitted
    }

    /// What reading the data and fitting had to tell the user.
    pub fn notices(&self) -> &[String] {
        &self.record.notices
    }

    /// How far its predictions for the target can be relied on, if the fit was [assessed](crate::Options::assess).
    pub fn assessment(&self) -> Option<&Assessment> {
        self.record.assessment.as_ref()
    }

    /// Keeps an assessment, with the notices that came of it.
    pub(crate) fn assessed(&mut self, assessment: Assessment, notices: Vec<String>) {
        self.record.assessment = Some(assessment);
        self.record.notices.extend(notices);
    }

    /// What the fit measured in each round.
    pub fn curves(&self) -> &[Curve] {
        &self.record.curves
    }

    /// The labels as the source spells them. A model of values has none.
    pub fn classes(&self) -> &[String] {
        self.schema().classes()
    }

    /// Changes how a row's class follows from its probabilities. It is saved with the model.
    ///
    /// A change drops the assessment, which was of other predictions.
    pub fn decide(&mut self, decision: &Decision) -> Result<()> {
        let rule = decision.rule(self.classes(), &self.record.source_shares)?;
        self.record.assessment.take_if(|_| rule != self.record.rule);
        self.record.rule = rule;
        Ok(())
    }

    /// Keeps a sample of the fit's rows, to compare new rows with.
    pub(crate) fn remember(&mut self, sample: Option<Sample>) {
        self.record.portrait = Memory::new(sample);
    }

    /// The decision in force. Balanced costs come as their numbers.
    pub fn decision(&self) -> Decision {
        self.record.rule.decision(self.classes())
    }

    /// The label of each prediction, which is empty for a row with nothing in it.
    pub fn labels<'a>(&'a self, predictions: &'a Predictions) -> impl Iterator<Item = &'a str> {
        let label = |(row, &class): (usize, &usize)| {
            if predictions.is_empty_row(row) { "" } else { self.classes()[class].as_str() }
        };
        predictions.classes.iter().enumerate().map(label)
    }

    /// The names of the preprocessed features: the schema's, or `pc1`, `pc2`, … after a projection.
    pub fn feature_names(&self) -> Vec<String> {
        let renamed = |names: Vec<String>, stage: &Stage| match *stage {
            Stage::Project(ref principal) => {
                (1..=principal.basis.ncols()).map(|index| format!("pc{index}")).collect()
            }
            Stage::Signal { channels } => transom_signal::summary_names(names.len(), channels),
            _ => names,
        };
        self.preprocessor().stages().iter().fold(self.schema().feature_names(), renamed)
    }

    /// What the fit found, in plain words.
    pub fn describe(&self) -> Vec<String> {
        self.fitted.describe(&self.feature_names(), self.classes())
    }

    /// How it was made, as JSON.
    pub fn summary(&self) -> serde_json::Value {
        let (costs, threshold): (Option<serde_json::Value>, _) = match self.decision() {
            Decision::Costs(costs) => (Some(costs.into_iter().collect()), None),
            Decision::Threshold(label, chance) => (None, Some(json!({ label: chance }))),
            Decision::Likeliest | Decision::Balanced => (None, None),
        };
        json!({
            "method": self.method.name,
            "task": self.task(),
            "label": self.schema().label_column(),
            "settings": self.settings().iter().map(|(name, value)| (name, json!(value))).collect::<serde_json::Value>(),
            "preprocess": Step::names(self.preprocessor().steps()),
            "seed": self.seed(),
            "costs": costs,
            "threshold": threshold,
        })
    }
}
