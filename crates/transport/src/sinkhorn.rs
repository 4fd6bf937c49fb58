//! Entropic transport (Cuturi, 2013), stabilised and accelerated.
//!
//! The plan is `πᵢⱼ = aᵢ · softmaxⱼ((gⱼ − Cᵢⱼ)/λ)` for the potentials `g` that maximise the concave
//! semi-dual, whose gradient is the mass that each column lacks. Sinkhorn's scaling is a step uphill,
//! and L-BFGS corrects that step by the ones before it. As in Schmitzer (2019), large scalings are absorbed
//! into `g`, and a small `λ` is reached through larger ones.

use std::ops::Range;

use transom_core::{Context, Error, Result};
use transom_linalg::{Lbfgs, Matrix, Vector, rows, simd, sum_blocks};

use crate::{Plan, Problem};

/// The largest change of a log scaling in one step.
const LONGEST_STEP: f64 = 20.0;
/// Log scalings beyond this are absorbed into the potentials.
const LARGEST_SCALING: f64 = 50.0;
/// Kernel entries this far below their row's largest, in logs, are zero. No scaling makes them matter.
const NEGLIGIBLE: f64 = -250.0;
/// A column with less weight than this gets no mass.
const LEAST_WEIGHT: f64 = 1e-30;
/// A cold start uses a `λ` of at least this share of the typical cost, and lowers it in stages.
const COLD_LAMBDA: f64 = 0.005;
const STAGE_FACTOR: f64 = 4.0;
/// Kernel entries per piece of parallel work.
const PIECE: usize = 1 << 17;

/// Finds the plan that minimises `⟨π, C⟩ + λ Σ π ln π` with the problem's weights as its marginals.
#[derive(Debug, Clone, Copy)]
pub struct Sinkhorn {
    pub lambda: f64,
    /// The row sums are always exact. This bounds the absolute errors of the column sums, added up.
    pub tolerance: f64,
    /// The most passes over the matrix in one solve, at each stage of `λ`.
    pub passes: usize,
}

impl Sinkhorn {
    pub fn new(lambda: f64) -> Self {
        Self { lambda, tolerance: 1e-9, passes: 20_000 }
    }

    /// The plan. If the passes run out it is the last iterate, and is marked as not converged.
    pub fn solve(&self, problem: &Problem, context: &Context) -> Result<Plan> {
        Ok(SemiDual::solved(problem, *self, context)?.into_plan())
    }
}

/// The semi-dual at one set of log scalings.
struct Point {
    scalings: Vec<f64>,
    value: f64,
    /// The mass that each column gets, and what it lacks.
    received: Vec<f64>,
    gradient: Vec<f64>,
    residual: f64,
}

/// The solver's state, which a problem with slightly different costs can start from.
pub(crate) struct SemiDual<'a> {
    problem: &'a Problem,
    potentials: Vec<f64>,
    history: Lbfgs,
    /// After a solve, the plan's shares. During one, the kernel: its shares before scaling.
    pub(crate) shares: Matrix,
    pub(crate) residual: f64,
    pub(crate) converged: bool,
}

impl<'a> SemiDual<'a> {
    /// Solves from a cold start.
    pub(crate) fn solved(problem: &'a Problem, sinkhorn: Sinkhorn, context: &Context) -> Result<Self> {
        if !(sinkhorn.lambda.is_normal() && sinkhorn.lambda > 0.0) {
            return Err(Error::input(format!("lambda must be a positive number, not {}", sinkhorn.lambda)));
        }
        let (potentials, typical_cost) = reduce(problem);
        let shares = Matrix::zeros(problem.cost.dim());
        let history = Lbfgs::default();
        let mut dual = Self { problem, potentials, history, shares, residual: f64::NAN, converged: false };
        let mut lambda = sinkhorn.lambda.max(COLD_LAMBDA * typical_cost.min(f64::MAX));
        loop {
            dual.history.clear();
            dual.solve(Sinkhorn { lambda, ..sinkhorn }, |_, _| (), context)?;
            if lambda == sinkhorn.lambda {
                return Ok(dual);
            }
            lambda = sinkhorn.lambda.max(lambda / STAGE_FACTOR);
        }
    }

    /// Solves from the present potentials. `surcharge` adds to the problem's costs, given a row's index.
    pub(crate) fn solve(
        &mut self,
        sinkhorn: Sinkhorn,
        surcharge: impl Fn(usize, &mut [f64]) + Sync,
        context: &Context,
    ) -> Result<()> {
        let mut passes = sinkhorn.passes;
        loop {
            self.build_kernel(sinkhorn.lambda, &surcharge);
            let point = self.climb(sinkhorn.tolerance, &mut passes, context)?;
            simd::add_scaled(&mut self.potentials, sinkhorn.lambda, &point.scalings);
            (self.residual, self.converged) = (point.residual, point.residual <= sinkhorn.tolerance);
            if self.converged || passes == 0 {
                let factors: Vec<f64> = point.scalings.iter().map(|&x| simd::exp(x)).collect();
                rows::for_each(
                    &mut self.shares,
                    #[inline(always)]
                    |_, row| {
                        let scale = 1.0 / simd::dot(row, &factors);
                        row.iter_mut().zip(&factors).for_each(|(v, factor)| *v *= factor * scale);
                    },
                );
                return Ok(());
            }
        }
    }

    pub(crate) fn into_plan(self) -> Plan {
        let weights = Vector::from(self.problem.source.clone());
        Plan { weights, shares: self.shares, residual: self.residual, converged: self.converged }
    }

