//! Transport with a group-lasso penalty, by generalized conditional gradient (Courty et al., 2017).

use std::ops::Range;

use ndarray::{Zip, s};
use transom_core::{Context, Error, Result};
use transom_linalg::{Matrix, View, rows, simd, sum_blocks};

use crate::sinkhorn::SemiDual;
use crate::{Plan, Problem, Sinkhorn};

/// Group norms are kept above this, so that an empty group has the subgradient 0.
const LEAST_NORM: f64 = 1e-150;
/// Each linearised problem is solved to this share of the last round's residual.
const INNER_SHARE: f64 = 0.02;
/// What stands in for that residual before the first round.
const FIRST_RESIDUAL: f64 = 0.1;
/// Plan entries per piece of parallel work.
const PIECE: usize = 1 << 17;

/// Finds the plan that minimises `⟨π, C⟩ + λ Σ π ln π + η Ω(π)` with the problem's weights as its marginals.
///
/// `Ω` adds up, over every target point and class, the Euclidean norm of the masses that the point
/// gets from that class. With `eta` at 0 this is the entropic plan.
#[derive(Debug, Clone, Copy)]
pub struct GroupLasso {
    pub sinkhorn: Sinkhorn,
    pub eta: f64,
    /// The plan has converged when the best plan for its own gradient differs from it by this much mass.
    pub tolerance: f64,
    pub rounds: usize,
}

impl GroupLasso {
    /// The plan for source points of these `classes`. If the rounds run out it is marked as not converged.
    pub fn solve(&self, problem: &Problem, classes: &[usize], context: &Context) -> Result<Plan> {
        if classes.len() != problem.source.len() || !(0.0..f64::INFINITY).contains(&self.eta) {
            return Err(Error::input(
                "the group lasso needs a class for each source point, and eta of 0 or more",
            ));
        }
        if self.eta == 0.0 {
            return self.sinkhorn.solve(problem, context);
        }
        let inner = |residual: f64| Sinkhorn {
            tolerance: self.sinkhorn.tolerance.max(INNER_SHARE * residual),
            ..self.sinkhorn
        };
        let segment =
            |from: &Matrix, to: &Matrix| Segment::new(&problem.source, classes, from.view(), to.view());
        let mut best = SemiDual::solved(problem, inner(FIRST_RESIDUAL), context)?;
        let mut shares = best.shares.clone();
        let mut squares = segment(&shares, &shares).squares;
        let mut residual = FIRST_RESIDUAL;
        for round in 1..=self.rounds.max(1) {
            // The penalty is linearised at the current plan; the entropy is kept as it is.
            let slopes = squares.mapv(|square| self.eta / square.sqrt().max(LEAST_NORM));
            let gradient = |i: usize, costs: &mut [f64]| {
                let terms = rows::row(shares.view(), i).iter().zip(rows::row(slopes.view(), classes[i]));
                let weight = problem.source[i];
                costs
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(cost, (share, slope))| *cost += weight * share * slope);
            };
            best.solve(inner(residual), gradient, context)?;
            let segment = segment(&shares, &best.shares);
            residual = segment.distance;
            if residual <= self.tolerance || round >= self.rounds || !best.converged {
                if best.converged && best.residual > self.sinkhorn.tolerance {
                    best.solve(self.sinkhorn, gradient, context)?;
                }
                break;
            }
            let step = segment.step(self.sinkhorn.lambda, self.eta);
            rows::for_each(&mut shares, |i, row| {
                let ends = rows::row(best.shares.view(), i);
                row.iter_mut().zip(ends).for_each(|(share, end)| *share += step * (end - *share));
            });
            squares = segment.squares_at(step);
        }
        let plan = best.into_plan();
        let converged = plan.converged && residual <= self.tolerance;
        Ok(Plan { residual: residual.max(plan.residual), converged, ..plan })
    }
}

/// The objective along `P + α D`, from a plan `P` to the best plan for its gradient, `S = P + D`.
///
/// One pass over the plans gathers all that the line search needs.
struct Segment {
    /// Per class and target point: `Σ P²`, `Σ P D` and `Σ D²`.
    squares: Matrix,
    products: Matrix,
    change_squares: Matrix,
    /// `Σ |D|`, `Σ D²/(S + P)` and `Σ D³/(S + P)²`.
    distance: f64,
    second: f64,
    third: f64,
}

