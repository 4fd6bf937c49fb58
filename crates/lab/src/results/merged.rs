//! Stored results, read back and merged.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use transom_core::{Error, Result};

use crate::stored::{Cell, Design, Entry, FORMAT, Record};
use crate::{Experiment, Plan, Shard, checksum, unreadable};

pub(crate) const DESIGN: &str = "run.json";
pub(crate) const ROWS: &str = "results.csv";
/// How the name of every log starts.
pub(crate) const LOG: &str = "cells";

fn is_log(name: &str) -> bool {
    name.starts_with(LOG) && name.ends_with(".jsonl")
}

/// Whether a run keeps its design, its logs or its table under this path.
pub fn is_file_of_run(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ([DESIGN, ROWS].contains(&&*name) || is_log(&name))
        && path.parent().is_some_and(|folder| read_design(folder).is_ok())
}

/// A run's design, and the records that it has so far.
#[derive(Debug, Clone)]
pub struct Results {
    pub(super) design: Design,
    records: HashMap<String, Record>,
}

impl Results {
    /// A plan's results before any fit.
    pub fn planned(plan: &Plan, shard: Shard) -> Self {
        Self { design: plan.design(shard.count), records: HashMap::new() }
    }

    /// Merges folders: shards of one run, or runs of different tasks or methods.
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let (first, others) =
            folders.split_first().ok_or_else(|| Error::input("no folder of results is named"))?;
        let mut results = Self { design: read_design(first)?, records: HashMap::new() };
        for folder in others {
            results.merge(read_design(folder)?).map_err(|error| error.at(folder.display()))?;
        }
        folders.iter().try_for_each(|folder| results.read_logs(folder))?;
        Ok(results)
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Whether this file is an experiment, or holds data that the run has read.
    pub fn has_read(&self, path: &Path) -> bool {
        let is_known = |checksum: String| self.design.checksums.values().any(|known| *known == checksum);
        path.is_file() && (checksum::of_file(path).is_ok_and(is_known) || Experiment::read(path).is_ok())
    }

    /// The design of a folder once a part of an experiment has run in it: the `planned` fits, and all others that it has.
    pub(crate) fn widen(folder: &Path, planned: Design) -> Result<Design> {
        let Self { mut design, records } = Self::read(&[folder.to_owned()])?;
        let renewed: HashSet<_> = planned.cells.iter().map(|cell| (&cell.task, &cell.label)).collect();
        design
            .cells
            .retain(|cell| records.contains_key(&cell.key) && !renewed.contains(&(&cell.task, &cell.label)));
        if design.cells.is_empty() {
            return Ok(planned);
        }
        let (labels, tasks): (HashSet<_>, HashSet<_>) =
            design.cells.iter().map(|cell| (cell.label.clone(), cell.task.clone())).unzip();
        // A method that runs again keeps its place in the table.
        let entry = |entry: Entry| match labels.contains(&entry.label) {
            true => Some(entry),
            false => planned.entries.iter().find(|own| own.label == entry.label).cloned(),
        };
        design.entries = design.entries.into_iter().filter_map(entry).collect();
        design.tasks.retain(|task| tasks.contains(&task.name) || planned.tasks.contains(task));
        design.shards = planned.shards;
        let mut all = Self { design, records };
        all.merge(planned).map(|()| all.design).map_err(|error| {
            Error::input(format!("{error}; run the whole experiment, or choose another folder"))
                .at(folder.display())
        })
    }

    /// The design of a folder once a whole experiment has run in it: the `planned` fits, and those of methods that were
    /// added from outside, on each task that is still the same. The experiment file could not bring those back.
    pub(crate) fn with_added(folder: &Path, planned: Design) -> Result<Design> {
        let mut old = read_design(folder)?;
        old.entries.retain(|entry| entry.added && planned.entries.iter().all(|own| own.label != entry.label));
        if old.entries.is_empty() {
            return Ok(planned);
        }
        let keys: HashSet<_> = planned.cells.iter().map(|cell| cell.key.clone()).collect();
        let same: HashSet<_> =
            old.cells.iter().filter(|cell| keys.contains(&cell.key)).map(|cell| cell.task.clone()).collect();
        let mut all = Self { design: planned, records: HashMap::new() };
        all.read_logs(folder)?;
        let is_added = |cell: &Cell| old.entries.iter().any(|entry| entry.label == cell.label);
        old.cells.retain(|cell| {
            is_added(cell) && same.contains(&cell.task) && all.records.contains_key(&cell.key)
        });
        old.entries.retain(|entry| old.cells.iter().any(|cell| cell.label == entry.label));
        all.design.entries.extend(old.entries);
        all.design.cells.extend(old.cells);
        Ok(all.design)
    }

