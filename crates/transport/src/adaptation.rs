//! What SOT and OTDA have in common: their costs, their solver's settings, and the source's classes.

use transom_core::{Context, Domains, Range, Result, Setting};
use transom_linalg::{Matrix, View, random, rows};

use crate::{GroupLasso, Plan, Problem, Sinkhorn};

/// The most costs that their median is taken over.
const MEDIAN_SAMPLE: usize = 1 << 16;

pub(crate) const LAMBDA: Setting = Setting::new(
    "0.02",
    Range::Real(1e-6, 1e6),
    "Weight of the plan's entropy, against costs with a median of 1",
);
pub(crate) const ETA: Setting = Setting::new(
    "0.1",
    Range::Real(0.0, 1e6),
    "Weight of the group lasso, which keeps classes apart; 0 gives the entropic plan",
);
pub(crate) const ROUNDS: Setting =
    Setting::new("500", Range::Count(1, 1_000_000), "Most rounds of conditional gradient");

/// Squared distances from each `source` point to each `target` point, divided by their median.
pub(crate) fn costs(source: View, target: View) -> Matrix {
    let mut costs = rows::squared_distances(source, target);
    let all = costs.as_slice().expect("the layout is standard");
    let drawn = random::sample(all.len(), MEDIAN_SAMPLE, &mut random::rng(0, 0));
    let mut sample: Vec<f64> = drawn.into_iter().map(|index| all[index]).collect();
    // Points that coincide say nothing of the scale, and would make it 0 when they are the majority.
    let zero = 1e-12 * sample.iter().sum::<f64>() / sample.len() as f64;
    sample.retain(|&cost| cost > zero);
    let median = match sample.len() {
        0 => 1.0,
        length => *sample.select_nth_unstable_by(length / 2, f64::total_cmp).1,
    };
    rows::for_each(&mut costs, |_, row| row.iter_mut().for_each(|cost| *cost /= median));
    costs
}

/// The group-lasso plan under the user's settings, with a notice if it has not converged to `tolerance`.
pub(crate) fn plan(
    problem: &Problem,
    classes: &[usize],
    tolerance: f64,
    lambda: f64,
    eta: f64,
    rounds: usize,
    context: &Context,
) -> Result<Plan> {
    let sinkhorn = Sinkhorn { tolerance: tolerance / 100.0, ..Sinkhorn::new(lambda) };
    let solver = GroupLasso { sinkhorn, eta, tolerance, rounds };
    let plan = solver.solve(problem, classes, context)?;
    if !plan.converged {
        context.notice(format!(
            "the transport plan did not converge: {:.1e} of its mass is out of place; \
             raise lambda or rounds, or lower eta",
            plan.residual
        ));
    }
    Ok(plan)
}

/// The source rows of each class.
pub(crate) fn class_members(domains: &Domains) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); domains.classes()];
    domains.labels().iter().enumerate().for_each(|(row, &class)| members[class].push(row));
    members
}
