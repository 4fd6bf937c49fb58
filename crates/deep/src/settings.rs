//! The settings that all deep methods have.

use transom_core::photo::DEFAULT_WEIGHTS;
use transom_core::typed::Field;
use transom_core::{Given, Range, Setting, Value, choices, settings};

use crate::network::WIDEST;
use crate::optimizer::Rule;
use crate::tensor::DEVICES;

pub const LAMBDA: Setting = Setting::new("1", Range::Real(0.0, 1e6), "Weight of the adaptation loss");

settings! {
    pub struct Training {
        warmup: Option<f64> = Setting::new(
            "auto",
            Range::Real(0.0, 1.0),
            "Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam",
        ),
        tuned: usize = Setting::new("0", Range::Count(0, 400), "Last blocks of the ResNet that are trained"),
        backbone: Option<BackboneKind> = Setting::new(
            "auto",
            BackboneKind::CHOICES,
            "dense for tables, cnn for windows of a signal, resnet for photos",
        ),
        layer: Option<Layer> =
            Setting::new("auto", Layer::CHOICES, "The adaptation layer; auto is capsules after the cnn"),
        width: usize = Setting::new(
            "256",
            Range::Count(1, WIDEST),
            "Outputs of the adaptation layer; 16 make a capsule",
        ),
        channels: Given<usize> =
            Setting::new("1", Range::Count(1, 4096), "Values per instant in a window, for the cnn"),
        weights: String = Setting::new(
            DEFAULT_WEIGHTS,
            Range::Text,
            "The ResNet: a hub name, a folder or a safetensors file",
        ),
        statistics: Option<Statistics> = Setting::new(
            "auto",
            Statistics::CHOICES,
            "Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn",
        ),
        epochs: Option<usize> = Setting::new(
            "auto",
            Range::Count(1, 1_000_000),
            "Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks",
        ),
        batch: usize = Setting::new("32", Range::Count(2, 4096), "Rows of each domain in a step"),
        optimizer: Option<Rule> =
            Setting::new("auto", Rule::CHOICES, "auto is Adam for the cnn and SGD otherwise"),
        rate: Option<f64> = Setting::new(
            "auto",
            Range::Real(1e-9, 1e6),
            "Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam",
        ),
        pace: f64 = Setting::new(
            "0.1",
            Range::Real(0.0, 10.0),
            "Learning rate of the tuned blocks, as a share of rate",
        ),
        decay: Option<f64> = Setting::new(
            "auto",
            Range::Real(0.0, 1.0),
            "Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam",
        ),
        device: DeviceName = Setting::new(
            "cpu",
            Range::Choice(DEVICES),
            "Where to train; a GPU needs the cargo feature of its name",
        ),
        checkpoint: String =
            Setting::new("none", Range::Text, "A folder in which to save progress, and from which to resume"),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BackboneKind {
    Dense,
    Cnn,
    Resnet,
}

choices!(BackboneKind { Dense = "dense", Cnn = "cnn", Resnet = "resnet" });

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Dense,
    Capsules,
}

choices!(Layer { Dense = "dense", Capsules = "capsules" });

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistics {
    Own,
    Pooled,
}

choices!(Statistics { Own = "own", Pooled = "pooled" });

/// One of [`DEVICES`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeviceName(pub String);

impl Field for DeviceName {
    const RANGE: Range = Range::Choice(DEVICES);

    fn read(value: &Value, given: bool) -> Option<Self> {
        String::read(value, given).map(Self)
    }
}
