//! `transom rules`.

use std::path::PathBuf;

use serde_json::Value;
use transom::{Domain, Error, Model, Result, Table};
use transom_io::read_table;
use transom_report::{Attribution, Page, Rules, Surrogate, rules_page, surrogate_page};

use crate::console::Console;
use crate::inputs::LayoutArgs;
use crate::pages::PageArgs;

const EXAMPLES: &str = "\
Examples:
  transom adapt --source labelled.csv --target shifted.csv --save shifted.model
  transom rules shifted.model --data shifted.csv --report rules.html
  transom rules shifted.model --explain shifted.csv --row 12";

/// Print a model as a few rules in words, or explain one prediction
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file from `transom adapt --save`
    model: PathBuf,
    /// Find rules that give the model's predictions for the rows of this file. Without it, a fimr model's own are printed
    #[arg(long, value_name = "FILE")]
    data: Option<String>,
    /// Say which features pushed a row of this file to its answer, against the rows of this file or of --data
    #[arg(long, value_name = "FILE", requires = "row")]
    explain: Option<String>,
    /// The row to explain. The first row under the header is 1
    #[arg(long, value_name = "N", requires = "explain")]
    row: Option<usize>,
    /// Print the complete rules, or the complete explanation, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    layout: LayoutArgs,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let model_name = args.model.to_string_lossy();
    let files = [Some(&*model_name), args.data.as_deref(), args.explain.as_deref()];
    args.page.check([], &Vec::from_iter(files.into_iter().flatten()))?;
    let (model, context) = (Model::load(&args.model)?, console.context(0));
    let hint = args.layout.hint(model.schema().hint(Domain::Target));
    let [data, explained] =
        [&args.data, &args.explain].map(|file| file.as_ref().map(|file| read_table(file, &hint)));
    let (data, explained) = (data.transpose()?, explained.transpose()?);
    let form = |text: String, json: Value| if args.json { format!("{json:#}") } else { text };

    let explanation = explained.as_ref().zip(args.row).map(|(table, row)| {
        let found = Attribution::of(&model, table, row, data.as_ref().unwrap_or(table), &context)?;
        Ok::<_, Error>(form(found.text(), found.json()))
    });
    let mut text = explanation.transpose()?;
    if text.is_none() || args.page.wanted() {
        let mut show = |listing: String, page: &dyn Fn() -> Page, rows: Option<&Table>| {
            text.get_or_insert(listing);
            let files = [("Model", &*model_name)].into_iter().chain(rows.map(|rows| ("Data", &*rows.origin)));
            args.page.save(|| Ok(page().with_files(files)))
        };
        match (data.as_ref(), Rules::of(&model), explained.as_ref()) {
            (None, Ok(rules), _) => show(form(rules.text(), rules.json()), &|| rules_page(&rules), None)?,
            (Some(table), ..) | (_, _, Some(table)) => {
                let rules = Surrogate::fit(&model, table, &context)?;
                show(form(rules.text(), rules.json()), &|| surrogate_page(&rules), Some(table))?
            }
            (_, Err(error), _) => return Err(error.at(&model_name)),
        }
    }
    console.notices(context.take_notices());
    console.print(text.unwrap_or_default())
}
