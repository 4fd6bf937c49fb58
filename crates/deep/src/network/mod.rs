//! A network is a backbone, an adaptation layer whose output is the features, and a classifier.

pub mod capsules;
pub mod cnn;
mod layers;
pub mod resnet;

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::{Context, Domain, Result, photo};
use transom_linalg::View;

pub use layers::{Head, Measured, Mode, Pass, running};

use self::cnn::Cnn;
use self::resnet::ResNet;
use crate::ops::{self, Pooling};
use crate::tensor::{self, Tensor};
use crate::weights::{Parameter, Role, Start, Weights};

/// The length to which rows are scaled on their way into a dense adaptation layer.
pub const ROW_LENGTH: f64 = 16.0;
/// The most outputs of an adaptation layer.
pub const WIDEST: usize = 8192;
const ADAPTATION: &str = "adaptation";

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backbone {
    /// A table's rows times `gain`, which gives the typical row a length of [`ROW_LENGTH`].
    Dense {
        columns: usize,
        gain: f64,
    },
    Cnn(Cnn),
    Resnet(ResNet),
}

impl Backbone {
    /// The width of the rows that it takes.
    pub fn columns(self) -> usize {
        match self {
            Self::Dense { columns, .. } => columns,
            Self::Cnn(cnn) => cnn.length.saturating_mul(cnn.channels),
            Self::Resnet(_) => photo::WIDTH,
        }
    }

    fn outputs(self) -> usize {
        match self {
            Self::Dense { columns, .. } => columns,
            Self::Cnn(_) => cnn::POSITIONS * cnn::CHANNELS,
            Self::Resnet(resnet) => resnet.outputs(),
        }
    }

    /// The rows that go through it together outside training.
    pub fn batch(self) -> usize {
        match self {
            Self::Dense { .. } => 256,
            Self::Cnn(_) => capsules::BATCH,
            Self::Resnet(_) => 4,
        }
    }

    fn encoded_width(self) -> usize {
        if let Self::Resnet(resnet) = self { resnet.frozen_width() } else { self.columns() }
    }

    /// The part that training never changes, for one batch of rows.
    pub fn encode(self, weights: &Weights, rows: View) -> Array2<f32> {
        let values = match self {
            Self::Dense { gain, .. } => rows.iter().map(|value| (value * gain) as f32).collect(),
            Self::Cnn(cnn) => {
                let mut values = vec![0.0; rows.len()];
                for (row, out) in rows.rows().into_iter().zip(values.chunks_mut(rows.ncols())) {
                    cnn.standardize(&row.to_vec(), out);
                }
                values
            }
            Self::Resnet(resnet) => tensor::values(&resnet.frozen(weights, rows)),
        };
        Array2::from_shape_vec((rows.nrows(), self.encoded_width()), values).expect("each row has that width")
    }

    /// [`Self::encode`] for any number of rows, in parallel and with progress.
    pub fn encode_all(self, weights: &Weights, rows: View, context: &Context) -> Result<Array2<f32>> {
        let mut encoded = Array2::zeros((rows.nrows(), self.encoded_width()));
        let round = 4 * rayon::current_num_threads() * self.batch();
        let rounds = encoded.axis_chunks_iter_mut(Axis(0), round).zip(rows.axis_chunks_iter(Axis(0), round));
        for (index, (mut out, part)) in rounds.enumerate() {
            context.progress("frozen layers", index * round, rows.nrows())?;
            out.assign(&in_batches(part, self.batch(), self.encoded_width(), |rows| {
                self.encode(weights, rows)
            }));
        }
        Ok(encoded)
    }
}

