//! `transom transform`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use transom::{Domain, Error, Model, Result};
use transom_io::{check_matrix_path, read_table, write_csv, write_matrix};

use crate::console::Console;
use crate::inputs::LayoutArgs;
use crate::outputs;

const EXAMPLES: &str = "\
Examples:
  transom transform shifted.model shifted.csv --out target.npy
  transom transform shifted.model labelled.csv --domain source --keep-labels --out source.csv";

/// Write rows in the space where a saved model has brought the domains together
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file from `transom adapt --save`
    model: PathBuf,
    /// The rows, in any format that `adapt` reads
    file: String,
    /// The .csv, .npy or .npz file to write; - prints CSV
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The domain that the rows come from; each has its own scaling
    #[arg(long, default_value = "target", value_parser = ["source", "target"])]
    domain: String,
    /// Write the file's labels too
    #[arg(long)]
    keep_labels: bool,
    #[command(flatten)]
    layout: LayoutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    check_matrix_path(&args.out, args.keep_labels)?;
    outputs::check([&args.out], &[&args.model.to_string_lossy(), &args.file])?;
    let (model, context) = (Model::load(&args.model)?, console.context(0));
    let domain = if args.domain == "source" { Domain::Source } else { Domain::Target };
    let table = read_table(&args.file, &args.layout.hint(model.schema().hint(domain)))?;
    let no_labels = || Error::input("there are no labels to keep").at(&table.origin);
    let labels =
        args.keep_labels.then(|| model.schema().labels_in(&table)?.ok_or_else(no_labels)).transpose()?;
    let mut rows = model.transform(&table, domain, &context)?;
    model.schema().empty_rows(&table)?.into_iter().for_each(|row| rows.row_mut(row).fill(f64::NAN));
    console.notices(context.take_notices());
    if !outputs::is_stdout(&args.out) {
        return write_matrix(&args.out, rows.view(), None, labels.as_ref());
    }
    let mut out = BufWriter::new(console.stdout());
    let written = write_csv(&mut out, rows.view(), None, labels.as_ref()).and_then(|()| out.flush());
    written.map_err(|error| Error::failed(format!("cannot write the rows: {error}")))
}