    /// Each row of `exp((g − C)/λ)`, scaled to a largest entry of 1.
    fn build_kernel(&mut self, lambda: f64, surcharge: &(impl Fn(usize, &mut [f64]) + Sync)) {
        let (cost, potentials) = (self.problem.cost.view(), &self.potentials);
        rows::for_each(
            &mut self.shares,
            #[inline(always)]
            |i, row| {
                row.iter_mut().zip(rows::row(cost, i)).zip(potentials).for_each(|((v, c), g)| *v = c - g);
                surcharge(i, row);
                let (least, scale) = (least(row), 1.0 / lambda);
                for v in row {
                    let exponent = (least - *v) * scale;
                    *v = if exponent < NEGLIGIBLE { 0.0 } else { simd::exp(exponent.max(NEGLIGIBLE)) };
                }
            },
        );
    }

    /// Climbs until the tolerance is met, the passes run out, or the scalings are due to be absorbed.
    fn climb(&mut self, tolerance: f64, passes: &mut usize, context: &Context) -> Result<Point> {
        let mut point = self.evaluate(vec![0.0; self.potentials.len()]);
        *passes = passes.saturating_sub(1);
        while (point.residual > tolerance || point.residual.is_nan())
            && *passes > 0
            && largest_magnitude(&point.scalings) < LARGEST_SCALING
        {
            context.check()?;
            let mut step = self.history.direction(&point.gradient, &self.sinkhorn_scales(&point));
            let mut length = (LONGEST_STEP / largest_magnitude(&step)).min(1.0);
            let next = loop {
                step.iter_mut().for_each(|v| *v *= length);
                let next = self.evaluate(point.scalings.iter().zip(&step).map(|(x, d)| x + d).collect());
                *passes -= 1;
                // Near the top the value's changes drown in rounding, and the slopes still tell.
                let (rise, noise) = (next.value - point.value, 1e-13);
                let slopes = simd::dot(&step, &point.gradient) + simd::dot(&step, &next.gradient);
                if rise > noise || (rise > -noise && slopes >= 0.0) {
                    break next;
                }
                if *passes == 0 {
                    return Ok(point);
                }
                length = 0.25;
            };
            self.history.record(step, &point.gradient, &next.gradient);
            point = next;
        }
        Ok(point)
    }

    /// The factors that turn the gradient into Sinkhorn's step, `ln(wanted / received)`.
    fn sinkhorn_scales(&self, point: &Point) -> Vec<f64> {
        let scale = |(&wanted, &received): (&f64, &f64)| match wanted - received {
            _ if wanted < LEAST_WEIGHT => 0.0,
            lack if lack.abs() < 1e-3 * wanted => 1.0 / wanted,
            lack => (wanted / received).ln().clamp(-LONGEST_STEP, LONGEST_STEP) / lack,
        };
        self.problem.target.iter().zip(&point.received).map(scale).collect()
    }

    /// One pass over the kernel: each row is scaled to its weight and added to the column sums while in cache.
    fn evaluate(&self, scalings: Vec<f64>) -> Point {
        let (Problem { source, target, .. }, kernel) = (self.problem, self.shares.view());
        let width = target.len();
        let factors: Vec<f64> = scalings.iter().map(|&x| simd::exp(x)).collect();
        let add_rows = |range: Range<usize>, sums: &mut Matrix| {
            let (columns, entropy) = sums.as_slice_mut().expect("the layout is standard").split_at_mut(width);
            simd::dispatch(
                #[inline(always)]
                || {
                    for i in range {
                        let row = rows::row(kernel, i);
                        let total = simd::dot(row, &factors);
                        simd::add_scaled(columns, source[i] / total, row);
                        entropy[0] += source[i] * total.ln();
                    }
                },
            );
        };
        let sums = sum_blocks(source.len(), PIECE / width, (1, width + 1), add_rows);
        let received: Vec<f64> = sums.iter().zip(&factors).map(|(sum, factor)| sum * factor).collect();
        let gradient: Vec<f64> = target.iter().zip(&received).map(|(wanted, got)| wanted - got).collect();
        Point {
            value: simd::dot(target, &scalings) - sums[[0, width]],
            residual: gradient.iter().map(|lack| lack.abs()).sum(),
            scalings,
            received,
            gradient,
        }
    }
}

/// Potentials at which every column is the cheapest of some row, and the mean cost that is left over.
fn reduce(problem: &Problem) -> (Vec<f64>, f64) {
    let Problem { source, target, cost } = problem;
    let (mut potentials, mut mean_cost) = (vec![f64::INFINITY; target.len()], 0.0);
    simd::dispatch(
        #[inline(always)]
        || {
            for (i, weight) in source.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                let row = rows::row(cost.view(), i);
                let least = least(row);
                for (g, c) in potentials.iter_mut().zip(row) {
                    *g = if c - least < *g { c - least } else { *g };
                }
                mean_cost += weight * (simd::dot(row, target) - least);
            }
        },
    );
    for (g, &weight) in potentials.iter_mut().zip(target) {
        *g = if weight < LEAST_WEIGHT { f64::NEG_INFINITY } else { *g };
    }
    (potentials, mean_cost)
}

#[inline(always)]
fn least(values: &[f64]) -> f64 {
    let lesser = |a: f64, b: f64| if b < a { b } else { a };
    let ((chunks, rest), mut lanes) = (values.as_chunks::<8>(), [f64::INFINITY; 8]);
    for chunk in chunks {
        (0..8).for_each(|lane| lanes[lane] = lesser(lanes[lane], chunk[lane]));
    }
    lanes.iter().chain(rest).copied().fold(f64::INFINITY, lesser)
}

fn largest_magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |top, v| if v.abs() > top { v.abs() } else { top })
}
