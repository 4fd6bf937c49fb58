//! The methods that the three papers compare with, on the same networks and schedules.

use transom_core::{Method, Setting, preprocess};
use transom_linalg::{Matrix, rows};

use super::declare;
use super::sacnet::Aligned;
use crate::losses::moments::coral;
use crate::losses::{cross_entropy, reverse_gradient};
use crate::network::Head;
use crate::settings::{LAMBDA, TUNED, WARMUP, total, with_common};
use crate::setup::{Design, Setup};
use crate::tensor::{Tensor, constant, halves};
use crate::train::{Objective, Rows, Step, Term};

const SETTINGS: [Setting; total(3)] = with_common(&[LAMBDA, WARMUP, TUNED]);

pub static SOURCE_ONLY: Method = Method {
    preprocess: preprocess::unadapted,
    ..declare(
        ["source-only", "SourceOnly", "The network trained on the source alone"],
        &with_common::<{ total(2) }>(&[WARMUP, TUNED]),
        |domains, settings, context| {
            Setup::new(Design::plain("source-only"), domains, settings, context)?.train(&SourceOnly)
        },
    )
};

pub static DAN: Method = declare(
    ["dan", "DAN", "Deep adaptation network: multi-kernel MMD"],
    &SETTINGS,
    |domains, settings, context| {
        Aligned::train("mmd", Setup::new(Design::plain("dan"), domains, settings, context)?)
    },
);

pub static JAN: Method = declare(
    ["jan", "JAN", "Joint adaptation network: MMD of features and softmax"],
    &SETTINGS,
    |domains, settings, context| {
        Aligned::train("jmmd", Setup::new(Design::plain("jan"), domains, settings, context)?)
    },
);

pub static DSAN: Method = declare(
    ["dsan", "DSAN", "Deep subdomain adaptation network: MMD class by class"],
    &SETTINGS,
    |domains, settings, context| {
        Aligned::train("lmmd", Setup::new(Design::plain("dsan"), domains, settings, context)?)
    },
);

pub static DANN: Method = declare(
    ["dann", "DANN", "Domain-adversarial network with gradient reversal"],
    &SETTINGS,
    |domains, settings, context| {
        Setup::new(Design::plain("dann"), domains, settings, context)?.train(&Dann(settings.real("lambda")))
    },
);

pub static ADDA: Method = declare(
    ["adda", "ADDA", "Adversarial discriminative adaptation: a second extractor for the target"],
    &with_common::<{ total(3) }>(&[LAMBDA.or("0.1"), WARMUP, TUNED]),
    |domains, settings, context| {
        let setup = Setup::new(Design::plain("adda"), domains, settings, context)?;
        if setup.warm_up == 0.0 {
            return Err(transom_core::Error::input(
                "adda trains its classifier in the warm-up, so 'warmup' cannot be 0",
            ));
        }
        setup.train(&Adda(settings.real("lambda")))
    },
);

pub static DEEP_CORAL: Method = declare(
    ["deep-coral", "DeepCORAL", "Matches the covariances of the features"],
    &with_common::<{ total(3) }>(&[LAMBDA.or("10"), WARMUP, TUNED]),
    |domains, settings, context| {
        Setup::new(Design::plain("deep-coral"), domains, settings, context)?
            .train(&DeepCoral(settings.real("lambda")))
    },
);

struct SourceOnly;

impl Objective for SourceOnly {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        self.warm_up(step)
    }
}

struct DeepCoral(f64);

impl Objective for DeepCoral {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let (source, target) = halves(&step.embed(Rows::Both).features);
        vec![
            step.supervised(step.classify(&source)),
            Term::new("CORAL", self.0 * step.ramp(), coral(source, target)),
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

struct Dann(f64);

impl Objective for Dann {
    fn heads(&self, _classes: usize) -> Vec<Head> {
        vec![DISCRIMINATOR]
    }

    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let features = step.embed(Rows::Both).features;
        let reversed = reverse_gradient(&features, self.0 * step.ramp());
        vec![step.supervised(step.classify(&halves(&features).0)), discrimination(step, &reversed)]
    }
}

/// After the warm-up the classifier and the source's extractor stay as they are, and a copy of the extractor
/// learns to make the target pass for the source.
struct Adda(f64);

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
        vec![discrimination(step, &stacked), Term::new("adversarial loss", self.0 * step.ramp(), deception)]
    }
}
