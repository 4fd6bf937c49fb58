//! Times one piece of work through the Rust library, for `experiments/benchmark`. It prints the seconds.
//!
//! ```text
//! timer fit SOURCE.npz TARGET.npz METHOD [KEY=VALUE]...     the key `preprocess` gives the steps
//! timer predict SOURCE.npz TARGET.npz METHOD ROWS
//! timer report SOURCE.npz TARGET.npz METHOD
//! timer read FILE
//! timer sinkhorn COSTS.npy LAMBDA TOLERANCE                 also prints the plan's cost and residual
//! ```

use std::hint::black_box;
use std::time::Instant;

use transom::linfa::prelude::{Dataset, Fit};
use transom::ndarray::{Array1, s};
use transom::{Context, Matrix, Options, Step};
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

fn rows(file: &str) -> Result<Matrix> {
    Ok(read_array(&format!("{file}:X"))?.into_numbers()?.into_dimensionality()?)
}

fn labelled(file: &str) -> Result<Dataset<f64, usize, transom::ndarray::Ix1>> {
    let labels: Array1<usize> =
        read_array(&format!("{file}:y"))?.into_numbers()?.iter().map(|&y| y as usize).collect();
    Ok(Dataset::new(rows(file)?, labels))
}
