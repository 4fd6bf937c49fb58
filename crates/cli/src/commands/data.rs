//! `transom data`: the benchmark data sets.

use std::path::{Path, PathBuf};

use transom::Result;
use transom_lab::catalog::{self, Catalog, Set, Status};

use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  transom data list
  transom data fetch office-caltech coil20 usps-mnist";

/// List or download the benchmark data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The folder of data [default: TRANSOM_DATA, else the user's cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A manifest of your own, in place of the one that is built in
    #[arg(long, global = true, value_name = "FILE")]
    manifest: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each data set, its credit, and whether it is here
    List,
    /// Download data sets, and check them against their SHA-256
    Fetch {
        #[arg(value_name = "NAME", required = true, value_delimiter = ',')]
        names: Vec<String>,
    },
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let (catalog, folder) =
        (Catalog::read(args.manifest.as_deref())?, catalog::data_folder(args.data.as_deref())?);
    match args.action {
        Action::List => {
            let sets: Vec<String> = catalog.sets.iter().map(|set| describe(set, &folder)).collect();
            console.print(format_args!("Data folder: {}\n\n{}", folder.display(), sets.join("\n\n")))
        }
        Action::Fetch { names } => {
            for set in names.iter().map(|name| catalog.find(name)).collect::<Result<Vec<_>>>()? {
                let (fetched, place) = (set.fetch(&folder, &console.context(0))?, folder.join(&set.name));
                let files = format!("{fetched} of {} files downloaded", set.files.len());
                console.print(format_args!(
                    "{} is ready in {} ({files})\n  Credit: {}",
                    set.name,
                    place.display(),
                    set.credit
                ))?;
            }
            Ok(())
        }
    }
}

fn describe(set: &Set, folder: &Path) -> String {
    let status = match set.status(folder) {
        Status::Ready => "ready",
        Status::Present => "present, unchecked",
        Status::Incomplete => "incomplete or changed",
        Status::Missing => "missing",
    };
    let how = match &set.manual {
        Some(manual) => format!("Cannot be fetched. {manual}"),
        None => format!("{:.1} MB: transom data fetch {}", set.bytes() as f64 / 1e6, set.name),
    };
    format!("{} ({status})\n  {}\n  Credit: {}\n  {how}", set.name, set.summary, set.credit)
}
