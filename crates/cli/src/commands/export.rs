//! `transom export`: an experiment's tasks as files, for a method of your own.

use std::path::PathBuf;

use transom::Result;
use transom_lab::export;

use super::run::ExperimentArgs;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  transom export experiments/classic.toml --out inputs
  transom run experiments/classic.toml --outside 'mine=answers/{task}.csv'";

/// Write each task of an experiment as CSV files without the target's labels, for a method of your own
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    experiment: ExperimentArgs,
    /// The folder to write: a new one, or that of an earlier export
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let (experiment, data) = args.experiment.read()?;
    let count = export(experiment, &data, &args.out, &console.context(0))?;
    let tasks = if count == 1 { "the task is".to_owned() } else { format!("{count} tasks are") };
    console.tell(format_args!("{tasks} listed in {}", args.out.join("tasks.csv").display()));
    Ok(())
}
