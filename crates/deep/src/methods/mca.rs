//! MCA: tunes a ResNet's last blocks on a few labelled photos, while keeping each block's pooled maps
//! distributed like those that the untouched network gives for unlabelled reference photos.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::Rng as _;
use rayon::prelude::*;
use transom_core::typed::{Declared, with_default};
use transom_core::{Error, Method, Range, Result, Samples, Setting, Work, choices, mmd, settings};
use transom_io::Hint;

use super::declare::{declare, trains};
use crate::files::card::photo_crop;
use crate::losses::discrepancy::{NARROWEST, gaussians, squared_distances, trace};
use crate::losses::linear_mmd::{Pairs, median};
use crate::losses::moments::{bregman, kullback_leibler};
use crate::model::Trained;
use crate::network::Backbone;
use crate::network::resnet::ResNet;
use crate::settings::{LAMBDA, Training};
use crate::setup::{Design, Frozen, Setup};
use crate::tensor::{self, Loss, Tensor, halves};
use crate::train::{Objective, Rows, Step, Term};

/// Reference rows per labelled row in a step, as in the paper's batches of 143 and 64.
const REFERENCE_RATIO: f64 = 143.0 / 64.0;

const PENALTY: Setting = Setting::new(
    "l-mmd",
    Penalty::CHOICES,
    "What holds each tuned block to the pretrained one; none is plain fine-tuning",
);
const REFERENCE: Setting = Setting::new(
    "target",
    Range::Text,
    "The unlabelled photos that go through the frozen network: the target's, or a folder",
);

pub static MCA: Method = Method {
    settings: &with_default::<COUNT>(&with_default::<COUNT>(Tuning::SETTINGS, "warmup", "0"), "tuned", "2"),
    ..declare::<Tuning>(
        "mca",
        "MCA",
        "Fine-tuning on few labelled photos, held to the pretrained network by L-MMD",
    )
};
const COUNT: usize = Tuning::SETTINGS.len();

settings! {
    struct Tuning {
        penalty: Penalty = PENALTY,
        lambda: f64 = LAMBDA.or("1.5"),
        reference: String = REFERENCE,
        ..training: Training
    }
}

trains!(Tuning, Design::plain("mca"), train);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Penalty {
    LinearMmd,
    Mmd,
    KullbackLeibler,
    Bregman,
    None,
}

choices!(Penalty { LinearMmd = "l-mmd", Mmd = "mmd", KullbackLeibler = "kl", Bregman = "bregman", None = "none" });

/// The pooled maps of the photos in that folder.
#[derive(PartialEq)]
struct Reference(String, Frozen);

impl Work for Reference {
    type Output = Vec<Array2<f32>>;
}

fn train(tuning: &Tuning, setup: Setup) -> Result<Trained> {
    let Tuning { penalty, lambda, .. } = *tuning;
    let reference = match setup.network.backbone {
        _ if penalty == Penalty::None => None,
        Backbone::Resnet(resnet) if resnet.tuned > 0 => Some(reference(&tuning.reference, &setup, resnet)?),
        _ if tuning.reference != "target" => {
            return Err(Error::input(
                "setting 'reference' needs photos as the source, and at least one tuned block",
            ));
        }
        _ => {
            setup.context.notice(
                "no pretrained block is tuned, so mca's penalty compares the features of the two domains",
            );
            None
        }
    };
    setup.train(&Mca { penalty, lambda, reference: reference.as_deref().map(Vec::as_slice) })
}

/// For each block that will be tuned, the reference photos' pooled maps under the pretrained weights.
fn reference(folder: &str, setup: &Setup, resnet: ResNet) -> Result<std::sync::Arc<Vec<Array2<f32>>>> {
    let weights = &setup.pretrained;
    let pool = |encoded: ArrayView2<f32>| {
        let batches = encoded.axis_chunks_iter(Axis(0), 8).into_par_iter();
        let pool = |rows| resnet.tuned(weights, tensor::from_array(rows, &setup.device));
        let pooled: Vec<_> =
            batches.map(|rows| setup.context.check().map(|()| pool(rows))).collect::<Result<_>>()?;
        let block =
            |index: usize| Tensor::cat(pooled.iter().map(|blocks| blocks[index].clone()).collect(), 0);
        Ok((0..resnet.tuned).map(|index| tensor::to_array(&block(index))).collect())
    };
    setup.domains.shared(Reference(folder.to_owned(), Frozen::of(setup.settings)), || {
        if folder == "target" {
            return pool(setup.encoded.slice(s![setup.domains.labels().len().., ..]));
        }
        let crop = Some(photo_crop(&setup.settings.weights, setup.context)?);
        let photos = transom_io::read_table(folder, &Hint { crop, ..Hint::default() })?;
        if photos.samples != Samples::Photos {
            return Err(Error::input("setting 'reference' must be a folder of photos").at(folder));
        }
        pool(
            setup
                .network
                .backbone
                .encode_all(weights, photos.numbers.into_dense().view(), setup.context)?
                .view(),
        )
    })
}

struct Mca<'a> {
    penalty: Penalty,
    lambda: f64,
    reference: Option<&'a [Array2<f32>]>,
}

impl Mca<'_> {
    fn penalty(&self, tuned: Tensor, frozen: Tensor) -> Loss {
        let (labelled, unlabelled) = (tuned.dims()[0], frozen.dims()[0]);
        let stacked = Tensor::cat(vec![tuned.clone(), frozen.clone()], 0);
        match self.penalty {
            Penalty::LinearMmd => {
                let pairs = Pairs::new(labelled, unlabelled);
                let distances = pairs.squared_distances(&stacked);
                pairs.estimate(distances.clone(), median(&distances))
            }
            Penalty::Mmd => {
                let distances = squared_distances(&stacked);
                trace(
                    gaussians(distances.clone(), &[median(&distances)]),
                    mmd::marginal(labelled, unlabelled).view(),
                )
            }
            Penalty::KullbackLeibler => kullback_leibler(tuned, frozen),
            _ => bregman(
                tuned,
                frozen,
                tensor::to_matrix(&stacked).var_axis(Axis(0), 0.0).sum().max(NARROWEST),
            ),
        }
    }
}

impl Objective for Mca<'_> {
    fn adapt(&self, step: &mut Step) -> Vec<Term> {
        let (features, penalty) = match self.reference {
            _ if self.penalty == Penalty::None => return self.warm_up(step),
            Some(reference) => {
                let embedding = step.embed(Rows::Source);
                let count = (REFERENCE_RATIO * step.labels.nrows() as f64) as usize;
                // Independent draws keep L-MMD unbiased, however few the reference photos are.
                let rows: Vec<usize> =
                    (0..count).map(|_| step.rng.gen_range(0..reference[0].nrows())).collect();
                let penalties = embedding.blocks.into_iter().zip(reference).map(|(tuned, all)| {
                    let frozen = tensor::from_rows(all.view(), &rows, &tuned.device());
                    self.penalty(tuned, frozen)
                });
                (embedding.features, penalties.reduce(Loss::add).expect("a block is tuned"))
            }
            None => {
                let (source, target) = halves(&step.embed(Rows::Both).features);
                (source.clone(), self.penalty(source, target))
            }
        };
        vec![step.supervised(step.classify(&features)), Term::new("penalty", self.lambda, penalty)]
    }
}
