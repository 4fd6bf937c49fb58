//! `transom predict`.

use std::path::PathBuf;

use transom::{Domain, Model, Result, Task};
use transom_io::read_chunks;

use crate::answers::AnswerArgs;
use crate::console::Console;
use crate::inputs::{KeepArgs, LayoutArgs};
use crate::outputs;

const EXAMPLES: &str = "\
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
    /// Where to write the columns prediction and confidence, or prediction, lower and upper; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    answers: AnswerArgs,
    #[command(flatten)]
    keep: KeepArgs,
    #[command(flatten)]
    layout: LayoutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check([&args.out], &[&args.model.to_string_lossy(), &args.file])?;
    let (mut model, context) = (Model::load(&args.model)?, console.context(0));
    args.answers.decision().map(|decision| model.decide(decision)).transpose()?;
    if args.answers.probabilities {
        model.require_task(Task::Classes).map_err(|error| error.at("--probabilities"))?;
    }
    outputs::write_predictions(
        &args.out,
        &model,
        args.answers.coverage,
        &args.keep.columns,
        console,
        |write| {
            let mut feed = model.feed(&context).with_probabilities(args.answers.probabilities);
            let hint = args.keep.hint(args.layout.hint(model.schema().hint(Domain::Target)));
            read_chunks(&args.file, &hint, |chunk| write(&feed.predict(&chunk)?, &args.keep.cells(&chunk)?))
        },
    )?;
    console.notices(context.take_notices());
    Ok(())
}
