//! MCA: tunes a ResNet's last blocks on a few labelled photos, while keeping each block's pooled maps
//! distributed like those that the untouched network gives for unlabelled reference photos.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::Rng as _;
use rayon::prelude::*;
use transom_core::{Error, Fitted, Method, Range, Result, Setting, mmd, photo};
use transom_io::Hint;

use super::declare;
use crate::losses::discrepancy::{NARROWEST, gaussians, squared_distances, trace};
use crate::losses::linear_mmd::{Pairs, median};
use crate::losses::moments::{bregman, kullback_leibler};
use crate::network::Backbone;
use crate::network::resnet::ResNet;
use crate::settings::{LAMBDA, TUNED, WARMUP, total, with_common};
use crate::setup::{Design, Setup};
use crate::tensor::{self, Loss, Tensor, halves};
use crate::train::{Objective, Rows, Step, Term};

/// Reference rows per labelled row in a step, as in the paper's batches of 143 and 64.
const REFERENCE_RATIO: f64 = 143.0 / 64.0;

const PENALTY: Setting = Setting::new(
    "penalty",
    "l-mmd",
    Range::Choice(&["l-mmd", "mmd", "kl", "bregman", "none"]),
    "What holds each tuned block to the pretrained one; none is plain fine-tuning",
);
const REFERENCE: Setting = Setting::new(
    "reference",
    "target",
    Range::Text,
    "The unlabelled photos that go through the frozen network: the target's, or a folder",
);

pub static MCA: Method = declare(
    ["mca", "MCA", "Fine-tuning on few labelled photos, held to the pretrained network by L-MMD"],
    &with_common::<{ total(5) }>(&[PENALTY, LAMBDA.or("1.5"), REFERENCE, WARMUP.or("0"), TUNED.or("2")]),
    |domains, settings, context| train(Setup::new(Design::plain("mca"), domains, settings, context)?),
);

fn train(setup: Setup) -> Result<Box<dyn Fitted>> {
    let (penalty, lambda) = (setup.settings.text("penalty"), setup.settings.real("lambda"));
    let reference = match setup.network.backbone {
        _ if penalty == "none" => None,
        Backbone::Resnet(resnet) if resnet.tuned > 0 => Some(reference(&setup, resnet)?),
        _ if setup.settings.text("reference") != "target" => {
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
fn reference(setup: &Setup, resnet: ResNet) -> Result<std::sync::Arc<Vec<Array2<f32>>>> {
    let (folder, weights) = (setup.settings.text("reference"), &setup.pretrained);
    let pool = |encoded: ArrayView2<f32>| {
        let batches = encoded.axis_chunks_iter(Axis(0), 8).into_par_iter();
        let pool = |rows| resnet.tuned(weights, tensor::from_array(rows, &setup.device));
        let pooled: Vec<_> =
            batches.map(|rows| setup.context.check().map(|()| pool(rows))).collect::<Result<_>>()?;
        let block =
            |index: usize| Tensor::cat(pooled.iter().map(|blocks| blocks[index].clone()).collect(), 0);
        Ok((0..resnet.tuned).map(|index| tensor::to_array(&block(index))).collect())
    };
    let key = format!(
        "{folder} through {} from {} on {:?}",
        setup.settings.text("weights"),
        resnet.tuned,
        setup.device
    );
    setup.domains.shared(&key, || {
        if folder == "target" {
            return pool(setup.encoded.slice(s![setup.domains.labels().len().., ..]));
        }
        let photos = transom_io::read_table(folder, &Hint::default())?.numbers.into_dense();
        if !photo::are_photos(photos.view()) {
            return Err(Error::input("setting 'reference' must be a folder of photos").at(folder));
        }
        pool(setup.network.backbone.encode_all(weights, photos.view(), setup.context)?.view())
    })
}

struct Mca<'a> {
    penalty: &'a str,
    lambda: f64,
    reference: Option<&'a [Array2<f32>]>,
}

impl Mca<'_> {
    fn penalty(&self, tuned: Tensor, frozen: Tensor) -> Loss {
        let (labelled, unlabelled) = (tuned.dims()[0], frozen.dims()[0]);
        let stacked = Tensor::cat(vec![tuned.clone(), frozen.clone()], 0);
        match self.penalty {
            "l-mmd" => {
                let pairs = Pairs::new(labelled, unlabelled);
                let distances = pairs.squared_distances(&stacked);
                pairs.estimate(distances.clone(), median(&distances))
            }
            "mmd" => {
                let distances = squared_distances(&stacked);
                trace(
                    gaussians(distances.clone(), &[median(&distances)]),
                    mmd::marginal(labelled, unlabelled).view(),
                )
            }
            "kl" => kullback_leibler(tuned, frozen),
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
            _ if self.penalty == "none" => return self.warm_up(step),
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
