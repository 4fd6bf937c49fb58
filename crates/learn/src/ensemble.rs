//! The four learners together: each calibrated, and weighted by how well it predicts rows that it has not seen.

use ndarray::{Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};
use transom_core::{Context, Principal, Result, require};
use transom_linalg::{Matrix, Vector, View, rows};

use crate::calibration::{Calibration, DOUBT};
use crate::examples::{Answers, Examples, Validated};
use crate::kernel::KernelRidge;
use crate::linear::{self, Linear};
use crate::trees::{self, Bins, Trees};

/// Wider rows reach the linear and kernel learners as this many principal components.
const COMPONENTS: usize = 200;
/// Rows enough to find those.
const COMPONENT_ROWS: usize = 10_000;
/// The share of the weight that is dealt out evenly. Learners err differently on rows unlike those that they have seen,
/// so the mixture that is best on held-out rows is too narrow.
const EVEN_SHARE: f64 = 0.5;
/// A learner with this many times the best one's held-out loss has none of the even share.
const OUTCLASSED: f64 = 3.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Learner {
    Linear(Linear),
    Kernel(KernelRidge),
    Forest(Trees),
    Boosted(Trees),
}

impl Learner {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Linear(_) => "a linear model",
            Self::Kernel(_) => "a kernel model",
            Self::Forest(_) => "a forest",
            Self::Boosted(_) => "boosted trees",
        }
    }

    fn scores(&self, data: View, dense: View) -> Matrix {
        match self {
            Self::Linear(linear) => linear.scores(dense),
            Self::Kernel(kernel) => kernel.scores(dense),
            Self::Forest(trees) | Self::Boosted(trees) => trees.scores(data),
        }
    }

    /// Class scores on a scale on which they add like log odds, and the usual factor on them.
    fn as_log_odds(&self, scores: Matrix) -> (Matrix, f64) {
        match self {
            Self::Linear(_) | Self::Boosted(_) => (scores, 1.0),
            Self::Kernel(_) => (scores, 4.0),
            Self::Forest(_) => {
                let floor = 0.03 / scores.ncols() as f64;
                (scores.mapv_into(|share| (share.max(0.0) + floor).ln()), 1.0)
            }
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub learner: Learner,
    /// For classes.
    calibration: Option<Calibration>,
    pub weight: f64,
}

impl Member {
    fn calibrated(examples: Examples, fit: Validated<Learner>) -> Validated<Self> {
        let Validated { model: learner, mut held_out } = fit;
        let mut calibration = None;
        if let Answers::Classes { labels, .. } = examples.answers {
            let (scores, usual) = learner.as_log_odds(held_out);
            let (labels, weights): (Vec<_>, Vec<_>) =
                examples.folds.held().iter().map(|&row| (labels[row], examples.weights[row])).unzip();
            held_out =
                calibration.insert(Calibration::fit(scores.view(), &labels, &weights, usual)).apply(scores);
        }
        Validated { model: Self { learner, calibration, weight: 1.0 }, held_out }
    }
}

/// Class probabilities, or a value, from a linear model, a kernel model, a forest and boosted trees.
///
/// Rows are roughly centred and on one scale, as [`crate::Scaling`] leaves them. Missing cells are NaN, and a category is
/// an indicator for each of its levels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ensemble {
    reduction: Option<Principal>,
    members: Vec<Member>,
    /// Learners see values less the first of these, over the second.
    unit: (f64, f64),
}

impl Ensemble {
    pub fn fit(examples: Examples, context: &Context) -> Result<Validated<Self>> {
        let (model, each) = Self::fit_members(examples, context)?;
        Ok(Validated { held_out: model.mix(&each), model })
    }

    /// As [`Self::fit`], with each member's own held-out outputs.
    pub fn fit_members(examples: Examples, context: &Context) -> Result<(Self, Vec<Matrix>)> {
        let mut model = Self { reduction: None, members: Vec::new(), unit: (0.0, 1.0) };
        let standardised = model.standardise(examples);
        let (given, mut examples) = (examples, examples.reborrow());
        if let Answers::Values(_) = examples.answers {
            examples.answers = Answers::Values(&standardised);
        }
        if examples.rows.ncols() > COMPONENTS {
            let some =
                examples.rows.slice(ndarray::s![..;examples.rows.nrows().div_ceil(COMPONENT_ROWS), ..]);
            let principal = Principal::fit_roughly(model.dense(some).view(), COMPONENTS, context)?;
            model.reduction = Some(principal).filter(|principal| !principal.basis.is_empty());
        }
        let smooth = || -> Result<_> {
            let dense = model.dense(examples.rows);
            let examples = examples.with_rows(dense.view());
            Ok([
                linear::fit(examples, context)?.map(Learner::Linear),
                KernelRidge::fit(examples, context)?.map(Learner::Kernel),
            ])
        };
        let branching = || -> Result<_> {
            let bins = Bins::new(examples.rows);
            let (forest, boosted) = rayon::join(
                || trees::forest(examples, &bins, context),
                || trees::boost(examples, &bins, context),
            );
            Ok([forest?.map(Learner::Forest), boosted?.map(Learner::Boosted)])
        };
        let (smooth, branching) = rayon::join(smooth, branching);
        let mut each = Vec::new();
        for fit in smooth?.into_iter().chain(branching?) {
            let Validated { model: member, held_out } = Member::calibrated(examples, fit);
            model.members.push(member);
            each.push(held_out * model.unit.1 + model.unit.0);
        }
        model.members.iter_mut().zip(weigh(given, &each)).for_each(|(member, weight)| member.weight = weight);
        Ok((model, each))
    }

