//! Unconstrained least-squares importance fitting (Kanamori et al. 2009). The ratio of the target's density to the
//! source's is modelled as `φ(x)ᵀ θ`, where `φ` holds RBF kernels about some target rows. With `H` the source's mean of
//! `φ φᵀ` and `h` the target's mean of `φ`, `θ` is `(H + λ I)⁻¹ h` less its negative entries.

use ndarray::{Axis, s};
use rayon::prelude::*;
use transom_core::{
    Algorithm, Context, Domains, Method, Range, Result, Setting, Shape, preprocess, settings,
};
use transom_eval::{LEARNER, LearnerChoice, PENALTY};
use transom_learn::kernel::Kernel;
use transom_linalg::{Cholesky, Matrix, Vector, View, gram, matmul, random, rows};

use crate::weighted::{ACCEPTS, Weighted};

/// Rows of each domain that are enough to fit `θ`, and to choose the settings.
const FITTED_ROWS: usize = 20_000;
const JUDGED_ROWS: usize = 2000;
/// What `auto` tries: multiples of the inverse mean squared distance for `gamma`, and values of `lambda`.
const SHARPNESS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const LAMBDAS: [f64; 4] = [10.0, 1.0, 0.1, 0.01];

pub static ULSIF: Method = Method {
    accepts: ACCEPTS,
    seeded: true,
    preprocess: preprocess::unadapted,
    ..Method::new::<Ulsif>(
        "ulsif",
        "ULSIF",
        "uLSIF: weighs the source's rows by a least-squares estimate of the ratio of the domains' densities",
    )
};

settings! {
    struct Ulsif {
        gamma: Option<f64> =
            Setting::new("auto", Range::Real(1e-12, 1e12), "RBF kernel exp(-gamma d^2); auto is chosen on held-out rows"),
        lambda: Option<f64> =
            Setting::new("auto", Range::Real(1e-9, 1e9), "Regularisation of the ratio; auto is chosen on held-out rows"),
        centers: usize = Setting::new("100", Range::Count(1, 100_000), "Target rows that carry a kernel"),
        learner: LearnerChoice = LEARNER,
        penalty: Option<f64> = PENALTY,
    }
}

impl Algorithm for Ulsif {
    type Model = Weighted;

    fn memory(&self, shape: Shape) -> f64 {
        let (centers, rows) = (self.centers.min(shape.target_rows), shape.rows().min(2 * FITTED_ROWS));
        8.0 * (rows + 20 * centers) as f64 * (centers + 2 * shape.features) as f64
            + self.learner.memory(shape, shape.features)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Weighted> {
        context.progress("weighing", 0, 1)?;
        if domains.source().nrows().max(domains.target().nrows()) > FITTED_ROWS {
            context
                .notice(format!("the weights are fitted to a sample of {FITTED_ROWS} rows of each domain"));
        }
        let mut rng = context.rng(5);
        let mut sample = |all: View, count| rows::select(all, &random::sample(all.nrows(), count, &mut rng));
        let landmarks = sample(domains.target(), self.centers);
        let (gamma, lambda) = match self.gamma.zip(self.lambda) {
            Some(given) => given,
            None => self.choose(
                &landmarks,
                [domains.source(), domains.target()].map(|all| sample(all, JUDGED_ROWS)),
            )?,
        };
        context.check()?;
        let kernel = Kernel { landmarks, gamma };
        let [source, target] =
            [domains.source(), domains.target()].map(|all| kernel.apply(sample(all, FITTED_ROWS).view()));
        let theta = Moments::new(source.view(), target.view()).solve(lambda)?.insert_axis(Axis(1));
        let importance = if source.nrows() == domains.source().nrows() {
            matmul(source.view(), theta.view())
        } else {
            rows::map_blocks(domains.source(), 1, |block, mut out| {
                out.assign(&kernel.apply(block).dot(&theta))
            })
        };
        Weighted::fit(domains, &Vec::from_iter(importance), (self.learner, self.penalty), context)
    }
}

impl Ulsif {
    /// The `gamma` and `lambda` under which each half of the rows best predicts the ratio on the other.
    fn choose(&self, landmarks: &Matrix, [source, target]: [Matrix; 2]) -> Result<(f64, f64)> {
        let usual = 1.0 / Kernel::spread(rows::stack(source.view(), target.view()).view());
        let gammas =
            self.gamma.map_or_else(|| SHARPNESS.map(|times| times * usual).to_vec(), |given| vec![given]);
        let lambdas = self.lambda.map_or(LAMBDAS.to_vec(), |given| vec![given]);
        let losses = |&gamma: &f64| {
            let kernel = Kernel { landmarks: landmarks.clone(), gamma };
            let [source, mut target] = [&source, &target].map(|all| kernel.apply(all.view()));
            // A centre is among the target's rows, and its kernel with itself would favour narrow kernels.
            target.mapv_inplace(|value| if value > 1.0 - 1e-9 { 0.0 } else { value });
            let [even, odd] = [0, 1]
                .map(|first| Moments::new(source.slice(s![first..;2, ..]), target.slice(s![first..;2, ..])));
            let loss = |&lambda: &f64| {
                Ok((even.loss(&odd.solve(lambda)?) + odd.loss(&even.solve(lambda)?), (gamma, lambda)))
            };
            lambdas.iter().map(loss).collect::<Result<Vec<_>>>()
        };
        let losses = gammas.par_iter().map(losses).collect::<Result<Vec<_>>>()?.concat();
        Ok(losses.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1)
    }
}

/// `H` and `h`.
struct Moments {
    source: Matrix,
    target: Vector,
}

impl Moments {
    fn new(source: View, target: View) -> Self {
        Self { source: gram(source) / source.nrows().max(1) as f64, target: rows::mean(target) }
    }

    fn solve(&self, lambda: f64) -> Result<Vector> {
        let factor = Cholesky::new(rows::plus_identity(self.source.clone(), lambda))?;
        Ok(factor
            .solve(self.target.clone().insert_axis(Axis(1)))
            .remove_axis(Axis(1))
            .mapv(|own| own.max(0.0)))
    }

    /// Half the ratio's mean squared error over the source, less a constant.
    fn loss(&self, theta: &Vector) -> f64 {
        theta.dot(&self.source.dot(theta)) / 2.0 - self.target.dot(theta)
    }
}
