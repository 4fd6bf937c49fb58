//! Extremely randomised trees (Geurts et al. 2006): each split is the best of a few that are drawn at random.

use rand::Rng as _;
use rayon::prelude::*;
use transom_core::{Context, Result};
use transom_linalg::random::{self, Rng};
use transom_linalg::{Matrix, rows};

use super::bins::{Bins, MISSING};
use super::tree::{Split, Tree, Trees};
use crate::examples::{Answers, Examples, Validated};

const TREES: usize = 128;
/// Each tree draws its own sample of a larger source, so the forest still sees nearly every row.
const ROWS_PER_TREE: usize = 50_000;
/// Leaves grow with the rows beyond this many leaves a tree, which bounds the model's size.
const LEAVES: usize = 2500;

/// A forest whose scores are class shares, or the value. Each fold has its share of the trees.
pub fn forest(examples: Examples, bins: &Bins, context: &Context) -> Result<Validated<Trees>> {
    let (folds, columns) = (examples.folds, bins.varying());
    // A single fold goes with many rows, whose leaves are large enough to need fewer trees.
    let each = TREES.div_ceil(folds.count().max(2));
    let of_fold = |fold: usize| -> Result<(Trees, Matrix)> {
        let mut training = folds.training(fold);
        training.retain(|&row| examples.weights[row] > 0.0);
        let grow = |index: usize| {
            context.check()?;
            let mut rng = context.rng((1000 + fold * each + index) as u64);
            let sample = random::sample(training.len(), ROWS_PER_TREE, &mut rng);
            let listed = sample.into_iter().map(|at| training[at] as u32).collect();
            Ok(Sapling::new(examples.reborrow(), bins, columns.clone(), rng).grow(listed))
        };
        let trees = (0..each).into_par_iter().map(grow).collect::<Result<_>>()?;
        let model = Trees { trees, base: vec![0.0; examples.answers.outputs()], factor: 1.0 / each as f64 };
        let scores = model.scores(rows::select(examples.rows, &folds.testing(fold)).view());
        Ok((model, scores))
    };
    let fits = (0..folds.count()).into_par_iter().map(of_fold).collect::<Result<Vec<_>>>()?;
    let (models, parts): (Vec<_>, Vec<_>) = fits.into_iter().unzip();
    Ok(Validated { model: Trees::mean(models), held_out: folds.merge(&parts) })
}

/// A tree while it grows, with room for the node in hand.
struct Sapling<'a> {
    examples: Examples<'a>,
    bins: &'a Bins,
    /// Those known to be constant in the node come first.
    columns: Vec<usize>,
    rng: Rng,
    /// For each row of the node: its bin in one column, its output, its weight, and what it adds to that output.
    cells: Vec<u8>,
    outputs: Vec<u16>,
    weights: Vec<f32>,
    amounts: Vec<f32>,
    /// The sums of the amounts by output, in the node and on the right of a split.
    totals: Vec<f32>,
    right: Vec<f32>,
}

impl<'a> Sapling<'a> {
    fn new(examples: Examples<'a>, bins: &'a Bins, columns: Vec<usize>, rng: Rng) -> Self {
        let totals = vec![0.0; examples.answers.outputs()];
        let (cells, outputs, weights, amounts) = Default::default();
        Self { examples, bins, columns, rng, cells, outputs, weights, amounts, right: totals.clone(), totals }
    }

    fn grow(mut self, mut listed: Vec<u32>) -> Tree {
        let width = self.columns.len();
        let (tries, smallest) = match self.examples.answers {
            Answers::Classes { .. } => (width.isqrt() + 1, 3),
            Answers::Values(_) => ((width / 2 + 1).min(4 * width.isqrt()), 5),
        };
        let smallest = smallest.max(2 * listed.len() / LEAVES);
        let (mut tree, mut spare) = (Tree::new(), listed.clone());
        let mut waiting = vec![(0, 0..listed.len(), 0)];
        while let Some((node, range, mut constant)) = waiting.pop() {
            let own = &mut listed[range.clone()];
            let (weight, pure) = self.take(own);
            let split =
                (!pure && own.len() >= smallest).then(|| self.best(own, weight, tries, &mut constant));
            let Some(split) = split.flatten() else {
                tree.leaf(node, self.totals.iter().map(|total| total / weight.max(f32::MIN_POSITIVE)));
                continue;
            };
            let middle = range.start + split.partition(self.bins, own, &mut spare);
            let (left, right) = tree.split(node, split, self.bins);
            waiting.extend([(right, middle..range.end, constant), (left, range.start..middle, constant)]);
        }
        tree
    }

