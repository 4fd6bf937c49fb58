//! An experiment file as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

pub type Text = Spanned<String>;

/// A table whose keys know their place.
pub type Map<T> = BTreeMap<Text, T>;

/// A table's items in the order of the file.
pub fn in_order<T>(map: &Map<T>) -> Vec<(&Text, &T)> {
    let mut items: Vec<_> = map.iter().collect();
    items.sort_by_key(|(key, _)| key.span().start);
    items
}

/// A value as it would be typed on the command line.
pub fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => transom_core::Value::Real(*number).to_string(),
        other => other.to_string(),
    }
}

/// The items of a list, or else the value alone.
pub fn one_or_many(value: &Value) -> Vec<String> {
    value.as_array().map_or_else(|| vec![spelled(value)], |items| items.iter().map(spelled).collect())
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
pub struct File {
    pub title: Option<String>,
    pub base: Option<Text>,
    pub tasks: Option<Spanned<Vec<String>>>,
    pub seeds: Option<Spanned<Vec<u64>>>,
    pub against: Option<Text>,
    pub baseline: Option<Text>,
    pub share: Option<bool>,
    pub assess: bool,
    pub save_predictions: bool,
    pub data: Map<Data>,
    pub method: Vec<Method>,
    pub published: Map<Published>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    /// Each is a file's name or a [`Domain`].
    #[serde(default)]
    pub domains: Map<Spanned<Value>>,
    /// The same, for one table that holds every domain.
    pub leave_one_out: Option<Spanned<Value>>,
    pub pairs: Option<Vec<Text>>,
    /// Each is `SOURCE-TARGET` or a [`Task`].
    pub tasks: Option<Vec<Spanned<Value>>>,
    pub label: Option<String>,
    pub task: Option<transom_core::Task>,
    /// The column that tells source domains apart.
    pub domain: Option<String>,
    pub weight: Option<String>,
    #[serde(default)]
    pub ignore: Vec<String>,
    pub transpose: Option<bool>,
    pub preprocess: Option<Spanned<Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a file's name, or a table with 'file' and 'rows'")]
pub struct Domain {
    pub file: String,
    /// A file with a label for each row.
    pub labels: Option<String>,
    #[serde(default)]
    pub rows: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "'SOURCE-TARGET', or a table with 'source' and 'target'")]
pub struct Task {
    pub name: Option<String>,
    pub source: Value,
    pub target: String,
    /// The domain whose rows are labelled target rows to learn from.
    pub target_train: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Method {
    pub name: Text,
    pub label: Option<Text>,
    /// For a method from outside, the path of its files.
    pub predictions: Option<Text>,
    #[serde(default)]
    pub set: Map<Value>,
    #[serde(default)]
    pub grid: Map<Value>,
    pub select: Option<Spanned<Value>>,
    pub preprocess: Option<Spanned<Value>>,
    pub seeds: Option<Spanned<Vec<u64>>>,
    pub published: Option<Text>,
    #[serde(default)]
    pub on: Map<Override>,
}

/// What differs for one method on one data set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    #[serde(default)]
    pub set: Map<Value>,
    pub preprocess: Option<Spanned<Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Published {
    pub source: String,
    #[serde(default)]
    pub accuracy: BTreeMap<String, f64>,
    pub mean: Option<f64>,
}
