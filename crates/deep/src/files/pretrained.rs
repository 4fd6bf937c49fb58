//! Reads a ResNet from a safetensors file with the names of torchvision and timm.

use burn_tensor::Device;
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors};
use transom_core::{Context, Error, Result};

use super::card::Card;
use super::hub;
use crate::network::resnet::{Layer, ResNet};
use crate::ops::EPSILON;
use crate::tensor::{self, Tensor};
use crate::weights::Weights;

/// The ResNet that `name` stands for, with its last `tuned` blocks ready to be tuned.
pub fn load(name: &str, tuned: usize, device: &Device, context: &Context) -> Result<(ResNet, Weights)> {
    let load = || {
        Card::of(name, context)?;
        let path = hub::locate(name, context)?;
        let bytes = std::fs::read(&path)
            .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        let file = SafeTensors::deserialize(&bytes)
            .map_err(|error| Error::input(format!("this is not a whole safetensors file ({error})")))?;
        let resnet = recognize(&file, tuned)?;
        let layers: Vec<Layer> = resnet.layers().collect();
        let parts: Vec<_> = layers.par_iter().map(|layer| read_layer(&file, layer, device)).collect();
        let mut weights = Weights::default();
        for (layer, parts) in layers.iter().zip(parts) {
            parts?
                .into_iter()
                .for_each(|(part, tensor)| weights.insert(&format!("{}.{part}", layer.name), tensor));
        }
        Ok((resnet, weights))
    };
    load().map_err(|error: Error| error.at(format_args!("weights '{name}'")))
}

fn not_a_resnet(reason: String) -> Error {
    Error::input(format!("this is not a plain ResNet as timm and torchvision save them: {reason}"))
}

fn recognize(file: &SafeTensors, tuned: usize) -> Result<ResNet> {
    let has = |name: &str| file.tensor(name).is_ok();
    let depth = |stage| (0..).take_while(|index| has(&format!("layer{stage}.{index}.conv1.weight"))).count();
    let width = file.tensor("conv1.weight").ok().and_then(|stem| stem.shape().first().copied()).unwrap_or(0);
    let resnet =
        ResNet { width, bottleneck: has("layer1.0.conv3.weight"), depths: [1, 2, 3, 4].map(depth), tuned: 0 };
    if !resnet.is_sound() {
        return Err(not_a_resnet("it lacks 'conv1' or one of 'layer1' to 'layer4'".into()));
    }
    // Variants such as SE-ResNet have every tensor of a plain one, and would give wrong features.
    let known: Vec<String> =
        resnet.layers().flat_map(|layer| [layer.name, layer.norm]).chain(["fc".into()]).collect();
    let is_known =
        |name: &&str| name.rsplit_once('.').is_some_and(|(layer, _)| known.iter().any(|k| k == layer));
    if let Some(name) = file.names().into_iter().filter(|name| !is_known(name)).min() {
        return Err(not_a_resnet(format!("it also has '{name}'")));
    }
    match resnet.block_count() {
        blocks if tuned > blocks => {
            Err(Error::input(format!("setting 'tuned' is {tuned}, but there are {blocks} blocks")))
        }
        _ => Ok(ResNet { tuned, ..resnet }),
    }
}

fn read(file: &SafeTensors, layer: &str, part: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let name = format!("{layer}.{part}");
    let tensor = file.tensor(&name).map_err(|_| not_a_resnet(format!("it lacks '{name}'")))?;
    if tensor.shape() != shape {
        return Err(not_a_resnet(format!("'{name}' has the shape {:?}, not {shape:?}", tensor.shape())));
    }
    if tensor.dtype() != Dtype::F32 {
        return Err(Error::input(format!(
            "'{name}' is stored as {}; save the weights as float32",
            tensor.dtype()
        )));
    }
    Ok(tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}

/// A convolution's weights in our order, with its batch norm turned into a gain and a bias.
fn read_layer(file: &SafeTensors, layer: &Layer, device: &Device) -> Result<Vec<(&'static str, Tensor)>> {
    let (inputs, outputs, taps) = (layer.inputs, layer.outputs, layer.window.taps());
    let norm = |part| read(file, &layer.norm, part, &[outputs]);
    let stored =
        read(file, &layer.name, "weight", &[outputs, inputs, layer.window.size[0], layer.window.size[1]])?;
    let (scale, shift, mean, variance) =
        (norm("weight")?, norm("bias")?, norm("running_mean")?, norm("running_var")?);
    let gain: Vec<f32> =
        scale.iter().zip(variance).map(|(scale, variance)| scale / (variance + EPSILON).sqrt()).collect();
    let bias: Vec<f32> = (0..outputs).map(|c| shift[c] - mean[c] * gain[c]).collect();
    let (mut weight, folded) =
        (vec![0.0; stored.len()], if layer.tuned { &vec![1.0; outputs] } else { &gain });
    // A few outputs at a time keep this transposition within the cache.
    for start in (0..outputs).step_by(16) {
        for (input, tap) in (0..inputs).flat_map(|input| (0..taps).map(move |tap| (input, tap))) {
            for c in start..outputs.min(start + 16) {
                weight[(tap * inputs + input) * outputs + c] =
                    stored[(c * inputs + input) * taps + tap] * folded[c];
            }
        }
    }
    if !weight.iter().chain(&bias).fold(true, |finite, value| finite & value.is_finite()) {
        return Err(Error::input(format!("'{}' holds NaN or infinity", layer.name)));
    }
    let parts = [("weight", weight), ("bias", bias)].into_iter().chain(layer.tuned.then_some(("gain", gain)));
    let to_tensor = |values: Vec<f32>| {
        let rows = values.len() / outputs;
        tensor::from_values(values, [rows, outputs], device)
    };
    Ok(parts.map(|(part, values)| (part, to_tensor(values))).collect())
}
