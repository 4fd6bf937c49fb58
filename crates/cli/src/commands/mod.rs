//! The commands, one a file.

mod adapt;
mod completions;
mod data;
mod demo;
mod export;
mod features;
mod methods;
mod predict;
mod report;
mod rules;
mod run;
mod suggest;
mod transform;

use transom::Result;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Adapt(Box<adapt::Args>),
    Predict(predict::Args),
    Suggest(suggest::Args),
    Transform(transform::Args),
    Rules(rules::Args),
    Run(run::Args),
    Report(report::Args),
    Export(export::Args),
    Data(data::Args),
    Features(features::Args),
    Methods(methods::Args),
    Completions(completions::Args),
}

impl Command {
    /// `program` gives the definition of the whole command line.
    pub fn run(self, program: fn() -> clap::Command, console: &Console) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, console),
            Self::Adapt(args) => adapt::run(*args, console),
            Self::Predict(args) => predict::run(args, console),
            Self::Suggest(args) => suggest::run(args, console),
            Self::Transform(args) => transform::run(args, console),
            Self::Rules(args) => rules::run(args, console),
            Self::Run(args) => run::run(args, console),
            Self::Report(args) => report::run(args, console),
            Self::Export(args) => export::run(args, console),
            Self::Data(args) => data::run(args, console),
            Self::Features(args) => features::run(args, console),
            Self::Methods(args) => methods::run(args, console),
            Self::Completions(args) => completions::run(args, program(), console),
        }
    }
}
