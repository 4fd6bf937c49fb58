//! `transom adapt`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use transom::{
    ColumnChoices, Context, Domain, Error, Labels, Options, Outcome, Result, Step, Table, Task, Training,
};
use transom_io::{Hint, read_table};
use transom_report::summary;

use crate::answers::AnswerArgs;
use crate::console::Console;
use crate::inputs::{self, KeepArgs, LayoutArgs};
use crate::outputs;
use crate::pages::PageArgs;

const EXAMPLES: &str = "\
If the target has no labels and no output is named, redirected standard output takes the predictions.

Examples:
  transom adapt --source labelled.csv --target shifted.csv --out predictions.csv
  transom adapt --source a.xlsx --target b.parquet --label species --ignore site,date --save b.model
  transom adapt --source a.csv --source b.csv --target c.csv --target-train c-labelled.csv --label yield
  transom adapt --source d.mat:X_src,Y_src --target d.mat:X_tar --method jda --set dim=30 --preprocess l2";

/// Learn from a labelled source and predict an unlabelled target
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The labelled rows: CSV, a workbook, Parquet, ARFF, svmlight, .npy, .npz, .mat, .mtx, .h5ad, or a folder of
    /// tables, photos or recordings.
    /// Name arrays as file.mat:X,y. Repeat for several sources
    #[arg(long = "source", value_name = "FILE", required = true)]
    sources: Vec<String>,
    /// The rows to predict. Labels in it are used for scoring and nothing else
    #[arg(long, value_name = "FILE")]
    target: String,
    /// Labelled rows of the target domain, to learn from
    #[arg(long, value_name = "FILE")]
    target_train: Option<String>,
    /// A file with a label for each row of the source. Repeat for several sources
    #[arg(long, value_name = "FILE")]
    source_labels: Vec<String>,
    /// The same for the target, for scoring
    #[arg(long, value_name = "FILE")]
    target_labels: Option<String>,
    /// The same for --target-train
    #[arg(long, value_name = "FILE", requires = "target_train")]
    target_train_labels: Option<String>,
    #[command(flatten)]
    layout: LayoutArgs,
    /// One of `transom methods`
    #[arg(long, value_name = "NAME", default_value = transom::default_method().name)]
    method: String,
    /// A setting of the method; repeat for more. `transom methods NAME` lists them
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Steps in place of the default ones: none, l1, l2, sqrt, center, zscore, zscore-source, damp, damp-source, pca:N, signal:N
    #[arg(long, value_name = "STEP,...")]
    preprocess: Option<String>,
    /// The label column, where it is not evident: a name, a number from 1, first or last
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// What the label is [default: values for measurements and large counts, else classes]
    #[arg(long, value_name = "classes|values")]
    task: Option<Task>,
    /// The source's column that tells its domains apart. It is no feature
    #[arg(long, value_name = "COLUMN")]
    domain: Option<String>,
    /// The source's column of row weights. It is no feature
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Columns that are not features
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Where a deep method trains: cpu, or cuda or wgpu in a build with that feature. Short for --set device=NAME
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    answers: AnswerArgs,
    /// Write a line per target row: prediction and confidence, or for values prediction, lower and upper; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    keep: KeepArgs,
    /// Save the model, for `transom predict`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
    /// Skip judging how far to trust the predictions, which takes about as long as a fit of auto
    #[arg(long)]
    no_assessment: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let mut options = args.options()?;
    if ![0, args.sources.len()].contains(&args.source_labels.len()) {
        return Err(Error::input("give --source-labels once for each --source, in the same order"));
    }
    if args.save.as_deref().is_some_and(outputs::is_stdout) {
        return Err(Error::input("--save needs the name of a file"));
    }
    outputs::check_json(args.json, args.out.as_deref())?;
    args.page
        .check(args.out.iter().chain(&args.save), &Vec::from_iter(args.files().map(|(_, file)| file)))?;

    let context = console.context(args.seed);
    let (mut source, target) = args.read(&options, &context)?;
    let kept = args.keep.cells(&target)?;
    args.settle_columns(&mut options.columns, &mut source.sources[0]);
    let outcome = transom::adapt(source, target, &options, &context)?;
    context.check()?;

    let saved = args.save.iter().try_for_each(|path| outcome.model.save(path));
    let page = || Ok(transom_report::fit_page(&outcome, &context)?.with_files(args.files()));
    let saved = saved.and_then(|()| args.page.save(page));
    let delivered = saved.and_then(|()| args.deliver(&outcome, &kept, console));
    // The notes come last, so that the assessment leads.
    console.notices(outcome.model.notices());
    delivered
}

