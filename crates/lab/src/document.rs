//! A TOML file that knows the line of everything in it.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use transom_core::{Error, Result};

pub(crate) struct Document {
    name: String,
    text: String,
}

impl Document {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| crate::unreadable(path, error))?;
        Ok(Self::new(path.display().to_string(), text))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| explain(&error).at(self.line(error.span().map_or(0, |span| span.start))))
    }

    /// Reads a value that may take several shapes, once its shape is known.
    pub fn convert<T: DeserializeOwned>(&self, value: &Spanned<toml::Value>) -> Result<T> {
        value.get_ref().clone().try_into().map_err(|error| explain(&error).at(self.place(value)))
    }

    /// The file's name and the line of `item`.
    pub fn place<T>(&self, item: &Spanned<T>) -> String {
        self.line(item.span().start)
    }

    pub fn error<T>(&self, item: &Spanned<T>, message: impl Display) -> Error {
        Error::input(message.to_string()).at(self.place(item))
    }

    fn line(&self, offset: usize) -> String {
        let breaks = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("{}, line {}", self.name, breaks + 1)
    }
}

fn explain(error: &toml::de::Error) -> Error {
    Error::input(error.message().trim().replace('`', "'"))
}
