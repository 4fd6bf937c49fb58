//! A trained network as a fitted model.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use transom_core::{Domain, Fitted, Result, require};
use transom_linalg::{Matrix, View, rows, simd};

use crate::network::{Adaptation, Backbone, Network, in_batches};
use crate::tensor;
use crate::weights::Weights;

/// It holds all of its weights, pretrained ones too, and predicts on the CPU.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trained {
    network: Network,
    weights: Weights,
    /// ADDA's network for source rows.
    source_weights: Option<Weights>,
    /// The features of the target's photos by their fingerprints, so that predicting them after the fit does
    /// not run the frozen layers again.
    #[serde(skip)]
    remembered: HashMap<u64, Array1<f32>>,
}

fn fingerprint(row: ArrayView1<f64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.iter().for_each(|value| hasher.write_u64(value.to_bits()));
    hasher.finish()
}

impl Trained {
    /// Takes the network's weights out of those that were trained. `encoded` is what the backbone made of `target`.
    pub fn new(
        network: Network,
        weights: &Weights,
        source_weights: Option<&Weights>,
        target: View,
        encoded: ArrayView2<f32>,
    ) -> Self {
        let mut remembered = HashMap::new();
        if let Backbone::Resnet(_) = network.backbone {
            let features =
                in_batches(encoded, 16, network.width(), |rows| network.infer(weights, rows, Domain::Target));
            remembered.extend(
                target.outer_iter().map(fingerprint).zip(features.outer_iter().map(|row| row.to_owned())),
            );
        }
        let keep =
            |weights: &Weights| weights.select(&network.parameters()).to_device(&burn_tensor::Device::flex());
        Self { network, weights: keep(weights), source_weights: source_weights.map(keep), remembered }
    }

    /// The features of one batch.
    fn features(&self, rows: View, domain: Domain) -> Array2<f32> {
        if domain == Domain::Target && !self.remembered.is_empty() {
            let recall = |row| self.remembered.get(&fingerprint(row)).map(Array1::view);
            if let Some(known) = rows.outer_iter().map(recall).collect::<Option<Vec<_>>>() {
                return ndarray::stack(ndarray::Axis(0), &known).expect("the rows have one width");
            }
        }
        let weights =
            self.source_weights.as_ref().filter(|_| domain == Domain::Source).unwrap_or(&self.weights);
        self.network.infer(weights, self.network.backbone.encode(weights, rows).view(), domain)
    }
}

impl Fitted for Trained {
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        let features = |rows: View| self.features(rows, domain);
        in_batches(rows, self.network.backbone.batch(), self.network.width(), features).mapv(f64::from)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        let logits = |rows: View| {
            let features = tensor::from_array(self.features(rows, domain).view(), &self.weights.device());
            tensor::to_array(&self.network.classifier().logits(&self.weights, &features))
        };
        let mut scores =
            in_batches(rows, self.network.backbone.batch(), self.network.classes, logits).mapv(f64::from);
        rows::for_each(&mut scores, |_, row| {
            simd::softmax(row);
        });
        scores
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        let network = self.network;
        require(
            network.backbone.columns() == features && network.classes == classes && network.is_sound(),
            "the network",
        )?;
        let parameters = network.parameters();
        require(
            self.source_weights.iter().chain([&self.weights]).all(|weights| weights.has(&parameters)),
            "a weight",
        )
    }

    fn describe(&self, _features: &[String], _classes: &[String]) -> Vec<String> {
        let backbone = match self.network.backbone {
            Backbone::Dense { columns, .. } => format!("{columns} features"),
            Backbone::Cnn(cnn) => format!("a 1-D CNN on windows of {} × {}", cnn.length, cnn.channels),
            Backbone::Resnet(resnet) => {
                format!("a ResNet with {} of its {} blocks tuned", resnet.tuned, resnet.block_count())
            }
        };
        let layer = match self.network.adaptation {
            Adaptation::Dense(width) => format!("a dense layer of {width}"),
            Adaptation::Capsules(digits) => format!("{digits} capsules"),
        };
        vec![format!("The network is {backbone}, {layer} and a classifier, as of the last epoch.")]
    }
}
