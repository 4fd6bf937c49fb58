//! From data and settings to a network that is ready to be trained.

use std::sync::Arc;

use burn_tensor::Device;
use ndarray::Array2;
use transom_core::{Context, Domains, Error, Result, Samples, Shape, Work};

use crate::files::pretrained;
use crate::network::cnn::{self, Cnn};
use crate::network::{Adaptation, Backbone, Network, ROW_LENGTH, capsules};
use crate::optimizer::{Optimizer, Rule};
use crate::settings::{BackboneKind, DeviceName, Layer, Statistics, Training};
use crate::tensor;
use crate::weights::Weights;

/// How a method departs from the common network.
#[derive(Debug, Clone, Copy)]
pub struct Design {
    pub method: &'static str,
    /// Whether rows are taken for windows of a signal unless the user says otherwise.
    pub signals: bool,
    /// Whether the classifier has a hidden layer.
    pub hidden: bool,
}

impl Design {
    pub const fn plain(method: &'static str) -> Self {
        Self { method, signals: false, hidden: false }
    }
}

/// The rows after the frozen blocks of a ResNet.
#[derive(PartialEq)]
pub struct Frozen {
    weights: String,
    tuned: usize,
    device: DeviceName,
}

impl Frozen {
    pub fn of(settings: &Training) -> Self {
        Self { weights: settings.weights.clone(), tuned: settings.tuned, device: settings.device.clone() }
    }
}

impl Work for Frozen {
    type Output = Array2<f32>;
}

pub struct Setup<'a> {
    pub method: &'static str,
    /// All of the method's settings as text, which tells its checkpoints from those of other fits.
    pub identity: String,
    pub domains: &'a Domains,
    pub settings: &'a Training,
    pub context: &'a Context,
    pub device: Device,
    pub network: Network,
    pub pretrained: Weights,
    /// Every row after the frozen part of the backbone, which so runs once for each.
    pub encoded: Arc<Array2<f32>>,
    pub own_statistics: bool,
    pub optimizer: Optimizer,
    pub epochs: usize,
    pub batch: usize,
    pub warm_up: f64,
}

impl<'a> Setup<'a> {
    pub fn new(
        design: Design,
        method: &impl std::fmt::Debug,
        domains: &'a Domains,
        settings: &'a Training,
        context: &'a Context,
    ) -> Result<Self> {
        let device = tensor::device(&settings.device.0)?;
        let (backbone, pretrained) = backbone(design, domains, settings, &device, context)?;
        let is_cnn = matches!(backbone, Backbone::Cnn(_));
        let adaptation = match (settings.layer, is_cnn) {
            (None | Some(Layer::Capsules), true) => {
                Adaptation::Capsules(settings.width.div_ceil(capsules::DIMENSION))
            }
            (Some(Layer::Capsules), false) => return Err(Error::input("layer=capsules needs backbone=cnn")),
            _ => Adaptation::Dense(settings.width),
        };
        let network = Network { backbone, adaptation, hidden: design.hidden, classes: domains.classes() };

        let encode = || backbone.encode_all(&pretrained, domains.rows(), context);
        let (encoded, steps) = match backbone {
            Backbone::Dense { .. } => (Arc::new(encode()?), 1200),
            Backbone::Cnn(_) => (Arc::new(encode()?), 1000),
            Backbone::Resnet(resnet) => {
                (domains.shared(Frozen::of(settings), encode)?, if resnet.tuned == 0 { 1200 } else { 200 })
            }
        };
        let (rule, rate, decay, warm_up) = match (settings.optimizer, is_cnn) {
            (Some(Rule::Adam), _) | (None, true) => (Rule::Adam, 1e-3, 1e-5, 1.0 / 6.0),
            _ => (Rule::Sgd, 0.04, 5e-4, 1.0 / 3.0),
        };
        let batch = settings.batch;
        let epochs = usize::div_ceil(steps, domains.labels().len().div_ceil(batch));
        Ok(Self {
            method: design.method,
            identity: format!("{method:?}"),
            domains,
            settings,
            context,
            device,
            network,
            pretrained,
            encoded,
            own_statistics: settings.statistics.map_or(is_cnn, |choice| choice == Statistics::Own),
            optimizer: Optimizer {
                rule,
                rate: settings.rate.unwrap_or(rate),
                pace: settings.pace,
                decay: settings.decay.unwrap_or(decay),
            },
            epochs: settings.epochs.unwrap_or(epochs),
            batch,
            warm_up: settings.warmup.unwrap_or(warm_up),
        })
    }