    /// Settles the unit of values, and returns them in it.
    fn standardise(&mut self, examples: Examples) -> Vec<f64> {
        let Answers::Values(values) = examples.answers else { return Vec::new() };
        let (mean, variance) =
            rows::weighted_moments(ndarray::aview1(values).insert_axis(Axis(1)), examples.weights);
        self.unit = (mean[0], Some(variance[0].sqrt()).filter(|scale| scale.is_normal()).unwrap_or(1.0));
        values.iter().map(|value| (value - self.unit.0) / self.unit.1).collect()
    }

    /// The rows as the linear and kernel learners take them. A missing cell is at its column's centre.
    fn dense<'a>(&self, data: View<'a>) -> CowArray<'a, f64, Ix2> {
        let filled: CowArray<f64, Ix2> = if rows::all_finite(data) && data.is_standard_layout() {
            data.into()
        } else {
            rows::row_major(data.mapv(|cell| if cell.is_nan() { 0.0 } else { cell })).into()
        };
        match &self.reduction {
            Some(principal) => principal.project(filled.view()).into(),
            None => filled,
        }
    }

    pub fn predicts_classes(&self) -> bool {
        self.members.iter().all(|member| member.calibration.is_some())
    }

    /// Moves the members' weights halfway to those of an `other` fit, such as one on folds of another kind.
    pub fn lean_towards(&mut self, other: &Self) {
        let pairs = self.members.iter_mut().zip(&other.members);
        pairs.for_each(|(own, other)| own.weight = own.weight.midpoint(other.weight));
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Each member's own probabilities or value.
    pub fn member_outputs(&self, data: View) -> Vec<Matrix> {
        let dense = self.dense(data);
        let outputs = |member: &Member| {
            let scores = member.learner.scores(data, dense.view());
            match &member.calibration {
                Some(calibration) => calibration.apply(member.learner.as_log_odds(scores).0),
                None => scores * self.unit.1 + self.unit.0,
            }
        };
        self.members.iter().map(outputs).collect()
    }

    /// The weighted mean of [`Self::member_outputs`].
    pub fn mix(&self, each: &[Matrix]) -> Matrix {
        let mut sum = Matrix::zeros(each[0].dim());
        each.iter().zip(&self.members).for_each(|(outputs, member)| sum.scaled_add(member.weight, outputs));
        sum
    }

    /// For each row, the probabilities of the classes, or one value.
    pub fn outputs(&self, data: View) -> Matrix {
        self.mix(&self.member_outputs(data))
    }

    /// Checks a loaded model against the width of its input and that of its output.
    pub fn check(&self, features: usize, outputs: usize) -> Result<()> {
        let reduces =
            |principal: &Principal| principal.mean.len() == features && principal.basis.nrows() == features;
        let dense = self.reduction.as_ref().map_or(features, |principal| principal.basis.ncols());
        let fits = |member: &Member| {
            member.calibration.iter().all(|calibration| calibration.biases.len() == outputs)
                && match &member.learner {
                    Learner::Linear(linear) => linear.fits(dense, outputs),
                    Learner::Kernel(kernel) => kernel.fits(dense, outputs),
                    Learner::Forest(trees) | Learner::Boosted(trees) => trees.fits(features, outputs),
                }
        };
        let sound = self.reduction.iter().all(reduces) && dense > 0 && self.members.iter().all(fits);
        require(sound && !self.members.is_empty(), "the ensemble")
    }
}

/// Weights that sum to 1, from the members' held-out outputs.
fn weigh(examples: Examples, each: &[Matrix]) -> Vector {
    let (held, count) = (examples.folds.held(), each.len());
    let mut best = Vector::from_elem(count, 1.0 / count as f64);
    if held.is_empty() {
        return best;
    }
    let weights: Vector = held.iter().map(|&row| examples.weights[row]).collect();
    let weights = &weights / weights.sum().max(f64::MIN_POSITIVE);
    let losses = match examples.answers {
        Answers::Classes { labels, .. } => {
            let likelihoods = Matrix::from_shape_fn((held.len(), count), |(at, member)| {
                each[member][[at, labels[held[at]]]] + DOUBT
            });
            for _ in 0..50 {
                best *= &(&weights / likelihoods.dot(&best)).dot(&likelihoods);
            }
            0.03 - weights.dot(&likelihoods.ln())
        }
        Answers::Values(values) => {
            let errors = Matrix::from_shape_fn((held.len(), count), |(at, member)| {
                each[member][[at, 0]] - values[held[at]]
            });
            let products = errors.t().dot(&(&errors * &weights.insert_axis(Axis(1)))) + 1e-300;
            // Steps towards the member that lowers the error fastest (Frank and Wolfe).
            for step in 0..200 {
                let towards = transom_linalg::simd::argmax(&(-products.dot(&best)).to_vec());
                let length = 2.0 / (2.0 + f64::from(step));
                best *= 1.0 - length;
                best[towards] += length;
            }
            products.diag().to_owned()
        }
    };
    let least = losses.fold(f64::INFINITY, |least, &loss| least.min(loss));
    let even = losses.mapv(|loss| (OUTCLASSED - loss / least).max(0.0));
    let mixed = &even * (EVEN_SHARE / even.sum()) + &best * (1.0 - EVEN_SHARE);
    let kept = mixed.mapv(|weight| if weight > 0.02 { weight } else { 0.0 });
    if kept.sum() > 0.0 { &kept / kept.sum() } else { Vector::from_elem(count, 1.0 / count as f64) }
}
