//! `transom rules`.

use std::path::PathBuf;

use transom::{Domain, Error, Model, Result};
use transom_io::read_chunks;
use transom_report::{Explanation, Rules, rules_page};

use crate::console::Console;
use crate::pages::PageArgs;

const EXAMPLES: &str = "\
Examples:
  transom adapt --source labelled.csv --target shifted.csv --method fimr --save rules.model
  transom rules rules.model --report rules.html
  transom rules rules.model --explain shifted.csv --row 12";

/// Print a fimr model's rules in words, or explain one prediction
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file from `transom adapt --method fimr --save`
    model: PathBuf,
    /// Explain a row of this file: the rules that fired, their contributions, and the deciding source row
    #[arg(long, value_name = "FILE", requires = "row")]
    explain: Option<String>,
    /// The row to explain. The first row under the header is 1
    #[arg(long, value_name = "N", requires = "explain")]
    row: Option<usize>,
    /// Print the complete rule base, or the complete explanation, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let model_name = args.model.to_string_lossy();
    args.page.check([], &Vec::from_iter([&*model_name].into_iter().chain(args.explain.as_deref())))?;
    let model = Model::load(&args.model)?;
    let rules = Rules::of(&model).map_err(|error| error.at(&model_name))?;
    let explained =
        args.explain.zip(args.row).map(|(file, row)| explain(&model, &rules, &file, row, console));
    let text = match (explained.transpose()?, args.json) {
        (Some(explanation), true) => format!("{:#}", explanation.json()),
        (Some(explanation), false) => explanation.text(),
        (None, true) => format!("{:#}", rules.json()),
        (None, false) => rules.text(),
    };
    args.page.save(|| Ok(rules_page(&rules)))?;
    console.print(text)
}

fn explain(model: &Model, rules: &Rules, file: &str, row: usize, console: &Console) -> Result<Explanation> {
    let context = console.context(0);
    // The piece that holds the row, or else the last, which knows the file's length.
    let mut piece = None;
    read_chunks(file, &model.schema().hint(Domain::Target), |chunk| {
        if row == 0 || chunk.rows_before < row {
            piece = Some(chunk);
        }
        context.check()
    })?;
    let piece = piece.ok_or_else(|| Error::input("there are no rows").at(file))?;
    let explanation = rules.explain(&piece, row, &context)?;
    console.notices(context.take_notices());
    Ok(explanation)
}
