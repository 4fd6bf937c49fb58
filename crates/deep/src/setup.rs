//! From data and settings to a network that is ready to be trained.

use std::sync::Arc;

use burn_tensor::Device;
use ndarray::Array2;
use transom_core::{Context, Domains, Error, Result, Settings, Shape, photo};
use transom_linalg::View;

use crate::files::pretrained;
use crate::network::cnn::{self, Cnn};
use crate::network::{Adaptation, Backbone, Network, ROW_LENGTH, capsules};
use crate::tensor;
use crate::train::{Optimizer, Rule};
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

pub struct Setup<'a> {
    pub method: &'static str,
    pub domains: &'a Domains,
    pub settings: &'a Settings,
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
        domains: &'a Domains,
        settings: &'a Settings,
        context: &'a Context,
    ) -> Result<Self> {
        let device = tensor::device(settings.text("device"))?;
        let (backbone, pretrained) = backbone(design, domains.rows(), settings, &device, context)?;
        let is_cnn = matches!(backbone, Backbone::Cnn(_));
        let adaptation = match (settings.text("layer"), is_cnn) {
            ("auto" | "capsules", true) => {
                Adaptation::Capsules(settings.count("width").div_ceil(capsules::DIMENSION))
            }
            ("capsules", false) => return Err(Error::input("layer=capsules needs backbone=cnn")),
            _ => Adaptation::Dense(settings.count("width")),
        };
        let network = Network { backbone, adaptation, hidden: design.hidden, classes: domains.classes() };

        let encode = || backbone.encode_all(&pretrained, domains.rows(), context);
        let (encoded, steps) = match backbone {
            Backbone::Dense { .. } => (Arc::new(encode()?), 1200),
            Backbone::Cnn(_) => (Arc::new(encode()?), 1000),
            Backbone::Resnet(resnet) => {
                let key = format!("{} frozen up to {} on {device:?}", settings.text("weights"), resnet.tuned);
                (domains.shared(&key, encode)?, if resnet.tuned == 0 { 1200 } else { 200 })
            }
        };
        let (rule, rate, decay, warm_up) = match (settings.text("optimizer"), is_cnn) {
            ("adam", _) | ("auto", true) => (Rule::Adam, 1e-3, 1e-5, 1.0 / 6.0),
            _ => (Rule::Sgd, 0.04, 5e-4, 1.0 / 3.0),
        };
        let real = |name, default| settings.optional_real(name).unwrap_or(default);
        let batch = settings.count("batch");
        let epochs = usize::div_ceil(steps, domains.labels().len().div_ceil(batch));
        Ok(Self {
            method: design.method,
            domains,
            settings,
            context,
            device,
            network,
            pretrained,
            encoded,
            own_statistics: matches!((settings.text("statistics"), is_cnn), ("own", _) | ("auto", true)),
            optimizer: Optimizer {
                rule,
                rate: real("rate", rate),
                pace: settings.real("pace"),
                decay: real("decay", decay),
            },
            epochs: settings.optional_count("epochs").unwrap_or(epochs),
            batch,
            warm_up: real("warmup", warm_up),
        })
    }

    pub fn steps_per_epoch(&self) -> usize {
        self.domains.labels().len().div_ceil(self.batch)
    }
}

/// The backbone that the settings and the rows call for, and its pretrained weights if it has any.
fn backbone(
    design: Design,
    rows: View,
    settings: &Settings,
    device: &Device,
    context: &Context,
) -> Result<(Backbone, Weights)> {
    let (columns, channels) = (rows.ncols(), settings.count("channels"));
    let backbone = match (settings.text("backbone"), photo::are_photos(rows)) {
        ("auto" | "resnet", true) => {
            let (resnet, weights) =
                pretrained::load(settings.text("weights"), settings.count("tuned"), device, context)?;
            return Ok((Backbone::Resnet(resnet), weights));
        }
        (_, true) => return Err(Error::input("photos need backbone=resnet")),
        ("resnet", false) => {
            return Err(Error::input("backbone=resnet needs folders of photos as the source and the target"));
        }
        ("cnn", _) => windows(columns, channels)?,
        ("auto", _) if settings.given("channels") || design.signals && columns >= cnn::SHORTEST => {
            windows(columns, channels)?
        }
        (choice, _) => {
            if design.signals && choice == "auto" {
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
pub fn memory(shape: Shape, settings: &Settings, signals: bool) -> f64 {
    let (rows, columns, batch) =
        (shape.rows() as f64, shape.features as f64, 2.0 * settings.count("batch") as f64);
    let values = if shape.features == photo::WIDTH {
        // ResNet-50's sizes. A map doubles with each stage towards the front.
        let tuned = settings.count("tuned") as f64;
        let map = [(0.0, 2e3), (2.0, 1e5), (8.0, 2e5), (12.0, 4e5)]
            .iter()
            .find(|stage| tuned <= stage.0)
            .map_or(8e5, |stage| stage.1);
        rows * map + 1e8 + batch * 3.0 * tuned.min(50.0) * map
    } else if settings.text("backbone") == "cnn" || signals && settings.text("backbone") == "auto" {
        rows * columns + batch * 500.0 * columns / settings.count("channels") as f64
    } else {
        (rows + batch + 4.0 * settings.count("width") as f64) * columns
    };
    4.0 * (values + 30.0 * batch * batch)
}
