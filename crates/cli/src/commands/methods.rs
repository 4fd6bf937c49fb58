//! `transom methods`.

use serde_json::Value;
use transom::{Method, Result, declaration};
use transom_core::Setting;
use transom_report::layout;

use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  transom methods
  transom methods jda
  transom methods --json";

/// List the methods, or show the settings of one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The method whose settings, defaults and ranges to show
    #[arg(value_name = "NAME")]
    method: Option<String>,
    /// Print JSON: an object for one method, or an array of all
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print the settings as Markdown
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    console.print(match args.method.as_deref().map(transom::method).transpose()? {
        Some(method) if args.json => format!("{:#}", declaration(method)),
        Some(method) if args.markdown => as_markdown(method, &[]),
        Some(method) => as_text(method),
        None if args.json => format!("{:#}", transom::methods().map(declaration).collect::<Value>()),
        None if args.markdown => reference(),
        None => list(),
    })
}

fn list() -> String {
    let rows: Vec<_> =
        transom::methods().map(|method| [method.name, method.summary].map(String::from)).collect();
    format!(
        "{}\n\nThe default is {}. `transom methods NAME` shows a method's settings.",
        layout::columns(&rows, 2),
        transom::default_method().name
    )
}

fn takes(method: &Method) -> String {
    let words = method.accepts.iter().map(|own| own.words()).collect::<Vec<_>>().join(", ");
    format!(
        "It takes: {words}.{}",
        if method.needs_labelled_target { " It needs labelled target rows." } else { "" }
    )
}

fn as_text(method: &Method) -> String {
    let describe = |setting: &Setting| {
        let Setting { name, default, range, help } = setting;
        format!("  {name} = {default}  ({range})\n      {help}")
    };
    let settings = match method.settings {
        [] => "It has no settings.".to_owned(),
        settings => {
            let lines: Vec<String> = settings.iter().map(describe).collect();
            format!("Settings and their defaults, for --set KEY=VALUE:\n{}", lines.join("\n"))
        }
    };
    format!("{} ({}): {}\n{}\n\n{settings}", method.name, method.title, method.summary, takes(method))
}

/// The page docs/settings.md. Deep methods share most settings, so each of those is explained once.
fn reference() -> String {
    let mut page = "# Settings\n\n\
        Change a setting with `--set KEY=VALUE`. A default of `auto` is chosen from the data.\n\
        `transom methods --markdown` prints this page."
        .to_owned();
    let mut explained = Vec::new();
    for method in transom::methods() {
        page += &format!("\n\n{}", as_markdown(method, &explained));
        if transom::is_deep(method.name) {
            explained.extend(method.settings);
        }
    }
    page
}

fn as_markdown(method: &Method, explained: &[&Setting]) -> String {
    let mut text = format!("## `{}`\n\n{}. {}", method.name, method.summary, takes(method));
    let (known, new): (Vec<&Setting>, Vec<_>) = method
        .settings
        .iter()
        .partition(|own| explained.iter().any(|other| (other.name, other.help) == (own.name, own.help)));
    if !known.is_empty() {
        let defaults: Vec<_> = known.iter().map(|own| format!("`{}` = {}", own.name, own.default)).collect();
        text += &format!("\n\nExplained above: {}.", defaults.join(", "));
    }
    if !new.is_empty() {
        text += "\n\n| Setting | Default | Values | Meaning |\n|---|---|---|---|";
    }
    for Setting { name, default, range, help } in new {
        text += &format!("\n| `{name}` | {default} | {range} | {} |", help.replace('|', "\\|"));
    }
    text
}
