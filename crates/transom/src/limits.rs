//! The largest input that is accepted, and the check that work fits in memory.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use transom_core::{Error, Result};

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 1 << 22;
/// The most rows in the two domains together. Row indices then fit in 32 bits.
pub const MAX_ROWS: usize = 1 << 31;
/// The most classes in the source.
pub const MAX_CLASSES: usize = 10_000;
/// The most distinct values in a text column that becomes indicators.
pub const MAX_LEVELS: usize = 100;

/// The environment variable that replaces the measured free memory with a number of GiB.
const MEMORY_VARIABLE: &str = "TRANSOM_MEMORY_GIB";
const GIB: f64 = (1u64 << 30) as f64;
/// Asking the system costs more than work this small.
const ALWAYS_FREE: f64 = GIB / 8.0;

/// Refuses `work` if it needs more `bytes` than are free.
pub(crate) fn require_memory(bytes: f64, work: impl FnOnce() -> String, remedy: &str) -> Result<()> {
    let free = match std::env::var(MEMORY_VARIABLE) {
        Ok(text) => {
            text.parse::<f64>().ok().filter(|gib| *gib > 0.0).map(|gib| gib * GIB).ok_or_else(|| {
                Error::input(format!("{MEMORY_VARIABLE} must be a positive number, not '{text}'"))
            })?
        }
        Err(_) if bytes <= ALWAYS_FREE => return Ok(()),
        Err(_) => free_memory().map_or(f64::INFINITY, |bytes| bytes as f64),
    };
    if bytes <= free {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} needs about {} of memory, but {} is free; {remedy} (or set {MEMORY_VARIABLE} to allow more)",
        work(),
        in_units(bytes),
        in_units(free)
    )))
}

/// The bytes that this process may still take, within its control group's limit.
fn free_memory() -> Option<u64> {
    let (mut system, pid) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let group = system.process(pid).and_then(|process| process.cgroup_limits());
    // A group's own figure for free memory counts cached files as used, though they give way.
    let in_group = group.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory()).filter(|&bytes| bytes > 0).map(|bytes| bytes.min(in_group))
}

fn in_units(bytes: f64) -> String {
    if bytes < GIB { format!("{:.1} MiB", 1024.0 * bytes / GIB) } else { format!("{:.1} GiB", bytes / GIB) }
}
