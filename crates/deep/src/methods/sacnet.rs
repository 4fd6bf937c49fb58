//! SACNet, and the baselines that also minimise a kernel discrepancy between the domains' features.

use burn_tensor::activation::softmax;
use transom_core::{Method, Setting, choices, mmd, preprocess, settings};

use super::declare::{declare, trains};
use crate::losses::discrepancy::{feature_kernel, local_weights, softmax_kernel, trace};
use crate::network::cnn;
use crate::settings::{LAMBDA, Training};
use crate::setup::Design;
use crate::tensor::{halves, to_matrix};
use crate::train::{Objective, Rows, Step, Term};

const DISCREPANCY: Setting = Setting::new(
    "ljmmd",
    Discrepancy::CHOICES,
    "The loss between the domains: l is class by class, j is jointly with the softmax",
);

pub static SACNET: Method = Method {
    // The backbone standardises each window by itself; scaling each instant would only add noise.
    preprocess: |profile| {
        if profile.columns >= cnn::SHORTEST { Vec::new() } else { preprocess::adapting(profile) }
    },
    ..declare::<Sacnet>("sacnet", "SACNet", "Subdomain adaptation capsule network, for windows of a signal")
};

settings! {
    struct Sacnet {
        discrepancy: Discrepancy = DISCREPANCY,
        lambda: f64 = LAMBDA,
        ..training: Training
    }
}

trains!(Sacnet, Design { signals: true, ..Design::plain("sacnet") }, |own, setup| {
    setup.train(&Aligned(own.discrepancy, own.lambda))
});

/// A local one goes class by class, and a joint one is over the softmax as well as the features.
#[derive(Debug, Clone, Copy)]
pub(super) enum Discrepancy {
    Ljmmd,
    Jmmd,
    Lmmd,
    Mmd,
}

choices!(Discrepancy { Ljmmd = "ljmmd", Jmmd = "jmmd", Lmmd = "lmmd", Mmd = "mmd" });

/// Cross-entropy + λ × a discrepancy, with λ rising from 0 to the given weight.
pub(super) struct Aligned(pub Discrepancy, pub f64);

impl Objective for Aligned {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let Self(kind, lambda) = *self;
        let features = step.embed(Rows::Both).features;
        let logits = step.classify(&features);
        let probabilities = softmax(logits.clone(), 1);

        let mut kernel = feature_kernel(&features);
        if matches!(kind, Discrepancy::Jmmd | Discrepancy::Ljmmd) {
            kernel = kernel * softmax_kernel(&probabilities);
        }
        let weights = if matches!(kind, Discrepancy::Lmmd | Discrepancy::Ljmmd) {
            local_weights(step.labels.view(), to_matrix(&halves(&probabilities).1).view())
        } else {
            mmd::marginal(step.labels.nrows(), step.labels.nrows())
        };
        let discrepancy = Term::new("discrepancy", lambda * step.ramp(), trace(kernel, weights.view()));
        vec![step.supervised(halves(&logits).0), discrepancy]
    }
}
