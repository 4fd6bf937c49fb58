//! The fitted form of `auto` and `unadapted`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::assessment::Assessment;
use transom_core::{Context, Domain, Domains, Fitted, Result};
use transom_linalg::{Matrix, View};

use crate::assess::{self, Findings, Predicted};
use crate::predictor::Predictor;
use crate::recipe::Recipe;
use crate::version_1::Diagnosis;

#[derive(Debug, Serialize, Deserialize)]
pub struct Auto {
    predictor: Arc<Predictor>,
    /// What was chosen and why.
    #[serde(default)]
    account: Vec<String>,
    /// What a model of format version 1 has in place of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    diagnosis: Option<Diagnosis>,
    /// Only a fit of `auto` has these, and they are not stored.
    #[serde(skip)]
    findings: Option<Box<Findings>>,
}

impl Auto {
    pub(crate) fn new(predictor: Predictor, account: Vec<String>, findings: Option<Findings>) -> Self {
        Self { predictor: Arc::new(predictor), account, diagnosis: None, findings: findings.map(Box::new) }
    }

    /// The recipe that a fit of `auto` followed. This and the next two are `None` for a loaded model.
    pub fn recipe(&self) -> Option<Recipe> {
        Some(self.findings.as_ref()?.recipe)
    }

    /// The model that it started from, which is what `unadapted` would give.
    pub fn unadapted(&self) -> Option<Self> {
        let (predictor, account) = (self.findings.as_ref()?.unadapted.clone(), self.account[..1].to_vec());
        Some(Self { predictor, account, diagnosis: None, findings: None })
    }

    /// Judges what any method `predicted` for the target of the `domains` that this was fitted to. The features that
    /// moved are left for the caller, which has them in their own units. The context is warned of predictions that
    /// are far from those of no adaptation, or that lose whole classes.
    pub fn assess(
        &self,
        domains: &Domains,
        predicted: Predicted,
        classes: &[String],
        context: &Context,
    ) -> Option<Assessment> {
        Some(assess::assess(self.findings.as_ref()?, &self.predictor, domains, predicted, classes, context))
    }
}

impl Fitted for Auto {
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        self.predictor.transform(rows, domain)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        self.predictor.outputs(rows, domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        self.predictor.check(features, classes)
    }

    fn describe(&self, features: &[String], classes: &[String]) -> Vec<String> {
        self.diagnosis
            .as_ref()
            .map_or_else(|| self.account.clone(), |diagnosis| diagnosis.lines(features, classes))
    }
}