    /// Makes these rows the node in hand. Returns their weight, and whether they all have one answer.
    fn take(&mut self, listed: &[u32]) -> (f32, bool) {
        let rows = || listed.iter().map(|&row| row as usize);
        self.weights.clear();
        self.weights.extend(rows().map(|row| self.examples.weights[row] as f32));
        self.amounts.clone_from(&self.weights);
        self.outputs.clear();
        let pure = match self.examples.answers {
            Answers::Classes { labels, .. } => {
                self.outputs.extend(rows().map(|row| labels[row] as u16));
                self.outputs.iter().all(|&label| label == self.outputs[0])
            }
            Answers::Values(values) => {
                self.outputs.resize(listed.len(), 0);
                self.amounts.iter_mut().zip(rows()).for_each(|(amount, row)| *amount *= values[row] as f32);
                rows().all(|row| values[row] == values[listed[0] as usize])
            }
        };
        self.totals.fill(0.0);
        let entries = self.outputs.iter().zip(&self.amounts);
        entries.for_each(|(&output, amount)| self.totals[usize::from(output)] += amount);
        (self.weights.iter().sum(), pure)
    }

    /// Of random splits on `tries` columns that vary in the node, that which most reduces the squared error.
    fn best(&mut self, listed: &[u32], weight: f32, tries: usize, constant: &mut usize) -> Option<Split> {
        let (mut best, mut next) = (None, *constant);
        while next < self.columns.len() && next - *constant < tries {
            let drawn = self.rng.gen_range(next..self.columns.len());
            self.columns.swap(next, drawn);
            match self.draw(listed, self.columns[next]) {
                Some(split) => {
                    let gain = self.gain(split, weight);
                    best = best.filter(|(top, _)| *top >= gain).or(Some((gain, split)));
                }
                None => {
                    self.columns.swap(*constant, next);
                    *constant += 1;
                }
            }
            next += 1;
        }
        best.map(|(_, split)| split)
    }

    /// A random split of the node on this column, unless it is constant there.
    fn draw(&mut self, listed: &[u32], column: usize) -> Option<Split> {
        let cells = self.bins.column(column);
        self.cells.clear();
        self.cells.extend(listed.iter().map(|&row| cells[row as usize]));
        let bounds = |(low, high): (u8, u8), &cell: &u8| (low.min(cell), high.max(cell));
        let (low, high) = self.cells.iter().fold((u8::MAX, 0), bounds);
        if low >= high {
            return None;
        }
        let edges = self.bins.edges(column);
        let bin = if low == MISSING || high - low == 1 {
            self.rng.gen_range(low..high)
        } else {
            // Evenly over the values and not their ranks, so that wide gaps between groups are split most often.
            let between = &edges[usize::from(low) - 1..usize::from(high) - 1];
            let (first, last) = (between[0], between[between.len() - 1]);
            let margin = (last - first) / (2 * between.len() - 2) as f32;
            let value = first - margin + self.rng.r#gen::<f32>() * (last - first + 2.0 * margin);
            let above = between.partition_point(|&edge| edge < value).clamp(1, between.len() - 1);
            low + (above - usize::from(value - between[above - 1] < between[above] - value)) as u8
        };
        let lowest_known = || self.cells.iter().any(|&cell| cell != MISSING && cell <= bin);
        let missing_right = bin != MISSING && self.rng.r#gen() && (low != MISSING || lowest_known());
        Some(Split { column, bin, missing_right })
    }

    fn gain(&mut self, split: Split, weight: f32) -> f32 {
        let side = |cell: &u8| f32::from(split.goes_right(*cell));
        let right_weight = if let [right] = &mut self.right[..] {
            *right = masked_sum(&self.cells, &self.amounts, split);
            masked_sum(&self.cells, &self.weights, split)
        } else {
            self.right.fill(0.0);
            for ((cell, &output), amount) in self.cells.iter().zip(&self.outputs).zip(&self.amounts) {
                self.right[usize::from(output)] += side(cell) * amount;
            }
            self.right.iter().sum()
        };
        let squares = self
            .totals
            .iter()
            .zip(&self.right)
            .map(|(total, right)| ((total - right).powi(2), right * right));
        let (left, right) = squares.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        left / (weight - right_weight).max(1e-12) + right / right_weight.max(1e-12)
    }
}

/// The sum of the amounts whose cells go to the right.
fn masked_sum(cells: &[u8], amounts: &[f32], split: Split) -> f32 {
    let ((cell_lanes, last_cells), (amount_lanes, last_amounts)) =
        (cells.as_chunks::<8>(), amounts.as_chunks::<8>());
    let term = |cell: u8, amount: f32| if split.goes_right(cell) { amount } else { 0.0 };
    let mut sums = [0.0; 8];
    for (cells, amounts) in cell_lanes.iter().zip(amount_lanes) {
        (0..8).for_each(|lane| sums[lane] += term(cells[lane], amounts[lane]));
    }
    sums.iter().sum::<f32>()
        + last_cells.iter().zip(last_amounts).map(|(&cell, &amount)| term(cell, amount)).sum::<f32>()
}
