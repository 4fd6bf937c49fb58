//! The `transom` command, as a library so that other fronts can offer it too.

mod answers;
mod commands;
mod console;
mod inputs;
mod interrupt;
mod outputs;
mod pages;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use transom::{Error, Result};

use commands::Command;
use console::Console;

const EXAMPLES: &str = "\
Examples:
  transom demo
  transom adapt --source labelled.csv --target shifted.csv --out predictions.csv --save shifted.model
  transom predict shifted.model new.csv
  transom methods jda

Exit status: 0 on success, 2 for bad input or usage, 130 after Ctrl-C, 1 otherwise.";

/// Transfer learning: predict labels in a shifted, unlabelled domain from a labelled one
#[derive(Parser)]
#[command(name = "transom", bin_name = "transom", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Runs the command line in `args`, of which the first is the program's name, and returns the exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            // A closed pipe is all that can go wrong here, and it ends quietly.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let watch = interrupt::Watch::start();
    let console = Console::new(watch.flag());
    let (status, error) = match in_pool(cli.threads, || cli.command.run(Cli::command, &console)) {
        Ok(()) => return 0,
        Err(_) if console.pipe_closed() => return 0,
        Err(error @ Error::Input(_)) => (2, error),
        Err(error @ Error::Failed(_)) => (1, error),
        Err(error @ Error::Cancelled) => (interrupt::STATUS, error),
    };
    console.tell(format_args!("error: {error}"));
    status
}

fn in_pool(threads: Option<u16>, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    transom::thread_pool(threads.unwrap_or(0).into())?.install(work)
}
