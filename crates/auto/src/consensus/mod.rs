//! Self-training by a consensus of graph-regularised kernel classifiers.
//!
//! Each member is fitted to the source's labels and the target's current soft labels, and relabels each target row
//! *as if that row had been left out*, so that no mistake can confirm itself. Members first do so alone, which keeps
//! their errors apart, and then all from their summed scores. Every relabelling leans towards the expected class shares.

mod smoother;
mod views;

use ndarray::{Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::preprocess::{Kind, Preprocessor, Profile};
use transom_core::{Context, Domain, Domains, Result, require};
use transom_eval::metrics::accuracy;
use transom_graph::{Graph, Search, adaptive_edges};
use transom_linalg::{Cholesky, Matrix, Numbers, Vector, View, gram, matmul, rows};
use transom_subspace::methods::meda::MEDA;
use transom_subspace::{Affine, Lift};

use self::smoother::Smoother;
pub(crate) use self::smoother::{Scorer, kernel_space};
use self::views::{Seen, Views};
use crate::shares;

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

/// The members that see one preprocessing of the rows.
#[derive(Debug, Serialize, Deserialize)]
struct ViewMembers {
    view: Preprocessor,
    members: Vec<Member>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Consensus {
    #[serde(rename = "panels")]
    views: Vec<ViewMembers>,
    unit: bool,
    /// Added to the members' mean score: the lean towards the expected shares.
    bias: Vector,
    /// The factor on the scores that makes their softmax a probability.
    #[serde(default = "usual_sharpness")]
    pub sharpness: f64,
}

fn usual_sharpness() -> f64 {
    5.0
}

fn embed(seen: View, components: usize, unit: bool) -> Matrix {
    let mut embedded = rows::copy(seen.slice(s![.., ..components.min(seen.ncols())]));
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
    fn new(domains: &Domains, embedded: Matrix, context: &Context) -> Result<Self> {
        context.check()?;
        let (data, shape) = (embedded.view(), domains.shape());
        let landmarks = (FEATURE_VALUES / shape.rows()).clamp(LANDMARKS.0, LANDMARKS.1);
        let space = kernel_space(data, 1.0, landmarks.max(8 * shape.classes), context)?;
        let features = space.held(data.view());
        let target = domains.split(features).1;
        let edges = Graph::from_edges(adaptive_edges(data, NEIGHBORS, Search::Auto));
        let (normal, fixed) = space.graph_regression(data, domains.labels(), shape.classes, &edges, 1.0);
        let normal = rows::plus_identity(normal, RIDGE);
        let first = matmul(target, Cholesky::new(normal.clone())?.solve(fixed.clone()).view());
        let weight = (TARGET_WEIGHT * shape.source_rows as f64 / shape.target_rows as f64).min(16.0);
        let smoother = Smoother::new(normal + gram(target) * weight, fixed, target, weight)?;
        let (lift, factor) = space.into_kernel().expect("the space is a kernel's");
        Ok(Self { components: data.ncols(), lift, factor, smoother, first })
    }
}

/// Soft labels from scores, and what was added to each class's score to lean towards `shares`.
fn relabel(scores: &Matrix, shares: &Vector) -> (Matrix, Vector) {
    let temperature = (TEMPERATURE * scores.std_axis(Axis(1), 0.0).mean().unwrap_or(0.0)).max(1e-12);
    let probabilities = rows::softmax(scores / temperature) + 1e-300;
    let factors = shares::leaning(&probabilities, shares, BALANCE, 8);
    (shares::reweigh(&probabilities, &factors), factors.ln() * temperature)
}

fn mean(matrices: Vec<Matrix>) -> Matrix {
    let count = matrices.len() as f64;
    matrices.into_iter().reduce(|sum, next| sum + next).expect("a consensus has a member") / count
}

/// Where the rounds together end.
struct Agreement {
    labels: Matrix,
    bias: Vector,
    /// The members' mean score for a row's label, had the row been left out.
    support: f64,
    /// How many labels each round changed.
    changes: Vec<f64>,
}

impl Agreement {
    fn reach(learners: &[&Learner], labels: Matrix, shares: &Vector, context: &Context) -> Result<Self> {
        let mut own = Self { labels, bias: Vector::zeros(shares.len()), support: 0.0, changes: Vec::new() };
        for round in 0..JOINT_ROUNDS {
            context.progress("agreeing", round, JOINT_ROUNDS)?;
            let before = rows::argmax(own.labels.view());
            let scores = mean(
                learners.par_iter().map(|learner| learner.smoother.held_out(own.labels.view())).collect(),
            );
            (own.labels, own.bias) = relabel(&scores, shares);
            own.support = (&scores * &own.labels).sum() / scores.nrows() as f64;
            own.changes.push(
                ((1.0 - accuracy(&before, &rows::argmax(own.labels.view()))) * before.len() as f64).round(),
            );
        }
        Ok(own)
    }
}

/// MEDA's labels for the target, as indicators.
fn meda(domains: &Domains, context: &Context) -> Result<Matrix> {
    let (stacked, context) = (Numbers::Dense(domains.rows().to_owned()), &context.inner(context.seed()));
    let steps = (MEDA.preprocess)(&Profile::of(&stacked, domains.supervision()));
    let prepared = Preprocessor::fit(&steps, stacked, domains.shape().source_rows, context)?.1;
    let prepared = Domains::new(prepared, domains.supervision().clone())?;
    let model = (MEDA.fit)(&prepared, &MEDA.configure(&[])?, context)?;
    Ok(rows::one_hot(&model.classes(prepared.target(), Domain::Target), domains.classes()))
}

impl Consensus {
    /// Leans towards the target having these class `shares`.
    pub fn fit(domains: &Domains, kind: Kind, shares: &Vector, context: &Context) -> Result<Self> {
        let (unit, views) = (domains.shape().features >= UNIT_FEATURES, Views::new(domains, kind));
        let scaled = |components: usize| components * domains.classes().max(16) / 16;
        context.progress("taking views", 0, 1)?;
        let view = |(index, sizes): (usize, &&[usize])| {
            views.adapted(index, scaled(sizes[sizes.len() - 1]), shares, context)
        };
        let seen: Vec<Seen> = MEMBERS.par_iter().enumerate().map(view).collect::<Result<_>>()?;
        // A view at a time, so that no more than two members' features are held at once.
        let prepared = seen.into_iter().zip(MEMBERS).enumerate().map(|(index, (seen, sizes))| {
            let learners = sizes.par_iter().map(|&size| {
                let context = context.inner(context.seed().wrapping_add((size + index) as u64));
                Learner::new(domains, embed(seen.rows.view(), scaled(size), unit), &context)
            });
            Ok((seen.preprocessor, learners.collect::<Result<Vec<_>>>()?))
        });
        let prepared: Vec<(Preprocessor, Vec<Learner>)> = prepared.collect::<Result<_>>()?;
        let learners: Vec<&Learner> = prepared.iter().flat_map(|(_, learners)| learners).collect();

        let alone = |learner: &&Learner| {
            (1..SOLO_ROUNDS).try_fold(relabel(&learner.first, shares).0, |labels, _| {
                context.check().map(|()| relabel(&learner.smoother.held_out(labels.view()), shares).0)
            })
        };
        let own_labels = mean(learners.par_iter().map(alone).collect::<Result<_>>()?);
        // Self-training stays near where it starts, so it starts twice, and the better supported labelling wins.
        let with_meda = mean(vec![own_labels.clone(), meda(domains, context)?]);
        let [first, second] =
            [own_labels, with_meda].map(|start| Agreement::reach(&learners, start, shares, context));
        let (first, second) = (first?, second?);
        let Agreement { labels, bias, changes, .. } =
            if second.support > first.support { second } else { first };
        changes.into_iter().for_each(|changed| context.record("changed labels", changed));

        let member = |learner: Learner| {
            let solution = learner.smoother.solution(labels.view());
            let weights = learner.factor.solve_upper(solution);
            Member {
                components: learner.components,
                scorer: Scorer { lift: learner.lift, map: Affine::linear(weights) },
            }
        };
        let views = prepared.into_iter().map(|(view, learners)| ViewMembers {
            view,
            members: learners.into_iter().map(member).collect(),
        });
        Ok(Self { views: views.collect(), unit, bias, sharpness: usual_sharpness() })
    }

    /// The members' mean class scores, which aim at 0 and 1.
    pub fn scores(&self, data: View, domain: Domain) -> Matrix {
        let each = self.views.iter().flat_map(|own| {
            let seen = own.view.apply(Numbers::Dense(data.to_owned()), domain);
            own.members.iter().map(move |member| {
                member.scorer.scores(embed(seen.view(), member.components, self.unit).view())
            })
        });
        let scores = mean(each.collect());
        if domain == Domain::Target { scores + &self.bias } else { scores }
    }

    pub fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(
            self.views.iter().any(|own| !own.members.is_empty()) && self.bias.len() == classes,
            "the consensus",
        )?;
        self.views.iter().try_for_each(|own| {
            let width = own.view.check(features)?;
            let fits = |member: &Member| {
                member.components <= width && member.scorer.fits(member.components, classes)
            };
            require(own.members.iter().all(fits), "a member")
        })
    }
}
