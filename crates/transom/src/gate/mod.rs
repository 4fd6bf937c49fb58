//! The one gate for all input: tables in; a schema, finite features and what is known of the labelled rows out.

mod admit;
mod bases;
pub(crate) mod cells;
mod choices;
pub(crate) mod empty;
mod encode;
mod label;
mod matching;
mod meaning;
mod outcomes;
mod response;
mod schema;
mod survey;
mod times;
mod training;
mod weights;
mod words;

pub(crate) use admit::{Admitted, admit};
pub(crate) use cells::Lookup;
pub use cells::column;
pub use choices::ColumnChoices;
pub(crate) use encode::{Encoder, Repairs};
pub(crate) use matching::Matching;
pub(crate) use response::number;
pub use schema::{Field, Role, Schema};
pub use times::Cycle;
pub use training::Training;
