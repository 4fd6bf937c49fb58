//! What timm's `config.json` says about the weights beside it.

use serde::Deserialize;
use transom_core::{Context, Error, Result, photo};

use super::hub;
use crate::network::resnet::{DEVIATION, MEAN};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Card {
    architecture: Option<String>,
    /// Changes to the architecture, such as another activation.
    model_args: serde_json::Map<String, serde_json::Value>,
    pretrained_cfg: Inputs,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Inputs {
    crop_pct: Option<f64>,
    mean: Option<[f32; 3]>,
    std: Option<[f32; 3]>,
}

/// The share of a photo's shorter side that the ResNet of this name is meant to see.
pub fn photo_crop(weights: &str, context: &Context) -> Result<f64> {
    let card = Card::of(weights, context).map_err(|error| error.at(format_args!("weights '{weights}'")))?;
    Ok(card.pretrained_cfg.crop_pct.unwrap_or(photo::IMAGENET_CROP))
}

impl Card {
    /// Refuses weights for a network that is not built here. Weights with no card are taken for a plain ResNet's.
    pub fn of(weights: &str, context: &Context) -> Result<Self> {
        // These are known, so they need no look at the hub.
        if weights == photo::DEFAULT_WEIGHTS && !std::path::Path::new(weights).exists() {
            let pretrained_cfg = Inputs { crop_pct: Some(photo::DEFAULT_CROP), ..Inputs::default() };
            return Ok(Self { pretrained_cfg, ..Self::default() });
        }
        let Some(path) = hub::locate_config(weights, context)? else { return Ok(Self::default()) };
        let text = std::fs::read(&path).map_err(|error| Error::input(error.to_string()));
        text.and_then(|text| Self::parse(&text)).map_err(|error| error.at(path.display()))
    }

    fn parse(text: &[u8]) -> Result<Self> {
        let card: Self = serde_json::from_slice(text).map_err(|error| Error::input(error.to_string()))?;
        // Variants such as `resnetaa50` have the same tensors, and compute something else with them.
        let is_plain = |name: &&String| {
            let name = name.trim_start_matches("tv_").trim_start_matches("gluon_").trim_end_matches("_v1b");
            name.strip_prefix("resnet").is_some_and(|depth| depth.parse::<u32>().is_ok())
        };
        let differs = |own: Option<[f32; 3]>, usual: [f32; 3]| {
            own.is_some_and(|own| (0..3).any(|c| (own[c] - usual[c]).abs() > 1e-3))
        };
        let Inputs { crop_pct, mean, std } = card.pretrained_cfg;
        let fault = if let Some(name) = card.architecture.as_ref().filter(|name| !is_plain(name)) {
            format!("the architecture is {name}")
        } else if let Some(name) =
            card.model_args.keys().find(|name| !name.starts_with("drop_") && *name != "num_classes")
        {
            format!("the architecture is changed by '{name}'")
        } else if differs(mean, MEAN) || differs(std, DEVIATION) {
            "colours are not scaled as for ImageNet".to_owned()
        } else if crop_pct.is_some_and(|crop| !(0.1..=1.0).contains(&crop)) {
            "crop_pct is not from 0.1 to 1".to_owned()
        } else {
            return Ok(card);
        };
        Err(Error::input(format!(
            "{fault}, and only a plain ResNet is built, such as {}",
            photo::DEFAULT_WEIGHTS
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_crop_and_refuses_what_is_not_built() {
        let folder = tempfile::tempdir().unwrap();
        let crop = |config: &str| {
            std::fs::write(folder.path().join("config.json"), config).unwrap();
            photo_crop(folder.path().to_str().unwrap(), &Context::new(0)).map_err(|error| error.to_string())
        };
        assert_eq!(crop(r#"{"architecture": "resnet18", "pretrained_cfg": {"crop_pct": 0.9}}"#), Ok(0.9));
        assert_eq!(crop("{}"), Ok(photo::IMAGENET_CROP));
        for (config, cause) in [
            (r#"{"architecture": "resnetaa50"}"#, "resnetaa50"),
            (r#"{"architecture": "resnet50", "model_args": {"act_layer": "silu"}}"#, "'act_layer'"),
            (r#"{"pretrained_cfg": {"mean": [0.5, 0.5, 0.5]}}"#, "colours"),
            ("{", "config.json"),
        ] {
            assert!(crop(config).unwrap_err().contains(cause), "{config}");
        }
    }
}
