//! An experiment's data files: found, fingerprinted, read once, filtered and passed through the gate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};
use transom::{Labels, Problem, Table, Training, Truth};
use transom_core::{Error, Result, did_you_mean};
use transom_io::{Hint, files_of, read_labels, read_table, split_spec};

use crate::catalog::Catalog;
use crate::experiment::{DataSet, Part, Task};

use crate::{checksum, unreadable};

#[derive(Debug, Default)]
pub(crate) struct Inputs {
    /// By the folder of the experiment file, and the name that it gives.
    files: BTreeMap<(PathBuf, String), Found>,
    tables: Mutex<Vec<(String, Hint, Arc<Table>)>>,
}

#[derive(Debug)]
struct Found {
    /// The path with any `:X,y` suffix.
    spec: String,
    checksum: String,
}

/// A task that has passed the gate.
pub(crate) struct Admitted {
    pub problem: Problem,
    pub truth: Option<Truth>,
    /// The place of each of the target's rows in its file, from 0.
    pub places: Vec<usize>,
}

impl Inputs {
    pub fn find(tasks: &[Task], data: &Path) -> Result<Self> {
        let (mut inputs, mut absent) = (Self::default(), Vec::new());
        let parts =
            tasks.iter().flat_map(|task| task.sources.iter().chain([&task.target]).chain(&task.target_train));
        for (part, file) in
            parts.flat_map(|part| [&part.file].into_iter().chain(&part.labels).map(move |file| (part, file)))
        {
            let key = (part.beside.clone(), file.clone());
            if inputs.files.contains_key(&key) {
                continue;
            }
            let specs = [data, &part.beside].map(|folder| folder.join(file).display().to_string());
            let Some(spec) = specs.into_iter().find(|spec| !files_of(spec).is_empty()) else {
                absent.push((part, file));
                continue;
            };
            let path = split_spec(&spec).0;
            let checksum = checksum::of_input(&path, &files_of(&spec))
                .map_err(|error| unreadable(&path, error).at(&part.place))?;
            inputs.files.insert(key, Found { spec, checksum });
        }
        match absent.first() {
            None => Ok(inputs),
            Some(&(part, file)) => {
                let files: Vec<&String> = absent.iter().map(|&(_, file)| file).collect();
                let (name, remedy) = (split_spec(file).0, remedy(&files, data)?);
                let message =
                    format!("{} is not in {} or beside this file; {remedy}", name.display(), data.display());
                Err(Error::input(message).at(&part.place))
            }
        }
    }

    fn found(&self, part: &Part) -> &Found {
        &self.files[&(part.beside.clone(), part.file.clone())]
    }

    fn labels(&self, part: &Part) -> Option<&Found> {
        part.labels.as_ref().map(|file| &self.files[&(part.beside.clone(), file.clone())])
    }

    pub fn checksums(&self) -> BTreeMap<String, String> {
        self.files.iter().map(|((_, name), found)| (name.clone(), found.checksum.clone())).collect()
    }

    /// All that decides a task's rows and labels. Where the files lie is no part of it.
    pub fn identity(&self, task: &Task, set: &DataSet) -> Value {
        let file = |found: &Found| json!([found.checksum, split_spec(&found.spec).1]);
        let part = |part: &Part| json!([file(self.found(part)), self.labels(part).map(file), part.filters]);
        let (sources, train) =
            (Vec::from_iter(task.sources.iter().map(part)), task.target_train.as_ref().map(part));
        json!([sources, part(&task.target), train, format!("{:?}", set.columns), set.transpose])
    }

    pub fn admit(&self, task: &Task, set: &DataSet) -> Result<Admitted> {
        let (first, first_places) = self.rows(&task.sources[0], set, Hint::source())?;
        let (later, mut sources) = (Hint::target_of(&first), vec![first]);
        for part in &task.sources[1..] {
            sources.push(self.rows(part, set, Hint { domain: Hint::source().domain, ..later.clone() })?.0);
        }
        let (target, places) = self.rows(&task.target, set, later.clone())?;
        let dividing = dividing_columns(task).filter(|column| transom::column(&sources[0], column).is_ok());
        let mut choices = set.columns.clone();
        choices.label.take_if(|_| task.sources[0].labels.is_some());
        choices.ignore.extend(dividing.cloned());
        // In a file of arrays the domains are an array too, and no column.
        let array = choices.domain.take_if(|_| task.held_out.is_some() && sources[0].columns.is_empty());
        let domains = array.map(|name| self.column(&task.sources[0], set, &name)).transpose()?;
        let training = Training {
            target: task
                .target_train
                .as_ref()
                .map(|part| Ok::<_, Error>(self.rows(part, set, later)?.0))
                .transpose()?,
            domains: domains.map(|all| select(&all, &first_places)),
            ..sources.into()
        };
        let (problem, truth) = transom::admit(training, target, &choices)
            .map_err(|error| error.at(format!("{}: task {}", task.place, task.name)))?;
        Ok(Admitted { problem, truth, places })
    }

