//! What a fit is given besides data and settings, and what it tells its caller.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use transom_linalg::random::{self, Rng};

use crate::{Error, Result};

/// How far a stage of work has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    pub stage: &'a str,
    pub done: usize,
    pub total: usize,
}

/// A quantity measured once per round or epoch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub name: String,
    pub values: Vec<f64>,
}

type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The seed, a progress callback and a cancel flag going in; notices and curves coming out.
#[derive(Default)]
pub struct Context {
    seed: u64,
    callback: Option<Callback>,
    cancel: Arc<AtomicBool>,
    notices: Mutex<Vec<String>>,
    curves: Mutex<Vec<Curve>>,
}

impl Context {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn with_progress(self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { callback: Some(Arc::new(callback)), ..self }
    }

    /// Work ends with [`Error::Cancelled`] soon after `flag` is set.
    pub fn with_cancel(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: flag, ..self }
    }

    /// A context for an inner fit: cancelled with this one, with no callback and its own notices and curves.
    pub fn inner(&self, seed: u64) -> Self {
        Self::new(seed).with_cancel(self.cancel.clone())
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The generator for one `stream` of this seed.
    pub fn rng(&self, stream: u64) -> Rng {
        random::rng(self.seed, stream)
    }

    /// Fails if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports progress, and fails if the work has been cancelled.
    pub fn progress(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if let Some(callback) = &self.callback {
            callback(Progress { stage, done, total });
        }
        self.check()
    }

    /// Tells the user something, once.
    pub fn notice(&self, text: impl Into<String>) {
        let (text, mut notices) = (text.into(), self.notices.lock().unwrap_or_else(PoisonError::into_inner));
        if !notices.contains(&text) {
            notices.push(text);
        }
    }

    /// Appends a value to the curve of that name.
    pub fn record(&self, name: &str, value: f64) {
        let mut curves = self.curves.lock().unwrap_or_else(PoisonError::into_inner);
        match curves.iter_mut().find(|curve| curve.name == name) {
            Some(curve) => curve.values.push(value),
            None => curves.push(Curve { name: name.to_owned(), values: vec![value] }),
        }
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn take_curves(&self) -> Vec<Curve> {
        std::mem::take(&mut self.curves.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
