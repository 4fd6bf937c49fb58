//! What a run keeps on disk. The field names are a stored format: see [`FORMAT`].

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use transom_core::assessment::{Assessment, Estimate, Reason, Verdict};
use transom_core::{Error, Result, Task, did_you_mean};

/// The version of the stored results. A new field with a default leaves it as it is.
pub const FORMAT: u32 = 2;

/// The release, and a fingerprint of the source that it was built from.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("TRANSOM_SOURCE"));

/// Everything that a run sets out to do: `run.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub format: u32,
    pub version: String,
    pub title: String,
    /// The name of the experiment file, without its folder.
    #[serde(default)]
    pub experiment: Option<String>,
    /// The method that the others are tested against.
    pub against: Option<String>,
    /// The SHA-256 of each data file, by its name in the experiment.
    pub checksums: BTreeMap<String, String>,
    pub tasks: Vec<TaskName>,
    pub entries: Vec<Entry>,
    pub shards: usize,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskName {
    pub name: String,
    /// The data set that it belongs to.
    pub data: String,
}

/// A method as the experiment lists it. Variants of one method have different labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub label: String,
    pub method: String,
    pub seeds: Vec<u64>,
    /// The grid's points, such as `dim=20 lambda=1`. With no grid there is one, which is empty.
    pub points: Vec<String>,
    pub selections: Vec<Selection>,
    pub published: Option<Published>,
    /// Whether it stands for no adaptation.
    #[serde(default)]
    pub baseline: bool,
    /// Whether it is a method from outside that the experiment file does not list.
    #[serde(default)]
    pub added: bool,
}

impl Design {
    /// Format 1 does not mark no adaptation, which was `1nn`, or `source-only` on photos.
    pub(crate) fn upgrade_format_1(&mut self) {
        self.entries
            .iter_mut()
            .for_each(|entry| entry.baseline = ["1nn", "source-only"].contains(&&*entry.method));
    }
}

impl Entry {
    /// A method under its own name, with no grid. Unless it is `seeded`, it takes only the first seed.
    pub(crate) fn plain(method: &str, seeds: &[u64], seeded: bool) -> Self {
        Self {
            label: method.to_owned(),
            method: method.to_owned(),
            seeds: seeds.iter().copied().take(if seeded { usize::MAX } else { 1 }).collect(),
            points: vec![String::new()],
            selections: vec![Selection::Fixed],
            published: None,
            baseline: false,
            added: false,
        }
    }

    /// Whether it gives one figure for each task, with no help from the target's labels.
    pub(crate) fn is_single(&self) -> bool {
        match self.selections[..] {
            [Selection::Fixed] => self.points.len() == 1,
            [selection] | [selection, Selection::Oracle] => selection.is_label_free_score(),
            _ => false,
        }
    }
}

/// Figures from the literature, in percent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub source: String,
    /// By task.
    pub accuracy: BTreeMap<String, f64>,
    /// A mean over all the experiment's tasks, where only that was reported.
    pub mean: Option<f64>,
}

/// One fit to be made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub task: String,
    pub label: String,
    /// An index into the entry's points.
    pub point: usize,
    pub seed: u64,
    /// The shard that makes it, from 1.
    pub shard: usize,
    /// A checksum of all that the result depends on: program, data, preprocessing, settings and seed.
    pub key: String,
}

/// A fit that was made: one line of `cells.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub key: String,
    pub task: String,
    pub method: String,
    pub seed: u64,
    /// Every setting as `name=value`, and the preprocessing that ran.
    pub settings: String,
    pub outcome: Outcome,
    pub notices: Vec<String>,
    /// The contents of [`Measures::file`], on their way to the folder. No log holds them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listing: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Measured(Measures),
    /// The error's message.
    Failed(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// `None` if the target has no labels.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    /// `None` for a file of predictions.
    pub fit_seconds: Option<f64>,
    /// A checksum of the predictions.
    pub predictions: String,
    pub validations: BTreeMap<Selection, Validation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessed>,
    /// The file with a prediction for each row, from the run's folder, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// What is kept of an [`Assessment`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assessed {
    pub task: Task,
    pub verdict: Verdict,
    pub reasons: Vec<Reason>,
    pub expected: Estimate,
    pub changed: f64,
}

impl From<Assessment> for Assessed {
    fn from(Assessment { task, verdict, reasons, expected, changed, .. }: Assessment) -> Self {
        Self { task, verdict, reasons, expected, changed }
    }
}

/// How well the target was predicted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Figures {
    Classes { accuracy: f64, macro_f1: f64 },
    Values { rmse: f64, mae: f64, r2: f64 },
}

impl Figures {
    pub fn task(self) -> Task {
        if let Self::Classes { .. } = self { Task::Classes } else { Task::Values }
    }

    /// What methods are compared by: the accuracy, or the RMSE.
    pub fn main(self) -> f64 {
        let (Self::Classes { accuracy: main, .. } | Self::Values { rmse: main, .. }) = self;
        main
    }
}

/// A main figure on a scale where higher is better, and on which tasks in different units can be compared.
pub(crate) fn merit(task: Task, main: f64) -> f64 {
    if task == Task::Classes { main } else { -main.max(f64::MIN_POSITIVE).ln() }
}

/// Accuracies and errors have no mean, rank or test in common.
pub(crate) fn one_kind(tasks: impl IntoIterator<Item = Task>) -> Result<Task> {
    let mut tasks = tasks.into_iter();
    let first = tasks.next().unwrap_or_default();
    if tasks.all(|task| task == first) {
        return Ok(first);
    }
    Err(Error::input(
        "some tasks predict classes and others values, which one table cannot compare; \
         run them apart with --tasks, or set 'task' in each data set",
    ))
}

/// A label-free score, and the time that it took.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub score: f64,
    pub seconds: f64,
}

impl Record {
    pub fn measures(&self) -> Option<&Measures> {
        if let Outcome::Measured(measures) = &self.outcome { Some(measures) } else { None }
    }
}

/// How a point of a grid is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// No choice: every point is reported.
    Fixed,
    Circular,
    ImportanceWeighted,
    /// By the target's labels.
    Oracle,
}

impl Selection {
    const ALL: [Self; 4] = [Self::Fixed, Self::Circular, Self::ImportanceWeighted, Self::Oracle];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Circular => "circular",
            Self::ImportanceWeighted => "importance-weighted",
            Self::Oracle => "oracle",
        }
    }

    pub fn is_label_free_score(self) -> bool {
        matches!(self, Self::Circular | Self::ImportanceWeighted)
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|selection| selection.name() == name).ok_or_else(|| {
            Error::input(format!(
                "unknown selection '{name}'; {}",
                did_you_mean(name, Self::ALL.map(Self::name))
            ))
        })
    }
}

/// One of several parts of a run, written `2/3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// The whole run.
    pub const ALL: Self = Self { number: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split_once('/')
            .and_then(|(number, count)| {
                Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
            })
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or_else(|| {
                Error::input(format!("a shard is I/N with I from 1 to N, as in 2/3, not '{text}'"))
            })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
