//! Times one piece of work through the Rust library, for `experiments/benchmark`. It prints the seconds.
//!
//! ```text
//! timer fit SOURCE.npz TARGET.npz METHOD [KEY=VALUE]...     the key `preprocess` gives the steps
//! timer tables TASK SOURCE.npz TARGET.npz METHOD [KEY=VALUE]...   also prints the predictions
//! timer predict SOURCE.npz TARGET.npz METHOD ROWS
//! timer report SOURCE.npz TARGET.npz METHOD
//! timer read FILE
//! timer sinkhorn COSTS.npy LAMBDA TOLERANCE                 also prints the plan's cost and residual
//! ```

use std::hint::black_box;
use std::time::Instant;

use transom::linfa::prelude::{Dataset, Fit};
use transom::ndarray::{Array, Array1, Dimension, Ix1, s};
use transom::{Context, Labels, Matrix, Options, Step, Task, Training, table};
use transom_io::{Hint, read_array, read_table};
use transom_transport::{Problem, Sinkhorn};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fit", source, target, method, ref settings @ ..] => {
            let (source, target, options) = (labelled(source)?, rows(target)?, options(method, settings)?);
            time(|| Ok(options.clone().towards(target.view()).fit(&source)?.try_predict(&target)?))
        }
        ["tables", task, source, target, method, ref settings @ ..] => {
            let mut options = options(method, settings)?;
            options.columns.task = Some(if task == "values" { Task::Values } else { Task::Classes });
            from_tables(source, target, &options)
        }
        ["predict", source, target, method, count] => {
            let target = rows(target)?;
            let classifier = options(method, &[])?.towards(target.view()).fit(&labelled(source)?)?;
            let new = target.slice(s![..count.parse::<usize>()?, ..]);
            time(|| Ok(classifier.try_predict(new)?))
        }
        ["report", source, target, method] => {
            let (source, target) =
                (read_table(source, &Hint::source())?, read_table(target, &Hint::default())?);
            let (options, context) = (options(method, &[])?, Context::new(0));
            time(|| {
                let outcome = transom::adapt(source.clone(), target.clone(), &options, &context)?;
                Ok(transom_report::fit_page(&outcome, &context)?.html())
            })
        }
        ["read", file] => time(|| Ok(read_table(file, &Hint::source())?)),
        ["sinkhorn", file, lambda, tolerance] => {
            let costs: Matrix = read_array(file)?.into_numbers()?.into_dimensionality()?;
            let sinkhorn = Sinkhorn { tolerance: tolerance.parse()?, ..Sinkhorn::new(lambda.parse()?) };
            let equal = |length: usize| vec![1.0 / length as f64; length];
            let problem = Problem::new(&equal(costs.nrows()), &equal(costs.ncols()), costs.clone())?;
            let solve = || Ok(sinkhorn.solve(&problem, &Context::default())?);
            time(solve)?;
            solve().map(|plan| println!("{} {:e}", (plan.masses() * costs).sum(), plan.residual))
        }
        _ => Err("the usage is at the top of timer.rs".into()),
    }
}

/// As `fit`, for values too. A method that needs labelled target rows finds them in the source's file, as `Xf` and `yf`.
fn from_tables(source: &str, target: &str, options: &Options) -> Result<()> {
    let read = |x: &str, y: &str| -> Result<_> { Ok((array(source, x)?, array::<Ix1>(source, y)?)) };
    let few = options.method.needs_labelled_target.then(|| read("Xf", "yf")).transpose()?;
    let (source, target, context) = (read("X", "y")?, rows(target)?, Context::new(0));
    let with_labels = |(rows, labels): &(Matrix, Array1<f64>)| {
        table("the rows", rows).with_labels(Labels::from_numbers(labels.iter().copied()))
    };
    let work = || {
        let training = Training { target: few.as_ref().map(with_labels), ..with_labels(&source).into() };
        Ok(transom::adapt(training, table("the target", &target), options, &context)?)
    };
    time(work)?;
    let outcome = work()?;
    outcome.predictions.values.iter().for_each(|value| println!("{value}"));
    if options.columns.task == Some(Task::Classes) {
        outcome.model.labels(&outcome.predictions).for_each(|label| println!("{label}"));
    }
    Ok(())
}

/// Prints the least time of the runs that fit in `TIMER_SECONDS`, as `harness.py` takes it.
fn time<T>(work: impl Fn() -> Result<T>) -> Result<()> {
    let budget = std::env::var("TIMER_SECONDS").map_or(Ok(0.6), |text| text.parse())?;
    let (first, mut least) = (Instant::now(), f64::INFINITY);
    for run in 1.. {
        let start = Instant::now();
        black_box(work()?);
        least = least.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_secs_f64() > if run < 3 { 5.0 * budget } else { budget } {
            break;
        }
    }
    println!("{least}");
    Ok(())
}

fn options(method: &str, pairs: &[&str]) -> Result<Options> {
    let (steps, settings): (Vec<_>, Vec<_>) =
        pairs.iter().filter_map(|pair| pair.split_once('=')).partition(|pair| pair.0 == "preprocess");
    let preprocess = steps.first().map(|pair| Step::parse_list(pair.1)).transpose()?;
    Ok(Options { preprocess, ..Options::new(transom::method(method)?, &settings)? })
}

fn array<D: Dimension>(file: &str, name: &str) -> Result<Array<f64, D>> {
    Ok(read_array(&format!("{file}:{name}"))?.into_numbers()?.into_dimensionality()?)
}

fn rows(file: &str) -> Result<Matrix> {
    array(file, "X")
}

fn labelled(file: &str) -> Result<Dataset<f64, usize, Ix1>> {
    let labels: Array1<usize> =
        read_array(&format!("{file}:y"))?.into_numbers()?.iter().map(|&y| y as usize).collect();
    Ok(Dataset::new(rows(file)?, labels))
}
