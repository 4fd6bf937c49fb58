//! Runs the engine on its own threads, while the calling thread lets go of the GIL and waits for Ctrl-C.

use std::cell::Cell;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use transom::{Context, Error, Result};

/// How often a waiting thread looks for Ctrl-C.
const WATCH: Duration = Duration::from_millis(50);

pyo3::create_exception!(transom, Notice, PyUserWarning, "What the command line would print as a note.");

/// The exception for an error, with the command line's message.
pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Input(message) => PyValueError::new_err(message),
        Error::Failed(message) => PyRuntimeError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
    }
}

/// The result of `work` on so many `threads`. Notices that it leaves in the context become warnings.
///
/// Ctrl-C returns at once. The work is cancelled, and ends in the background at its next check.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    seed: u64,
    work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (cancel, (sender, mut receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let context = Context::new(seed).with_cancel(cancel.clone());
    let pool = Pool::take(threads.unwrap_or_else(default_threads)).map_err(raise)?;
    pool.threads.spawn(move || {
        // A panic drops the sender, which the caller notices. After Ctrl-C, nobody is left to receive.
        let _ = catch_unwind(AssertUnwindSafe(move || {
            let _ = sender.send((work(&context), context.take_notices()));
        }));
    });
    let (result, notices) = loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(WATCH)) {
            Ok(finished) => break finished,
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| cancel.store(true, Ordering::Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the engine crashed, which is a bug"));
            }
        }
    };
    IDLE.set(Some(pool));
    let value = result.map_err(raise)?;
    for notice in notices {
        py.import("warnings")?.call_method1("warn", (notice, py.get_type::<Notice>(), 3))?;
    }
    Ok(value)
}

/// One for each core, unless the process has been given a share: joblib, Dask and batch scripts set OpenMP's variable.
fn default_threads() -> usize {
    let limit = |name| std::env::var(name).ok()?.parse::<NonZero<usize>>().ok();
    limit("RAYON_NUM_THREADS").or_else(|| limit("OMP_NUM_THREADS")).map_or_else(cores, NonZero::get)
}

/// The cores that this process may use. Asking the system takes longer than predicting a row.
#[pyfunction]
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

thread_local! {
    /// Each Python thread has its own pool, so that a prediction never queues behind another thread's fit.
    static IDLE: Cell<Option<Pool>> = const { Cell::new(None) };
}

struct Pool {
    threads: rayon::ThreadPool,
    process: u32,
}

impl Pool {
    fn take(count: usize) -> Result<Self> {
        let process = std::process::id();
        match IDLE.take() {
            // A forked child has none of its parent's threads, so it must neither use nor wake them.
            Some(pool) if pool.process != process => std::mem::forget(pool),
            Some(pool) if pool.threads.current_num_threads() == count => return Ok(pool),
            _ => {}
        }
        Ok(Self { threads: transom::thread_pool(count)?, process })
    }
}
