//! The ensemble of plain learners, fitted to every labelled row.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::{Context, Domain, Domains, Result};
use transom_learn::{Answers, Ensemble, Examples, Folds, Scaling};
use transom_linalg::{Matrix, View, rows};

use crate::encoding::Encoding;

/// A labelled target row weighs as much as this share of the source, until together they weigh as much as all of it.
/// A few such rows then count, and one wrong label among them cannot rule.
const TARGET_ROW_SHARE: f64 = 1.0 / 200.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Learned {
    pub encoding: Encoding,
    pub ensemble: Arc<Ensemble>,
}

impl Learned {
    /// Class probabilities. For values: the prediction, and how far the learners are from it.
    pub fn outputs_of_features(&self, features: View) -> Matrix {
        outputs(&self.ensemble, &self.ensemble.member_outputs(self.encoding.with_gaps(features).view()))
    }

    pub fn outputs(&self, data: View, domain: Domain) -> Matrix {
        self.outputs_of_features(self.encoding.apply(data, domain).view())
    }

    pub fn check(&self, features: usize, classes: usize) -> Result<()> {
        self.ensemble.check(self.encoding.check(features)?, classes.max(1))
    }
}

fn outputs(ensemble: &Ensemble, each: &[Matrix]) -> Matrix {
    let mean = ensemble.mix(each);
    if ensemble.predicts_classes() {
        return mean;
    }
    let squares: Vec<Matrix> = each.iter().map(|own| (own - &mean).pow2()).collect();
    let disagreement = ensemble.mix(&squares).sqrt();
    rows::build((mean.nrows(), 2), |row, out| out.copy_from_slice(&[mean[[row, 0]], disagreement[[row, 0]]]))
}

/// Labelled rows, and what a fit without them gave for each, as in [`Learned::outputs`].
#[derive(Debug, Clone)]
pub(crate) struct HeldOut {
    /// Indices into [`Domains::rows`].
    pub rows: Vec<usize>,
    pub outputs: Matrix,
}

impl HeldOut {
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let places: Vec<usize> = (0..self.rows.len()).filter(|&at| keep(self.rows[at])).collect();
        Self {
            rows: places.iter().map(|&at| self.rows[at]).collect(),
            outputs: rows::select(self.outputs.view(), &places),
        }
    }
}

/// Some labelled rows, ready to be learned from.
pub(crate) struct Training<'a> {
    pub domains: &'a Domains,
    /// Indices into [`Domains::rows`], the source's first.
    pub listed: &'a [usize],
    pub encoding: Encoding,
    /// A scaling for each source domain, in place of the encoding's one for them all.
    pub own_scalings: Option<&'a [Scaling]>,
    /// A fit that held out whole domains. Its weights show which learners carry over.
    pub across_domains: Option<&'a Ensemble>,
}

impl Training<'_> {
    pub fn features(&self) -> Matrix {
        self.encoding.encode(self.domains.labelled(), self.listed, |at| {
            match (self.domains.source_domains().get(self.listed[at]), self.own_scalings) {
                (Some(&domain), Some(own)) => (Domain::Source, &own[domain]),
                (Some(_), None) => (Domain::Source, self.encoding.scaling(Domain::Source)),
                (None, _) => (Domain::Target, self.encoding.scaling(Domain::Target)),
            }
        })
    }

    /// Fits the ensemble on these `folds`, or else on random ones.
    pub fn fit(self, features: View, folds: Option<&Folds>, context: &Context) -> Result<(Learned, HeldOut)> {
        let supervision = self.domains.supervision().select(self.listed);
        let (answers, source_rows) = (Answers::of(&supervision.response), supervision.source_rows());
        let share = TARGET_ROW_SHARE.min(1.0 / supervision.labelled_target_rows().max(1) as f64);
        let mut weights = supervision.weights.clone().unwrap_or_else(|| vec![1.0; self.listed.len()]);
        weights[source_rows..].fill((share * source_rows as f64).max(1.0));
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);

        let dealt = || Folds::deal(answers, &mut context.rng(0)).holding(source_rows..self.listed.len());
        let folds = folds.cloned().unwrap_or_else(dealt);
        let features = self.encoding.with_gaps(features);
        let examples = Examples { rows: features.view(), answers, weights: &weights, folds: &folds };
        let (mut ensemble, each) = Ensemble::fit_members(examples, context)?;
        self.across_domains.inspect(|other| ensemble.lean_towards(other));
        let rows = folds.held().iter().map(|&at| self.listed[at]).collect();
        let held_out = HeldOut { rows, outputs: outputs(&ensemble, &each) };
        Ok((Learned { encoding: self.encoding, ensemble: Arc::new(ensemble) }, held_out))
    }
}
