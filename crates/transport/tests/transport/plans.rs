use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ndarray::{Axis, array};
use proptest::prelude::*;
use rand::Rng;
use serde::Deserialize;
use transom_core::{Context, Error};
use transom_linalg::{Matrix, random, rows};
use transom_transport::{GroupLasso, Plan, Problem, Sinkhorn, source_weights};

/// A case of `fixtures/make_plans.py`.
#[derive(Deserialize)]
struct Reference {
    lambda: f64,
    eta: f64,
    source: Vec<f64>,
    target: Vec<f64>,
    classes: Vec<usize>,
    cost: Vec<f64>,
    plan: Vec<f64>,
}

/// Weights and costs, kept apart so that tests can change them and check against them.
struct Case {
    source: Vec<f64>,
    target: Vec<f64>,
    cost: Matrix,
}

impl Case {
    /// Points in the plane whose clouds lie `gap` apart. Weights are equal, or uneven with a zero on each side.
    fn random(seed: u64, shape: (usize, usize), gap: f64, uneven: bool) -> Self {
        let mut rng = random::rng(seed, 0);
        let (from, to) =
            (random::normal((shape.0, 2), &mut rng), random::normal((shape.1, 2), &mut rng) + gap);
        let mut weights = |length: usize| {
            let draw = |i| {
                if !uneven {
                    1.0
                } else if i == 1 {
                    0.0
                } else {
                    rng.gen_range(0.01..1.0f64).powi(3)
                }
            };
            let drawn: Vec<f64> = (0..length).map(draw).collect();
            drawn.iter().map(|weight| weight / drawn.iter().sum::<f64>()).collect()
        };
        Self {
            source: weights(shape.0),
            target: weights(shape.1),
            cost: rows::squared_distances(from.view(), to.view()),
        }
    }

    fn problem(&self) -> Problem {
        Problem::new(&self.source, &self.target, self.cost.clone()).unwrap()
    }

    fn solve(&self, solver: GroupLasso) -> Plan {
        let classes: Vec<usize> = (0..self.source.len()).map(|i| i % 3).collect();
        solver.solve(&self.problem(), &classes, &Context::default()).unwrap()
    }

    fn assert_marginals(&self, plan: &Plan) {
        assert!(plan.converged, "residual {}", plan.residual);
        let masses = plan.masses();
        assert!(masses.iter().all(|&mass| mass >= 0.0));
        for (axis, weights) in [(1, &self.source), (0, &self.target)] {
            let error: f64 =
                masses.sum_axis(Axis(axis)).iter().zip(weights).map(|(a, b)| (a - b).abs()).sum();
            assert!(error < 2e-9, "the marginal is off by {error}");
        }
    }
}

fn solver(lambda: f64, eta: f64) -> GroupLasso {
    GroupLasso { sinkhorn: Sinkhorn::new(lambda), eta, tolerance: 1e-7, rounds: 2000 }
}

#[test]
fn plans_agree_with_pot() {
    let cases: Vec<Reference> = serde_json::from_str(include_str!("../fixtures/plans.json")).unwrap();
    assert_eq!(cases.len(), 5);
    for case in cases {
        let cost = Matrix::from_shape_vec((case.source.len(), case.target.len()), case.cost).unwrap();
        let problem = Problem::new(&case.source, &case.target, cost).unwrap();
        let plan = solver(case.lambda, case.eta).solve(&problem, &case.classes, &Context::default()).unwrap();
        let error: f64 = plan.masses().iter().zip(&case.plan).map(|(a, b)| (a - b).abs()).sum();
        assert!(plan.converged && error < 1e-6, "lambda {}, eta {}: off by {error}", case.lambda, case.eta);
    }
}

#[test]
fn a_plan_of_several_blocks_matches_plain_scaling() {
    let case = Case::random(0, (700, 400), 0.5, true);
    let kernel = case.cost.mapv(|cost| (-cost / 2.0).exp());
    let (a, b) = (ndarray::aview1(&case.source), ndarray::aview1(&case.target));
    let (mut u, mut v) = (a.to_owned(), b.to_owned());
    for _ in 0..100 {
        v = &b / u.dot(&kernel);
        u = &a / kernel.dot(&v);
    }
    let plain = kernel * v * u.insert_axis(Axis(1));
    assert!((case.solve(solver(2.0, 0.0)).masses() - plain).mapv(f64::abs).sum() < 1e-8);
}

#[test]
fn marginals_hold_for_points_100_apart_at_a_small_lambda() {
    for uneven in [false, true] {
        let case = Case::random(1, (40, 30), 100.0, uneven);
        case.assert_marginals(&case.solve(solver(1e-3, 0.0)));
        case.assert_marginals(&case.solve(solver(1e-3, 0.01)));
    }
}

