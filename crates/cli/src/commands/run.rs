//! `transom run`: an experiment file to a folder of results and a table.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use transom::{Error, Result};
use transom_lab::{Experiment, Group, Outcome, Plan, Results, Shard, Store, catalog};

use super::report::TableArgs;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  transom run experiments/classic.toml
  transom run experiments/classic.toml --methods jda,gfk --tasks C-A,coil20 --out results/try
  transom run experiments/classic.toml --outside 'mine=answers/{task}.csv' --save-predictions";

/// Notices shown after a run. The log holds them all.
const MOST_NOTICES: usize = 10;

/// Run an experiment file: tasks, methods, grids and seeds. A run that was stopped resumes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    experiment: ExperimentArgs,
    /// The folder for results [default: results/EXPERIMENT]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only these methods, and no adaptation. One that the file lacks runs with its default settings
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    methods: Vec<String>,
    /// Add a method of your own, from its files of predictions; repeat for more. {task} and {seed} in the path are filled in
    #[arg(long, value_name = "NAME=PATH")]
    outside: Vec<String>,
    /// Also assess each fit with no label of the target. A target that has none is always assessed
    #[arg(long)]
    assess: bool,
    /// Keep each fit's prediction for each row, in files that results.csv names
    #[arg(long)]
    save_predictions: bool,
    /// Only part I of N, counting from 1; `transom report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where deep methods train: cpu, or cuda or wgpu in a build with that feature
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(clap::Args)]
pub struct ExperimentArgs {
    /// The experiment, such as experiments/classic.toml
    #[arg(value_name = "EXPERIMENT.toml")]
    experiment: PathBuf,
    /// The folder of data [default: TRANSOM_DATA, else the user's cache folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Only these tasks or data sets
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    tasks: Vec<String>,
}

impl ExperimentArgs {
    /// The experiment, and the folder of its data.
    pub fn read(&self) -> Result<(Experiment, PathBuf)> {
        Ok((
            Experiment::read(&self.experiment)?.with_tasks(&self.tasks)?,
            catalog::data_folder(self.data.as_deref())?,
        ))
    }
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let (mut experiment, data) = args.experiment.read()?;
    for method in &args.outside {
        let malformed = || Error::input(format!("--outside takes NAME=PATH, not '{method}'"));
        let (label, pattern) = method.split_once('=').ok_or_else(malformed)?;
        experiment = experiment.with_files(label, pattern)?;
    }
    let experiment = experiment.with_methods(&args.methods)?.with_device(args.device.as_deref())?;
    let plan = Plan::new(
        experiment.with_assessments(args.assess).with_saved_predictions(args.save_predictions),
        &data,
    )?;
    let shard = args.shard.unwrap_or(Shard::ALL);
    let out = args.out.unwrap_or_else(|| {
        Path::new("results").join(args.experiment.experiment.file_stem().unwrap_or_default())
    });
    args.table.summarise(&Results::planned(&plan, shard))?;
    plan.check(shard)?;

    let mut store = Store::open(&out, &plan, shard)?;
    let fitted = fit_pending(&plan, shard, &mut store, console);
    let results = store.finish()?;
    if fitted == Err(Error::Cancelled) {
        console.tell(format_args!("finished fits are kept in {}; the same command resumes", out.display()));
    }
    fitted?;

    tell_notices(&results, console);
    let failures = tell_failures(&results, console);
    match results.missing() {
        None => args.table.print(&results, console)?,
        Some(_) => {
            console.tell(format_args!("shard {shard} is done; 'transom report DIR...' merges all the shards"))
        }
    }
    console.tell(format_args!("results are in {}", out.join("results.csv").display()));
    match failures {
        0 => Ok(()),
        count => Err(Error::failed(format!("{count} of the fits failed; the same command tries them again"))),
    }
}

fn fit_pending(plan: &Plan, shard: Shard, store: &mut Store, console: &Console) -> Result<()> {
    let size = |group: &Group| group.cells.len();
    let (pending, context) = (store.pending(plan), console.context(0));
    let total: usize = plan.groups(shard).map(size).sum();
    let mut done = total - pending.iter().map(size).sum::<usize>();
    let reused = store.results().records().filter(|(_, record)| record.measures().is_some()).count();
    if reused > 0 {
        console
            .notices([format!("{reused} fits are there from earlier runs, and {} are left", total - done)]);
    }
    for group in &pending {
        context.progress(&group.task, done, total)?;
        plan.run(group, &context, |record| {
            store.append(record)?;
            done += 1;
            context.progress(&group.task, done, total)
        })?;
    }
    Ok(())
}

fn tell_notices(results: &Results, console: &Console) {
    let mut seen = HashSet::new();
    let all =
        results.records().flat_map(|(cell, record)| record.notices.iter().map(move |notice| (cell, notice)));
    let mut distinct = all.filter(|(_, notice)| seen.insert(*notice));
    let shown = distinct.by_ref().take(MOST_NOTICES);
    console.notices(shown.map(|(cell, notice)| format!("{} on {}: {notice}", cell.label, cell.task)));
    console.notices(distinct.next().map(|_| "there are more notices in the folder's cells*.jsonl"));
}

/// Tells each distinct failure once, and returns how many fits failed.
fn tell_failures(results: &Results, console: &Console) -> usize {
    let mut failures: BTreeMap<_, usize> = BTreeMap::new();
    for (cell, record) in results.records() {
        if let Outcome::Failed(message) = &record.outcome {
            *failures.entry((&cell.label, &cell.task, message)).or_default() += 1;
        }
    }
    for (label, task, message) in failures.keys() {
        console.tell(format_args!("failed: {label} on {task}: {message}"));
    }
    failures.values().sum()
}
