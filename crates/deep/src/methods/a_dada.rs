//! A-DADA: adversarial adaptation with two adjustable discriminators.
//!
//! Each discriminator has 2K slots: the K classes of the source, and then those of the target.

use burn_tensor::activation::{log_softmax, softmax};
use ndarray::s;
use transom_core::preprocess::{self, Kind};
use transom_core::{Method, Range, Setting, settings};
use transom_linalg::{Matrix, View, rows};

use super::declare::{declare, trains};
use crate::losses::{cross_entropy, disagreement, negative_likelihood, square_loss};
use crate::network::Head;
use crate::settings::{LAMBDA, Training};
use crate::setup::Design;
use crate::tensor::{Loss, Tensor, constant, halves, to_matrix};
use crate::train::{Objective, Rows, Step, Term};
use crate::weights::Weights;

const SQUARE: Setting = Setting::new("0.1", Range::Real(0.0, 1e6), "Weight of the square loss on the target");
const ADJUST: Setting = Setting::new(
    "yes",
    Range::Choice(&["yes", "no"]),
    "Weight each target row by how far the discriminators disagree on it",
);

pub static A_DADA: Method = Method {
    // A network's activations get unit length and nothing else, as they do when the input is photos.
    preprocess: |profile| match profile.kind {
        Kind::Counts => vec![preprocess::Step::L2],
        _ => preprocess::adapting(profile),
    },
    ..declare::<ADada>("a-dada", "ADADA", "Adversarial adaptation with two adjustable discriminators")
};

settings! {
    struct ADada {
        lambda: f64 = LAMBDA.or("0.1"),
        square: f64 = SQUARE,
        adjust: bool = ADJUST,
        ..training: Training
    }
}

trains!(ADada, Design { hidden: true, ..Design::plain("a-dada") }, |own, setup| setup.train(own));

fn discriminators(classes: usize) -> [Head; 2] {
    ["discriminator1", "discriminator2"].map(|name| Head { name, hidden: true, outputs: 2 * classes })
}

/// Each discriminator's log-probabilities.
fn judge(weights: &Weights, features: &Tensor, classes: usize) -> [Tensor; 2] {
    discriminators(classes).map(|head| log_softmax(head.logits(weights, features), 1))
}

/// Targets for the stacked batches: `source` in the slots of one domain, and `target` in those of the other.
fn slots(source: View, target: View, swapped: bool) -> Matrix {
    let (rows, classes) = source.dim();
    let (of_source, of_target) = if swapped { (classes, 0) } else { (0, classes) };
    let mut slots = Matrix::zeros((rows + target.nrows(), 2 * classes));
    slots.slice_mut(s![..rows, of_source..of_source + classes]).assign(&source);
    slots.slice_mut(s![rows.., of_target..of_target + classes]).assign(&target);
    slots
}

/// The cross-entropies of both discriminators on both batches, summed.
fn slot_loss([first, second]: &[Tensor; 2], slots: &Matrix) -> Loss {
    negative_likelihood(&(first.clone() + second.clone()), slots.view()) * 2.0
}

impl Objective for ADada {
    fn heads(&self, classes: usize) -> Vec<Head> {
        discriminators(classes).into()
    }

    fn warm_up(&self, step: &mut Step) -> Vec<Term> {
        let (features, classes) = (step.embed(Rows::Source).features, step.labels.ncols());
        let slots = slots(step.labels.view(), Matrix::zeros((0, classes)).view(), false);
        let [first, second] = discriminators(classes)
            .map(|head| cross_entropy(head.logits(&step.weights, &features), slots.view()));
        vec![step.supervised(step.classify(&features)), Term::new("discriminators", 1.0, first + second)]
    }

    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let (features, (batch, classes)) = (step.embed(Rows::Both).features, step.labels.dim());
        let (source_logits, target_logits) = halves(&step.classify(&features));
        let mut pseudo_labels = rows::one_hot(&rows::argmax(to_matrix(&target_logits).view()), classes);

        // The discriminators learn each row's class and domain, and to differ from each other.
        let judged = judge(&step.weights, &constant(&features), classes);
        let truth = slots(step.labels.view(), pseudo_labels.view(), false);
        let discriminators = slot_loss(&judged, &truth) - disagreement(&judged).mean() * 2.0;

        // The extractor learns to pass each row off as its class in the other domain, and to make them agree.
        let judged = judge(step.frozen(), &features, classes);
        let distances = disagreement(&judged);
        if self.adjust {
            let of_target = to_matrix(&halves(&distances).1);
            let mean = of_target.sum() / batch as f64;
            if mean > 0.0 {
                pseudo_labels *= &(of_target / mean);
            }
        }
        let swapped = slots(step.labels.view(), pseudo_labels.view(), true);
        vec![
            step.supervised(source_logits),
            Term::new("square loss", self.square, square_loss(softmax(target_logits, 1))),
            Term::new("discriminators", 1.0, discriminators),
            Term::new("adversarial loss", self.lambda, slot_loss(&judged, &swapped)),
            Term::new("disagreement", 1.0, distances.mean() * 2.0),
        ]
    }
}
