//! OTDA: optimal transport between the rows themselves (Courty, Flamary, Tuia and Rakotomamonjy, 2017).

use serde::{Deserialize, Serialize};
use transom_cluster::kmeans;
use transom_core::{
    Algorithm, Context, Domain, Domains, Fitted, Method, Range, Result, Setting, Shape, require, settings,
};
use transom_eval::Nearest;
use transom_linalg::{Matrix, View, random, rows};

use crate::Problem;
use crate::adaptation::{self, ETA, LAMBDA, ROUNDS};

/// The mass that may be out of place in a converged plan.
const TOLERANCE: f64 = 1e-3;

pub static OTDA: Method =
    Method::new::<RowTransport>("otda", "OTDA", "Optimal transport of the source rows onto the target rows");

settings! {
    struct RowTransport {
        lambda: f64 = LAMBDA.or("0.05"),
        eta: f64 = ETA.or("0.3"),
        rounds: usize = ROUNDS,
        sample: usize = Setting::new(
            "3000",
            Range::Count(1, 100_000),
            "Most rows of each domain that are transported; a larger domain is sampled",
        ),
    }
}

impl Algorithm for RowTransport {
    type Model = Otda;

    /// The costs and two plans, and a few copies of the sampled rows.
    fn memory(&self, shape: Shape) -> f64 {
        let sampled = |rows: usize| rows.min(self.sample) as f64;
        let (source, target) =
            (sampled(shape.source_rows) + shape.classes as f64, sampled(shape.target_rows));
        24.0 * (source * target + (source + target) * shape.features as f64)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Otda> {
        let (source_rows, source_weights, target_rows) = sample(domains, self.sample, context);
        let classes: Vec<usize> = source_rows.iter().map(|&row| domains.labels()[row]).collect();
        let source = rows::select(domains.source(), &source_rows);
        let target = rows::select(domains.target(), &target_rows);
        let target_weights = vec![1.0 / target.nrows() as f64; target.nrows()];

        context.progress("transport", 0, 1)?;
        let costs = adaptation::costs(source.view(), target.view());
        let problem = Problem::new(&source_weights, &target_weights, costs)?;
        let plan =
            adaptation::plan(&problem, &classes, TOLERANCE, self.lambda, self.eta, self.rounds, context)?;
        context.progress("transport", 1, 1)?;
        let mapped = Nearest::new(plan.barycenters(target.view()), classes, domains.classes());
        Ok(Otda { source, mapped })
    }
}

/// A fitted [`OTDA`]: the transported source rows, before and after.
#[derive(Debug, Serialize, Deserialize)]
pub struct Otda {
    source: Matrix,
    mapped: Nearest,
}

/// The source rows to transport, their weights, and the target rows. Every class keeps a row and its weight.
fn sample(domains: &Domains, most: usize, context: &Context) -> (Vec<usize>, Vec<f64>, Vec<usize>) {
    let (shape, mut rng) = (domains.shape(), context.rng(0));
    let (mut source, mut weights) = (Vec::new(), Vec::new());
    for members in adaptation::class_members(domains) {
        let drawn =
            random::sample(members.len(), (members.len() * most / shape.source_rows).max(1), &mut rng);
        source.extend(drawn.iter().map(|&index| members[index]));
        weights.resize(source.len(), members.len() as f64 / (shape.source_rows * drawn.len()) as f64);
    }
    let target = random::sample(shape.target_rows, most, &mut rng);
    if source.len() + target.len() < shape.rows() {
        context.notice(format!(
            "otda transports a sample: {} of {} source rows onto {} of {} target rows; the setting sample changes that",
            source.len(),
            shape.source_rows,
            target.len(),
            shape.target_rows
        ));
    }
    (source, weights, target)
}

impl Fitted for Otda {
    /// A source row moves as the nearest transported row did. Target rows stay.
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        let mut moved = rows.to_owned();
        if domain == Domain::Source {
            for (mut row, nearest) in
                moved.rows_mut().into_iter().zip(kmeans::assign(rows, self.source.view()))
            {
                row -= &self.source.row(nearest);
                row += &self.mapped.rows().row(nearest);
            }
        }
        moved
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        self.mapped.outputs(self.transform(rows, domain).view(), domain)
    }

    fn classes(&self, rows: View, domain: Domain) -> Vec<usize> {
        self.mapped.classes(self.transform(rows, domain).view(), domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        self.mapped.check(features, classes)?;
        let finite = self.source.iter().all(|v| v.is_finite());
        require(finite && self.source.dim() == self.mapped.rows().dim(), "the transported source")
    }
}
