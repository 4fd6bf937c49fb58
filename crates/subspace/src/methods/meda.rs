//! Manifold embedded distribution alignment (Wang et al. 2018).
//!
//! On GFK features, an RBF kernel classifier `f` minimises `‖Yₛ − fₛ‖² + η ‖f‖² + λ fᵀ M f + ρ fᵀ L f`, where `L` is
//! a graph Laplacian and `M = (1 − μ) M₀ + μ Σ M_c`. Only `M` changes between rounds, and it has low rank.

use serde::{Deserialize, Serialize};
use transom_core::{
    Algorithm, Context, Domain, Domains, Fitted, Given, Method, Range, Result, Setting, Shape, Work, mmd,
    require, settings,
};
use transom_eval::{SEARCH, SearchChoice, nearest_labels};
use transom_graph::{Graph, Search};
use transom_linalg::{Matrix, View, rows};

use crate::ridge::Ridge;
use crate::settings::{ACCEPTS, DIM, GAMMA, LANDMARKS, NEIGHBORS, ROUNDS, UNIT, unit_length};
use crate::{Affine, Lift, align, memory, shared};

/// Scores aim at 0 and 1; this factor on them makes their softmax a usable confidence.
const SHARPNESS: f64 = 8.0;

pub static MEDA: Method = Method {
    accepts: ACCEPTS,
    ..Method::new::<Meda>(
        "meda",
        "MEDA",
        "Manifold embedded distribution alignment: a kernel classifier on GFK features with MMD and graph penalties",
    )
};

settings! {
    struct Meda {
        dim: Given<usize> = Setting { help: "Dimensions of each domain's subspace in GFK", ..DIM.or("20") },
        lambda: f64 =
            Setting::new("10", Range::Real(0.0, 1e9), "Weight of the discrepancy between the domains"),
        eta: f64 = Setting::new("0.1", Range::Real(1e-9, 1e9), "Weight of the classifier's norm"),
        rho: f64 =
            Setting::new("1", Range::Real(0.0, 1e9), "Weight of the graph that keeps neighbours together"),
        mu: f64 = Setting::new(
            "0.5",
            Range::Real(0.0, 1.0),
            "Share of the discrepancy that is taken class by class",
        ),
        neighbors: usize = NEIGHBORS,
        rounds: usize = ROUNDS,
        gamma: Option<f64> = GAMMA,
        landmarks: Option<usize> = LANDMARKS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

/// The classifier's equations without the discrepancy.
#[derive(PartialEq)]
struct FixedPart {
    features: shared::Rbf,
    eta: f64,
    rho: f64,
    neighbors: usize,
    search: Search,
}

impl Work for FixedPart {
    type Output = Ridge;
    const USES_LABELS: bool = true;
}

impl Algorithm for Meda {
    type Model = KernelClassifier;

    fn memory(&self, shape: Shape) -> f64 {
        memory::kernel(shape, self.dim.value, self.landmarks) + memory::linear(shape, self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<KernelClassifier> {
        let (labels, shape, search) = (domains.labels(), domains.shape(), self.search.on(domains, context));
        let flow = super::gfk::flow(domains, self.dim, context)?;
        let unit = unit_length(self.unit, domains, flow.offset.len());
        let embedded = flow.apply(&Lift::Identity, domains.rows(), unit);
        let data = embedded.view();
        let input = shared::KernelInput::Flow { width: flow.offset.len(), unit };
        let (space, features) =
            shared::kernel_space(domains, input, data, self.gamma, self.landmarks, context)?;
        context.check()?;

        let (eta, rho, neighbors) = (self.eta, self.rho, self.neighbors);
        let ridge = domains.shared(FixedPart { features, eta, rho, neighbors, search }, || {
            let graph = Graph::nearest(data, neighbors, search);
            let (normal, right) = space.graph_regression(data, labels, shape.classes, &graph, rho);
            Ridge::new(rows::plus_identity(normal, eta), right)
        })?;

        let (mu, rounds) = (self.mu, self.rounds);
        let (source, target) = domains.split(data);
        let (mut pseudo_labels, mut solution) =
            (nearest_labels(source, labels, target, search), Matrix::zeros((0, 0)));
        for round in 0..rounds {
            context.progress("aligning", round, rounds)?;
            let balance = ((1.0 - mu) * shape.classes as f64, mu);
            let weights = mmd::joint(domains.response(), shape.target_rows, Some(&pseudo_labels), balance);
            solution = ridge.solve(space.contract(data, weights.view()) * self.lambda.sqrt())?;
            let next = rows::argmax(domains.split(space.project(data, solution.view()).view()).1);
            if align::settled(Some(&pseudo_labels), &next, context) {
                break;
            }
            pseudo_labels = next;
        }
        Ok(KernelClassifier {
            flow,
            unit,
            kernel: space.lift.clone(),
            scores: Affine::linear(space.weights(data, solution)),
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct KernelClassifier {
    flow: Affine,
    unit: bool,
    kernel: Lift,
    scores: Affine,
}

impl Fitted for KernelClassifier {
    /// The classifier's scores: the one space in which MEDA aligns the domains.
    fn transform(&self, rows: View, _: Domain) -> Matrix {
        self.scores.apply(&self.kernel, self.flow.apply(&Lift::Identity, rows, self.unit).view(), false)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        rows::softmax(self.transform(rows, domain) * SHARPNESS)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        let dim = self.flow.offset.len();
        require(self.flow.fits(features, dim) && self.kernel.fits(dim), "the feature map")?;
        require(self.scores.fits(self.kernel.width(dim), classes), "the classifier")
    }
}
