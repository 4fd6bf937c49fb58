//! The methods that the three papers compare with, on the same networks and schedules.

use transom_core::{Error, Method, preprocess, settings};
use transom_linalg::{Matrix, rows};

use super::declare::{declare, trains};
use super::sacnet::{Aligned, Discrepancy};
use crate::losses::moments::coral;
use crate::losses::{cross_entropy, reverse_gradient};
use crate::network::Head;
use crate::settings::{LAMBDA, Training};
use crate::setup::Design;
use crate::tensor::{Tensor, constant, halves};
use crate::train::{Objective, Rows, Step, Term};

pub static SOURCE_ONLY: Method = Method {
    preprocess: preprocess::unadapted,
    ..declare::<SourceOnly>("source-only", "SourceOnly", "The network trained on the source alone")
};

settings! {
    struct SourceOnly {
        ..training: Training
    }
}

trains!(SourceOnly, Design::plain("source-only"), |own, setup| setup.train(own));

pub static DAN: Method = declare::<Dan>("dan", "DAN", "Deep adaptation network: multi-kernel MMD");

settings! {
    struct Dan {
        lambda: f64 = LAMBDA,
        ..training: Training
    }
}

trains!(Dan, Design::plain("dan"), |own, setup| setup.train(&Aligned(Discrepancy::Mmd, own.lambda)));

pub static JAN: Method =
    declare::<Jan>("jan", "JAN", "Joint adaptation network: MMD of features and softmax");

settings! {
    struct Jan {
        lambda: f64 = LAMBDA,
        ..training: Training
    }
}

trains!(Jan, Design::plain("jan"), |own, setup| setup.train(&Aligned(Discrepancy::Jmmd, own.lambda)));

pub static DSAN: Method =
    declare::<Dsan>("dsan", "DSAN", "Deep subdomain adaptation network: MMD class by class");

settings! {
    struct Dsan {
        lambda: f64 = LAMBDA,
        ..training: Training
    }
}

trains!(Dsan, Design::plain("dsan"), |own, setup| setup.train(&Aligned(Discrepancy::Lmmd, own.lambda)));

pub static DANN: Method =
    declare::<Dann>("dann", "DANN", "Domain-adversarial network with gradient reversal");

settings! {
    struct Dann {
        lambda: f64 = LAMBDA,
        ..training: Training
    }
}

trains!(Dann, Design::plain("dann"), |own, setup| setup.train(own));

pub static ADDA: Method = declare::<Adda>(
    "adda",
    "ADDA",
    "Adversarial discriminative adaptation: a second extractor for the target",
);

settings! {
    struct Adda {
        lambda: f64 = LAMBDA.or("0.1"),
        ..training: Training
    }
}

trains!(Adda, Design::plain("adda"), |own, setup| {
    if setup.warm_up == 0.0 {
        return Err(Error::input("adda trains its classifier in the warm-up, so 'warmup' cannot be 0"));
    }
    setup.train(own)
});

pub static DEEP_CORAL: Method =
    declare::<DeepCoral>("deep-coral", "DeepCORAL", "Matches the covariances of the features");

settings! {
    struct DeepCoral {
        lambda: f64 = LAMBDA.or("10"),
        ..training: Training
    }
}

trains!(DeepCoral, Design::plain("deep-coral"), |own, setup| setup.train(own));

impl Objective for SourceOnly {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        self.warm_up(step)
    }
}

impl Objective for DeepCoral {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let (source, target) = halves(&step.embed(Rows::Both).features);
        vec![
            step.supervised(step.classify(&source)),
            Term::new("CORAL", self.lambda * step.ramp(), coral(source, target)),
        ]
    }
}

/// Tells the source, its first output, from the target.
const DISCRIMINATOR: Head = Head { name: "discriminator", hidden: true, outputs: 2 };

/// The discriminator's one-hot targets for this many rows of the source and then of the target.
fn domains(source: usize, target: usize) -> Matrix {
    rows::one_hot(&[vec![0; source], vec![1; target]].concat(), 2)
}

fn discrimination(step: &Step, stacked: &Tensor) -> Term {
    let (logits, batch) = (DISCRIMINATOR.logits(&step.weights, stacked), step.labels.nrows());
    Term::new("discriminator", 1.0, cross_entropy(logits, domains(batch, batch).view()))
}

impl Objective for Dann {
    fn heads(&self, _classes: usize) -> Vec<Head> {
        vec![DISCRIMINATOR]
    }

    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let features = step.embed(Rows::Both).features;
        let reversed = reverse_gradient(&features, self.lambda * step.ramp());
        vec![step.supervised(step.classify(&halves(&features).0)), discrimination(step, &reversed)]
    }
}

/// After the warm-up the classifier and the source's extractor stay as they are, and a copy of the extractor
/// learns to make the target pass for the source.
impl Objective for Adda {
    fn heads(&self, _classes: usize) -> Vec<Head> {
        vec![DISCRIMINATOR]
    }

    fn keeps_source_network(&self) -> bool {
        true
    }

    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let target = step.embed(Rows::Target).features;
        let stacked = Tensor::cat(vec![step.kept_source_features(), constant(&target)], 0);
        let as_source = domains(step.labels.nrows(), 0);
        let deception = cross_entropy(DISCRIMINATOR.logits(step.frozen(), &target), as_source.view());
        vec![
            discrimination(step, &stacked),
            Term::new("adversarial loss", self.lambda * step.ramp(), deception),
        ]
    }
}
