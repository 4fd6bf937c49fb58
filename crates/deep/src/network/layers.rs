//! The layers that networks are made of. Each declares its parameters and applies them.

use std::cell::RefCell;

use transom_core::Domain;

use crate::ops::{self, Pooling, Statistics};
use crate::tensor::Tensor;
use crate::weights::{Parameter, Role, Start, Weights};

/// One trip of a batch through the feature extractor.
pub struct Pass<'a> {
    pub weights: &'a Weights,
    pub mode: Mode<'a>,
}

/// The statistics that a batch norm measured in training: its name, and each part's means and variances.
pub type Measured = RefCell<Vec<(String, Tensor)>>;

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// Each of the batch's equal `parts` is normalised by its own statistics, which go to `measured`.
    Train { parts: usize, measured: &'a Measured },
    /// Rows are normalised by the running statistics of this domain.
    Infer(Domain),
}

/// The name of a batch norm's running means and variances for one domain.
pub fn running(layer: &str, domain: Domain) -> String {
    format!("{layer}.{}", if domain == Domain::Source { "source" } else { "target" })
}

/// The parameters of a product with `inputs` terms, and of the batch norm after it.
pub fn normalized_parameters(layer: &str, inputs: usize, outputs: usize) -> [Parameter; 5] {
    [
        Parameter::new(layer, "weight", [inputs, outputs], Start::FanIn(inputs), Role::Extractor),
        Parameter::new(layer, "scale", [1, outputs], Start::Constant(1.0), Role::Extractor),
        Parameter::new(layer, "shift", [1, outputs], Start::Constant(0.0), Role::Extractor),
        Parameter::new(layer, "source", [2, outputs], Start::Constant(1.0), Role::Fixed),
        Parameter::new(layer, "target", [2, outputs], Start::Constant(1.0), Role::Fixed),
    ]
}

impl Pass<'_> {
    /// The batch norm of `layer`, ReLU and `pooling`.
    pub fn normalize(&self, layer: &str, maps: Tensor, pooling: Pooling) -> Tensor {
        let statistics = match self.mode {
            Mode::Train { parts, .. } => Statistics::Batch { parts },
            Mode::Infer(domain) => Statistics::Stored(&self.weights[&running(layer, domain)]),
        };
        let (scale, shift) = (self.weights.get(layer, "scale"), self.weights.get(layer, "shift"));
        let (maps, moments) = ops::normalize(maps, scale, shift, statistics, pooling);
        if let Mode::Train { measured, .. } = self.mode {
            measured.borrow_mut().push((layer.to_owned(), moments));
        }
        maps
    }
}

/// A classifier or a discriminator on the features.
#[derive(Debug, Clone, Copy)]
pub struct Head {
    pub name: &'static str,
    /// Whether a hidden layer as wide as the features comes first.
    pub hidden: bool,
    pub outputs: usize,
}

impl Head {
    pub fn parameters(self, width: usize) -> Vec<Parameter> {
        let layer = |(part, outputs): (&str, usize)| {
            [("weight", width), ("bias", 1)].map(|(name, rows)| {
                Parameter::new(
                    self.name,
                    &format!("{part}.{name}"),
                    [rows, outputs],
                    Start::FanIn(width),
                    Role::Head,
                )
            })
        };
        self.hidden
            .then_some(("hidden", width))
            .into_iter()
            .chain([("output", self.outputs)])
            .flat_map(layer)
            .collect()
    }

    pub fn logits(self, weights: &Weights, features: &Tensor) -> Tensor {
        let get = |part| weights.get(self.name, part);
        let mut rows = features.clone();
        if self.hidden {
            rows = ops::dense(rows, get("hidden.weight"), Some(get("hidden.bias")), true);
        }
        ops::dense(rows, get("output.weight"), Some(get("output.bias")), false)
    }
}
