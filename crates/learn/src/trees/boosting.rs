//! Gradient boosting with Newton steps, stopped when the held-out loss no longer falls.
//!
//! A round adds one tree, whose leaves hold a value for every class. With many classes its splits are chosen on a
//! few random mixtures of their gradients (Iosipoi and Vakhrushev 2022), so the cost hardly grows with the classes.

use rand::Rng as _;
use rayon::prelude::*;
use transom_core::{Context, Result};
use transom_linalg::random::{self, Rng};
use transom_linalg::{Matrix, rows, simd};

use super::bins::Bins;
use super::grower::{Grower, PENALTY, Slopes};
use super::tree::{Tree, Trees};
use crate::examples::{Answers, Examples, Validated};

const ROUNDS: usize = 300;
/// Rounds between looks at the held-out loss.
const STRIDE: usize = 10;
/// A stride must lower the held-out loss by this share of it, or it is the last.
const PROGRESS: f64 = 0.003;
/// No leaf moves a log odds, or a value in deviations, by more than this before the learning rate.
const LARGEST_STEP: f64 = 8.0;

/// Boosted trees whose scores are log odds, or the value, which should have about unit variance.
pub fn boost(examples: Examples, bins: &Bins, context: &Context) -> Result<Validated<Trees>> {
    let (folds, columns) = (examples.folds, bins.varying());
    let mut boosters: Vec<Booster> =
        (0..folds.count()).map(|fold| Booster::new(examples, fold, context)).collect();
    let held_out =
        |boosters: &[Booster]| folds.merge(&Vec::from_iter(boosters.iter().map(|own| own.held_out.clone())));
    let mut best = (f64::INFINITY, 0, held_out(&boosters));
    for done in (STRIDE..=ROUNDS).step_by(STRIDE) {
        boosters.par_iter_mut().try_for_each(|booster| {
            (0..STRIDE).try_for_each(|_| context.check().map(|()| booster.round(bins, &columns)))
        })?;
        let scores = held_out(&boosters);
        let (loss, before) = (loss(examples, &scores), best.0);
        if loss < before {
            best = (loss, done, scores);
        }
        if loss >= (1.0 - PROGRESS) * before {
            break;
        }
    }
    let models = boosters.into_iter().map(|mut booster| {
        booster.model.trees.truncate(best.1);
        booster.model
    });
    Ok(Validated { model: Trees::mean(models.collect()), held_out: best.2 })
}

fn loss(examples: Examples, scores: &Matrix) -> f64 {
    let Answers::Classes { labels, .. } = examples.answers else {
        return examples.squared_error(scores.view());
    };
    let probabilities = rows::softmax(scores.clone());
    // The floor keeps a few hopeless rows from ending the fit, and a loss near zero from prolonging it.
    examples.mean_held_out(|at, row| 0.02 - (probabilities[[at, labels[row]]] + 1e-3).ln())
}

/// One fold's model while it grows.
struct Booster<'a> {
    examples: Examples<'a>,
    training: Vec<u32>,
    testing: Vec<usize>,
    model: Trees,
    /// Of every row, though only those of the training rows are kept up.
    scores: Matrix,
    held_out: Matrix,
    rng: Rng,
}

impl<'a> Booster<'a> {
    fn new(examples: Examples<'a>, fold: usize, context: &Context) -> Self {
        let (training, testing) = (examples.folds.training(fold), examples.folds.testing(fold));
        let total: f64 = training.iter().map(|&row| examples.weights[row]).sum();
        let mut base = vec![0.0; examples.answers.outputs()];
        match examples.answers {
            Answers::Classes { labels, .. } => {
                training.iter().for_each(|&row| base[labels[row]] += examples.weights[row]);
                base.iter_mut().for_each(|weight| *weight = ((*weight + 0.1) / (total + 0.1)).ln());
            }
            Answers::Values(values) => {
                base[0] = training.iter().map(|&row| examples.weights[row] * values[row]).sum::<f64>()
                    / total.max(1e-12);
            }
        }
        let start = |count: usize| rows::build((count, base.len()), |_, out| out.copy_from_slice(&base));
        let (scores, held_out) = (start(examples.rows.nrows()), start(testing.len()));
        Self {
            examples,
            training: training.into_iter().map(|row| row as u32).collect(),
            testing,
            model: Trees { trees: Vec::new(), base, factor: 1.0 },
            scores,
            held_out,
            rng: context.rng(100 + fold as u64),
        }
    }

    fn round(&mut self, bins: &Bins, varying: &[usize]) {
        // Half of the columns, and fewer of a wide table: trees then differ, and cost less.
        let count = varying.len().div_ceil(2).clamp(varying.len().min(6), 6 + 4 * varying.len().isqrt());
        let columns =
            random::sample(varying.len(), count, &mut self.rng).into_iter().map(|at| varying[at]).collect();
        let (rows, outputs) = (self.training.len(), self.model.base.len());
        let (least, rate) = match self.examples.answers {
            Answers::Values(_) => ((rows as f32 / 20.0).min(10.0), 0.12),
            Answers::Classes { count: ..=2, .. } => (0.5, 0.12),
            Answers::Classes { .. } => (0.5, 0.25),
        };
        let depth = 5
            + usize::from(outputs > 8)
            + (rows / 4000).checked_ilog(4).map_or(0, |more| 1 + more.min(2) as usize);
        let grower = Grower { bins, columns, depth, least };
        let tree = match outputs {
            ..=2 => self.step::<2>(&grower, rate),
            3 => self.step::<4>(&grower, rate),
            _ => self.step::<8>(&grower, rate),
        };
        let (data, testing) = (self.examples.rows, &self.testing);
        rows::for_each(&mut self.held_out, |at, out| tree.add(rows::row(data, testing[at]), out));
        self.model.trees.push(tree);
    }

