//! The preprocessing steps by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, did_you_mean};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Blanks the columns that cannot carry over to the target, such as counters, and pulls in wild cells.
    Screen,
    /// Divides each row by the sum of its magnitudes.
    L1,
    /// Scales each row to unit length.
    L2,
    /// The square root of each value's magnitude, with its sign.
    Sqrt,
    /// Subtracts from each domain its own means.
    Center,
    /// Standardises each domain by its own means and deviations.
    Zscore,
    /// Standardises both domains by the source's.
    ZscoreSource,
    /// Centres each domain, and divides each column by √(its variance + the mean variance), so that
    /// rare features are not blown up.
    Damp,
    /// As `Damp`, by the source's statistics.
    DampSource,
    /// Keeps this many principal components of the pooled domains.
    Pca(usize),
    /// Turns windows with this many channels into statistics and the power in bands of frequency.
    Signal(usize),
}

const NAMED: [(&str, Step); 9] = [
    ("screen", Step::Screen),
    ("l1", Step::L1),
    ("l2", Step::L2),
    ("sqrt", Step::Sqrt),
    ("center", Step::Center),
    ("zscore", Step::Zscore),
    ("zscore-source", Step::ZscoreSource),
    ("damp", Step::Damp),
    ("damp-source", Step::DampSource),
];

impl Step {
    /// Reads steps with commas between. `none` stands for no step.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        text.split(',').map(str::trim).filter(|name| *name != "none").map(str::parse).collect()
    }

    /// The names of `steps`, or `none`.
    pub fn names(steps: &[Self]) -> Vec<String> {
        if steps.is_empty() { vec!["none".to_owned()] } else { steps.iter().map(Self::to_string).collect() }
    }

    /// The most columns that the step leaves of `columns`.
    pub fn width(self, columns: usize) -> usize {
        match self {
            Self::Pca(count) => count.min(columns),
            Self::Signal(channels) => transom_signal::summary_names(columns, channels.min(columns)).len(),
            _ => columns,
        }
    }

    /// Whether zeros stay zeros, so that sparse rows stay sparse.
    pub fn keeps_zeros(self) -> bool {
        matches!(self, Self::L1 | Self::L2 | Self::Sqrt)
    }
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let count = |text: &str, what: &str| {
            let count = text.parse::<u32>().ok().filter(|&count| count > 0).map(|count| count as usize);
            count.ok_or_else(|| Error::input(format!("'{name}' needs a number of {what}")))
        };
        match name.split_once(':') {
            Some(("pca", text)) => return count(text, "components, as in pca:50").map(Self::Pca),
            Some(("signal", text)) => return count(text, "channels, as in signal:1").map(Self::Signal),
            _ => {}
        }
        NAMED.iter().find(|(known, _)| *known == name).map(|&(_, step)| step).ok_or_else(|| {
            let hint = did_you_mean(
                name,
                NAMED.iter().map(|(known, _)| *known).chain(["pca:N", "signal:N", "none"]),
            );
            Error::input(format!("unknown preprocessing step '{name}'; {hint}"))
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pca(count) => write!(f, "pca:{count}"),
            Self::Signal(channels) => write!(f, "signal:{channels}"),
            _ => f.write_str(NAMED.iter().find(|(_, step)| step == self).map_or("", |(name, _)| name)),
        }
    }
}
