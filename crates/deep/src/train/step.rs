//! What a method sees of one training step.

use transom_core::Domain;
use transom_linalg::random::Rng;
use transom_linalg::{Matrix, rows};

use super::state::State;
use crate::losses::cross_entropy;
use crate::network::{Embedding, Head, Measured, Mode, Pass, running};
use crate::setup::Setup;
use crate::tensor::{self, Loss, Tensor};
use crate::weights::Weights;

/// The share of a running statistic that each batch replaces.
const RUNNING_SHARE: f32 = 0.1;

/// One term of a loss. Its mean over each epoch, without the weight, becomes a curve.
pub struct Term {
    pub name: &'static str,
    pub weight: f64,
    pub loss: Loss,
}

impl Term {
    pub fn new(name: &'static str, weight: f64, loss: Loss) -> Self {
        Self { name, weight, loss }
    }
}

/// What a method minimises. Adversaries take part in one sum, each seeing the other as a constant.
pub trait Objective: Sync {
    /// The heads that it trains besides the classifier.
    fn heads(&self, _classes: usize) -> Vec<Head> {
        Vec::new()
    }

    /// Whether source rows go on using the network as it was after the warm-up.
    fn keeps_source_network(&self) -> bool {
        false
    }

    fn warm_up(&self, step: &mut Step) -> Vec<Term> {
        let features = step.embed(Rows::Source).features;
        vec![step.supervised(step.classify(&features))]
    }

    fn adapt(&self, step: &mut Step) -> Vec<Term>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Source,
    Target,
    /// The source's batch with the target's, which is as large, below it.
    Both,
}

pub struct Step<'a> {
    setup: &'a Setup<'a>,
    state: &'a State,
    batches: [&'a [usize]; 2],
    progress: f64,
    embedded: Rows,
    measured: Measured,
    /// The weights, with their gradients recorded.
    pub weights: Weights,
    /// The source batch's labels, one-hot.
    pub labels: Matrix,
    pub rng: &'a mut Rng,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        setup: &'a Setup<'a>,
        weights: Weights,
        state: &'a State,
        batches: [&'a [usize]; 2],
        progress: f64,
        rng: &'a mut Rng,
    ) -> Self {
        let labels: Vec<usize> = batches[0].iter().map(|&row| setup.domains.labels()[row]).collect();
        let labels = rows::one_hot(&labels, setup.network.classes);
        Self {
            setup,
            state,
            batches,
            progress,
            embedded: Rows::Source,
            measured: Measured::default(),
            weights,
            labels,
            rng,
        }
    }

    fn encoded(&self, rows: Rows) -> Tensor {
        let indices = match rows {
            Rows::Source => self.batches[0],
            Rows::Target => self.batches[1],
            Rows::Both => &self.batches.concat(),
        };
        tensor::from_rows(self.setup.encoded.view(), indices, &self.setup.device)
    }

    /// Runs the feature extractor. An objective does so once a step.
    pub fn embed(&mut self, rows: Rows) -> Embedding {
        self.embedded = rows;
        let parts = if rows == Rows::Both && self.setup.own_statistics { 2 } else { 1 };
        let pass = Pass { weights: &self.weights, mode: Mode::Train { parts, measured: &self.measured } };
        self.setup.network.embed(&pass, self.encoded(rows))
    }

    /// The source batch's features under the network that [`Objective::keeps_source_network`] asked for.
    pub fn kept_source_features(&self) -> Tensor {
        let weights = self.state.source_weights.as_ref().expect("the objective keeps the source's network");
        self.setup
            .network
            .embed(&Pass { weights, mode: Mode::Infer(Domain::Source) }, self.encoded(Rows::Source))
            .features
    }

    /// The weights as constants, for using a head without training it.
    pub fn frozen(&self) -> &Weights {
        &self.state.weights
    }

    pub fn classify(&self, features: &Tensor) -> Tensor {
        self.setup.network.classifier().logits(&self.weights, features)
    }

    /// The cross-entropy of the source's logits.
    pub fn supervised(&self, logits: Tensor) -> Term {
        Term::new("source cross-entropy", 1.0, cross_entropy(logits, self.labels.view()))
    }

    /// `2 / (1 + e^(−10 t)) − 1`, which rises from 0 to 1 with the progress `t` since the warm-up.
    pub fn ramp(&self) -> f64 {
        2.0 / (1.0 + (-10.0 * self.progress).exp()) - 1.0
    }

    /// The batch norms' running statistics after this step. Until it is seen, the target follows the source.
    pub(super) fn into_running_statistics(self, done: usize) -> Vec<(String, Tensor)> {
        let share = RUNNING_SHARE.max(1.0 / (done + 1) as f32);
        let mut updated = Vec::new();
        for (layer, moments) in self.measured.take() {
            let source = (self.embedded != Rows::Target).then_some((Domain::Source, 0));
            for (domain, row) in source.into_iter().chain([(Domain::Target, moments.dims()[0] - 2)]) {
                let name = running(&layer, domain);
                let blend =
                    self.frozen()[&name].clone() * (1.0 - share) + moments.clone().narrow(0, row, 2) * share;
                updated.push((name, blend));
            }
        }
        updated
    }
}
