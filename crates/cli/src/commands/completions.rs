//! `transom completions`.

use clap::builder::PossibleValuesParser;
use transom::Result;

use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  source <(transom completions bash)
  transom completions fish > ~/.config/fish/completions/transom.fish";

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: clap_complete::Shell,
}

/// `program` is the definition of the whole command line.
pub fn run(args: Args, program: clap::Command, console: &Console) -> Result<()> {
    // The parser itself takes any name, so that the list of methods can explain an unknown one.
    let offer_methods = |command: clap::Command| {
        let names = PossibleValuesParser::new(transom::methods().map(|method| method.name));
        command.mut_arg("method", |argument| argument.value_parser(names))
    };
    let mut command = program.mut_subcommand("adapt", offer_methods).mut_subcommand("methods", offer_methods);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "transom", &mut script);
    console.print(String::from_utf8_lossy(&script).trim_end())
}
