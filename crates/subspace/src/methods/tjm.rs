//! Transfer joint matching (Long et al. 2014): kernel TCA with an ℓ₂,₁ penalty that turns down unhelpful source rows.
//!
//! Each round solves `K H K a = w (λ G + K M K) a`, where the diagonal `G` is 1 on target rows and the inverse length
//! of the last solution's row on source rows. No n × n matrix is formed: with `K H K = Y Yᵀ`
//! and `R` for the right side, `a = R⁻¹ Y c` for the leading eigenvectors `c` of `Yᵀ R⁻¹ Y`.

use ndarray::{Axis, s};
use transom_core::{
    Algorithm, Context, Domains, Given, Method, Range, Result, Setting, Shape, Work, mmd, settings,
};
use transom_eval::{SEARCH, SearchChoice};
use transom_linalg::{Eigen, Matrix, gram, matmul, matmul_into, root, rows, simd};

use crate::settings::{
    ACCEPTS, DIM, GAMMA, KernelChoice, LANDMARKS, ROUNDS, UNIT, dimensions, landmarks, unit_length,
};
use crate::{Affine, Projection, memory, shared};

pub static TJM: Method = Method {
    accepts: ACCEPTS,
    ..Method::new::<Tjm>(
        "tjm",
        "TJM",
        "Transfer joint matching: matches the domains' means while it reweights source rows",
    )
};

settings! {
    struct Tjm {
        dim: Given<usize> = DIM.or("30"),
        lambda: f64 = Setting::new("1", Range::Real(1e-9, 1e9), "Weight of the penalty on rows"),
        kernel: KernelChoice = Setting::new("linear", Range::Choice(&["linear", "rbf"]), "The kernel"),
        rounds: usize = Setting { help: "Rounds of reweighting", ..ROUNDS },
        gamma: Option<f64> = GAMMA,
        landmarks: Option<usize> = LANDMARKS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

/// `Y`, for the features under that key.
#[derive(PartialEq)]
struct Spread(Option<shared::Rbf>);

impl Work for Spread {
    type Output = Matrix;
}

impl Algorithm for Tjm {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        let rbf = self.kernel == KernelChoice::Rbf;
        let width = if rbf { landmarks(self.landmarks, shape.rows()) } else { shape.features };
        memory::by_kernel(shape, self.dim.value, self.kernel, self.landmarks)
            + 8.0 * shape.rows() as f64 * width.min(shape.rows()) as f64
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let (data, shape, rounds) = (domains.rows(), domains.shape(), self.rounds);
        let (space, key) = shared::space(domains, self.kernel, self.gamma, self.landmarks, context)?;
        let spread =
            domains.shared(Spread(key), || Ok(space.project(data, root(space.scatter(data))?.0.view())))?;
        let (source, target) = domains.split(spread.view());
        let target_part = gram(target);
        let weights = mmd::joint(domains.response(), shape.target_rows, None, (1.0, 0.0));
        let gap = space.project(data, space.contract(data, weights.view()).view()) / self.lambda.sqrt();

        let mut count = self.dim.value;
        // The diagonal of G⁻¹.
        let mut freedom = Matrix::ones((shape.rows(), 1));
        let mut coefficients = Matrix::zeros((0, 0));
        for round in 0..rounds {
            context.progress("reweighting", round, rounds)?;
            // With u = K e / √λ, R⁻¹ = G⁻¹ − v vᵀ for v = G⁻¹ u / √(1 + uᵀ G⁻¹ u).
            let v = &gap * &freedom / (1.0 + (gap.pow2() * &freedom).sum()).sqrt();
            let pull = matmul(v.t(), spread.view());
            let mut small = rows::gram_of(source.dim(), |range| {
                rows::build(
                    (range.len(), source.ncols()),
                    #[inline(always)]
                    |i, out| {
                        simd::add_scaled(
                            out,
                            freedom[[range.start + i, 0]].sqrt(),
                            rows::row(source, range.start + i),
                        );
                    },
                )
            }) + &target_part;
            matmul_into(small.view_mut(), pull.t(), pull.view(), -1.0);
            let eigen = Eigen::leading(small.view(), count)?;
            count = dimensions(self.dim, eigen.rank(), context)?;
            let leading = eigen.truncated(count).vectors;
            coefficients = matmul(spread.view(), leading.view()) * &freedom;
            matmul_into(coefficients.view_mut(), v.view(), matmul(pull.view(), leading.view()).view(), -1.0);
            rows::normalize_columns(&mut coefficients);
            let lengths = coefficients.slice(s![..shape.labelled_rows(), ..]).pow2().sum_axis(Axis(1)).sqrt();
            freedom.slice_mut(s![..shape.labelled_rows(), 0]).assign(&lengths);
        }
        let map = Affine::linear(space.weights(data, space.contract(data, coefficients.view())));
        let (unit, search) = (unit_length(self.unit, domains, count), self.search.on(domains, context));
        Projection::new(domains, space.lift.clone(), map, None, unit, search, context)
    }
}
