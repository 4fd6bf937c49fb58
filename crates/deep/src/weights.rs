//! A network's parameters, by name.

use std::collections::BTreeMap;
use std::ops::Index;

use burn_tensor::Device;
use rand::Rng as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use transom_linalg::random::Rng;

use crate::tensor::{self, Tensor};

/// What training does with a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// No gradient moves it.
    Fixed,
    /// Pretrained, and tuned slowly.
    Tuned,
    /// Part of the feature extractor, trained from scratch.
    Extractor,
    Head,
}

#[derive(Debug, Clone, Copy)]
pub enum Start {
    Pretrained,
    Constant(f32),
    /// Uniform within ±1/√n, for this many inputs.
    FanIn(usize),
}

/// The declaration of one parameter.
#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub shape: [usize; 2],
    pub start: Start,
    pub role: Role,
}

impl Parameter {
    pub fn new(layer: &str, part: &str, shape: [usize; 2], start: Start, role: Role) -> Self {
        Self { name: format!("{layer}.{part}"), shape, start, role }
    }
}

/// Clones share their values.
#[derive(Debug, Clone, Default)]
pub struct Weights(BTreeMap<String, Tensor>);

impl Weights {
    /// Adds starting values for those of `parameters` that are not pretrained.
    pub fn initialize(&mut self, parameters: &[Parameter], device: &Device, rng: &mut Rng) {
        for Parameter { name, shape, start, .. } in parameters {
            let count = shape[0] * shape[1];
            let values = match *start {
                Start::Pretrained => continue,
                Start::Constant(value) => vec![value; count],
                Start::FanIn(inputs) => {
                    (0..count).map(|_| rng.gen_range(-1.0..1.0) / (inputs as f32).sqrt()).collect()
                }
            };
            self.insert(name, tensor::from_values(values, *shape, device));
        }
    }

    /// Whether each of `parameters` is here with its shape.
    pub fn has(&self, parameters: &[Parameter]) -> bool {
        parameters
            .iter()
            .all(|wanted| self.0.get(&wanted.name).is_some_and(|found| found.dims() == wanted.shape))
    }

    pub fn is_finite(&self, parameters: &[Parameter]) -> bool {
        parameters
            .iter()
            .all(|wanted| tensor::values(&self[&wanted.name]).iter().all(|value| value.is_finite()))
    }

    pub fn get(&self, layer: &str, part: &str) -> Tensor {
        self[&format!("{layer}.{part}")].clone()
    }

    pub fn insert(&mut self, name: &str, tensor: Tensor) {
        self.0.insert(name.to_owned(), tensor);
    }

    pub fn remove(&mut self, name: &str) -> Option<Tensor> {
        self.0.remove(name)
    }

    pub fn device(&self) -> Device {
        self.0.values().next().map_or_else(Device::flex, |tensor| tensor.device().without_autodiff())
    }

    pub fn to_device(&self, device: &Device) -> Self {
        Self(self.0.iter().map(|(name, tensor)| (name.clone(), tensor.clone().to_device(device))).collect())
    }

    /// Those that are among `parameters`.
    pub fn select(&self, parameters: &[Parameter]) -> Self {
        Self(parameters.iter().map(|wanted| (wanted.name.clone(), self[&wanted.name].clone())).collect())
    }

    /// A copy in which gradients are recorded for `parameters`.
    pub fn tracking(&self, parameters: &[Parameter]) -> Self {
        let mut tracked = self.clone();
        for Parameter { name, .. } in parameters {
            tracked.insert(name, self[name].clone().autodiff().require_grad());
        }
        tracked
    }
}

impl Index<&str> for Weights {
    type Output = Tensor;

    fn index(&self, name: &str) -> &Tensor {
        self.0.get(name).unwrap_or_else(|| panic!("'{name}' is not declared"))
    }
}

/// A matrix in a model file or a checkpoint.
#[derive(Serialize, Deserialize)]
struct Stored {
    shape: [usize; 2],
    /// Little-endian single-precision numbers, row by row.
    #[serde(with = "serde_bytes")]
    values: Vec<u8>,
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, tensor)| {
            let values = tensor::values(tensor).into_iter().flat_map(f32::to_le_bytes).collect();
            (name, Stored { shape: tensor.dims(), values })
        }))
    }
}

/// The weights arrive on the CPU.
impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let restore = |(name, Stored { shape, values }): (String, Stored)| {
            let values: Vec<f32> = values.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            if values.is_empty() || shape[0].checked_mul(shape[1]) != Some(values.len()) {
                return Err(de::Error::custom(format!("'{name}' has the wrong number of values")));
            }
            Ok((name, tensor::from_values(values, shape, &Device::flex())))
        };
        BTreeMap::deserialize(deserializer)?.into_iter().map(restore).collect::<Result<_, _>>().map(Self)
    }
}
