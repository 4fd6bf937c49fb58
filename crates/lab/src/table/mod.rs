//! A summary as tables for the terminal, CSV, Markdown and LaTeX.

mod assessments;
mod formats;
mod notes;
mod numbers;
mod sheet;

use std::str::FromStr;

pub use sheet::{Figure, Heading, Sheet};
use transom_core::{Error, Result, did_you_mean};

use crate::Summary;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Terminal,
    Csv,
    Markdown,
    Latex,
}

const NAMED: [(&str, Format); 4] = [
    ("terminal", Format::Terminal),
    ("csv", Format::Csv),
    ("markdown", Format::Markdown),
    ("latex", Format::Latex),
];

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        NAMED.iter().find(|(known, _)| *known == name).map(|&(_, format)| format).ok_or_else(|| {
            Error::input(format!(
                "unknown format '{name}'; {}",
                did_you_mean(name, NAMED.map(|(known, _)| known))
            ))
        })
    }
}

/// The table of scores, that of any oracles, and that of any assessments. With no labelled target there is only the last.
pub fn sheets(summary: &Summary) -> Vec<Sheet> {
    sheet::scores(summary).into_iter().chain(assessments::sheet(summary)).collect()
}

/// The summary's tables as text.
pub fn render(summary: &Summary, format: Format) -> Result<String> {
    let draw = match format {
        Format::Csv => return Ok(formats::csv(summary)),
        Format::Terminal => formats::terminal,
        Format::Markdown => formats::markdown,
        Format::Latex => formats::latex,
    };
    Ok(sheets(summary).iter().map(draw).collect::<Vec<_>>().join("\n"))
}
