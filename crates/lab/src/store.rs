//! The folder that a run writes to, and resumes from.

use std::collections::HashSet;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use transom_core::{Error, Result};
use transom_io::{check_folder, make_folder, write_failed};

use crate::results::{DESIGN, LOG, ROWS, read_design};
use crate::stored::{Design, Measures, Record, Shard};
use crate::{Group, Plan, Results};

/// `results.csv` is renewed no sooner than after this many times what the last renewal took.
const PATIENCE: u32 = 50;

/// Each shard appends to a log of its own, so that shards may run at once in one folder.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    shard: Shard,
    log: File,
    results: Results,
    /// What the folder's files describe: the plan, any methods that were added from outside, and after a part of an
    /// experiment also the fits of its other parts.
    whole: Design,
    next_renewal: Instant,
}

impl Store {
    pub fn open(folder: &Path, plan: &Plan, shard: Shard) -> Result<Self> {
        // Asked in this order because another shard may be starting: it writes the design first.
        let has_rows = folder.join(ROWS).exists();
        if folder.join(DESIGN).exists() {
            read_design(folder)?;
        } else if has_rows {
            let message =
                format!("{} has a {ROWS} that no run wrote; choose another folder", folder.display());
            return Err(Error::input(message));
        }
        check_folder(folder).and_then(|()| make_folder(folder))?;
        let suffix =
            if shard == Shard::ALL { String::new() } else { format!("-{}-of-{}", shard.number, shard.count) };
        let log = open_log(&folder.join(format!("{LOG}{suffix}.jsonl")))?;
        let results = Results::planned(plan, shard);
        let mut whole = results.design().clone();
        if folder.join(DESIGN).exists() {
            let extend = if plan.experiment.is_part { Results::widen } else { Results::with_added };
            whole = extend(folder, whole)?;
        }
        transom_io::write_atomic(folder.join(DESIGN), to_json(&whole)?)?;
        let mut store =
            Self { folder: folder.to_owned(), shard, log, results, whole, next_renewal: Instant::now() };
        store.gather()?;
        Ok(store)
    }

    /// This shard's groups, with the cells that have no result yet. A cell that failed is tried again, and so is one
    /// whose predictions are wanted and were not kept.
    pub fn pending(&self, plan: &Plan) -> Vec<Group> {
        let is_saved = |file: &String| self.folder.join(file).is_file();
        let is_whole =
            |own: &Measures| !plan.experiment.save_predictions || own.file.as_ref().is_some_and(is_saved);
        let mut seen = HashSet::new();
        let mut open = |cell: &usize| {
            let key = &plan.fits[*cell].key;
            !self.results.record(key).and_then(Record::measures).is_some_and(is_whole) && seen.insert(key)
        };
        let rest = |group: &Group| Group {
            task: group.task.clone(),
            cells: group.cells.iter().copied().filter(&mut open).collect(),
        };
        plan.groups(self.shard).map(rest).filter(|group| !group.cells.is_empty()).collect()
    }

    /// What has been measured so far.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Writes a record. Once this returns, killing the process does not lose it.
    pub fn append(&mut self, mut record: Record) -> Result<()> {
        if let Some((listing, file)) =
            record.listing.take().zip(record.measures().and_then(|own| own.file.as_ref()))
        {
            let path = self.folder.join(file);
            path.parent().into_iter().try_for_each(make_folder)?;
            transom_io::write_atomic(path, listing)?;
        }
        self.log.write_all(&to_json(&record)?).map_err(|error| write_failed(&self.folder, error))?;
        self.results.add(record);
        let start = Instant::now();
        if self.shard == Shard::ALL && start >= self.next_renewal {
            self.results.under(&self.whole).write_rows(&self.folder.join(ROWS))?;
            self.next_renewal = start + (start.elapsed() * PATIENCE).min(Duration::from_secs(60));
        }
        Ok(())
    }

    /// Brings `results.csv` up to date, and returns the results of every shard in the folder.
    pub fn finish(mut self) -> Result<Results> {
        self.gather()?;
        // Closing the log would leave it locked while a worker that was forked meanwhile lives.
        self.log.unlock().ok();
        Ok(self.results)
    }

    /// Reads every log and writes the rows. Shards take turns, so the last to finish writes them all.
    fn gather(&mut self) -> Result<()> {
        let path = self.folder.join(".lock");
        let turn = File::create(&path).map_err(|error| write_failed(&path, error))?;
        // Some cluster file systems have no locks. `transom report` reads the logs, and is right regardless.
        turn.lock().ok();
        self.results.read_logs(&self.folder)?;
        self.results.under(&self.whole).write_rows(&self.folder.join(ROWS))
    }
}

/// Opens a log for this process alone, and cuts off a line that a killed run left unfinished.
fn open_log(path: &Path) -> Result<File> {
    let failed = |error: io::Error| write_failed(path, error);
    let mut log = OpenOptions::new().read(true).append(true).create(true).open(path).map_err(failed)?;
    if let Err(TryLockError::WouldBlock) = log.try_lock() {
        return Err(Error::input(format!(
            "another run is writing {}; wait, or choose another folder",
            path.display()
        )));
    }
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes).map_err(failed)?;
    let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    if whole < bytes.len() {
        OpenOptions::new()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(whole as u64))
            .map_err(failed)?;
    }
    Ok(log)
}

/// One line.
fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)
        .map_err(|error| Error::failed(format!("cannot store a result: {error}")))?;
    line.push(b'\n');
    Ok(line)
}
