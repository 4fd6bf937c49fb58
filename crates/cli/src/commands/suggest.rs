//! `transom suggest`.

use std::path::PathBuf;

use transom::{Domain, Model, Result, Suggester};
use transom_io::{read_chunks, write_atomic};

use crate::console::Console;
use crate::inputs::LayoutArgs;
use crate::outputs;

const EXAMPLES: &str = "\
It prints CSV with a column row, which counts from 1 without the header. The most useful row comes first.
Label those rows, and give them to `transom adapt --target-train`.

Examples:
  transom suggest shifted.model shifted.csv --count 20";

/// List the target rows that are most worth labelling next
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file from `transom adapt --save`
    model: PathBuf,
    /// The rows to choose from, in any format that `adapt` reads. Text of any length is streamed
    file: String,
    /// How many rows to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    count: usize,
    /// Where to write them; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Picks the sample to choose from in a long file
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    layout: LayoutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check([&args.out], &[&args.model.to_string_lossy(), &args.file])?;
    let (model, context) = (Model::load(&args.model)?, console.context(args.seed));
    let mut suggester = Suggester::new(&model, args.count, &context)?;
    read_chunks(&args.file, &args.layout.hint(model.schema().hint(Domain::Target)), |chunk| {
        suggester.take(&chunk)
    })?;
    let lines: String = suggester.finish().iter().map(|place| format!("\n{}", place + 1)).collect();
    console.notices(context.take_notices());
    match outputs::is_stdout(&args.out) {
        true => console.print(format_args!("row{lines}")),
        false => write_atomic(&args.out, format!("row{lines}\n")),
    }
}