/// Stacks the `width` values that `work` gives for each row, working on batches in parallel.
pub fn in_batches<T: Sync>(
    rows: ArrayView2<T>,
    batch: usize,
    width: usize,
    work: impl Fn(ArrayView2<T>) -> Array2<f32> + Sync,
) -> Array2<f32> {
    let mut out = Array2::zeros((rows.nrows(), width));
    let batches =
        out.axis_chunks_iter_mut(Axis(0), batch).into_par_iter().zip(rows.axis_chunks_iter(Axis(0), batch));
    batches.with_max_len(1).for_each(|(mut out, rows)| out.assign(&work(rows)));
    out
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Adaptation {
    /// A dense layer with this many outputs, batch norm and ReLU.
    Dense(usize),
    /// This many digit capsules. Each channel of the CNN's last map is a primary capsule.
    Capsules(usize),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Network {
    pub backbone: Backbone,
    pub adaptation: Adaptation,
    /// Whether the classifier has a hidden layer.
    pub hidden: bool,
    pub classes: usize,
}

/// What the feature extractor makes of a batch.
pub struct Embedding {
    pub features: Tensor,
    /// The pooled map of each tuned ResNet block.
    pub blocks: Vec<Tensor>,
}

impl Network {
    /// The number of features.
    pub fn width(self) -> usize {
        match self.adaptation {
            Adaptation::Dense(width) => width,
            Adaptation::Capsules(digits) => digits * capsules::DIMENSION,
        }
    }

    pub fn classifier(self) -> Head {
        Head { name: "classifier", hidden: self.hidden, outputs: self.classes }
    }

    /// Whether the parts fit each other, so that the other methods are safe to call.
    pub fn is_sound(self) -> bool {
        let (Adaptation::Dense(size) | Adaptation::Capsules(size)) = self.adaptation;
        let dense = matches!(self.adaptation, Adaptation::Dense(_));
        let backbone = match self.backbone {
            Backbone::Dense { gain, .. } => dense && gain.is_finite(),
            Backbone::Cnn(cnn) => cnn.length >= cnn::SHORTEST && cnn.channels > 0,
            Backbone::Resnet(resnet) => dense && resnet.is_sound(),
        };
        backbone && size <= WIDEST
    }

    pub fn parameters(self) -> Vec<Parameter> {
        let mut parameters = match self.backbone {
            Backbone::Dense { .. } => Vec::new(),
            Backbone::Cnn(cnn) => cnn.parameters(),
            Backbone::Resnet(resnet) => resnet.parameters(),
        };
        let inputs = self.backbone.outputs();
        match self.adaptation {
            Adaptation::Dense(width) => {
                parameters.extend(layers::normalized_parameters(ADAPTATION, inputs, width))
            }
            Adaptation::Capsules(digits) => {
                let shape = [digits * inputs, capsules::DIMENSION];
                parameters.push(Parameter::new(
                    ADAPTATION,
                    "weight",
                    shape,
                    Start::FanIn(cnn::CHANNELS),
                    Role::Extractor,
                ));
            }
        }
        parameters.extend(self.classifier().parameters(self.width()));
        parameters
    }

    /// The features of rows that [`Backbone::encode`] gave.
    pub fn embed(self, pass: &Pass, encoded: Tensor) -> Embedding {
        let (rows, blocks) = match self.backbone {
            Backbone::Dense { .. } => (encoded, Vec::new()),
            Backbone::Cnn(cnn) => (cnn.forward(pass, encoded), Vec::new()),
            Backbone::Resnet(resnet) => {
                let blocks = resnet.tuned(pass.weights, encoded.clone());
                let pooled = blocks.last().cloned().unwrap_or(encoded);
                let lengths = (pooled.clone().square().sum_dim(1) + 1e-12).sqrt();
                (pooled / (lengths / ROW_LENGTH), blocks)
            }
        };
        let weight = pass.weights.get(ADAPTATION, "weight");
        let features = match self.adaptation {
            Adaptation::Dense(_) => {
                pass.normalize(ADAPTATION, ops::dense(rows, weight, None, false), Pooling::NONE)
            }
            Adaptation::Capsules(_) => capsules::route(rows, cnn::CHANNELS, weight),
        };
        Embedding { features, blocks }
    }

    /// The features of one batch of encoded rows, outside training.
    pub fn infer(self, weights: &Weights, encoded: ArrayView2<f32>, domain: Domain) -> Array2<f32> {
        let pass = Pass { weights, mode: Mode::Infer(domain) };
        tensor::to_array(&self.embed(&pass, tensor::from_array(encoded, &weights.device())).features)
    }
}