impl Args {
    fn options(&self) -> Result<Options> {
        let settings = self.settings.iter().map(|setting| {
            let pair = setting.split_once('=').map(|(name, value)| (name.trim(), value));
            pair.ok_or_else(|| Error::input(format!("--set takes KEY=VALUE, not '{setting}'")))
        });
        let device = self.device.as_deref().filter(|device| *device != "cpu");
        let settings = settings.chain(device.map(|device| Ok(("device", device))));
        let ignore = self.ignore.iter().map(|name| name.trim().to_owned()).collect();
        Ok(Options {
            preprocess: self.preprocess.as_deref().map(Step::parse_list).transpose()?,
            columns: ColumnChoices {
                label: self.label.clone(),
                task: self.task,
                ignore,
                domain: self.domain.clone(),
                weight: self.weight.clone(),
            },
            coverage: self.answers.coverage,
            decision: self.answers.decision().cloned().unwrap_or_default(),
            probabilities: self.answers.probabilities,
            assess: !self.no_assessment,
            remember_target: self.save.is_some(),
            ..Options::new(transom::method(&self.method)?, &settings.collect::<Result<Vec<_>>>()?)?
        })
    }

    /// The role and name of each input.
    fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let roles = [
            ("Source", &self.sources[..]),
            ("Source labels", &self.source_labels),
            ("Target", std::slice::from_ref(&self.target)),
            ("Target labels", self.target_labels.as_slice()),
            ("Labelled target rows", self.target_train.as_slice()),
            ("Their labels", self.target_train_labels.as_slice()),
        ];
        roles.into_iter().flat_map(|(role, files)| files.iter().map(move |file| (role, file.as_str())))
    }

    /// Every other file is read the way that the first source was.
    fn read(&self, options: &Options, context: &Context) -> Result<(Training, Table)> {
        let (total, mut done) = (self.sources.len() + self.target_train.iter().len() + 1, 0..);
        let mut read = |spec: &str, labels: Option<&String>, hint: Hint| {
            context.progress("reading", done.next().unwrap_or(total), total)?;
            read_table(
                spec,
                &self.layout.hint(Hint { labels: labels.cloned(), label: self.label.clone(), ..hint }),
            )
        };
        let weights = options.settings.get("weights").map(ToString::to_string);
        let first = Hint { crop: inputs::crop(&self.sources[0], weights, context)?, ..Hint::source() };
        let mut sources = vec![read(&self.sources[0], self.source_labels.first(), first)?];
        let hint = Hint::target_of(&sources[0]);
        for (index, spec) in self.sources.iter().enumerate().skip(1) {
            sources.push(read(
                spec,
                self.source_labels.get(index),
                Hint { domain: Some(Domain::Source), ..hint.clone() },
            )?);
        }
        let taught = self
            .target_train
            .as_ref()
            .map(|spec| read(spec, self.target_train_labels.as_ref(), hint.clone()));
        let training = Training { target: taught.transpose()?, ..sources.into() };
        Ok((training, read(&self.target, self.target_labels.as_ref(), self.keep.hint(hint))?))
    }

    /// What the options mean for the columns that the source turns out to have.
    fn settle_columns(&self, choices: &mut ColumnChoices, source: &mut Table) {
        // With a file of labels, --label names a column of that file.
        if let Some(label) = choices.label.take_if(|_| !self.source_labels.is_empty()) {
            choices.ignore.extend(transom::column(source, &label).is_ok().then_some(label));
        }
        choices
            .ignore
            .extend(self.keep.columns.iter().filter(|name| transom::column(source, name).is_err()).cloned());
        for id in self.keep.ids(source).into_iter().filter(|id| Some(id) != self.label.as_ref()) {
            source.notices.push(format!("{}: kept as an id, and no feature: column '{id}'", source.origin));
            choices.ignore.push(id);
        }
    }

    /// Writes the predictions and prints the summary, which gives way to them on standard output.
    fn deliver(&self, outcome: &Outcome, kept: &[Labels], console: &Console) -> Result<()> {
        /// More predictions than this would push the summary off a screen.
        const SCREENFUL: usize = 20;
        let only_result = self.save.is_none() && !self.page.wanted() && !self.json && outcome.truth.is_none();
        let floods = std::io::stdout().is_terminal() && outcome.predictions.rows() > SCREENFUL;
        let out = self.out.as_deref().or((only_result && !floods).then_some(Path::new("-")));
        if out.is_some_and(outputs::is_stdout) {
            console.tell(summary::text(outcome));
        }
        if let Some(path) = out {
            outputs::write_predictions(
                path,
                &outcome.model,
                self.answers.coverage,
                &self.keep.columns,
                console,
                |write| write(&outcome.predictions, kept),
            )?;
        }
        match out {
            _ if self.json => console.print(format_args!("{:#}", summary::json(outcome))),
            Some(path) if outputs::is_stdout(path) => Ok(()),
            Some(_) => console.print(summary::text(outcome)),
            None => {
                console.print(format_args!("{}\n\n{}", summary::text(outcome), summary::first_rows(outcome)))
            }
        }
    }
}
