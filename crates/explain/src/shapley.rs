//! What each feature adds to one prediction: Shapley values, by sampling (Štrumbelj and Kononenko, 2014).
//!
//! A walk starts at a reference row, and takes on the explained row's features one at a time in random order. Each feature is
//! credited with the change that it makes. A walk's changes add up to the whole difference, and so do their means.

use std::ops::Range;

use rand::seq::SliceRandom;
use transom::{Context, Encoded, Error, Model, Predictions, Result, Role, Table};
use transom_linalg::{Numbers, random};

use crate::rules::Answer;
use crate::variables::{Span, assemble, dense_row, spans, window_channels};

/// About this many rows go through the model, in walks that come in pairs of opposite order.
const PREDICTED_ROWS: usize = 32_000;
const PAIRS: Range<usize> = 8..250;
/// The most features that go through the model at once.
const BATCH_CELLS: usize = 1 << 22;
/// Fewer rows than this say too little of what is usual.
const FEWEST_REFERENCES: usize = 10;
/// A window of one channel is cut into this many stretches.
const STRETCHES: usize = 16;

/// One prediction, as `reference` plus the contributions.
#[derive(Debug, Clone)]
pub struct Shapley {
    pub answer: Answer,
    /// What is explained: the probability of the predicted class, or the value.
    pub output: f64,
    /// For values, the root mean square error to expect.
    pub error: Option<f64>,
    /// The mean of that output over the reference rows.
    pub reference: f64,
    /// How many rows of the table were the reference. With `None` it was the source's typical row.
    pub reference_rows: Option<usize>,
    /// The largest first.
    pub contributions: Vec<Contribution>,
}

#[derive(Debug, Clone)]
pub struct Contribution {
    pub name: String,
    pub cell: Cell,
    pub amount: f64,
    /// The standard error of `amount`, from sampling rows and orders.
    pub error: f64,
}

/// What the row holds for a feature.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    /// With its unit.
    Number(f64, Option<String>),
    Text(String),
    Missing,
    /// Many numbers, as a channel of a window is.
    Many,
}

/// Features that change together.
struct Player {
    name: String,
    cell: Cell,
    features: Vec<usize>,
}

impl Shapley {
    /// Explains the row of `table` at `index`, from 0, against the rows of `reference`. Both are taken as target rows.
    pub fn of(
        model: &Model,
        table: &Table,
        index: usize,
        reference: &Table,
        context: &Context,
    ) -> Result<Self> {
        let channels = window_channels(model)?;
        let encoded = model.encode(table, &[index], context)?;
        if encoded.features.nrows() == 0 {
            let fault = format!("row {} is empty, so it has no prediction", table.rows_before + index + 1);
            return Err(Error::input(fault).at(&table.origin));
        }
        let (predicted, row) =
            (model.predict_encoded(&encoded.features, context)?, dense_row(&encoded.features, 0));
        let class = predicted.classes.first().copied();
        let output = |all: &Predictions, row: usize| match (class, &all.probabilities) {
            (Some(class), Some(chances)) => chances[(row, class)],
            _ => all.values[row],
        };
        let players = match channels {
            Some(channels) => window_players(row.len(), channels),
            None => column_players(model, table, index, &encoded),
        };

        // In a sparse row, most features equal those of the reference, and need no step.
        let steps = players.len().min(1 + 2 * row.iter().filter(|value| **value != 0.0).count());
        let (pairs, mut rng) = ((PREDICTED_ROWS / 2 / steps).clamp(PAIRS.start, PAIRS.end), context.rng(0));
        let listed = random::sample(reference.numbers.nrows(), pairs.max(2 * FEWEST_REFERENCES), &mut rng);
        let known = model.encode(reference, &listed, &context.inner(0))?.features;
        let reference_rows = (known.nrows() >= FEWEST_REFERENCES).then_some(known.nrows());
        let starts =
            if reference_rows.is_some() { known } else { assemble(&known, [typical_row(model)].into_iter()) };
        let pairs = (pairs / starts.nrows()).max(1) * starts.nrows();

        let walker = Walker { model, like: &starts, players: &players, row: &row, context: context.inner(0) };
        let (mut sums, mut squares, mut start_sum) =
            (vec![0.0; players.len()], vec![0.0; players.len()], 0.0);
        for pair in 0..pairs {
            context.progress("explaining", pair, pairs)?;
            let start = dense_row(&starts, pair % starts.nrows());
            let differs = |&player: &usize| players[player].features.iter().any(|&at| start[at] != row[at]);
            let mut order = Vec::from_iter((0..players.len()).filter(differs));
            order.shuffle(&mut rng);
            let outputs = walker.there_and_back(start, &order, output)?;
            start_sum += outputs[0];
            for (step, &player) in order.iter().enumerate() {
                let change = |from: usize| outputs[from + 1] - outputs[from];
                let mean = (change(step) - change(order.len() + step)) / 2.0;
                (sums[player], squares[player]) = (sums[player] + mean, squares[player] + mean * mean);
            }
        }

        let count = pairs as f64;
        let contribution = |((player, sum), square): ((Player, f64), f64)| Contribution {
            name: player.name,
            cell: player.cell,
            amount: sum / count,
            error: ((square - sum * sum / count).max(0.0) / (count * (count - 1.0))).sqrt(),
        };
        let mut contributions = Vec::from_iter(players.into_iter().zip(sums).zip(squares).map(contribution));
        contributions.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
        Ok(Self {
            answer: class.map_or_else(|| Answer::Value(predicted.values[0]), Answer::Class),
            output: output(&predicted, 0),
            error: predicted.errors.first().copied(),
            reference: start_sum / count,
            reference_rows,
            contributions,
        })
    }
}

