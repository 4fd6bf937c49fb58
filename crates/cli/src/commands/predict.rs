//! `transom predict`.

use std::path::PathBuf;

use transom::{Coverage, Domain, Model, Result};
use transom_io::read_chunks;

use crate::console::Console;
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
    /// For values: the share of them that the intervals are meant to hold
    #[arg(long, value_name = "SHARE", default_value_t)]
    coverage: Coverage,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check([&args.out], &[&args.model.to_string_lossy(), &args.file])?;
    let (model, context) = (Model::load(&args.model)?, console.context(0));
    outputs::write_predictions(&args.out, &model, args.coverage, console, |write| {
        let mut feed = model.feed(&context);
        read_chunks(&args.file, &model.schema().hint(Domain::Target), |chunk| write(&feed.predict(&chunk)?))
    })?;
    console.notices(context.take_notices());
    Ok(())
}
