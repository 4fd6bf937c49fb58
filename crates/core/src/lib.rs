//! Domains, settings, the method contract, preprocessing and MMD weights.
//!
//! Nothing here reads a file or prints: progress and notices go to a [`Context`].

pub mod assessment;
mod context;
mod domains;
mod error;
mod labels;
mod method;
pub mod mmd;
pub mod photo;
pub mod preprocess;
mod principal;
mod response;
mod settings;
mod shared;
pub mod table;
pub mod typed;

pub use context::{Context, Curve, Progress};
pub use domains::{Domain, Domains, Feature, Shape};
pub use error::{Error, Result, did_you_mean};
pub use method::{Accepts, Algorithm, Fitted, Method, Stored, require};
pub use principal::Principal;
pub use response::{Response, Supervision, Task};
pub use settings::{Range, Setting, Settings, Value};
pub use shared::Work;
pub use table::Samples;
pub use typed::Given;