    /// The same records under another design.
    pub(crate) fn under(&self, design: &Design) -> Self {
        Self { design: design.clone(), records: self.records.clone() }
    }

    /// The record of the cell with this key.
    pub fn record(&self, key: &str) -> Option<&Record> {
        self.records.get(key)
    }

    /// The cells that have been run, with their records.
    pub fn records(&self) -> impl Iterator<Item = (&Cell, &Record)> {
        self.design.cells.iter().filter_map(|cell| Some((cell, self.record(&cell.key)?)))
    }

    /// Names what has not been run, if there is any.
    pub fn missing(&self) -> Option<String> {
        let mut shards: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
        for cell in &self.design.cells {
            let (done, total) = shards.entry(cell.shard).or_default();
            *done += usize::from(self.records.contains_key(&cell.key));
            *total += 1;
        }
        let gaps = shards.iter().filter(|(_, (done, total))| done < total).map(|(number, (done, total))| {
            match (self.design.shards, done) {
                (1, _) => format!("the run is unfinished ({done} of {total} fits)"),
                (count, 0) => format!("shard {number}/{count} is missing"),
                (count, _) => format!("shard {number}/{count} is unfinished ({done} of {total} fits)"),
            }
        });
        Some(gaps.collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
    }

    /// Keeps a record, unless its cell has been measured already and it brings no file of predictions.
    pub(crate) fn add(&mut self, record: Record) {
        let has_file = record.measures().is_some_and(|measures| measures.file.is_some());
        if has_file || self.record(&record.key).and_then(Record::measures).is_none() {
            self.records.insert(record.key.clone(), record);
        }
    }

    /// A line that is cut off or damaged is no record, so its cell counts as not yet run.
    pub(crate) fn read_logs(&mut self, folder: &Path) -> Result<()> {
        let listed =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut logs: Vec<PathBuf> = listed.map_err(|error| unreadable(folder, error))?;
        logs.retain(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_log));
        logs.sort();
        for path in logs {
            let bytes = fs::read(&path).map_err(|error| unreadable(&path, error))?;
            let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
            lines.filter_map(|line| serde_json::from_slice(line).ok()).for_each(|record| self.add(record));
        }
        Ok(())
    }

    fn merge(&mut self, other: Design) -> Result<()> {
        let own = &mut self.design;
        let clash =
            |what: String| Err(Error::input(format!("these results do not go with the others: {what}")));
        if other.version != own.version {
            return clash(format!("they are from transom {}, not {}", other.version, own.version));
        }
        for (file, checksum) in other.checksums {
            if *own.checksums.entry(file.clone()).or_insert_with(|| checksum.clone()) != checksum {
                return clash(format!("{file} has other contents"));
            }
        }
        for task in other.tasks {
            if own.tasks.iter().all(|known| known.name != task.name) {
                own.tasks.push(task);
            }
        }
        for entry in other.entries {
            match own.entries.iter().find(|known| known.label == entry.label) {
                None => own.entries.push(entry),
                Some(known)
                    if (&known.seeds, &known.points, &known.selections)
                        == (&entry.seeds, &entry.points, &entry.selections) => {}
                Some(_) => return clash(format!("{} has other seeds, grid or selections", entry.label)),
            }
        }
        let name = |cell: &Cell| (cell.task.clone(), cell.label.clone(), cell.point, cell.seed);
        let keys: HashMap<_, String> = own.cells.iter().map(|cell| (name(cell), cell.key.clone())).collect();
        for cell in other.cells {
            match keys.get(&name(&cell)) {
                None => own.cells.push(cell),
                Some(key) if *key == cell.key => {}
                Some(_) => {
                    return clash(format!("{} on {} has other data or settings", cell.label, cell.task));
                }
            }
        }
        own.shards = own.shards.max(other.shards);
        Ok(())
    }
}

pub(crate) fn read_design(folder: &Path) -> Result<Design> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let path = folder.join(DESIGN);
    if !path.exists() {
        return Err(Error::input(format!(
            "{} is not a folder of results: it has no {DESIGN}",
            folder.display()
        )));
    }
    let bytes = fs::read(&path).map_err(|error| unreadable(&path, error))?;
    let damaged = |why: &dyn std::fmt::Display| Error::input(format!("{} is damaged: {why}", path.display()));
    let Header { format } = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if format > FORMAT {
        let message =
            format!("it has format {format}, and this release reads up to {FORMAT}; upgrade transom");
        return Err(Error::input(message).at(path.display()));
    }
    let mut design: Design = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if format == 1 {
        design.upgrade_format_1();
    }
    if design.tasks.is_empty()
        || design.entries.iter().any(|entry| entry.seeds.is_empty() || entry.points.is_empty())
    {
        return Err(damaged(&"it lacks tasks, seeds or grid points"));
    }
    Ok(design)
}
