//! The 1-NN evaluator, metrics, label-free scores and significance tests.

pub mod metrics;
