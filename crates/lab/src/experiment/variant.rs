//! A method of an experiment, with its settings on each data set and at each point of its grid.

use toml::{Spanned, Value};
use transom_core::{Method, Result, Settings, did_you_mean};

use super::data::{DataSet, Steps, steps};
use super::file::{self, Map, in_order, one_or_many, spelled};
use crate::document::Document;
use crate::stored::{Entry, Selection};

const MOST_POINTS: usize = 10_000;

/// Setting names and values, as text.
type Pairs = Vec<(String, String)>;

#[derive(Debug, Clone)]
pub(crate) struct Variant {
    pub method: &'static Method,
    pub entry: Entry,
    /// One for each data set.
    pub setups: Vec<Setup>,
}

#[derive(Debug, Clone)]
pub(crate) struct Setup {
    pub preprocess: Steps,
    /// One for each point of the grid.
    pub settings: Vec<Settings>,
}

impl Variant {
    /// A method with its default settings and each data set's preprocessing.
    pub(super) fn plain(method: &'static Method, data: &[DataSet], seeds: &[u64]) -> Result<Self> {
        let entry = Entry::plain(method.name, seeds, method.seeded);
        let settings = vec![method.configure(&[])?];
        let setups =
            data.iter().map(|set| Setup { preprocess: set.preprocess.clone(), settings: settings.clone() });
        Ok(Self { method, entry, setups: setups.collect() })
    }

    pub(super) fn read(
        document: &Document,
        written: &file::Method,
        data: &[DataSet],
        seeds: &[u64],
    ) -> Result<Self> {
        let method = transom::method(written.name.get_ref())
            .map_err(|error| error.at(document.place(&written.name)))?;
        let mut variant = Self::plain(method, data, seeds)?;
        let entry = &mut variant.entry;
        let points = grid(document, method, written)?;
        entry.points = points.iter().map(|point| describe(point)).collect();
        if let Some(select) = &written.select {
            entry.selections = selections(document, select, points.len())?;
        }

        if let Some(name) = written.on.keys().find(|name| data.iter().all(|set| set.name != *name.get_ref()))
        {
            let hint = did_you_mean(name.get_ref(), data.iter().map(|set| set.name.as_str()));
            return Err(document.error(name, format!("unknown data set '{name}'; {hint}")));
        }
        for (set, setup) in data.iter().zip(&mut variant.setups) {
            let special = written.on.get(set.name.as_str());
            if let Some(value) = special.and_then(|on| on.preprocess.as_ref()).or(written.preprocess.as_ref())
            {
                setup.preprocess = steps(document, value)?;
            }
            let mut fixed = Pairs::new();
            for table in [Some(&written.set), special.map(|on| &on.set)].into_iter().flatten() {
                fixed.extend(settings(document, method, table, &written.grid)?);
            }
            let configure = |point: &Pairs| {
                let given: Vec<_> =
                    fixed.iter().chain(point).map(|(name, value)| (&**name, &**value)).collect();
                method.configure(&given)
            };
            setup.settings = points.iter().map(configure).collect::<Result<_>>()?;
        }
        Ok(variant)
    }
}

pub(super) fn read_seeds(document: &Document, written: &Spanned<Vec<u64>>) -> Result<Vec<u64>> {
    let mut seeds = written.get_ref().clone();
    seeds.sort_unstable();
    seeds.dedup();
    if seeds.is_empty() || seeds.len() < written.get_ref().len() {
        return Err(document.error(written, "'seeds' lists one or more different seeds, as in [0, 1, 2]"));
    }
    Ok(seeds)
}

fn describe(point: &[(String, String)]) -> String {
    point.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

/// Checks one value against the method's declaration.
fn setting(
    document: &Document,
    method: &Method,
    name: &file::Text,
    value: String,
) -> Result<(String, String)> {
    method.configure(&[(name.get_ref(), &value)]).map_err(|error| error.at(document.place(name)))?;
    Ok((name.get_ref().clone(), value))
}

fn settings(document: &Document, method: &Method, table: &Map<Value>, grid: &Map<Value>) -> Result<Pairs> {
    let check = |(name, value): (&file::Text, &Value)| {
        if grid.contains_key(name) {
            return Err(document.error(name, format!("'{name}' is in both 'set' and 'grid'")));
        }
        if value.is_array() {
            return Err(
                document.error(name, format!("'{name}' has a list of values, which belongs in 'grid'"))
            );
        }
        setting(document, method, name, spelled(value))
    };
    table.iter().map(check).collect()
}

/// Every combination of the grid's values. The first setting changes most slowly.
fn grid(document: &Document, method: &Method, written: &file::Method) -> Result<Vec<Pairs>> {
    let mut points = vec![Pairs::new()];
    for (name, values) in in_order(&written.grid) {
        let values = one_or_many(values);
        if points.len() * values.len() > MOST_POINTS {
            return Err(document.error(name, format!("a grid may have at most {MOST_POINTS} points")));
        }
        if values.is_empty() || (1..values.len()).any(|i| values[..i].contains(&values[i])) {
            return Err(
                document.error(name, format!("the grid needs one or more different values of '{name}'"))
            );
        }
        let axis: Pairs =
            values.into_iter().map(|value| setting(document, method, name, value)).collect::<Result<_>>()?;
        let extend = |point: &Pairs, pair: &(String, String)| point.iter().chain([pair]).cloned().collect();
        points = points.iter().flat_map(|point| axis.iter().map(move |pair| extend(point, pair))).collect();
    }
    Ok(points)
}

fn selections(document: &Document, select: &Spanned<Value>, points: usize) -> Result<Vec<Selection>> {
    let parsed: Result<Vec<Selection>> =
        one_or_many(select.get_ref()).iter().map(|name| name.parse()).collect();
    let mut selections = parsed.map_err(|error| error.at(document.place(select)))?;
    selections.sort();
    selections.dedup();
    match selections[..] {
        [] => Err(document.error(select, "'select' is empty")),
        [Selection::Fixed] => Ok(selections),
        _ if points < 2 => Err(document.error(select, "'select' needs a 'grid' with points to choose from")),
        _ => Ok(selections),
    }
}
