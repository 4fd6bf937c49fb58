//! All of this crate's input and output: pretrained weights, and checkpoints.

pub mod card;
pub mod checkpoint;
pub mod hub;
pub mod pretrained;
