//! Self-training by a consensus of graph-regularised kernel classifiers.
//!
//! Each member is fitted to the source's labels and the target's current soft labels, and relabels each target row
//! *as if that row had been left out*, so that no mistake can confirm itself. Members first do so alone, which keeps
//! their errors apart, and then all from their summed scores. Every relabelling leans towards the expected class shares.

use ndarray::Axis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::preprocess::Preprocessor;
use transom_core::{Context, Domain, Domains, Result, require};
use transom_eval::metrics::accuracy;
use transom_graph::{Graph, Search, adaptive_edges};
use transom_linalg::{Cholesky, Matrix, Numbers, Vector, View, gram, matmul, rows};
use transom_subspace::{Affine, Lift};

use crate::Omit;
use crate::smoother::{Scorer, Smoother, kernel_space};
use crate::views::{Seen, Views};
use crate::{shares, shift};

/// For each view, the principal components that each of its members sees, with up to 16 classes.
const MEMBERS: [&[usize]; 3] = [&[24, 64], &[40, 128], &[40]];
/// A member's kernel has as many landmarks as give this many features over all rows, within these bounds.
const FEATURE_VALUES: usize = 5_000_000;
const LANDMARKS: (usize, usize) = (400, 1200);
const RIDGE: f64 = 0.3;
const NEIGHBORS: usize = 10;
/// The whole target weighs this many times the whole source.
const TARGET_WEIGHT: f64 = 2.0;
const SOLO_ROUNDS: usize = 12;
const JOINT_ROUNDS: usize = 10;
/// The softmax's temperature, in standard deviations of a row's scores.
const TEMPERATURE: f64 = 0.28;
/// How firmly the class shares are held to those expected: 0 is not at all, and 1 is exactly.
const BALANCE: f64 = 0.8;
/// With fewer features, a row's distance from the centre is too much of what is known to discard.
const UNIT_FEATURES: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
struct Member {
    components: usize,
    scorer: Scorer,
}