    /// Grows a tree on `N − 1` gradients, and adds it to the training rows' scores.
    fn step<const N: usize>(&mut self, grower: &Grower, rate: f64) -> Tree {
        let (Examples { answers, weights, .. }, outputs) = (self.examples, self.model.base.len());
        let classes = matches!(answers, Answers::Classes { .. });
        let predicted = rows::build(
            self.scores.dim(),
            #[inline(always)]
            |row, out| {
                out.copy_from_slice(rows::row(self.scores.view(), row));
                match out {
                    [first, second] => {
                        *second = 1.0 / (1.0 + simd::exp((*first - *second).min(700.0)));
                        *first = 1.0 - *second;
                    }
                    _ if classes => _ = simd::softmax(out),
                    _ => {}
                }
            },
        );
        let predicted = predicted.as_slice().expect("the layout is standard");
        let slopes = self.slopes::<N>(predicted);
        let mut listed = self.training.clone();
        let (mut tree, leaves) = grower.grow(&slopes, &mut listed);

        let scores = self.scores.as_slice_mut().expect("the layout is standard");
        let [mut aims, mut sums, mut squares] = [(); 3].map(|()| vec![0.0; outputs]);
        for (node, range) in leaves {
            let (own, mut total) = (&listed[range], 0.0);
            [&mut aims, &mut sums, &mut squares].into_iter().for_each(|sums| sums.fill(0.0));
            simd::dispatch(
                #[inline(always)]
                || {
                    for row in own.iter().map(|&row| row as usize) {
                        let (weight, (output, aim)) = (weights[row], answers.aim(row));
                        (total, aims[output]) = (total + weight, aims[output] + weight * aim);
                        for ((sum, square), value) in
                            sums.iter_mut().zip(&mut squares).zip(&predicted[row * outputs..])
                        {
                            (*sum, *square) = (*sum + weight * value, *square + weight * value * value);
                        }
                    }
                },
            );
            // Both of two classes move, each by half of the step.
            let rate = if outputs == 2 { rate / 2.0 } else { rate };
            let newton = |output: usize| {
                let curvature =
                    f64::from(PENALTY) + if classes { sums[output] - squares[output] } else { total };
                (rate * ((aims[output] - sums[output]) / curvature).clamp(-LARGEST_STEP, LARGEST_STEP)) as f32
            };
            let steps: Vec<f64> = (0..outputs).map(|output| f64::from(newton(output))).collect();
            tree.leaf(node, steps.iter().map(|&step| step as f32));
            simd::dispatch(
                #[inline(always)]
                || {
                    for &row in own {
                        simd::add_scaled(&mut scores[row as usize * outputs..][..outputs], 1.0, &steps);
                    }
                },
            );
        }
        tree
    }

    /// Each row's weighted curvature, and its gradients or `N − 1` random mixtures of them.
    fn slopes<const N: usize>(&mut self, predicted: &[f64]) -> Vec<Slopes<N>> {
        /// Rows in a piece of parallel work.
        const BLOCK: usize = 1 << 14;
        let (Examples { answers, weights, .. }, outputs) = (self.examples, self.model.base.len());
        // Two classes have opposite gradients, so the one lane that there is for them serves.
        let mut mix = |output: usize, lane: usize| match lane {
            0 => 0.0,
            _ if outputs < N.max(3) => f32::from(lane == output + 1),
            _ => self.rng.gen_range(-1.0..1.0),
        };
        let mixtures: Vec<Slopes<N>> =
            (0..outputs).map(|output| std::array::from_fn(|lane| mix(output, lane))).collect();
        let mut slopes = vec![[0.0; N]; weights.len()];
        slopes.par_chunks_mut(BLOCK).enumerate().for_each(|(block, slopes)| {
            simd::dispatch(
                #[inline(always)]
                || {
                    for (row, out) in (block * BLOCK..).zip(slopes) {
                        let (own, (output, aim)) = (&predicted[row * outputs..][..outputs], answers.aim(row));
                        let mut slopes = mixtures[output].map(|share| share * aim as f32);
                        for (mixture, &value) in mixtures.iter().zip(own) {
                            (0..N).for_each(|lane| slopes[lane] -= mixture[lane] * value as f32);
                        }
                        slopes[0] = match (answers, own) {
                            (Answers::Values(_), _) => 1.0,
                            (_, [first, second]) => (first * second) as f32,
                            _ => (1.0 - simd::dot(own, own)) as f32,
                        };
                        *out = slopes.map(|slope| slope * weights[row] as f32);
                    }
                },
            );
        });
        slopes
    }
}
