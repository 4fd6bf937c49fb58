//! The one error type.

use transom_linalg::FactorError;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data, a file or a setting is at fault. The message names the cause.
    #[error("{0}")]
    Input(String),
    /// The input was acceptable, but the work could not be done.
    #[error("{0}")]
    Failed(String),
    #[error("interrupted")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::Failed(message.into())
    }

    /// Puts `place`, such as a file's name, in front of the message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(message) => Self::Input(format!("{place}: {message}")),
            Self::Failed(message) => Self::Failed(format!("{place}: {message}")),
            Self::Cancelled => Self::Cancelled,
        }
    }
}

impl From<transom_signal::Unfit> for Error {
    fn from(error: transom_signal::Unfit) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<FactorError> for Error {
    fn from(error: FactorError) -> Self {
        Self::Input(format!("{error}; scale the features (preprocessing step zscore) or use milder settings"))
    }
}

/// The end of a message about an unknown `name`: the nearest known one, if one is near, and the choices.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let similarity = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let choices = match known.len() {
        0 => "there are none".to_owned(),
        1..=40 => format!("choose from {}", known.join(", ")),
        count => format!("choose from {} and {} more", known[..20].join(", "), count - 20),
    };
    match nearest.filter(|other| similarity(other) > 0.7) {
        Some(nearest) => format!("did you mean '{nearest}'? ({choices})"),
        None => choices,
    }
}