#[derive(Debug, Serialize, Deserialize)]
struct Panel {
    view: Preprocessor,
    members: Vec<Member>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Consensus {
    panels: Vec<Panel>,
    unit: bool,
    /// Added to the members' mean score: the lean towards the expected shares.
    bias: Vector,
}

fn embed(seen: View, components: usize, unit: bool) -> Matrix {
    let mut embedded = shift::leading(seen, components);
    if unit {
        rows::normalize(&mut embedded);
    }
    embedded
}

/// A member in training.
struct Learner {
    components: usize,
    lift: Lift,
    /// Turns a solution into weights on lifted rows.
    factor: Cholesky,
    smoother: Smoother,
    /// Its scores for the target from the source's labels alone.
    first: Matrix,
}

impl Learner {
    fn new(domains: &Domains, embedded: Matrix, graph: bool, context: &Context) -> Result<Self> {
        context.check()?;
        let (data, shape) = (embedded.view(), domains.shape());
        let landmarks = (FEATURE_VALUES / shape.rows()).clamp(LANDMARKS.0, LANDMARKS.1);
        let space = kernel_space(data, 1.0, landmarks.max(8 * shape.classes), context)?;
        let features = space.held(data.view());
        let target = domains.split(features).1;
        let edges = Graph::from_edges(adaptive_edges(data, NEIGHBORS, Search::Auto));
        let (normal, fixed) =
            space.graph_regression(data, domains.labels(), shape.classes, &edges, f64::from(graph));
        let normal = rows::plus_identity(normal, RIDGE);
        let first = matmul(target, Cholesky::new(normal.clone())?.solve(fixed.clone()).view());
        let weight = (TARGET_WEIGHT * shape.source_rows as f64 / shape.target_rows as f64).min(16.0);
        let smoother = Smoother::new(normal + gram(target) * weight, fixed, target, weight)?;
        let (lift, factor) = space.into_kernel().expect("the space is a kernel's");
        Ok(Self { components: data.ncols(), lift, factor, smoother, first })
    }
}

/// Soft labels from scores, and what was added to each class's score to lean towards `shares`.
fn relabel(scores: &Matrix, shares: &Vector, balance: f64) -> (Matrix, Vector) {
    let temperature = (TEMPERATURE * scores.std_axis(Axis(1), 0.0).mean().unwrap_or(0.0)).max(1e-12);
    let probabilities = rows::softmax(scores / temperature) + 1e-300;
    // Sinkhorn's scaling, with a soft constraint on the columns.
    let factors = (0..8).fold(Vector::ones(shares.len()), |factors, _| {
        let found =
            probabilities.dot(&factors).recip().dot(&probabilities) * &factors / scores.nrows() as f64;
        (factors * shares / (found + 1e-9)).powf(balance)
    });
    (shares::reweigh(&probabilities, &factors), factors.ln() * temperature)
}

fn mean(matrices: Vec<Matrix>) -> Matrix {
    let count = matrices.len() as f64;
    matrices.into_iter().reduce(|sum, next| sum + next).expect("a consensus has a member") / count
}

impl Consensus {
    /// The consensus, and how often a member's own label is the final one. `omit` names a part to leave out.
    pub fn fit(
        domains: &Domains,
        views: &Views,
        shares: &Vector,
        omit: Omit,
        context: &Context,
    ) -> Result<(Self, f64)> {
        let unit = domains.shape().features >= UNIT_FEATURES;
        let plan = if omit == Omit::Views { &MEMBERS[..1] } else { &MEMBERS[..] };
        let scaled = |components: usize| components * domains.classes().max(16) / 16;
        context.progress("taking views", 0, 1)?;
        let view = |(index, sizes): (usize, &&[usize])| {
            views.adapted(index, scaled(sizes[sizes.len() - 1]), shares, context)
        };
        let seen: Vec<Seen> = plan.par_iter().enumerate().map(view).collect::<Result<_>>()?;
        // A view at a time, so that no more than two members' features are held at once.
        let prepared = seen.into_iter().zip(plan).enumerate().map(|(index, (seen, sizes))| {
            let learners = sizes.par_iter().map(|&size| {
                let context = context.inner(context.seed().wrapping_add((size + index) as u64));
                Learner::new(
                    domains,
                    embed(seen.rows.view(), scaled(size), unit),
                    omit != Omit::Graph,
                    &context,
                )
            });
            Ok((seen.preprocessor, learners.collect::<Result<Vec<_>>>()?))
        });
        let prepared: Vec<(Preprocessor, Vec<Learner>)> = prepared.collect::<Result<_>>()?;
        let learners: Vec<&Learner> = prepared.iter().flat_map(|(_, learners)| learners).collect();

        let balance = if omit == Omit::Balance { 0.0 } else { BALANCE };
        let rescore = |learner: &Learner, labels: &Matrix| match omit {
            Omit::SelfTraining => learner.first.clone(),
            Omit::LeaveOneOut => learner.smoother.fitted(labels.view()),
            _ => learner.smoother.held_out(labels.view()),
        };
        let alone = |learner: &&Learner| {
            (1..SOLO_ROUNDS).try_fold(relabel(&learner.first, shares, balance).0, |labels, _| {
                context.check().map(|()| relabel(&rescore(learner, &labels), shares, balance).0)
            })
        };
        let own_labels: Vec<Matrix> = learners.par_iter().map(alone).collect::<Result<_>>()?;
        let votes: Vec<Vec<usize>> = own_labels.iter().map(|labels| rows::argmax(labels.view())).collect();

        let (mut labels, mut bias) = (mean(own_labels), Vector::zeros(shares.len()));
        let rounds = if omit == Omit::JointRounds { 0 } else { JOINT_ROUNDS };
        for round in 0..rounds {
            context.progress("agreeing", round, rounds)?;
            let before = rows::argmax(labels.view());
            (labels, bias) = relabel(
                &mean(learners.par_iter().map(|learner| rescore(learner, &labels)).collect()),
                shares,
                balance,
            );
            let changed = (1.0 - accuracy(&before, &rows::argmax(labels.view()))) * before.len() as f64;
            context.record("changed labels", changed.round());
        }
        let agreed = rows::argmax(labels.view());
        let agreement = votes.iter().map(|vote| accuracy(&agreed, vote)).sum::<f64>() / votes.len() as f64;

        let member = |learner: Learner| {
            let solution = learner.smoother.solution(labels.view());
            let weights = learner.factor.solve_upper(solution);
            Member {
                components: learner.components,
                scorer: Scorer { lift: learner.lift, map: Affine::linear(weights) },
            }
        };
        let panels = prepared
            .into_iter()
            .map(|(view, learners)| Panel { view, members: learners.into_iter().map(member).collect() });
        Ok((Self { panels: panels.collect(), unit, bias }, agreement))
    }

    /// The members' mean class scores, which aim at 0 and 1.
    pub fn scores(&self, data: View, domain: Domain) -> Matrix {
        let each = self.panels.iter().flat_map(|panel| {
            let seen = panel.view.apply(Numbers::Dense(data.to_owned()), domain);
            panel.members.iter().map(move |member| {
                member.scorer.scores(embed(seen.view(), member.components, self.unit).view())
            })
        });
        let scores = mean(each.collect());
        if domain == Domain::Target { scores + &self.bias } else { scores }
    }

    pub fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(
            self.panels.iter().any(|panel| !panel.members.is_empty()) && self.bias.len() == classes,
            "the consensus",
        )?;
        self.panels.iter().try_for_each(|panel| {
            let width = panel.view.check(features)?;
            let fits = |member: &Member| {
                member.components <= width && member.scorer.fits(member.components, classes)
            };
            require(panel.members.iter().all(fits), "a member")
        })
    }
}