    /// The distinct values of a column among the part's rows, in order of first appearance.
    pub fn values(&self, part: &Part, set: &DataSet, name: &str) -> Result<Vec<String>> {
        Ok(select(&self.column(part, set, name)?, &self.rows(part, set, Hint::source())?.1).names)
    }

    /// A column of the part's whole file.
    fn column(&self, part: &Part, set: &DataSet, name: &str) -> Result<Labels> {
        let table = self.whole(part, set, Hint::source())?;
        column(&table, &self.found(part).spec, name).map_err(|error| error.at(&part.place))
    }

    /// The rows that pass the part's filters, and their places in the file.
    fn rows(&self, part: &Part, set: &DataSet, hint: Hint) -> Result<(Table, Vec<usize>)> {
        let table = self.whole(part, set, hint)?;
        if part.filters.is_empty() {
            return Ok((Table::clone(&table), (0..table.numbers.nrows()).collect()));
        }
        let kept =
            filter(&table, &self.found(part).spec, &part.filters).map_err(|error| error.at(&part.place))?;
        let labels = table.labels.as_ref().map(|labels| select(labels, &kept));
        Ok((Table { numbers: table.numbers.select(&kept), labels, ..Table::clone(&table) }, kept))
    }

    fn whole(&self, part: &Part, set: &DataSet, hint: Hint) -> Result<Arc<Table>> {
        let labels = self.labels(part).map(|found| found.spec.clone());
        let hint = Hint { labels, label: set.columns.label.clone(), transpose: set.transpose, ..hint };
        self.table(&self.found(part).spec, hint).map_err(|error| error.at(&part.place))
    }

    fn table(&self, spec: &str, hint: Hint) -> Result<Arc<Table>> {
        let tables = || self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., table)) = tables().iter().find(|(known, how, _)| known == spec && *how == hint) {
            return Ok(table.clone());
        }
        let table = Arc::new(read_table(spec, &hint)?);
        tables().push((spec.to_owned(), hint, table.clone()));
        Ok(table)
    }
}

fn select(labels: &Labels, rows: &[usize]) -> Labels {
    Labels::from_text(rows.iter().map(|&row| labels.get(row)))
}

/// How to come by absent files.
fn remedy(absent: &[&String], data: &Path) -> Result<String> {
    let catalog = Catalog::read(None)?;
    let sets =
        catalog.sets.iter().filter(|set| absent.iter().any(|file| Path::new(file).starts_with(&set.name)));
    let (pinned, manual): (Vec<_>, Vec<_>) = sets.partition(|set| set.manual.is_none());
    let names: Vec<&str> = pinned.iter().map(|set| set.name.as_str()).collect();
    let elsewhere = crate::catalog::data_folder(None).is_ok_and(|usual| usual != data);
    let option = if elsewhere { format!(" --data {}", data.display()) } else { String::new() };
    Ok(match (&names[..], &manual[..]) {
        ([], []) => "name its folder with --data".to_owned(),
        ([], [set, ..]) => format!("'transom data list' says how to get {}", set.name),
        _ => format!("get it with: transom data fetch {}{option}", names.join(" ")),
    })
}

/// Filtered columns with no value in both domains, such as the subject. They are neither labels nor features.
fn dividing_columns(task: &Task) -> impl Iterator<Item = &String> {
    let divides = |(column, wanted): &&(String, Vec<String>)| {
        let apart = |values: &[String]| {
            values.iter().all(|a| wanted.iter().all(|b| Labels::key(a) != Labels::key(b)))
        };
        task.sources
            .iter()
            .all(|part| part.filters.iter().any(|(name, values)| name == column && apart(values)))
    };
    task.target.filters.iter().filter(divides).map(|(column, _)| column)
}

/// The indices of the rows that pass every filter.
fn filter(table: &Table, spec: &str, filters: &[(String, Vec<String>)]) -> Result<Vec<usize>> {
    let mut kept: Vec<usize> = (0..table.numbers.nrows()).collect();
    for (name, values) in filters {
        let cells = column(table, spec, name)?;
        let code = |value: &String| {
            let exact = cells.names.iter().position(|known| known == value);
            exact
                .or_else(|| cells.names.iter().position(|known| Labels::key(known) == Labels::key(value)))
                .ok_or_else(|| {
                    let hint = did_you_mean(value, cells.names.iter().map(String::as_str));
                    Error::input(format!("no row has {name} = {value}; {hint}"))
                })
        };
        let wanted: Vec<usize> = values.iter().map(code).collect::<Result<_>>()?;
        kept.retain(|&row| cells.codes[row].is_some_and(|code| wanted.contains(&code)));
    }
    if kept.is_empty() { Err(Error::input("no row passes all the filters")) } else { Ok(kept) }
}

/// A table's column, or in a file of arrays the array of that name.
fn column(table: &Table, spec: &str, name: &str) -> Result<Labels> {
    if !table.columns.is_empty() {
        return transom::column(table, name);
    }
    let cells = read_labels(&split_spec(spec).0, name)?;
    match (cells.codes.len(), table.numbers.nrows()) {
        (count, rows) if count == rows => Ok(cells),
        (count, rows) => Err(Error::input(format!("'{name}' has {count} values, but there are {rows} rows"))),
    }
}
