//! Ctrl-C: work is asked to stop, and the process ends anyway if it does not do so promptly.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};
use std::time::Duration;

/// The shell's status for a process ended by Ctrl-C.
pub const STATUS: u8 = 130;
/// How long work may take to notice. One large factorisation, or a read from a pipe, may never do so.
const PATIENCE: Duration = Duration::from_secs(1);

/// The cancel flag of the command that is running, if one is.
static RUNNING: Mutex<Weak<AtomicBool>> = Mutex::new(Weak::new());

/// Lives as long as a command runs.
pub struct Watch(Arc<AtomicBool>);

impl Watch {
    pub fn start() -> Self {
        static HANDLER: Once = Once::new();
        // If the handler cannot be set, Ctrl-C ends the process in the usual way.
        HANDLER.call_once(|| drop(ctrlc::set_handler(on_interrupt)));
        let flag = Arc::default();
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&flag);
        Self(flag)
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

fn on_interrupt() {
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let Some(()) = running.upgrade().map(|flag| flag.store(true, Ordering::Relaxed)) else { return };
    std::thread::sleep(PATIENCE);
    if running.strong_count() > 0 {
        transom_io::discard_drafts();
        std::process::exit(STATUS.into());
    }
}