impl Segment {
    /// `from` and `to` hold the shares of `P` and `S`.
    fn new(weights: &[f64], classes: &[usize], from: View, to: View) -> Self {
        let (width, count) = (from.ncols(), classes.iter().max().map_or(0, |last| last + 1));
        // Three rows of sums per class, and then three for all classes together.
        let add_rows = |range: Range<usize>, sums: &mut Matrix| {
            let sums = sums.as_slice_mut().expect("the layout is standard");
            let (by_class, overall) = sums.split_at_mut(3 * count * width);
            let [distance, second, third] = thirds(overall);
            simd::dispatch(
                #[inline(always)]
                || {
                    for i in range {
                        let [pp, pd, dd] = thirds(&mut by_class[3 * classes[i] * width..][..3 * width]);
                        let (weight, from, to) = (weights[i], rows::row(from, i), rows::row(to, i));
                        let masses = || from.iter().zip(to).map(|(p, s)| (weight * p, weight * (s - p)));
                        for (((p, d), pp), (pd, dd)) in masses().zip(pp).zip(pd.iter_mut().zip(dd)) {
                            (*pp, *pd, *dd) = (*pp + p * p, *pd + p * d, *dd + d * d);
                        }
                        let overall = distance.iter_mut().zip(second.iter_mut().zip(third.iter_mut()));
                        for ((p, d), (distance, (second, third))) in masses().zip(overall) {
                            let ratio = d / (2.0 * p + d + LEAST_NORM);
                            *distance += d.abs();
                            *second += d * ratio;
                            *third += d * ratio * ratio;
                        }
                    }
                },
            );
        };
        let sums = sum_blocks(weights.len(), PIECE / width, (3 * count + 3, width), add_rows);
        let by_class = |offset: usize| sums.slice(s![offset..3 * count; 3, ..]).to_owned();
        let overall = |offset: usize| sums.row(3 * count + offset).sum();
        Self {
            squares: by_class(0),
            products: by_class(1),
            change_squares: by_class(2),
            distance: overall(0),
            second: overall(1),
            third: overall(2),
        }
    }

    /// The groups' squared norms at `α = step`.
    fn squares_at(&self, step: f64) -> Matrix {
        let sums = Zip::from(&self.squares).and(&self.products).and(&self.change_squares);
        sums.map_collect(|pp, pd, dd| (pp + step * (2.0 * pd + step * dd)).max(0.0))
    }

    /// The slope of `Ω` at `α = step`.
    fn penalty_slope(&self, step: f64) -> f64 {
        let squares = self.squares_at(step);
        let sums = Zip::from(&squares).and(&self.products).and(&self.change_squares);
        sums.fold(0.0, |slope, square, pd, dd| slope + (pd + step * dd) / square.sqrt().max(LEAST_NORM))
    }

    /// The step to take, which tends to the best one as the plans converge.
    ///
    /// Since `S` is optimal for the gradient at `P`, the slope is `λ Σ D ln((P + α D)/S) + η (Ω′(α) − Ω′(0))`.
    /// By `|ln(x/y)| ≥ 2|x − y|/(x + y)` and Jensen's inequality, the first sum is at most
    /// `−2 (1 − α) · second² / (second + α · third)`. Bisection finds where that bound on the slope is 0.
    ///
    /// The bound is loose where a nearly empty group fills, and would stall there. `Ω` never curves more than
    /// the entropy does, so steps near `λ/(λ + η)` suit, and the search goes no lower than half of that.
    fn step(&self, lambda: f64, eta: f64) -> f64 {
        let (start, mut low, mut high) = (self.penalty_slope(0.0), 0.5 * lambda / (lambda + eta), 1.0);
        while high - low > 0.01 * high {
            let step = (low + high) / 2.0;
            let entropy = -2.0 * (1.0 - step) * self.second / (1.0 + step * self.third / self.second);
            if lambda * entropy + eta * (self.penalty_slope(step) - start) < 0.0 {
                low = step;
            } else {
                high = step;
            }
        }
        low
    }
}

fn thirds(values: &mut [f64]) -> [&mut [f64]; 3] {
    let (first, rest) = values.split_at_mut(values.len() / 3);
    let (second, third) = rest.split_at_mut(first.len());
    [first, second, third]
}
