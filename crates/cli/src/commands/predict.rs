//! `transom predict`.

use std::path::PathBuf;

use transom::{Domain, Model, Result};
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
    /// Where to write the columns prediction and confidence; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check([&args.out], &[&args.model.to_string_lossy(), &args.file])?;
    let (model, context) = (Model::load(&args.model)?, console.context(0));
    outputs::write_predictions(&args.out, &model, console, |write| {
        let mut feed = model.feed(&context);
        read_chunks(&args.file, &model.schema().hint(Domain::Target), |chunk| write(&feed.predict(&chunk)?))
    })?;
    console.notices(context.take_notices());
    Ok(())
}
