//! The list of deep methods: the three papers' and their baselines. Each is an objective for the one training loop.

pub mod a_dada;
pub mod baselines;
mod declare;
pub mod mca;
pub mod sacnet;

use transom_core::Method;

pub static ALL: &[&Method] = &[
    &sacnet::SACNET,
    &a_dada::A_DADA,
    &mca::MCA,
    &baselines::SOURCE_ONLY,
    &baselines::DAN,
    &baselines::JAN,
    &baselines::DSAN,
    &baselines::DANN,
    &baselines::ADDA,
    &baselines::DEEP_CORAL,
];