struct Walker<'a> {
    model: &'a Model,
    like: &'a Numbers,
    players: &'a [Player],
    row: &'a [f64],
    context: Context,
}

impl Walker<'_> {
    /// The outputs from `start` to the row, and on to `start` again. The way back is the opposite walk, read backwards.
    fn there_and_back(
        &self,
        start: Vec<f64>,
        order: &[usize],
        output: impl Fn(&Predictions, usize) -> f64,
    ) -> Result<Vec<f64>> {
        let moves =
            [self.row, &start].into_iter().flat_map(|goal| order.iter().map(move |&player| (goal, player)));
        let steps = moves.scan(start.clone(), |at, (goal, player)| {
            self.players[player].features.iter().for_each(|&feature| at[feature] = goal[feature]);
            Some(at.clone())
        });
        let (mut rows, mut outputs) = (std::iter::once(start.clone()).chain(steps).peekable(), Vec::new());
        while rows.peek().is_some() {
            let batch = assemble(self.like, rows.by_ref().take(BATCH_CELLS.div_ceil(self.row.len())));
            let predicted = self.model.predict_encoded(&batch, &self.context)?;
            outputs.extend((0..batch.nrows()).map(|row| output(&predicted, row)));
        }
        Ok(outputs)
    }
}

/// A player for each column, but one for each word of a text.
fn column_players(model: &Model, table: &Table, index: usize, encoded: &Encoded) -> Vec<Player> {
    let (cells, row) = (dense_row(&table.numbers, index), dense_row(&encoded.features, 0));
    let mut players = Vec::new();
    for Span { field, name, role, unit, features } in spans(model) {
        if let Role::Words(words) = role {
            players.extend(words.iter().zip(features).map(|(word, at)| Player {
                name: format!("{name}:{word}"),
                cell: Cell::Number(row[at], None),
                features: vec![at],
            }));
            continue;
        }
        let column = encoded.columns[field];
        let own = column.map_or(0.0, |column| cells[column]);
        let levels = column.and_then(|column| table.columns.get(column)?.levels.as_ref());
        let cell = match (role, levels) {
            _ if own.is_nan() => Cell::Missing,
            (_, Some(levels)) => Cell::Text(levels[own as usize].clone()),
            (Role::Number(_), _) => Cell::Number(row[features.start], unit.map(String::from)),
            _ => Cell::Number(own, None),
        };
        players.push(Player { name, cell, features: features.collect() });
    }
    players
}

/// A player for each channel, or for each stretch of time if there is one channel.
fn window_players(width: usize, channels: usize) -> Vec<Player> {
    let player = |name, features| Player { name, cell: Cell::Many, features };
    if channels > 1 {
        let channel =
            |own: usize| player(format!("channel{}", own + 1), (own..width).step_by(channels).collect());
        return (0..channels).map(channel).collect();
    }
    let stretch =
        |own: &[usize]| player(format!("instants {} to {}", own[0] + 1, own[0] + own.len()), own.to_vec());
    Vec::from_iter(0..width).chunks(width.div_ceil(STRETCHES)).map(stretch).collect()
}

/// The source's medians and commonest levels, with no word and no date.
fn typical_row(model: &Model) -> Vec<f64> {
    let mut row = vec![0.0; model.schema().features()];
    for Span { role, features, .. } in spans(model) {
        match *role {
            Role::Number(median) => row[features.start] = median,
            Role::Category { usual, .. } => row[features.start + usual] = 1.0,
            _ => {}
        }
    }
    row
}
