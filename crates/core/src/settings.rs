//! A method's settings: declared once, then checked against the declaration.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, did_you_mean};

/// The values that a setting takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Range {
    /// A whole number between the bounds, both included.
    Count(usize, usize),
    /// A number between the bounds, both included.
    Real(f64, f64),
    Choice(&'static [&'static str]),
    /// Any text, such as a path.
    Text,
}

/// The declaration of one setting. A `default` of `auto` lets the method choose from the data.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub name: &'static str,
    pub default: &'static str,
    pub range: Range,
    pub help: &'static str,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Count(usize),
    Real(f64),
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(value) => value.fmt(f),
            Self::Real(value) if *value != 0.0 && !(1e-4..1e6).contains(&value.abs()) => {
                write!(f, "{value:e}")
            }
            Self::Real(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Count(low, high) => write!(f, "a whole number from {low} to {high}"),
            Self::Real(low, high) => write!(f, "a number from {} to {}", Value::Real(low), Value::Real(high)),
            Self::Choice(choices) => write!(f, "one of {}", choices.join(", ")),
            Self::Text => write!(f, "text"),
        }
    }
}

impl Setting {
    /// A declaration, which takes its name from its field in [`settings!`](crate::settings!).
    pub const fn new(default: &'static str, range: Range, help: &'static str) -> Self {
        Self { name: "", default, range, help }
    }

    /// The same setting with another default.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    pub fn parse(&self, text: &str) -> Result<Value> {
        let text = text.trim();
        let number = text.parse::<f64>().ok();
        let value = match self.range {
            _ if text == "auto" && self.default == "auto" => Some(Value::Text(text.to_owned())),
            Range::Count(low, high) => number
                .filter(|v| v.fract() == 0.0 && (low as f64..=high as f64).contains(v))
                .map(|v| Value::Count(v as usize)),
            Range::Real(low, high) => number.filter(|v| (low..=high).contains(v)).map(Value::Real),
            Range::Choice(choices) => choices.contains(&text).then(|| Value::Text(text.to_owned())),
            Range::Text => Some(Value::Text(text.to_owned())),
        };
        value.ok_or_else(|| {
            Error::input(format!("setting '{}' must be {}, not '{text}'", self.name, self.range))
        })
    }
}

/// Checked values for every setting of a method, in the order of their declaration.
///
/// This is the form that is stored and shown. A method reads it as its own [struct](crate::settings!).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    values: Vec<(String, Value)>,
    given: Vec<String>,
}

impl Settings {
    pub(crate) fn resolve(method: &str, declared: &[Setting], given: &[(&str, &str)]) -> Result<Self> {
        if let Some((name, _)) = given.iter().find(|(name, _)| declared.iter().all(|s| s.name != *name)) {
            let hint = did_you_mean(name, declared.iter().map(|setting| setting.name));
            return Err(Error::input(format!("method '{method}' has no setting '{name}'; {hint}")));
        }
        let mut settings = Self::default();
        for setting in declared {
            let mut value = setting.parse(setting.default)?;
            for (name, text) in given.iter().filter(|(name, _)| *name == setting.name) {
                value = setting.parse(text)?;
                settings.given.push((*name).to_owned());
            }
            settings.values.push((setting.name.to_owned(), value));
        }
        Ok(settings)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether the user set it, as opposed to its default applying.
    pub fn given(&self, name: &str) -> bool {
        self.given.iter().any(|given| given == name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// `name=value` pairs with spaces between.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let pairs: Vec<String> = self.iter().map(|(name, value)| format!("{name}={value}")).collect();
        f.write_str(&pairs.join(" "))
    }
}
