//! `transom report`: folders of results to one table.

use std::path::PathBuf;

use transom::{Error, Result};
use transom_lab::table::{Format, render};
use transom_lab::{Results, Summary};

use crate::console::Console;
use crate::pages::PageArgs;

const EXAMPLES: &str = "\
Examples:
  transom report results/classic --format latex --against jda
  transom report shard1 shard2 shard3 --results merged.csv";

/// Merge the results of runs or shards, and print their table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders that `transom run` wrote
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
    /// Write the merged rows, with the columns of results.csv
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
    /// Print what there is, even if a shard is missing or unfinished
    #[arg(long)]
    partial: bool,
}

#[derive(clap::Args)]
pub struct TableArgs {
    /// The table's format: terminal, csv, markdown or latex
    #[arg(long, default_value = "terminal")]
    format: Format,
    /// The method that the others are tested against [default: the experiment's, else no adaptation]
    #[arg(long, value_name = "METHOD")]
    against: Option<String>,
}

impl TableArgs {
    pub fn summarise(&self, results: &Results) -> Result<Summary> {
        Summary::new(results, self.against.as_deref())
    }

    pub fn print(&self, results: &Results, console: &Console) -> Result<()> {
        console.print(render(&self.summarise(results)?, self.format)?.trim_end())
    }
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    args.page.check(&args.results, &[])?;
    let results = Results::read(&args.folders)?;
    if let Some(path) = args.results.iter().chain(&args.page.report).find(|path| results.has_read(path)) {
        return Err(Error::input("it is an experiment, or data that the run has read; choose another name")
            .at(path.display()));
    }
    match results.missing() {
        Some(missing) if !args.partial => {
            return Err(Error::input(format!(
                "{missing}; run the rest, or print what there is with --partial"
            )));
        }
        missing => console.notices(missing),
    }
    if let Some(path) = &args.results {
        results.write_rows(path)?;
    }
    args.page.save(|| {
        let page = transom_report::experiment_page(&results, &args.table.summarise(&results)?);
        Ok(page.with_files(args.folders.iter().map(|folder| ("Results", folder.display()))))
    })?;
    args.table.print(&results, console)
}
