//! `transom predict`.

use std::path::{Path, PathBuf};

use serde_json::json;
use transom::{Domain, Labels, Model, Predictions, Result, Task};
use transom_io::read_chunks;
use transom_report::resemblance;

use crate::answers::AnswerArgs;
use crate::console::Console;
use crate::inputs::{KeepArgs, LayoutArgs};
use crate::outputs;

const EXAMPLES: &str = "\
A warning says if the rows no longer look like the target that the model was adapted to.

Examples:
  transom predict shifted.model new.csv
  transom predict shifted.model new.npz:X --out predictions.csv";

/// Predict new target rows with a saved model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file from `transom adapt --save`
    model: PathBuf,
    /// The rows, in any format that `adapt` reads. Text of any length is streamed
    file: String,
    /// Where to write the columns prediction and confidence, or prediction, lower and upper [default: -, standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add a column unusual, which is 1 for a row that is unlike any class
    #[arg(long)]
    mark_unusual: bool,
    /// Print as JSON whether the rows look like the target. The predictions then go only to --out
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    answers: AnswerArgs,
    #[command(flatten)]
    keep: KeepArgs,
    #[command(flatten)]
    layout: LayoutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check_json(args.json, args.out.as_deref())?;
    outputs::check(&args.out, &[&args.model.to_string_lossy(), &args.file])?;
    let (model, context) = (args.model()?, console.context(0));
    let mut feed = model.feed(&context).with_probabilities(args.answers.probabilities).watching();
    let (hint, mut rows) = (args.keep.hint(args.layout.hint(model.schema().hint(Domain::Target))), 0);
    let mut produce = |write: &mut dyn FnMut(&Predictions, &[Labels]) -> Result<()>| {
        read_chunks(&args.file, &hint, |chunk| {
            let mut predictions = feed.predict(&chunk)?;
            rows += predictions.rows();
            if !args.mark_unusual {
                predictions.unusual.clear();
            }
            write(&predictions, &args.keep.cells(&chunk)?)
        })
    };
    match args.out.as_deref().or((!args.json).then_some(Path::new("-"))) {
        Some(path) => outputs::write_predictions(
            path,
            &model,
            args.answers.coverage,
            &args.keep.columns,
            console,
            produce,
        )?,
        None => produce(&mut |_, _| Ok(()))?,
    }
    let found = feed.resemblance();
    drop(feed);

    let (notices, warning) = (context.take_notices(), found.as_ref().and_then(resemblance::warning));
    console.notices(&notices);
    warning.iter().for_each(|warning| console.tell(format_args!("warning: {warning}")));
    if !args.json {
        return Ok(());
    }
    let summary = json!({
        "method": model.method().name,
        "task": model.task(),
        "rows": rows,
        "assessment": found.as_ref().map(resemblance::json),
        "warnings": Vec::from_iter(notices.iter().chain(&warning)),
    });
    console.print(format_args!("{summary:#}"))
}

impl Args {
    /// The model, with the decision that was asked for. One that cannot give the columns asked for is refused.
    fn model(&self) -> Result<Model> {
        let mut model = Model::load(&self.model)?;
        self.answers.decision().map(|decision| model.decide(decision)).transpose()?;
        if self.answers.probabilities {
            model.require_task(Task::Classes).map_err(|error| error.at("--probabilities"))?;
        }
        if self.mark_unusual {
            model.require_summary().map_err(|error| error.at("--mark-unusual"))?;
        }
        Ok(model)
    }
}
