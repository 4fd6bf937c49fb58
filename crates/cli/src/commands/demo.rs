//! `transom demo`.

use std::fs;
use std::path::{Path, PathBuf};

use transom::{Accepts, Error, Method, Options, Outcome, Result, Step, Table};
use transom_io::{Hint, parse_text, write_atomic};
use transom_report::assessment;
use transom_report::layout::{columns, percent};

use crate::console::Console;

const SOURCE: (&str, &[u8]) = ("uci-digits.csv", include_bytes!("../../../../data/uci-digits.csv"));
const TARGET: (&str, &[u8]) = ("mnist-digits.csv", include_bytes!("../../../../data/mnist-digits.csv"));
/// A pair whose labels are values, which is written but not run.
const PENGUINS: [(&str, &[u8]); 2] = [
    ("penguins-adelie.csv", include_bytes!("../../../../data/penguins-adelie.csv")),
    ("penguins-gentoo.csv", include_bytes!("../../../../data/penguins-gentoo.csv")),
];

const INTRODUCTION: &str = "\
Source: 1000 labelled handwritten digits from the UCI collection, 8 x 8 pixels.
Target: 1000 digits from MNIST, written by other people and reduced to 8 x 8.
No method sees the target's labels. They only score it.";

const NEXT: &str = "\
To try your own data:   transom adapt --source labelled.csv --target shifted.csv --out predictions.csv
To get these two files: transom demo --write FOLDER";

/// Compare no adaptation with the methods on a bundled pair of digit sets
#[derive(clap::Args)]
pub struct Args {
    /// Write the pair to this folder as uci-digits.csv and mnist-digits.csv, with a pair of penguin tables for regression, and run nothing
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    match args.write {
        Some(folder) => write_pair(&folder, console),
        None => compare(console),
    }
}

fn write_pair(folder: &Path, console: &Console) -> Result<()> {
    let files = [SOURCE, TARGET, PENGUINS[0], PENGUINS[1]].map(|(name, bytes)| (folder.join(name), bytes));
    if let Some((path, _)) = files.iter().find(|(path, bytes)| fs::read(path).is_ok_and(|own| own != *bytes))
    {
        return Err(Error::input("another file has that name; choose another folder").at(path.display()));
    }
    fs::create_dir_all(folder).map_err(|error| Error::input(error.to_string()).at(folder.display()))?;
    files.iter().try_for_each(|(path, bytes)| write_atomic(path, bytes))?;
    let [(source, _), (target, _), ..] = files;
    console.print(format_args!("transom adapt --source {} --target {}", source.display(), target.display()))
}

fn compare(console: &Console) -> Result<()> {
    console.print(format_args!("{INTRODUCTION}\n"))?;
    let read = |(name, bytes): (&str, &[u8])| {
        Ok(Table { origin: name.into(), ..parse_text(bytes, &Hint::default())? })
    };
    let (source, target): (Result<Table>, Result<Table>) = (read(SOURCE), read(TARGET));
    let (source, target, context) = (source?, target?, console.context(0));
    let is_baseline = |method: &Method| method.name == transom::baseline().name;
    let fits = |method: &Method| method.suits(&[Accepts::Classes]) && !transom::is_deep(method.name);
    let adapting = transom::methods().filter(|method| !is_baseline(method) && fits(method));
    let lineup: Vec<&Method> = std::iter::once(transom::baseline()).chain(adapting).collect();

    let mut outcomes = Vec::new();
    for (done, &method) in lineup.iter().enumerate() {
        context.progress(method.name, done, lineup.len())?;
        let assess = method.name == transom::default_method().name;
        let options = Options { assess, baseline: false, ..Options::new(method, &[])? };
        outcomes.push(transom::adapt(source.clone(), target.clone(), &options, &context.inner(0))?);
    }
    let mut rows = vec![["Method", "Preprocessing", "Accuracy", "Gain", "Seconds"].map(String::from)];
    rows.extend(outcomes.iter().map(|outcome| row(outcome, &outcomes[0])));
    console.print(columns(&rows, 2))?;

    for model in outcomes.iter().map(|outcome| &outcome.model) {
        let Some(judged) = model.assessment().map(assessment::text) else { continue };
        let (name, found) = (model.method().name, model.describe().join("\n  "));
        console.print(format_args!("\nWhat {name} found:\n  {found}\n\nWhat {name} says of its predictions, with no target label:\n{judged}"))?;
    }
    console.print(format_args!("\n{NEXT}"))
}

fn row(outcome: &Outcome, baseline: &Outcome) -> [String; 5] {
    let name = outcome.model.method().name;
    let [own, baseline] =
        [&outcome.scores, &baseline.scores].map(|scores| scores.as_ref().map_or(0.0, |s| s.accuracy));
    let gain = format!("{:+.1}", 100.0 * (own - baseline));
    let (name, gain) = match name {
        _ if name == transom::baseline().name => (format!("no adaptation ({name})"), String::new()),
        _ if name == transom::default_method().name => (format!("{name} (default)"), gain),
        _ => (name.to_owned(), gain),
    };
    let steps = Step::names(outcome.model.preprocessor().steps()).join(",");
    [name, steps, percent(own), gain, format!("{:.2}", outcome.fit_seconds)]
}
