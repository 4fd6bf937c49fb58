//! Runs a grid's small fits side by side, since one of them cannot keep every core busy.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use transom_core::{Result, Settings, Shape};

use crate::job::Job;

/// The most bytes that fits which run side by side may need together.
const MEMORY: f64 = (1u64 << 30) as f64;

/// Learns which settings can change without new shared work. Fits that differ only in those can overlap, and none
/// repeats another's factorisation.
#[derive(Default)]
pub(crate) struct Lanes<'a> {
    last: Option<&'a Job<'a>>,
    /// By the index of the variant.
    light: HashSet<(usize, &'a str)>,
}

impl<'a> Lanes<'a> {
    /// Takes note of a fit that ran alone.
    pub fn observe(&mut self, job: &'a Job<'a>, succeeded: bool, made_shared_work: bool) {
        if let Some(last) = self.last.filter(|last| last.is_sibling(job) && succeeded && !made_shared_work) {
            self.light.extend(differences(last.settings, job.settings).map(|name| (job.fit.variant, name)));
        }
        // Validation refits to domains that serve one fit at a time, and a deep method's generator is global.
        let validated = job.variant.entry.selections.iter().any(|selection| selection.is_label_free_score());
        self.last = (succeeded && !validated && !transom::is_deep(job.variant.method.name)).then_some(job);
    }

    /// The leading `jobs` that can overlap and the number of lanes for them, if there are two or more.
    pub fn batch(&self, jobs: &'a [Job<'a>], shape: Shape) -> Option<(&'a [Job<'a>], usize)> {
        let last = self.last?;
        let is_light = |job: &&Job| {
            let mut changed = differences(last.settings, job.settings);
            last.is_sibling(job) && changed.all(|name| self.light.contains(&(job.fit.variant, name)))
        };
        let batch = &jobs[..jobs.iter().take_while(is_light).count()];
        let bytes = batch
            .iter()
            .map(|job| (job.variant.method.memory)(shape, job.settings).unwrap_or(f64::INFINITY))
            .fold(1.0, f64::max);
        let lanes = rayon::current_num_threads().min(batch.len()).min((MEMORY / bytes) as usize);
        (lanes > 1).then_some((batch, lanes))
    }
}

fn differences<'a>(a: &'a Settings, b: &'a Settings) -> impl Iterator<Item = &'a str> {
    a.iter().zip(b.iter()).filter(|(a, b)| a != b).map(|((name, _), _)| name)
}

/// Does `work` on each item, and hands the results to `finished` on this thread as they come.
///
/// Each lane has its own share of the threads, so that no fit waits while its thread works on another.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    lanes: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
    mut finished: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let (next, threads) = (AtomicUsize::new(0), rayon::current_num_threads());
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for lane in 0..lanes {
            let pool = transom::thread_pool((threads + lane) / lanes)?;
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                let mut taken = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
                taken.all(|item| sender.send(pool.install(|| work(item))).is_ok())
            });
        }
        drop(sender);
        results.into_iter().try_for_each(|result| finished(result?))
    })
}
