//! Kernel mean matching (Huang et al. 2006): the weights `β` that bring the source's mean in an RBF kernel's space
//! nearest to the target's. They minimise `½ βᵀ K β − κᵀ β`, where `κ` is each row's mean kernel with the target, times
//! the number of rows. A large source is dealt into blocks that are each matched to the target (Miao et al. 2015).

use ndarray::Axis;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use transom_core::{
    Algorithm, Context, Domains, Method, Range, Result, Setting, Shape, preprocess, settings,
};
use transom_eval::{LEARNER, LearnerChoice, PENALTY};
use transom_learn::kernel::Kernel;
use transom_linalg::{Vector, random, rows};

use crate::quadratic::minimise;
use crate::weighted::{ACCEPTS, Weighted};

/// Target rows enough to place its mean.
const TARGET_ROWS: usize = 2000;
/// Blocks between reports of progress.
const BATCH: usize = 32;

pub static KMM: Method = Method {
    accepts: ACCEPTS,
    seeded: true,
    preprocess: preprocess::unadapted,
    ..Method::new::<Kmm>(
        "kmm",
        "KMM",
        "Kernel mean matching: weighs the source's rows so that together they look like the target",
    )
};

settings! {
    struct Kmm {
        gamma: Option<f64> =
            Setting::new("auto", Range::Real(1e-12, 1e12), "RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance"),
        bound: f64 = Setting::new("1000", Range::Real(1.01, 1e6), "The largest weight of a row"),
        block: usize = Setting::new("500", Range::Count(4, 100_000), "Most source rows that are matched together"),
        learner: LearnerChoice = LEARNER,
        penalty: Option<f64> = PENALTY,
    }
}

impl Algorithm for Kmm {
    type Model = Weighted;

    fn memory(&self, shape: Shape) -> f64 {
        let block = self.block.min(shape.source_rows);
        let at_once = shape.source_rows.div_ceil(self.block).min(rayon::current_num_threads());
        let each = (block + TARGET_ROWS) as f64 * (3 * block + 2 * shape.features) as f64;
        8.0 * at_once as f64 * each + self.learner.memory(shape, shape.features)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Weighted> {
        let (source, target, mut rng) = (domains.source(), domains.target(), context.rng(5));
        if target.nrows() > TARGET_ROWS {
            context.notice(format!("the source is matched to a sample of {TARGET_ROWS} target rows"));
        }
        let target = rows::select(target, &random::sample(target.nrows(), TARGET_ROWS, &mut rng));
        let gamma = self.gamma.unwrap_or_else(|| 1.0 / Kernel::spread(domains.rows()));
        let matched = |block: &&[usize]| {
            let (kernel, count) =
                (Kernel { landmarks: rows::select(source, block), gamma }, block.len() as f64);
            let aim = kernel.apply(target.view()).sum_axis(Axis(0)) * (count / target.nrows() as f64);
            match block.len() {
                1 => Ok(Vector::ones(1)),
                _ => minimise(
                    kernel.apply(kernel.landmarks.view()).view(),
                    &aim,
                    self.bound,
                    1.0 - count.powf(-0.5),
                    context,
                ),
            }
        };

        let mut order = Vec::from_iter(0..source.nrows());
        order.shuffle(&mut rng);
        let count = order.len().div_ceil(self.block);
        let blocks = Vec::from_iter(
            (0..count).map(|at| &order[at * order.len() / count..(at + 1) * order.len() / count]),
        );
        let mut importance = vec![0.0; order.len()];
        for (done, batch) in blocks.chunks(BATCH).enumerate() {
            context.progress("weighing", done * BATCH, count)?;
            let weights: Vec<Vector> = batch.par_iter().map(matched).collect::<Result<_>>()?;
            batch
                .concat()
                .into_iter()
                .zip(weights.into_iter().flatten())
                .for_each(|(row, own)| importance[row] = own);
        }
        Weighted::fit(domains, &importance, (self.learner, self.penalty), context)
    }
}
