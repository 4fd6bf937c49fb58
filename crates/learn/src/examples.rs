//! What a learner is given, and what it gives back.

use rand::seq::SliceRandom;
use transom_core::Response;
use transom_linalg::random::Rng;
use transom_linalg::{Matrix, View, rows, simd};

/// What is to be predicted for each row.
#[derive(Debug, Clone, Copy)]
pub enum Answers<'a> {
    /// Labels below `count`. A class need not occur.
    Classes {
        labels: &'a [usize],
        count: usize,
    },
    Values(&'a [f64]),
}

impl<'a> Answers<'a> {
    pub fn of(response: &'a Response) -> Self {
        match response {
            Response::Classes { labels, count } => Self::Classes { labels, count: *count },
            Response::Values(values) => Self::Values(values),
        }
    }

    /// The number of scores that a row gets.
    pub fn outputs(&self) -> usize {
        if let Self::Classes { count, .. } = self { *count } else { 1 }
    }

    /// The one score of a row that is not to be zero, and what it is to be.
    #[inline(always)]
    pub(crate) fn aim(&self, row: usize) -> (usize, f64) {
        match self {
            Self::Classes { labels, .. } => (labels[row], 1.0),
            Self::Values(values) => (0, values[row]),
        }
    }

    /// The scores to aim at for the listed rows: indicators of the classes, or one column of values.
    pub fn aims(&self, listed: &[usize]) -> Matrix {
        rows::build((listed.len(), self.outputs()), |i, out| {
            let (output, aim) = self.aim(listed[i]);
            out[output] = aim;
        })
    }
}

/// Which rows each of several fits holds out.
#[derive(Debug, Clone)]
pub struct Folds {
    /// For each row, the fold that holds it out. A row with no fold is learned from by every fit.
    of_row: Vec<Option<u8>>,
    count: usize,
    /// The rows that have a fold, in rising order.
    held: Vec<usize>,
}

impl Folds {
    /// From this many rows on, one fold of a tenth tells enough.
    const MANY_ROWS: usize = 20_000;
    /// Below this many rows, a quarter is too much to withhold from a fit.
    const FEW_ROWS: usize = 400;

    /// Folds are numbered from 0 without gaps. One that would leave nothing to learn from is dropped.
    pub fn new(mut of_row: Vec<Option<u8>>) -> Self {
        if of_row.iter().all(|fold| *fold == Some(0)) {
            of_row.fill(None);
        }
        let count = of_row.iter().flatten().max().map_or(1, |last| usize::from(*last) + 1);
        Self { held: (0..of_row.len()).filter(|&row| of_row[row].is_some()).collect(), of_row, count }
    }

    /// Deals out the rows at random, each class in turn.
    pub fn deal(answers: Answers, rng: &mut Rng) -> Self {
        let length = match answers {
            Answers::Classes { labels, .. } => labels.len(),
            Answers::Values(values) => values.len(),
        };
        let mut order: Vec<usize> = (0..length).collect();
        order.shuffle(rng);
        if let Answers::Classes { labels, .. } = answers {
            order.sort_by_key(|&row| labels[row]);
        }
        let (parts, folds) = match length {
            ..Self::FEW_ROWS => (8, 8),
            Self::FEW_ROWS..Self::MANY_ROWS => (4, 4),
            _ => ((length / Self::MANY_ROWS).max(10), 1),
        };
        let mut of_row = vec![None; length];
        for (rank, row) in order.into_iter().enumerate() {
            of_row[row] = (rank % parts < folds).then_some((rank % parts) as u8);
        }
        Self::new(of_row)
    }

    /// Spreads these rows evenly over the folds. With a single fold, it holds out every other one.
    pub fn holding(mut self, rows: std::ops::Range<usize>) -> Self {
        for (rank, row) in rows.enumerate() {
            self.of_row[row] =
                Some((rank % self.count.max(2)) as u8).filter(|&fold| usize::from(fold) < self.count);
        }
        Self::new(self.of_row)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Every row that some fold holds out, in rising order.
    pub fn held(&self) -> &[usize] {
        &self.held
    }

    pub fn of(&self, row: usize) -> Option<usize> {
        self.of_row[row].map(usize::from)
    }

    /// The rows that a fold's fit learns from.
    pub fn training(&self, fold: usize) -> Vec<usize> {
        (0..self.of_row.len()).filter(|&row| self.of(row) != Some(fold)).collect()
    }

    /// The rows that a fold holds out.
    pub fn testing(&self, fold: usize) -> Vec<usize> {
        self.held.iter().copied().filter(|&row| self.of(row) == Some(fold)).collect()
    }

    /// Puts each fold's scores for its own [`Self::testing`] rows into the order of [`Self::held`].
    pub fn merge(&self, parts: &[Matrix]) -> Matrix {
        let mut next = vec![0; self.count];
        let place = |&row: &usize| {
            let fold = self.of(row).expect("a held row has a fold");
            next[fold] += 1;
            (fold, next[fold] - 1)
        };
        let places: Vec<(usize, usize)> = self.held.iter().map(place).collect();
        rows::gather((places.len(), parts[0].ncols()), |i| parts[places[i].0].row(places[i].1))
    }
}

/// Row-major rows with their answers, and a weight for each that is 1 on average.
#[derive(Debug, Clone, Copy)]
pub struct Examples<'a> {
    pub rows: View<'a>,
    pub answers: Answers<'a>,
    pub weights: &'a [f64],
    pub folds: &'a Folds,
}

impl<'a> Examples<'a> {
    /// The same examples, described by other features.
    pub fn with_rows<'b>(&self, rows: View<'b>) -> Examples<'b>
    where
        'a: 'b,
    {
        Examples { rows, answers: self.answers, weights: self.weights, folds: self.folds }
    }

    /// The same examples for a shorter while, which views do not allow without being asked.
    pub(crate) fn reborrow(&self) -> Examples<'_> {
        self.with_rows(self.rows.view())
    }

    /// The weighted mean over the held-out rows of `loss(position among them, row)`.
    pub(crate) fn mean_held_out(&self, loss: impl Fn(usize, usize) -> f64) -> f64 {
        let held = self.folds.held().iter().enumerate();
        let (sum, total) = held.fold((0.0, 0.0), |(sum, total), (at, &row)| {
            (sum + self.weights[row] * loss(at, row), total + self.weights[row])
        });
        sum / total.max(f64::MIN_POSITIVE)
    }

    /// The squared error of held-out scores that aim at [`Answers::aims`].
    pub(crate) fn squared_error(&self, scores: View) -> f64 {
        let aims = self.answers.aims(self.folds.held());
        self.mean_held_out(|at, _| simd::squared_distance(rows::row(scores, at), rows::row(aims.view(), at)))
    }
}

/// A fitted model, and its scores for [`Folds::held`], each from a fit that did not see the row.
#[derive(Debug)]
pub struct Validated<M> {
    pub model: M,
    pub held_out: Matrix,
}

impl<M> Validated<M> {
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Validated<N> {
        Validated { model: convert(self.model), held_out: self.held_out }
    }
}
