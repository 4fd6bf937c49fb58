//! SOT: substructural optimal transport (Lu, Chen, Wang and Qin, 2021).
//!
//! Each source class and the whole target are cut into clusters, the substructures. Transport moves the
//! source's onto the target's, and a target row takes the class of its substructure.

mod model;
mod substructures;

use ndarray::{Axis, concatenate};
use transom_cluster::Algorithm as Clusterer;
use transom_core::{Algorithm, Context, Domains, Method, Range, Result, Setting, Shape, choices, settings};
use transom_eval::Nearest;
use transom_linalg::{Matrix, Vector, View, rows, simd};

pub use model::{Sot, Substructure};

use self::model::represent;
use self::substructures::Sizing;
use crate::adaptation::{self, ETA, LAMBDA, ROUNDS};
use crate::{Plan, Problem};

/// The mass that may be out of place in a converged plan.
const TOLERANCE: f64 = 1e-6;
/// The anchor's weight halves when the source's squared drift reaches this share of its variance.
const DRIFT_SHARE: f64 = 0.2;

pub static SOT: Method = Method {
    seeded: true,
    ..Method::new::<SubstructureTransport>(
        "sot",
        "SOT",
        "Substructural optimal transport: moves each class's clusters onto the target's clusters",
    )
};

settings! {
    struct SubstructureTransport {
        representation: Representation = Setting::new(
            "centers",
            Representation::CHOICES,
            "Compare substructures by their centres, or by their centres and deviations",
        ),
        clustering: Clusterer = Setting::new(
            "diagonal",
            Clusterer::CHOICES,
            "Gaussian mixtures with diagonal or full covariances, or k-means",
        ),
        source_clusters: Option<usize> =
            Setting::new("auto", Range::Count(1, 1000), "Substructures in each source class; auto asks BIC"),
        target_clusters: Option<usize> =
            Setting::new("auto", Range::Count(1, 10_000), "Substructures in the target; auto asks BIC"),
        floor: f64 = Setting::new(
            "0.001",
            Range::Real(1e-12, 1e3),
            "Added to each cluster's variances, as a share of the mean variance",
        ),
        target_weights: TargetWeights = Setting::new(
            "mixture",
            TargetWeights::CHOICES,
            "Weigh the target's substructures by their sizes, or equally as the paper does",
        ),
        lambda1: f64 = Setting::new(
            "0.3",
            Range::Real(1e-6, 1e6),
            "Entropy of the source weights; more makes them more even",
        ),
        lambda: f64 = LAMBDA,
        eta: f64 = ETA,
        rounds: usize = ROUNDS,
        anchor: f64 = Setting::new(
            "0.25",
            Range::Real(0.0, 1e3),
            "Weight of where a source substructure came from, in labelling; 0 as in the paper",
        ),
        sample: usize = Setting::new(
            "10000",
            Range::Count(10, 1_000_000_000),
            "Most rows of a domain that BIC's candidates are fitted to",
        ),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Representation {
    Centers,
    Gaussians,
}

choices!(Representation { Centers = "centers", Gaussians = "gaussians" });

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum TargetWeights {
    Mixture,
    Uniform,
}

choices!(TargetWeights { Mixture = "mixture", Uniform = "uniform" });

impl SubstructureTransport {
    fn sizing(&self) -> Sizing {
        let Self { clustering, source_clusters, target_clusters, floor, sample, .. } = *self;
        Sizing { clustering, source_clusters, target_clusters, floor, sample }
    }
}

impl Algorithm for SubstructureTransport {
    type Model = Sot;

    fn memory(&self, shape: Shape) -> f64 {
        substructures::memory(shape, self.sizing())
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Sot> {
        context.progress("substructures", 0, 1)?;
        let found = substructures::find(domains, self.sizing(), context)?;
        context.progress("substructures", 1, 1)?;
        let classes = model::classes(&found.source);
        let gaussians = self.representation == Representation::Gaussians;
        let source = represent(found.source.iter().map(|class| &class.mixture), gaussians);
        let target = represent([&found.target.mixture], gaussians);

        let costs = adaptation::costs(source.view(), target.view());
        let target_weights = match self.target_weights {
            TargetWeights::Uniform => vec![1.0 / target.nrows() as f64; target.nrows()],
            TargetWeights::Mixture => found.target.mixture.weights.to_vec(),
        };
        let weights = source_weights(costs.view(), &target_weights, self.lambda1).to_vec();
        let problem = Problem::new(&weights, &target_weights, costs)?;
        let plan =
            adaptation::plan(&problem, &classes, TOLERANCE, self.lambda, self.eta, self.rounds, context)?;
        let scores = label(&source, classes, &target, &plan, self.anchor);
        Ok(Sot {
            source: found.source.clone(),
            target: found.target.clone(),
            plan,
            scores,
            shifted: Default::default(),
            form: Default::default(),
        })
    }
}

/// Class scores for each target substructure, by 1-NN among the mapped source substructures.
///
/// Source substructures that the target has no match for land on the same points as those that it has.
/// To tell them apart, the squared distance before the map counts too, with the weight `anchor`.
fn label(source: &Matrix, classes: Vec<usize>, target: &Matrix, plan: &Plan, anchor: f64) -> Matrix {
    let mapped = plan.barycenters(target.view());
    // Where a substructure came from says little once the whole source has had to move.
    let drift = plan.weights.dot(&(&mapped - source));
    let tolerable = DRIFT_SHARE * rows::total_variance(source.view());
    let weight = anchor / (1.0 + drift.dot(&drift) / tolerable.max(f64::MIN_POSITIVE));
    let anchored = |now: &Matrix, before: &Matrix| concatenate![Axis(1), *now, before * weight.sqrt()];
    let count = classes.last().map_or(0, |last| last + 1);
    let nearest = Nearest::new(anchored(&mapped, source), classes, count);
    nearest.probabilities(anchored(target, target).as_standard_layout().view())
}

/// The row sums of the entropic plan whose only constraint is `target_weights`, in closed form: each target
/// substructure shares its weight out by a softmax of `−cost / lambda1`.
pub fn source_weights(costs: View, target_weights: &[f64], lambda1: f64) -> Vector {
    let mut shares = costs.t().mapv(|cost| -cost / lambda1);
    rows::for_each(&mut shares, |_, row| _ = simd::softmax(row));
    ndarray::aview1(target_weights).dot(&shares)
}
