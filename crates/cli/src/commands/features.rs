//! `transom features`.

use std::path::PathBuf;

use transom::{Context, Error, Matrix, Result, Table};
use transom_core::Samples;
use transom_io::{Hint, read_table, write_matrix};
use transom_linalg::View;
use transom_signal::{Features, activity, spectra};

use crate::console::Console;
use crate::{inputs, outputs};

const EXAMPLES: &str = "\
Examples:
  transom features photos/amazon --out amazon.npz
  transom features 'cwru/*_0.mat:DE_time' --out load0.csv
  transom features recordings:window=2048,step=512 --out spectra.npz
  transom features windows.npz --kind activity --rate 25 --out activity.csv";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// The pooled last map of a pretrained ResNet; needs the deep feature
    Resnet,
    /// Each channel's amplitude spectrum
    Spectrum,
    /// 19 statistics of each three-axis sensor
    Activity,
    /// The windows as they are
    Windows,
}

/// Turn photos or signals into a table of features, for any method
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of photos or recordings with a subfolder per class, a pattern whose * is the label, or an array of windows
    input: String,
    /// The .csv, .npz or .npy file to write, with the labels if there are any
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// [default: resnet for photos, spectrum for signals]
    #[arg(long)]
    kind: Option<Kind>,
    /// The sampling rate, for activity
    #[arg(long, value_name = "HZ", required_if_eq("kind", "activity"))]
    rate: Option<f64>,
    /// Values per instant, where the windows are flat rows [default: as the input shows]
    #[arg(long, value_name = "N")]
    channels: Option<usize>,
    /// The ResNet: a hub name, a folder or a safetensors file
    #[arg(long, value_name = "NAME", default_value = transom_core::photo::DEFAULT_WEIGHTS)]
    weights: String,
    /// Where the ResNet runs: cpu, or cuda or wgpu in a build with that feature
    #[arg(long, value_name = "NAME", default_value = "cpu")]
    device: String,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    outputs::check([&args.out], &[&args.input])?;
    let context = console.context(0);
    context.progress("reading", 0, 1)?;
    let crop = inputs::crop(&args.input, Some(args.weights.clone()), &context)?;
    let Table { origin, numbers, columns, labels, samples, notices, .. } =
        read_table(&args.input, &Hint { recordings: Some(true), crop, ..Hint::default() })?;
    if columns.iter().any(|column| column.name.is_some() || column.levels.is_some()) {
        let advice = "this is a table; if it is a recording, add :window=N, and save windows as .npz or .mat";
        return Err(Error::input(advice).at(origin));
    }
    let (rows, channels) = (numbers.into_dense(), args.channels.unwrap_or(samples.channels()));
    let photos = samples == Samples::Photos;
    let unnamed = |rows: Matrix| Features { rows, names: Vec::new() };
    let Features { rows, names } =
        match args.kind.unwrap_or(if photos { Kind::Resnet } else { Kind::Spectrum }) {
            Kind::Resnet if !photos && cfg!(feature = "deep") => {
                Err(Error::input("ResNet features need a folder of photos"))
            }
            Kind::Resnet => args.resnet(rows.view(), &context).map(unnamed),
            _ if photos => Err(Error::input("photos have only --kind resnet").at(origin)),
            Kind::Spectrum => spectra(rows.view(), channels).map_err(|error| Error::from(error).at(origin)),
            Kind::Activity => activity(rows.view(), channels, args.rate.unwrap_or_default())
                .map_err(|error| Error::from(error).at(origin)),
            Kind::Windows => Ok(unnamed(rows)),
        }?;
    context.check()?;
    let out = if outputs::is_stdout(&args.out) { "/dev/stdout".into() } else { args.out };
    write_matrix(out, rows.view(), (!names.is_empty()).then_some(&names), labels.as_ref())?;
    console.notices(notices);
    console.tell(format_args!("wrote {} rows of {} features", rows.nrows(), rows.ncols()));
    Ok(())
}

impl Args {
    #[cfg(feature = "deep")]
    fn resnet(&self, photos: View, context: &Context) -> Result<Matrix> {
        transom::resnet_features(photos, &self.weights, &self.device, context)
    }

    #[cfg(not(feature = "deep"))]
    fn resnet(&self, _: View, _: &Context) -> Result<Matrix> {
        Err(Error::input("--kind resnet needs the deep feature; build transom with `--features deep`"))
    }
}
