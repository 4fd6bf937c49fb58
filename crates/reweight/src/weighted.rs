//! The fitted form of importance weighting: a plain learner that has seen weighted rows.

use serde::{Deserialize, Serialize};
use transom_core::{Accepts, Context, Domain, Domains, Fitted, Result};
use transom_eval::{Head, LearnerChoice, labelled};
use transom_linalg::{Matrix, View, rows, simd};

pub const ACCEPTS: &[Accepts] =
    &[Accepts::Classes, Accepts::Values, Accepts::Weights, Accepts::LabelledTarget];

/// No row weighs less than this, so that no class and no fold is left with nothing.
const LEAST_WEIGHT: f64 = 1e-6;
/// Weights that are worth less than this share of the source's rows call for a notice.
const THIN: f64 = 0.05;

#[derive(Debug, Serialize, Deserialize)]
pub struct Weighted {
    head: Head,
    source_rows: usize,
    /// The number of equal rows that would give a mean as precise as the weighted ones do (Kish).
    effective_rows: f64,
}

impl Weighted {
    /// The `importance` of each source row multiplies its own weight. The products get a mean of 1, which is also
    /// what a labelled target row weighs.
    pub fn fit(
        domains: &Domains,
        importance: &[f64],
        learner: (LearnerChoice, Option<f64>),
        context: &Context,
    ) -> Result<Self> {
        let (mut weights, source_rows) = (labelled::weights(domains), importance.len());
        let source = &mut weights[..source_rows];
        let mean = simd::dot(source, importance) / source_rows as f64;
        if mean.is_normal() {
            source
                .iter_mut()
                .zip(importance)
                .for_each(|(own, by)| *own = (*own * by / mean).max(LEAST_WEIGHT));
        } else {
            context
                .notice("no source row is near the target, so none weighs more for it; try the method auto");
        }
        let effective_rows = simd::sum(source).powi(2) / simd::dot(source, source);
        if effective_rows < THIN * source_rows as f64 {
            context.notice(format!(
                "few source rows are like the target: their weights are worth {effective_rows:.0} of {source_rows} rows"
            ));
        }
        let head = Head::fit(domains, domains.labelled(), &weights, rows::copy, learner, context)?;
        Ok(Self { head, source_rows, effective_rows })
    }
}

impl Fitted for Weighted {
    fn transform(&self, rows: View, _: Domain) -> Matrix {
        rows.to_owned()
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        self.head.outputs(rows, rows, domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        self.head.check(features, features, classes)
    }

    fn describe(&self, _: &[String], _: &[String]) -> Vec<String> {
        let Self { source_rows, effective_rows, .. } = self;
        vec![format!(
            "Once weighted, the {source_rows} source rows are worth {effective_rows:.0} equal ones."
        )]
    }
}
