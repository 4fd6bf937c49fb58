//! How far a fit's predictions can be relied on, judged with no label from the target file.
//!
//! Sentences, JSON and plots all derive from this record. Its fields are part of the model file format.

use serde::{Deserialize, Serialize};

use crate::response::Task;

/// Whether to use the predictions as they are. Later ones are worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Use them, at about the expected accuracy.
    Good,
    /// Check some before relying on them.
    Check,
    /// Do not use them as they are.
    Poor,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Check => "check",
            Self::Poor => "poor",
        }
    }
}

/// One ground for the verdict, in plain sentences.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// The best verdict that it leaves possible.
    pub verdict: Verdict,
    pub finding: String,
    /// What to do next.
    pub advice: String,
}

/// An estimate, with a range that is meant to hold the truth four times in five.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassShare {
    pub class: String,
    pub source: f64,
    pub target: Estimate,
}

/// A feature's mean in each domain, in its own units. That of an indicator is the share of rows that have its level.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub feature: String,
    pub indicator: bool,
    pub source: f64,
    pub target: f64,
    /// The move in standard deviations, by which moves are ranked.
    pub deviations: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub task: Task,
    /// The worst that any of the reasons leaves possible.
    pub verdict: Verdict,
    /// At least one, the gravest first.
    pub reasons: Vec<Reason>,
    /// The accuracy from 0 to 1, or for values the root mean squared error.
    pub expected: Estimate,
    /// The share of predictions that differ from those of `unadapted`. Values differ if they are more than half
    /// of the expected error apart.
    pub changed: f64,
    /// One for each class, in the model's order. Empty for values.
    pub class_shares: Vec<ClassShare>,
    /// The features that moved most, the largest move first. Empty if none moved much.
    pub moved: Vec<Move>,
}
