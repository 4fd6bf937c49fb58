//! The largest input that is accepted, and the check that work fits in memory.

use std::fs;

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

/// The bytes that this process may still take, within its control group's limit and that of `ulimit -v`.
fn free_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let group = system.process(pid).and_then(|process| process.cgroup_limits());
    // A group's own figure for free memory counts cached files as used, though they give way.
    let in_group = group.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let read = |path: &str| fs::read_to_string(path).unwrap_or_default();
    let resident = system.process(pid).map_or(0, |process| process.memory());
    let in_limit = address_limit(&read("/proc/self/limits")).map(|limit| limit.saturating_sub(resident));
    let limits = [in_version_1_group(read), in_limit].into_iter().flatten().fold(in_group, u64::min);
    Some(system.available_memory()).filter(|&bytes| bytes > 0).map(|bytes| bytes.min(limits))
}

/// The number that follows `name` at the start of a line.
fn figure(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

fn address_limit(limits: &str) -> Option<u64> {
    figure(limits, "Max address space ")
}

/// What is left in a control group of version 1, as older clusters have. A container sees its own group at the top.
fn in_version_1_group(read: impl Fn(&str) -> String) -> Option<u64> {
    let groups = read("/proc/self/cgroup");
    let group = groups.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        controllers.split(',').any(|controller| controller == "memory").then_some(path)
    })?;
    [group, ""].into_iter().find_map(|path| {
        let figures = read(&format!("/sys/fs/cgroup/memory{path}/memory.stat"));
        Some(figure(&figures, "hierarchical_memory_limit ")?.saturating_sub(figure(&figures, "total_rss ")?))
    })
}

fn in_units(bytes: f64) -> String {
    if bytes < GIB { format!("{:.1} MiB", 1024.0 * bytes / GIB) } else { format!("{:.1} GiB", bytes / GIB) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_control_groups_and_ulimit_bound_the_memory() {
        for folder in ["/sys/fs/cgroup/memory/slurm/job_7", "/sys/fs/cgroup/memory"] {
            let read = |path: &str| match path.strip_prefix(folder) {
                Some("/memory.stat") => {
                    "rss 1\nhierarchical_memory_limit 900\ntotal_rss_huge 0\ntotal_rss 200\n".to_owned()
                }
                _ if path == "/proc/self/cgroup" => "5:cpu,cpuacct:/\n4:memory:/slurm/job_7\n".to_owned(),
                _ => String::new(),
            };
            assert_eq!(in_version_1_group(read), Some(700));
        }
        assert_eq!(in_version_1_group(|_| "0::/user.slice\n".to_owned()), None);
        assert_eq!(
            address_limit("Max open files  1024  4096  files\nMax address space  5000  unlimited  bytes\n"),
            Some(5000)
        );
        assert_eq!(address_limit("Max address space  unlimited  unlimited  bytes\n"), None);
    }
}
