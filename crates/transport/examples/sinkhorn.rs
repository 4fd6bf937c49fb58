//! Times Sinkhorn on a cost matrix with equal weights: `sinkhorn COSTS.npy LAMBDA TOLERANCE`.
//!
//! Prints the seconds taken, the plan's cost and its residual.

use std::error::Error;
use std::time::Instant;

use transom_core::Context;
use transom_linalg::Matrix;
use transom_transport::{Problem, Sinkhorn};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, lambda, tolerance] = &arguments[..] else {
        return Err("usage: sinkhorn COSTS.npy LAMBDA TOLERANCE".into());
    };
    let costs: Matrix = transom_io::read_array(file)?.into_numbers()?.into_dimensionality()?;
    let sinkhorn = Sinkhorn { tolerance: tolerance.parse()?, ..Sinkhorn::new(lambda.parse()?) };
    let equal = |length: usize| vec![1.0 / length as f64; length];
    let problem = Problem::new(&equal(costs.nrows()), &equal(costs.ncols()), costs.clone())?;

    let start = Instant::now();
    let plan = sinkhorn.solve(&problem, &Context::default())?;
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds} {} {:e}", (plan.masses() * costs).sum(), plan.residual);
    Ok(())
}
