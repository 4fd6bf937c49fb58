//! Transfer subspace learning (Si, Tao and Geng 2010), on PCA.
//!
//! Descends `−tr(Wᵀ C W)/v + λ D(W)` over orthonormal `W` from the principal components, whose variance is `v`.
//! `D = ∫ (pₛ − pₜ)²` is the Bregman divergence between Gaussian kernel density estimates of the projected domains,
//! which up to a constant is `Σ eᵢ eⱼ k(zᵢ, zⱼ)` for the marginal MMD weights `e`.

use ndarray::{Axis, s};
use transom_core::{
    Algorithm, Context, Domains, Given, Method, Range, Result, Setting, Shape, mmd, settings,
};
use transom_eval::{SEARCH, SearchChoice};
use transom_learn::kernel::Kernel;
use transom_linalg::{Matrix, View, matmul, matmul_into, orthonormalize, random, rows, simd, sum_blocks};

use crate::settings::{ACCEPTS, DIM, ROUNDS, UNIT, dimensions};
use crate::{Projection, memory, shared};

/// The densities are estimated from no more rows of each domain than this.
const DENSITY_ROWS: usize = 3000;

pub static TSL: Method = Method {
    accepts: ACCEPTS,
    ..Method::new::<Tsl>(
        "tsl",
        "TSL",
        "Transfer subspace learning: moves the principal subspace so that the domains' densities agree",
    )
};

settings! {
    struct Tsl {
        dim: Given<usize> = DIM.or("30"),
        lambda: f64 =
            Setting::new("1", Range::Real(0.0, 1e9), "Weight of the divergence between the densities"),
        rounds: usize = Setting { help: "Steps of descent", ..ROUNDS.or("20") },
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Tsl {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::linear(shape, self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let (shape, lambda, rounds) = (domains.shape(), self.lambda, self.rounds);
        let (span, principal) = shared::pooled(domains, self.dim.value)?;
        dimensions(self.dim, principal.basis.ncols(), context)?;
        if shape.labelled_rows().max(shape.target_rows) > DENSITY_ROWS {
            context.notice(format!(
                "the densities are estimated from a sample of {DENSITY_ROWS} rows of each domain"
            ));
        }
        let mut chosen = random::sample(shape.labelled_rows(), DENSITY_ROWS, &mut context.rng(0));
        let source_rows = chosen.len();
        chosen.extend(
            random::sample(shape.target_rows, DENSITY_ROWS, &mut context.rng(1))
                .iter()
                .map(|row| row + shape.labelled_rows()),
        );
        let data = rows::select(span.held(domains.rows()), &chosen) - &principal.mean;
        let weights = mmd::marginal(source_rows, chosen.len() - source_rows);

        let start = matmul(data.view(), principal.basis.view());
        let (gamma, variance) =
            (2.0 / Kernel::spread(start.view()), start.pow2().sum().max(f64::MIN_POSITIVE));
        // The objective, and its gradient along the orthonormal bases.
        let evaluate = |basis: &Matrix| {
            let projected = matmul(data.view(), basis.view());
            let (divergence, slope) = divergence(projected.view(), weights.view(), gamma);
            let gradient = matmul(data.t(), (slope * lambda - &projected * (2.0 / variance)).view());
            let tangent = &gradient - &matmul(basis.view(), matmul(basis.t(), gradient.view()).view());
            (lambda * divergence - projected.pow2().sum() / variance, divergence, tangent)
        };
        let (mut basis, mut step) = (principal.basis.clone(), 1.0);
        let (mut objective, mut shift, mut gradient) = evaluate(&basis);
        for round in 0..rounds {
            context.progress("descending", round, rounds)?;
            context.record("shift", shift);
            let trial = orthonormalize((&basis - &(&gradient * step)).view());
            let result = evaluate(&trial);
            if result.0 < objective {
                (basis, step) = (trial, step * 1.5);
                (objective, shift, gradient) = result;
            } else {
                step /= 3.0;
            }
        }
        let search = self.search.on(domains, context);
        Projection::linear(
            domains,
            span.centered_map(domains.rows(), basis),
            None,
            self.unit,
            search,
            context,
        )
    }
}

/// `Σ eᵢ eⱼ exp(−gamma ‖zᵢ − zⱼ‖²)` and its gradient in `z`, from the kernel's lower tiles, one at a time.
fn divergence(z: View, e: View, gamma: f64) -> (f64, Matrix) {
    let (n, dim) = z.dim();
    let side = n.div_ceil(6).next_multiple_of(48).min(192);
    let lengths = rows::squared_lengths(z);
    let weighted = rows::build((n, dim + 1), |i, row| {
        simd::add_scaled(row, e[[i, 0]], rows::row(z, i));
        row[dim] = e[[i, 0]];
    });
    let span = |tile: usize| tile * side..n.min((tile + 1) * side);
    let tiles: Vec<_> = (0..n.div_ceil(side)).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
    // Row i of `sums` is Σⱼ eⱼ kᵢⱼ (zⱼ, 1).
    let sums = sum_blocks(tiles.len(), tiles.len().div_ceil(4), (n, dim + 1), |range, sums| {
        for (down, across) in tiles[range].iter().map(|&(i, j)| (span(i), span(j))) {
            let mut kernel = Matrix::zeros((down.len(), across.len()));
            matmul_into(
                kernel.view_mut(),
                z.slice(s![down.clone(), ..]),
                z.slice(s![across.clone(), ..]).t(),
                2.0,
            );
            rows::for_each(
                &mut kernel,
                #[inline(always)]
                |i, row| {
                    let own = lengths[down.start + i];
                    row.iter_mut()
                        .zip(&lengths[across.clone()])
                        .for_each(|(v, other)| *v = simd::exp(gamma * (*v - own - other)));
                },
            );
            matmul_into(
                sums.slice_mut(s![down.clone(), ..]),
                kernel.view(),
                weighted.slice(s![across.clone(), ..]),
                1.0,
            );
            if down != across {
                matmul_into(sums.slice_mut(s![across, ..]), kernel.t(), weighted.slice(s![down, ..]), 1.0);
            }
        }
    }) * e;
    let (pulls, masses) = sums.view().split_at(Axis(1), dim);
    (masses.sum(), (&pulls - &(&z * &masses)) * (4.0 * gamma))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_divergence_and_its_gradient_match_a_direct_sum() {
        let (z, e) = (random::normal((450, 3), &mut random::rng(1, 0)), mmd::marginal(200, 250));
        let direct = |z: &Matrix| {
            e.t().dot(&Kernel { landmarks: z.clone(), gamma: 0.4 }.apply(z.view())).dot(&e)[[0, 0]]
        };
        let (value, gradient) = divergence(z.view(), e.view(), 0.4);
        assert!((value - direct(&z)).abs() < 1e-12);
        let nudge = random::normal((450, 3), &mut random::rng(2, 0)) * 1e-5;
        let difference = (direct(&(&z + &nudge)) - direct(&(&z - &nudge))) / 2.0;
        assert!(((&gradient * &nudge).sum() / difference - 1.0).abs() < 1e-5);
    }
}
