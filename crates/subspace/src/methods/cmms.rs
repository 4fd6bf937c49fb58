//! Class centroid matching and local manifold self-learning (Tian et al. 2020).
//!
//! Over projections `P` that whiten the rows, cluster centres `F`, assignments `G` and a target graph, it minimises
//! `‖Pᵀ(source class means) − F‖² + α ‖Pᵀ Xₜ − F Gᵀ‖² + β ‖P‖² + γ tr(Pᵀ X L Xᵀ P)`, one part at a time.
//! `L` joins all source rows of a class, and each target row to its neighbours in the current projection.

use ndarray::Axis;
use transom_core::{Algorithm, Context, Domains, Given, Method, Range, Result, Setting, Shape, settings};
use transom_eval::{Nearest, SEARCH, SearchChoice};
use transom_graph::{Search, adaptive_edges};
use transom_linalg::{Cholesky, Csr, Matrix, Vector, View, gram, matmul, rows};

use crate::pencil::Pencil;
use crate::ridge::Ridge;
use crate::settings::{ACCEPTS, DIM, NEIGHBORS, ROUNDS, UNIT, dimensions, unit_length};
use crate::{Lift, Projection, align, memory, shared};

pub static CMMS: Method = Method {
    accepts: ACCEPTS,
    ..Method::new::<Cmms>(
        "cmms",
        "CMMS",
        "Class centroid matching: pairs the target's clusters with the source's classes, relearning its graph",
    )
};

settings! {
    struct Cmms {
        dim: Given<usize> = DIM.or("40"),
        components: usize =
            Setting::new("128", Range::Count(1, 100_000), "Principal components that the method starts from"),
        alpha: f64 = Setting::new("0.1", Range::Real(0.0, 1e9), "Weight of the target's clustering"),
        beta: f64 = Setting::new("0.1", Range::Real(1e-9, 1e9), "Weight of the projection's norm"),
        gamma: f64 =
            Setting::new("5", Range::Real(0.0, 1e9), "Weight of the graph that keeps neighbours together"),
        whiten: f64 = Setting::new(
            "0.5",
            Range::Real(0.0, 1.0),
            "How far the projection is whitened; the paper's is 1",
        ),
        neighbors: usize = NEIGHBORS,
        rounds: usize = ROUNDS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Cmms {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::of_order(shape, shape.features, 2 * self.components)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let (labels, classes, search) =
            (domains.labels(), domains.classes(), self.search.on(domains, context));
        let (alpha, beta, gamma) = (self.alpha, self.beta, self.gamma);
        let (span, principal) = shared::pooled(domains, self.components)?;
        let dim = dimensions(self.dim, principal.basis.ncols(), context)?;
        let unit = unit_length(self.unit, domains, dim);
        let data = principal.project(span.held(domains.rows()));
        let (source, target) = domains.split(data.view());
        let (source_scatter, target_scatter) = (gram(source), gram(target));
        let scatter = &source_scatter + &target_scatter;

        let (means, counts) = rows::class_means(source, labels, classes);
        let sums = &means * &counts.insert_axis(Axis(1));
        let within = &source_scatter - &matmul(sums.t(), means.view());
        let fixed = rows::plus_identity(gram(means.view()) + &target_scatter * alpha + within * gamma, beta);

        // The first assignments come from a linear classifier.
        let mean_square = source_scatter.diag().sum() / labels.len() as f64;
        let classifier = Ridge::new(
            rows::plus_identity(source_scatter.clone(), mean_square.max(beta)),
            sums.reversed_axes(),
        )?;
        let mut assigned = rows::argmax(matmul(target, classifier.plain().view()).view());

        let (mut projected, rounds) = (target.to_owned(), self.rounds);
        let (mut directions, mut centers) = (Matrix::zeros((0, 0)), Matrix::zeros((0, 0)));
        for round in 0..rounds {
            context.progress("matching", round, rounds)?;
            let (cluster_means, sizes) = rows::class_means(target, &assigned, classes);
            let sizes = sizes.insert_axis(Axis(1)) * alpha;
            let (pulls, masses) = (cluster_means * &sizes + &means, sizes + 1.0);
            let matched = &pulls / &masses;
            let penalty = roughness(target, projected.view(), self.neighbors, search) * gamma + &fixed
                - matmul(pulls.t(), matched.view());
            let pencil = Pencil::regularised(scatter.clone(), Cholesky::new(penalty)?)?;
            directions =
                pencil.solver(dim.min(pencil.rank()), 1)?.leading(Matrix::zeros((data.ncols(), 1)))?;
            let spreads = (matmul(scatter.view(), directions.view()) * &directions).sum_axis(Axis(0));
            directions /= &spreads.powf(self.whiten / 2.0);
            (projected, centers) =
                (matmul(target, directions.view()), matmul(matched.view(), directions.view()));
            if unit {
                rows::normalize(&mut projected);
                rows::normalize(&mut centers);
            }
            let next = transom_eval::nearest_labels(
                centers.view(),
                &(0..classes).collect::<Vec<_>>(),
                projected.view(),
                search,
            );
            if align::settled(Some(&assigned), &next, context) {
                break;
            }
            assigned = next;
        }
        let map = span.centered_map(domains.rows(), matmul(principal.basis.view(), directions.view()));
        let nearest = Nearest::new(centers, (0..classes).collect(), classes);
        Ok(Projection {
            lift: Lift::Identity,
            map,
            source_map: None,
            unit,
            nearest: Some(nearest),
            head: None,
            coverage: None,
        })
    }
}

/// `Xᵀ L X` for the graph of adaptive neighbours in `projected`.
fn roughness(data: View, projected: View, neighbors: usize, search: Search) -> Matrix {
    let (mut weights, mut degrees) = (Csr::new(data.nrows()), Vector::zeros(data.nrows()));
    for (row, edges) in adaptive_edges(projected, neighbors, search).into_iter().enumerate() {
        for &(other, weight) in &edges {
            degrees[row] += weight / 2.0;
            degrees[other as usize] += weight / 2.0;
        }
        weights.push_row(edges);
    }
    let half = matmul(data.t(), (&data * &degrees.insert_axis(Axis(1)) - weights.matmul(data)).view());
    (&half + &half.t()) / 2.0
}
