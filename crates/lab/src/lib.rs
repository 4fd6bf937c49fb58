//! Experiments: grids, seeds, resuming and result tables.
//!
//! An [`Experiment`] file becomes a [`Plan`] of cells, one for each fit. Cells that can share work form a
//! [`Group`], which runs anywhere and gives plain [`Record`]s. A [`Store`] appends those to a folder, and knows
//! which groups are left. [`Results`] merges folders, and a [`Summary`] is what [`table::render`] prints.
//! A method from outside sees a task as a [`Handout`]: in a [`Trial`], or as the files that [`export`] writes.
//!
//! ```no_run
//! use std::path::Path;
//! use transom_lab::{Experiment, Plan, Shard, Store, Summary, catalog, table};
//!
//! let experiment = Experiment::read(Path::new("experiments/classic.toml"))?;
//! let plan = Plan::new(experiment, &catalog::data_folder(None)?)?;
//! let mut store = Store::open(Path::new("results/classic"), &plan, Shard::ALL)?;
//! for group in store.pending(&plan) {
//!     plan.run(&group, &transom::Context::default(), |record| store.append(record))?;
//! }
//! print!("{}", table::render(&Summary::new(&store.finish()?, None)?, table::Format::Terminal)?);
//! # Ok::<(), transom::Error>(())
//! ```

mod answers;
pub mod catalog;
mod checksum;
mod document;
mod experiment;
mod export;
mod handout;
mod inputs;
mod job;
mod judge;
mod lanes;
mod outside;
mod paths;
mod plan;
mod results;
mod runner;
mod store;
pub mod stored;
mod summary;
pub mod table;

use std::path::Path;

pub use experiment::{Estimator, Experiment};
pub use export::export;
pub use handout::Handout;
pub use outside::{Answer, Trial};
pub use plan::{Group, Plan};
pub use results::{Results, Row, is_file_of_run};
pub use store::Store;
pub use stored::{Outcome, Record, Selection, Shard};
pub use summary::{Outlook, Ranking, Score, Series, Summary};
use transom_core::Error;
use transom_io::csv_line;

fn to_csv(header: &[&str], rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> String {
    std::iter::once(csv_line(header)).chain(rows.into_iter().map(csv_line)).collect()
}

fn unreadable(path: &Path, error: std::io::Error) -> Error {
    Error::input(format!("cannot read {}: {error}", path.display()))
}
