//! A method from outside: files of predictions, or an estimator that the caller fits.

use std::path::{Path, PathBuf};

use transom_core::Result;

use super::file;
use crate::document::Document;
use crate::paths::file_name;
use crate::stored::Entry;

/// What stands for the name of such a method in stored results.
const METHOD: &str = "outside";

#[derive(Debug, Clone)]
pub(crate) struct Outsider {
    pub entry: Entry,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    Files(Files),
    Estimator(Estimator),
}

/// A file of predictions for each task, and perhaps for each seed.
#[derive(Debug, Clone)]
pub(crate) struct Files {
    /// A path with `{task}` and `{seed}` in it.
    pub pattern: String,
    /// The folder that the path starts from.
    pub beside: PathBuf,
    /// Where it was named, for messages.
    pub place: String,
}

/// A method that the caller fits itself, to a [`Handout`](crate::Handout).
#[derive(Debug, Clone)]
pub struct Estimator {
    /// What results give as its settings.
    pub description: String,
    /// A result is reused only while this stays the same.
    pub identity: String,
    /// Whether it runs with every seed, or only the first.
    pub seeded: bool,
}

impl Files {
    /// The file of one fit, as the experiment would name it.
    pub fn name(&self, task: &str, seed: u64) -> String {
        self.pattern.replace("{seed}", &seed.to_string()).replace("{task}", &file_name(task))
    }

    /// The same from the working folder, with any `:column` suffix.
    pub fn spec(&self, task: &str, seed: u64) -> String {
        self.beside.join(self.name(task, seed)).display().to_string()
    }
}

impl Outsider {
    pub(super) fn new(label: &str, origin: Origin, seeds: &[u64]) -> Self {
        let seeded = match &origin {
            Origin::Files(files) => files.pattern.contains("{seed}"),
            Origin::Estimator(estimator) => estimator.seeded,
        };
        Self { entry: Entry { label: label.to_owned(), ..Entry::plain(METHOD, seeds, seeded) }, origin }
    }

    /// The method of a `[[method]]` table that names `predictions`.
    pub(super) fn read(
        document: &Document,
        written: &file::Method,
        pattern: &file::Text,
        beside: &Path,
        seeds: &[u64],
    ) -> Result<Self> {
        let file::Method { set, grid, on, select, preprocess, .. } = written;
        if !(set.is_empty() && grid.is_empty() && on.is_empty() && select.is_none() && preprocess.is_none()) {
            let message = "files of predictions take no 'set', 'grid', 'select', 'preprocess' or 'on'";
            return Err(document.error(pattern, message));
        }
        if written.seeds.is_some() && !pattern.get_ref().contains("{seed}") {
            return Err(document.error(pattern, "with 'seeds', the path needs {seed} in it"));
        }
        let files = Files {
            pattern: pattern.get_ref().clone(),
            beside: beside.to_owned(),
            place: document.place(pattern),
        };
        Ok(Self::new(written.name.get_ref(), Origin::Files(files), seeds))
    }
}
