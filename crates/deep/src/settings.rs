//! The settings that all deep methods have.

use transom_core::photo::DEFAULT_WEIGHTS;
use transom_core::{Range, Setting};

use crate::network::WIDEST;
use crate::tensor::DEVICES;

pub const LAMBDA: Setting =
    Setting::new("lambda", "1", Range::Real(0.0, 1e6), "Weight of the adaptation loss");
pub const WARMUP: Setting = Setting::new(
    "warmup",
    "auto",
    Range::Real(0.0, 1.0),
    "Share of training on the source alone; auto is 1/3 with SGD and 1/6 with Adam",
);
pub const TUNED: Setting =
    Setting::new("tuned", "0", Range::Count(0, 400), "Last blocks of the ResNet that are trained");

const COMMON: [Setting; 14] = [
    Setting::new(
        "backbone",
        "auto",
        Range::Choice(&["dense", "cnn", "resnet"]),
        "dense for tables, cnn for windows of a signal, resnet for photos",
    ),
    Setting::new(
        "layer",
        "auto",
        Range::Choice(&["dense", "capsules"]),
        "The adaptation layer; auto is capsules after the cnn",
    ),
    Setting::new(
        "width",
        "256",
        Range::Count(1, WIDEST),
        "Outputs of the adaptation layer; 16 make a capsule",
    ),
    Setting::new("channels", "1", Range::Count(1, 4096), "Values per instant in a window, for the cnn"),
    Setting::new(
        "weights",
        DEFAULT_WEIGHTS,
        Range::Text,
        "The ResNet: a hub name, a folder or a safetensors file",
    ),
    Setting::new(
        "statistics",
        "auto",
        Range::Choice(&["own", "pooled"]),
        "Batch norm by each domain's own statistics, or by those of both; auto is own for the cnn",
    ),
    Setting::new(
        "epochs",
        "auto",
        Range::Count(1, 1_000_000),
        "Passes over the source; auto makes about 1200 steps, 1000 of a cnn, or 200 of tuned blocks",
    ),
    Setting::new("batch", "32", Range::Count(2, 4096), "Rows of each domain in a step"),
    Setting::new(
        "optimizer",
        "auto",
        Range::Choice(&["sgd", "adam"]),
        "auto is Adam for the cnn and SGD otherwise",
    ),
    Setting::new(
        "rate",
        "auto",
        Range::Real(1e-9, 1e6),
        "Starting learning rate; auto is 0.04 for SGD and 0.001 for Adam",
    ),
    Setting::new(
        "pace",
        "0.1",
        Range::Real(0.0, 10.0),
        "Learning rate of the tuned blocks, as a share of rate",
    ),
    Setting::new(
        "decay",
        "auto",
        Range::Real(0.0, 1.0),
        "Weight decay; auto is 5e-4 for SGD and 1e-5 for Adam",
    ),
    Setting::new(
        "device",
        "cpu",
        Range::Choice(DEVICES),
        "Where to train; a GPU needs the cargo feature of its name",
    ),
    Setting::new(
        "checkpoint",
        "none",
        Range::Text,
        "A folder in which to save progress, and from which to resume",
    ),
];

/// The number of settings of a method that has `own` of its own.
pub const fn total(own: usize) -> usize {
    own + COMMON.len()
}

/// A method's `own` settings, and then the common ones.
pub const fn with_common<const TOTAL: usize>(own: &[Setting]) -> [Setting; TOTAL] {
    assert!(TOTAL == total(own.len()));
    let (mut all, mut index) = ([LAMBDA; TOTAL], 0);
    while index < TOTAL {
        all[index] = if index < own.len() { own[index] } else { COMMON[index - own.len()] };
        index += 1;
    }
    all
}
