//! Transfer joint matching (Long et al. 2014): kernel TCA with an ℓ₂,₁ penalty that turns down unhelpful source rows.
//!
//! Each round solves `K H K a = w (λ G + K M K) a`, where the diagonal `G` is 1 on target rows and the inverse length
//! of the last solution's row on source rows. No n × n matrix is formed: `K = Φ Φᵀ` is applied through `Φ`.

use ndarray::{Axis, s};
use transom_core::{
    Context, Domains, Fitted, Method, Range, Result, Setting, Settings, load, mmd, preprocess,
};
use transom_eval::SEARCH;
use transom_linalg::{Eigen, Matrix, View, matmul, rows};

use crate::common::{self, DIM, GAMMA, LANDMARKS, ROUNDS, UNIT};
use crate::{Affine, Projection};

pub static TJM: Method = Method {
    name: "tjm",
    title: "TJM",
    summary: "Transfer joint matching: matches the domains' means while it reweights source rows",
    settings: &[
        DIM.or("20"),
        Setting::new("lambda", "1", Range::Real(1e-9, 1e9), "Weight of the penalty on rows"),
        Setting::new("kernel", "linear", Range::Choice(&["linear", "rbf"]), "The kernel"),
        Setting { help: "Rounds of reweighting", ..ROUNDS },
        GAMMA,
        LANDMARKS,
        UNIT,
        SEARCH,
    ],
    seeded: false,
    preprocess: preprocess::adapting,
    memory: |shape, settings| {
        common::space_memory(shape, settings)
            + 80.0 * (shape.rows() * (settings.count("dim").min(shape.rows()) + 20)) as f64
    },
    fit,
    load: load::<Projection>,
};

fn fit(domains: &Domains, settings: &Settings, context: &Context) -> Result<Box<dyn Fitted>> {
    let (data, shape, rounds) = (domains.rows(), domains.shape(), settings.count("rounds"));
    let (space, key) = common::space(domains, settings, context)?;
    let scatter = domains.shared(&format!("scatter of {key}"), || Ok(space.scatter(data)))?;
    let weights = mmd::joint(domains.labels(), shape.classes, shape.target_rows, None, (1.0, 0.0));
    let gap =
        space.project(data, space.contract(data, weights.view()).view()) / settings.real("lambda").sqrt();

    let mut count = settings.count("dim").min(scatter.nrows());
    // The diagonal of G^-½.
    let mut freedom = Matrix::ones((shape.rows(), 1));
    let mut coefficients = Matrix::zeros((0, 0));
    for round in 0..rounds {
        context.progress("reweighting", round, rounds)?;
        // With u = G^-½ K e / √λ, the problem is symmetric in the basis B = G^-½ (I + u uᵀ)^-½.
        let u = &gap * &freedom;
        let stretch = (1.0 + u.pow2().sum()).sqrt();
        let shrink =
            |v: View| &v - &(matmul(u.view(), matmul(u.t(), v).view()) / (stretch * (stretch + 1.0)));
        let eigen = Eigen::leading_of(shape.rows(), count, &|v| {
            let spread = matmul(scatter.view(), space.contract(data, (shrink(v) * &freedom).view()).view());
            shrink((space.project(data, spread.view()) * &freedom).view())
        })?;
        count = common::dim(settings, eigen.rank(), context)?;
        coefficients = shrink(eigen.truncated(count).vectors.view()) * &freedom;
        rows::normalize_columns(&mut coefficients);
        let lengths = coefficients.slice(s![..shape.source_rows, ..]).pow2().sum_axis(Axis(1)).sqrt();
        freedom.slice_mut(s![..shape.source_rows, 0]).assign(&lengths.sqrt());
    }
    let map = Affine::linear(space.weights(data, space.contract(data, coefficients.view())));
    let (unit, search) =
        (common::unit(settings, domains, count), transom_eval::search(domains, settings, context));
    Ok(Box::new(Projection::new(domains, space.lift.clone(), map, None, unit, search)))
}
