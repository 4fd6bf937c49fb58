//! Results go to standard output; progress and notices go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use transom::{Context, Error, Progress, Result};

pub struct Console {
    /// Drawn only on a terminal.
    bar: ProgressBar,
    cancel: Arc<AtomicBool>,
    pipe_closed: AtomicBool,
}

impl Console {
    pub fn new(cancel: Arc<AtomicBool>) -> Self {
        let style = ProgressStyle::with_template("{msg:24!} {bar:30} {pos}/{len} {elapsed}");
        let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, cancel, pipe_closed: AtomicBool::new(false) }
    }

    /// A context that moves the progress bar and is cancelled by Ctrl-C.
    pub fn context(&self, seed: u64) -> Context {
        let (context, bar) = (Context::new(seed).with_cancel(self.cancel.clone()), self.bar.clone());
        if bar.is_hidden() {
            return context;
        }
        context.with_progress(move |Progress { stage, done, total }| {
            if bar.is_finished() {
                bar.reset();
            }
            if bar.message() != stage {
                bar.set_message(stage.to_owned());
            }
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        })
    }

    /// Standard output, for results that are written piece by piece.
    pub fn stdout(&self) -> impl Write + Send + '_ {
        Stdout(self)
    }

    /// Writes a result and a line end to standard output.
    pub fn print(&self, text: impl Display) -> Result<()> {
        let mut out = self.stdout();
        let written = out.write_all(printable(text).as_bytes()).and_then(|()| out.flush());
        written.map_err(|error| Error::failed(format!("cannot write to standard output: {error}")))
    }

    /// Writes a line to standard error.
    pub fn tell(&self, text: impl Display) {
        self.bar.finish_and_clear();
        // There is nowhere left to report that this failed.
        let _ = io::stderr().write_all(printable(text).as_bytes());
    }

    pub fn notices(&self, notices: impl IntoIterator<Item = impl Display>) {
        notices.into_iter().for_each(|notice| self.tell(format_args!("note: {notice}")));
    }

    /// Whether the reader of standard output has gone, which is no fault.
    pub fn pipe_closed(&self) -> bool {
        self.pipe_closed.load(Ordering::Relaxed)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The text and a line end, with nothing from a user's file that a terminal would take for a command.
fn printable(text: impl Display) -> String {
    format!("{text}\n").replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "\u{fffd}")
}

struct Stdout<'a>(&'a Console);

impl Stdout<'_> {
    fn watch<T>(&self, result: io::Result<T>) -> io::Result<T> {
        if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            self.0.pipe_closed.store(true, Ordering::Relaxed);
        }
        result
    }
}

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.bar.finish_and_clear();
        self.watch(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(io::stdout().flush())
    }
}
