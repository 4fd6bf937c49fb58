//! The deep methods through their declarations.

mod models;
mod photos;
mod real_data;
mod support;
mod training;
