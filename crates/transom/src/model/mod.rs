//! A fitted model with all that it needs to take new rows.

mod decision;
mod encoded;
mod feed;
mod file;
mod parts;
mod predictions;
mod scoring;
mod suggest;

pub use decision::Decision;
pub(crate) use decision::{Rule, source_shares};
pub use encoded::Encoded;
pub use feed::Feed;
pub use parts::Model;
pub(crate) use parts::Record;
pub use predictions::{Coverage, Predictions};
pub(crate) use scoring::{Place, blocks};
pub use suggest::Suggester;
