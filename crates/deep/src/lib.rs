//! SACNet, A-DADA, MCA and their baselines, and ResNet features for every other method.
//!
//! A method is an objective for one training loop, on any of three backbones. burn does the differentiation and
//! reaches the GPUs; on a CPU the few heavy operations run on kernels of our own.

mod cpu;
mod files;
mod losses;
pub mod methods;
mod model;
mod network;
mod ops;
mod optimizer;
mod settings;
mod setup;
mod tensor;
#[cfg(test)]
mod testing;
mod train;
mod weights;

use transom_core::{Context, Error, Result, photo};
use transom_linalg::{Matrix, View};

pub use files::card::photo_crop;
pub use files::hub::locate as locate_weights;

/// What a pretrained ResNet's classifier would see of each photo: its last map, averaged.
///
/// `photos` are the rows of a table of photos. `weights` is a hub name, a folder or a safetensors file. `device` is `cpu`, `cuda` or `wgpu`.
pub fn resnet_features(photos: View, weights: &str, device: &str, context: &Context) -> Result<Matrix> {
    if photos.ncols() != photo::WIDTH {
        return Err(Error::input("ResNet features need a folder of photos"));
    }
    let (resnet, weights) = files::pretrained::load(weights, 0, &tensor::device(device)?, context)?;
    Ok(network::Backbone::Resnet(resnet).encode_all(&weights, photos, context)?.mapv(f64::from))
}
