//! The data sets of an experiment, and their tasks.

use std::path::{Path, PathBuf};

use toml::{Spanned, Value};
use transom::ColumnChoices;
use transom_core::preprocess::Step;
use transom_core::{Error, Result, did_you_mean};

use super::file::{self, Text, in_order, one_or_many};
use crate::document::Document;

/// Preprocessing steps, or `None` for each method's own default.
pub(crate) type Steps = Option<Vec<Step>>;

#[derive(Debug, Clone)]
pub(crate) struct DataSet {
    pub name: String,
    pub columns: ColumnChoices,
    /// Whether the samples of its text files and sheets are columns.
    pub transpose: Option<bool>,
    pub preprocess: Steps,
}

/// Rows of a file.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    /// The file, with any `:X,y` suffix.
    pub file: String,
    pub labels: Option<String>,
    /// A row is kept if each named column holds one of its values.
    pub filters: Vec<(String, Vec<String>)>,
    /// The folder of the experiment file that names it.
    pub beside: PathBuf,
    pub place: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Task {
    pub name: String,
    /// An index into the experiment's data sets.
    pub data: usize,
    pub sources: Vec<Part>,
    pub target: Part,
    /// Labelled rows of the target, to learn from.
    pub target_train: Option<Part>,
    /// Set if it leaves one domain of a table out, or stands for all the tasks that do.
    pub held_out: Option<HeldOut>,
    pub place: String,
}

/// How a task stands for one task for each domain of its table.
#[derive(Debug, Clone)]
pub(crate) struct HeldOut {
    pub column: String,
    /// The names of the tasks that were asked for, unless that is all.
    pub only: Option<Vec<String>>,
}

pub(super) fn steps(document: &Document, value: &Spanned<Value>) -> Result<Steps> {
    match one_or_many(value.get_ref()).join(",").as_str() {
        "default" => Ok(None),
        "" => Ok(Some(Vec::new())),
        list => Step::parse_list(list).map(Some).map_err(|error| error.at(document.place(value))),
    }
}

impl DataSet {
    pub(super) fn read(document: &Document, name: &Text, data: &file::Data) -> Result<Self> {
        let preprocess = data.preprocess.as_ref().map_or(Ok(None), |value| steps(document, value))?;
        Ok(Self {
            name: name.get_ref().clone(),
            columns: ColumnChoices {
                label: data.label.clone(),
                task: data.task,
                ignore: data.ignore.clone(),
                domain: data.domain.clone(),
                weight: data.weight.clone(),
            },
            transpose: data.transpose,
            preprocess,
        })
    }
}

/// The tasks of the data set with that `index`: all ordered pairs of its domains unless it names some.
pub(super) fn tasks(
    document: &Document,
    beside: &Path,
    (index, set): (usize, &Text),
    data: &file::Data,
) -> Result<Vec<Task>> {
    if let Some(table) = &data.leave_one_out {
        if !data.domains.is_empty() || data.pairs.is_some() || data.tasks.is_some() {
            return Err(
                document.error(table, "'leave_one_out' takes the place of 'domains', 'pairs' and 'tasks'")
            );
        }
        let no_column = || {
            document.error(table, "'leave_one_out' needs 'domain', the column that tells the domains apart")
        };
        let (column, target) = (data.domain.clone().ok_or_else(no_column)?, part(document, beside, table)?);
        return Ok(vec![Task {
            name: set.get_ref().clone(),
            data: index,
            sources: Vec::new(),
            target,
            target_train: None,
            held_out: Some(HeldOut { column, only: None }),
            place: document.place(table),
        }]);
    }
    let mut domains = Vec::new();
    for (name, value) in in_order(&data.domains) {
        domains.push((name, part(document, beside, value)?));
    }
    let domain = |name: &str| {
        domains.iter().find(|(known, _)| known.get_ref() == name).map(|(_, part)| part.clone()).ok_or_else(
            || {
                let hint = did_you_mean(name, domains.iter().map(|(known, _)| known.get_ref().as_str()));
                Error::input(format!("unknown domain '{name}'; {hint}"))
            },
        )
    };
    let task =
        |name: Option<String>, sources: &[String], target: &str, train: Option<&str>, place: String| {
            let parts = || {
                if sources.is_empty() || sources.iter().any(|source| source == target) {
                    return Err(Error::input(
                        "a task needs a source, and a target that is not among its sources",
                    ));
                }
                if train == Some(target) {
                    return Err(Error::input(
                        "the target's labels only score, so 'target_train' must name other rows",
                    ));
                }
                let sources = sources.iter().map(|source| domain(source)).collect::<Result<_>>()?;
                Ok((sources, domain(target)?, train.map(domain).transpose()?))
            };
            let name = name.unwrap_or_else(|| format!("{}-{target}", sources.join("+")));
            let (sources, target, target_train) = parts().map_err(|error| error.at(&place))?;
            Ok::<_, Error>(Task { name, data: index, sources, target, target_train, held_out: None, place })
        };

    let all: Vec<&Text> = domains.iter().map(|(name, _)| *name).collect();
    let paired = match (&data.pairs, &data.tasks) {
        (Some(names), _) => names.iter().collect(),
        (None, Some(_)) => Vec::new(),
        (None, None) => all.clone(),
    };
    let mut tasks = Vec::new();
    for (source, target) in ordered_pairs(&paired) {
        tasks.push(task(None, &[source.get_ref().clone()], target.get_ref(), None, document.place(source))?);
    }
    for value in data.tasks.iter().flatten() {
        let written = match value.get_ref().as_str() {
            Some(name) => named_pair(name, &all).map_err(|error| error.at(document.place(value)))?,
            None => document.convert(value)?,
        };
        tasks.push(task(
            written.name,
            &one_or_many(&written.source),
            &written.target,
            written.target_train.as_deref(),
            document.place(value),
        )?);
    }
    Ok(tasks)
}

fn part(document: &Document, beside: &Path, value: &Spanned<Value>) -> Result<Part> {
    let domain = match value.get_ref().as_str() {
        Some(name) => file::Domain { file: name.to_owned(), labels: None, rows: Default::default() },
        None => document.convert(value)?,
    };
    let filters = domain.rows.iter().map(|(column, values)| (column.clone(), one_or_many(values))).collect();
    Ok(Part {
        file: domain.file,
        labels: domain.labels,
        filters,
        beside: beside.to_owned(),
        place: document.place(value),
    })
}

fn ordered_pairs<'a>(names: &[&'a Text]) -> Vec<(&'a Text, &'a Text)> {
    let pairs = names.iter().flat_map(|&source| names.iter().map(move |&target| (source, target)));
    pairs.filter(|(source, target)| source != target).collect()
}

/// Finds `SOURCE-TARGET` among the pairs, since a domain's own name may hold a hyphen.
fn named_pair(name: &str, domains: &[&Text]) -> Result<file::Task> {
    let pairs = ordered_pairs(domains);
    let names: Vec<String> = pairs.iter().map(|(source, target)| format!("{source}-{target}")).collect();
    let Some(found) = names.iter().position(|known| known == name) else {
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        return Err(Error::input(format!("'{name}' is not a pair of this data set's domains; {hint}")));
    };
    let (source, target) = pairs[found];
    Ok(file::Task {
        name: None,
        source: Value::String(source.to_string()),
        target: target.to_string(),
        target_train: None,
    })
}
