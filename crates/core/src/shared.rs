//! Work that depends on the data and on few settings, kept so that several fits can share it.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Result;

/// The key of a piece of shared work. It holds every setting and seed that the work depends on.
pub trait Work: PartialEq + Any + Send + Sync {
    type Output: Any + Send + Sync;
    /// Work that does not depend on the labels outlives [`Domains::relabel`](crate::Domains::relabel).
    const USES_LABELS: bool = false;
}

#[derive(Debug)]
struct Piece {
    key: Box<dyn Any + Send + Sync>,
    uses_labels: bool,
    output: Arc<dyn Any + Send + Sync>,
}

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// The most recently used comes first.
    pieces: Mutex<Vec<Piece>>,
    made: AtomicUsize,
}

impl Cache {
    pub fn get<W: Work>(&self, key: W, make: impl FnOnce() -> Result<W::Output>) -> Result<Arc<W::Output>> {
        let same = |piece: &Piece| piece.key.downcast_ref() == Some(&key);
        let kept = self.pieces().iter().find(|piece| same(piece)).map(|piece| piece.output.clone());
        let kept = kept.and_then(|output| output.downcast().ok());
        self.made.fetch_add(usize::from(kept.is_none()), Ordering::Relaxed);
        // The lock is not held meanwhile: a waiting thread could be the one that `make` has handed work to.
        let output = kept.map_or_else(|| make().map(Arc::new), Ok)?;
        let mut pieces = self.pieces();
        pieces.retain(|piece| !same(piece));
        pieces.insert(0, Piece { key: Box::new(key), uses_labels: W::USES_LABELS, output: output.clone() });
        Ok(output)
    }

    fn pieces(&self) -> MutexGuard<'_, Vec<Piece>> {
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn made(&self) -> usize {
        self.made.load(Ordering::Relaxed)
    }

    pub fn keep_recent(&self, count: usize) {
        self.pieces().truncate(count);
    }

    pub fn forget_labels(&self) {
        self.pieces().retain(|piece| !piece.uses_labels);
    }
}