    pub fn steps_per_epoch(&self) -> usize {
        self.domains.labels().len().div_ceil(self.batch)
    }
}

/// The kind of backbone that the settings name, or else that suits the rows.
fn backbone_kind(shape: Shape, settings: &Training, signals: bool) -> BackboneKind {
    settings.backbone.unwrap_or(match shape.samples {
        Samples::Photos => BackboneKind::Resnet,
        _ if settings.channels.given || signals && shape.features >= cnn::SHORTEST => BackboneKind::Cnn,
        _ => BackboneKind::Dense,
    })
}

/// The backbone for these rows, and its pretrained weights if it has any.
fn backbone(
    design: Design,
    domains: &Domains,
    settings: &Training,
    device: &Device,
    context: &Context,
) -> Result<(Backbone, Weights)> {
    let (rows, shape, columns) = (domains.rows(), domains.shape(), domains.rows().ncols());
    let backbone = match (backbone_kind(shape, settings, design.signals), shape.samples == Samples::Photos) {
        (BackboneKind::Resnet, true) => {
            let (resnet, weights) = pretrained::load(&settings.weights, settings.tuned, device, context)?;
            return Ok((Backbone::Resnet(resnet), weights));
        }
        (_, true) => return Err(Error::input("photos need backbone=resnet")),
        (BackboneKind::Resnet, false) => {
            return Err(Error::input("backbone=resnet needs folders of photos as the source and the target"));
        }
        (BackboneKind::Cnn, false) => windows(columns, settings.channels.value)?,
        (BackboneKind::Dense, false) => {
            if design.signals && settings.backbone.is_none() {
                context.notice(format!("rows of {columns} values are too short to be windows of a signal, so the backbone is dense"));
            }
            let largest = rows.fold(f64::MIN_POSITIVE, |top, value| value.abs().max(top));
            let squares = rows.fold(0.0, |sum, value| sum + (value / largest).powi(2));
            let gain = ROW_LENGTH / (largest * (squares / rows.nrows() as f64).sqrt());
            Backbone::Dense { columns, gain: if gain.is_finite() { gain } else { 1.0 } }
        }
    };
    Ok((backbone, Weights::default()))
}

fn windows(columns: usize, channels: usize) -> Result<Backbone> {
    if !columns.is_multiple_of(channels) || columns / channels < cnn::SHORTEST {
        return Err(Error::input(format!(
            "backbone=cnn needs windows of at least {} instants, which rows of {columns} values with channels={channels} are not",
            cnn::SHORTEST
        )));
    }
    Ok(Backbone::Cnn(Cnn { length: columns / channels, channels }))
}

/// An estimate of a fit's bytes: the encoded rows, the weights with their optimiser, and one batch's maps.
pub fn memory(shape: Shape, settings: &Training, signals: bool) -> f64 {
    let (rows, columns, batch) = (shape.rows() as f64, shape.features as f64, 2.0 * settings.batch as f64);
    let kind = backbone_kind(shape, settings, signals);
    let values = if kind == BackboneKind::Resnet {
        // ResNet-50's sizes. A map doubles with each stage towards the front.
        let tuned = settings.tuned as f64;
        let map = [(0.0, 2e3), (2.0, 1e5), (8.0, 2e5), (12.0, 4e5)]
            .iter()
            .find(|stage| tuned <= stage.0)
            .map_or(8e5, |stage| stage.1);
        rows * map + 1e8 + batch * 3.0 * tuned.min(50.0) * map
    } else if kind == BackboneKind::Cnn {
        rows * columns + batch * 500.0 * columns / settings.channels.value as f64
    } else {
        (rows + batch + 4.0 * settings.width as f64) * columns
    };
    4.0 * (values + 30.0 * batch * batch)
}