#[test]
fn marginals_hold_with_costs_near_a_million() {
    for (shape, uneven) in [((30, 30), false), ((40, 25), false), ((25, 40), true)] {
        for (scale, offset) in [(1.0, 1e6), (2e5, 0.0)] {
            let mut case = Case::random(2, shape, 0.0, uneven);
            case.cost = case.cost * scale + offset;
            case.assert_marginals(&case.solve(solver(1e-3, 0.0)));
        }
    }
}

#[test]
fn a_source_point_of_zero_weight_still_has_a_destination() {
    let case = Case {
        source: vec![0.5, 0.5, 0.0],
        target: vec![0.5, 0.5],
        cost: array![[0.0, 1.0], [1.0, 0.0], [1.0, 0.0]],
    };
    let mapped = case.solve(solver(0.01, 0.1)).barycenters(array![[3.0], [7.0]].view());
    assert!((mapped - array![[3.0], [7.0], [7.0]]).iter().all(|gap| gap.abs() < 1e-9));
}

#[test]
fn a_solver_that_runs_out_says_so() {
    let case = Case::random(3, (20, 20), 0.0, true);
    let few_passes = Sinkhorn { passes: 3, ..Sinkhorn::new(0.02) };
    for (sinkhorn, eta, rounds) in
        [(few_passes, 0.0, 100), (few_passes, 0.5, 100), (Sinkhorn::new(0.1), 0.5, 2)]
    {
        let plan = case.solve(GroupLasso { sinkhorn, eta, rounds, tolerance: 1e-7 });
        assert!(!plan.converged && plan.residual > 1e-7);
    }
}

#[test]
fn bad_problems_are_refused() {
    let refusal = |source: &[f64], cost: Matrix| Problem::new(source, &[1.0], cost).unwrap_err().to_string();
    assert!(refusal(&[1.0], array![[1.0], [2.0]]).contains("2 x 1"));
    assert!(refusal(&[1.0], array![[f64::NAN]]).contains("finite"));
    assert!(refusal(&[1.5, -0.5], array![[1.0], [2.0]]).contains("negative"));
    assert!(refusal(&[], Matrix::zeros((0, 1))).contains("sum to 1"));
    let problem = Case::random(4, (5, 5), 0.0, true).problem();
    assert!(Sinkhorn::new(0.0).solve(&problem, &Context::default()).is_err());
    let cancelled = Context::default().with_cancel(Arc::new(AtomicBool::new(true)));
    assert_eq!(Sinkhorn::new(0.1).solve(&problem, &cancelled), Err(Error::Cancelled));
}

#[test]
fn source_weights_are_the_closed_form() {
    let weights = source_weights(array![[0.0, 1e6], [3f64.ln() / 2.0, 2e6]].view(), &[0.8, 0.2], 0.5);
    assert!((weights - array![0.8 * 0.75 + 0.2, 0.8 * 0.25]).iter().all(|gap| gap.abs() < 1e-12));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn entropic_plans_have_their_marginals(seed: u64, shape in (1..40usize, 1..40usize), power in -6.0..1.0f64, uneven: bool) {
        let case = Case::random(seed, shape, 1.0, uneven);
        case.assert_marginals(&case.solve(solver(10f64.powf(power), 0.0)));
    }

    #[test]
    fn the_group_lasso_converges_when_groups_are_nearly_empty(seed: u64, shape in (2..20usize, 2..12usize), eta in 0.05..0.3f64) {
        let mut case = Case::random(seed, shape, 0.0, false);
        case.cost /= 3.0;
        case.source = source_weights(case.cost.view(), &case.target, 0.2).to_vec();
        case.assert_marginals(&case.solve(GroupLasso { rounds: 500, ..solver(0.02, eta) }));
    }

    #[test]
    fn the_group_lasso_plan_beats_the_entropic_one_on_its_objective(seed: u64, shape in (1..20usize, 1..20usize), lambda in 0.05..1.0f64, eta in 0.01..1.0f64, uneven: bool) {
        let case = Case::random(seed, shape, 1.0, uneven);
        let objective = |plan: &Plan| {
            let masses = plan.masses();
            let norms = |class: usize| masses.slice(ndarray::s![class.min(shape.0)..; 3, ..]).map_axis(Axis(0), |group| group.dot(&group).sqrt()).sum();
            (&masses * &case.cost).sum() + lambda * masses.mapv(|mass| mass * mass.max(1e-300).ln()).sum() + eta * (0..3).map(norms).sum::<f64>()
        };
        let plan = case.solve(solver(lambda, eta));
        case.assert_marginals(&plan);
        prop_assert!(objective(&plan) <= objective(&case.solve(solver(lambda, 0.0))) + 1e-7);
    }
}
