//! Rules that give a model's answers on a table, and how well they do.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use transom::ndarray::Axis;
use transom::{Context, Error, Model, Predictions, Result, Table, Task};
use transom_linalg::{Matrix, Numbers, random, rows};

use crate::examples::{self, Drawn};
use crate::learn::{Learner, MOST_RULES};
use crate::rules::{Answer, Rule, RuleSet};
use crate::variables::{Variable, read, spans, window_channels};

const FEWEST_ROWS: usize = 10;
/// Of a longer table, a sample of this many rows is used.
const MOST_ROWS: usize = 100_000;
/// One row in this many, of each predicted class, is held out.
const HELD_OUT: usize = 4;
/// The most classes that get a rule though the model never predicts them.
const MOST_UNPREDICTED: usize = 3;
/// The share of rows that the rule of such a class aims at, and that of a class which is always predicted.
const LIKELIEST: [f64; 2] = [0.1, 0.5];

/// Fuzzy rules that stand in for a model on the rows of one table.
#[derive(Debug, Clone)]
pub struct Imitation {
    /// The rules of the rarest class or the highest value come first. Conditions point into `variables`.
    pub rules: RuleSet,
    pub variables: Vec<Variable>,
    /// A row of `variables` for each row that was used: all but the empty ones, or a sample.
    pub values: Matrix,
    pub sampled: bool,
    /// What the model and the rules answer for each of those rows.
    pub answers: Vec<[Answer; 2]>,
    /// One for each rule.
    pub reaches: Vec<Reach>,
    pub fidelity: Fidelity,
    /// On the rows that had no part in the fit.
    pub held_out: Option<Fidelity>,
}

/// The rows that meet a rule's conditions as they are written. Each pair is among those rows, and then among all.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub rows: usize,
    /// The share for which the model predicts the rule's class, or the mean of the model's values.
    pub rates: [f64; 2],
    /// The mean probability that the model gives the rule's class.
    pub chances: Option<[f64; 2]>,
}

#[derive(Debug, Clone, Copy)]
pub struct Fidelity {
    pub rows: usize,
    /// The share of rows on which the rules give the model's class, or of the variance of its values that they explain.
    pub share: f64,
    /// For values, the root mean square difference.
    pub error: Option<f64>,
}

impl Imitation {
    /// The rows of `table` are taken as target rows. Its labels play no part.
    pub fn fit(model: &Model, table: &Table, context: &Context) -> Result<Self> {
        let (channels, mut rng) = (window_channels(model)?, context.rng(0));
        let listed = random::sample(table.numbers.nrows(), MOST_ROWS, &mut rng);
        let encoded = model.encode(table, &listed, context)?.features;
        if encoded.nrows() < FEWEST_ROWS {
            let fault = format!("rules need {FEWEST_ROWS} rows or more, and there are {}", encoded.nrows());
            return Err(Error::input(fault).at(&table.origin));
        }
        let predicted = model.predict_encoded(&encoded, context)?;
        let (variables, features) = match channels {
            Some(channels) => Variable::of_windows(&encoded, channels)?,
            None => (Variable::of_columns(model, &encoded), encoded),
        };

        let mut groups = vec![Vec::new(); model.classes().len().max(1)];
        (0..features.nrows())
            .for_each(|row| groups[predicted.classes.get(row).copied().unwrap_or(0)].push(row));
        groups.iter_mut().for_each(|group| group.shuffle(&mut rng));
        let (held_out, open): (Vec<_>, Vec<_>) =
            groups.iter().map(|own| own.split_at(own.len() / HELD_OUT)).unzip();
        let sample = examples::sample(&open);
        let fit = Fit { model, features: &features, predicted: &predicted, context };
        let (variables, learner, lessons) = fit.examples(variables, &sample, channels.is_none())?;
        let mut rules = match model.task() {
            Task::Classes => fit.class_rules(&learner, &lessons, &groups)?,
            Task::Values => learner.values(&lessons.values, context)?,
        };

        let variables = keep_used(&mut rules.rules, &variables);
        let values = read(&variables, &features, &Vec::from_iter(0..features.nrows()));
        let reaches = arrange(&mut rules.rules, &values, &predicted);
        let both = |row| [answer(&predicted, row), rules.answer(rows::row(values.view(), row))];
        let answers: Vec<_> = (0..values.nrows()).into_par_iter().map(both).collect();
        let unseen = Vec::from_iter(held_out.concat().into_iter().map(|row| answers[row]));
        Ok(Self {
            fidelity: Fidelity::of(&answers),
            held_out: (!unseen.is_empty()).then(|| Fidelity::of(&unseen)),
            sampled: listed.len() < table.numbers.nrows(),
            rules,
            variables,
            values,
            answers,
            reaches,
        })
    }
}

fn answer(predicted: &Predictions, row: usize) -> Answer {
    predicted
        .classes
        .get(row)
        .map_or_else(|| Answer::Value(predicted.values[row]), |&class| Answer::Class(class))
}

/// The probabilities of the classes, or the values as one column.
fn outputs(predicted: &Predictions) -> Matrix {
    let values = || transom_linalg::Vector::from(predicted.values.clone()).insert_axis(Axis(1));
    predicted.probabilities.clone().unwrap_or_else(values)
}

/// What the model says of some rows.
struct Said {
    classes: Vec<usize>,
    values: Vec<f64>,
    outputs: Matrix,
}

struct Fit<'a> {
    model: &'a Model,
    features: &'a Numbers,
    predicted: &'a Predictions,
    context: &'a Context,
}

impl Fit<'_> {
    /// The variables that are worth trying, and the rows to learn from with the model's answers.
    fn examples(
        &self,
        variables: Vec<Variable>,
        sample: &[Drawn],
        mixing: bool,
    ) -> Result<(Vec<Variable>, Learner, Said)> {
        let (listed, mut rng) = (Vec::from_iter(sample.iter().map(|own| own.row)), self.context.rng(1));
        let mut all = rows::select(outputs(self.predicted).view(), &listed);
        let variables = examples::screen(variables, self.features, &listed, all.view());
        let mut values = read(&variables, self.features, &listed);
        let mut weights = Vec::from_iter(sample.iter().map(|own| own.weight));
        let mut answers = Vec::from_iter(listed.iter().map(|&row| answer(self.predicted, row)));
        if mixing {
            let known = (&variables[..], values.view());
            let (mixed, more) = examples::mixed(sample, self.features, known, &spans(self.model), &mut rng);
            let (predicted, new) =
                (self.model.predict_encoded(&mixed, self.context)?, Vec::from_iter(0..more.len()));
            values = rows::stack(values.view(), read(&variables, &mixed, &new).view());
            all = rows::stack(all.view(), outputs(&predicted).view());
            answers.extend(new.iter().map(|&row| answer(&predicted, row)));
            weights.extend(more);
        }
        let (mut order, total) = (Vec::from_iter(0..weights.len()), weights.iter().sum::<f64>());
        order.shuffle(&mut rng);
        let learner = Learner {
            rows: rows::select(values.view(), &order),
            scales: variables.iter().map(Variable::scale).collect(),
            weights: order.iter().map(|&row| weights[row] / total).collect(),
            real_rows: sample.len(),
        };
        let values = Vec::from_iter(order.iter().map(|&row| answers[row].number()));
        let classes = values.iter().map(|&class| class as usize).collect();
        Ok((variables, learner, Said { classes, values, outputs: rows::select(all.view(), &order) }))
    }

    /// `groups` holds the table's rows of each predicted class.
    fn class_rules(&self, learner: &Learner, said: &Said, groups: &[Vec<usize>]) -> Result<RuleSet> {
        let highest = |class: usize| said.outputs.column(class).fold(0.0, |top, own| own.max(top));
        let (mut predicted, mut never): (Vec<_>, Vec<_>) =
            (0..groups.len()).partition(|&class| !groups[class].is_empty());
        predicted.sort_by_key(|&class| Reverse(groups[class].len()));
        predicted.truncate(MOST_RULES);
        never.sort_by(|&a, &b| highest(b).total_cmp(&highest(a)));
        // Room goes first to the classes that are predicted, with two rules for each.
        never.truncate(MOST_UNPREDICTED.min(MOST_RULES.saturating_sub(2 * predicted.len())));

        let mut set = if let [only] = predicted[..] {
            let otherwise = Rule { conditions: Vec::new(), answer: Answer::Class(only), weight: 1.0 };
            let rule =
                self.likeliest(learner, said, only, LIKELIEST[1])?.unwrap_or_else(|| otherwise.clone());
            RuleSet { rules: vec![Rule { weight: 1.0, ..rule }], otherwise }
        } else {
            learner.classes(&said.classes, &predicted, MOST_RULES - never.len(), self.context)?
        };
        for class in never {
            set.rules.extend(self.likeliest(learner, said, class, LIKELIEST[0])?);
        }
        Ok(set)
    }

    /// A rule of no weight, for about this `share` of rows: those where `class` is likeliest. `None` if it is so nowhere.
    fn likeliest(&self, learner: &Learner, said: &Said, class: usize, share: f64) -> Result<Option<Rule>> {
        let chances = said.outputs.column(class);
        let mut sorted = chances.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let cut = sorted[((1.0 - share) * sorted.len() as f64) as usize];
        let is_above = Vec::from_iter(chances.iter().map(|&own| usize::from(own >= cut && own > sorted[0])));
        if !is_above.contains(&1) {
            return Ok(None);
        }
        let rules = learner.classes(&is_above, &[0, 1], 2, self.context)?.rules;
        let found =
            rules.into_iter().find(|rule| rule.answer == Answer::Class(1) && !rule.conditions.is_empty());
        Ok(found.map(|rule| Rule { answer: Answer::Class(class), weight: 0.0, ..rule }))
    }
}

/// The variables that `rules` name, to which their conditions then point.
fn keep_used(rules: &mut [Rule], variables: &[Variable]) -> Vec<Variable> {
    let mut used = Vec::new();
    for condition in rules.iter_mut().flat_map(|rule| &mut rule.conditions) {
        if !used.contains(&condition.variable) {
            used.push(condition.variable);
        }
        condition.variable = used.iter().take_while(|&&own| own != condition.variable).count();
    }
    used.into_iter().map(|variable| variables[variable].clone()).collect()
}

/// Puts the rules in the order of reading, and returns the reach of each.
fn arrange(rules: &mut Vec<Rule>, values: &Matrix, predicted: &Predictions) -> Vec<Reach> {
    let mut all = Vec::from_iter(rules.drain(..).map(|rule| (Reach::of(&rule, values, predicted), rule)));
    let key = |(reach, rule): &(Reach, Rule)| match rule.answer {
        Answer::Class(class) => (reach.rates[1], class, Reverse(reach.rows)),
        Answer::Value(value) => (-value, 0, Reverse(reach.rows)),
    };
    all.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("rates and values are finite"));
    let reaches;
    (reaches, *rules) = all.into_iter().unzip();
    reaches
}

impl Reach {
    fn of(rule: &Rule, values: &Matrix, predicted: &Predictions) -> Self {
        let all = Vec::from_iter(0..values.nrows());
        let covered =
            Vec::from_iter(all.iter().copied().filter(|&row| rule.covers(rows::row(values.view(), row))));
        let means = |term: &dyn Fn(usize) -> f64| {
            [&covered, &all].map(|own| own.iter().map(|&row| term(row)).sum::<f64>() / own.len() as f64)
        };
        let (rates, chances) = match (rule.answer, &predicted.probabilities) {
            (Answer::Class(class), Some(chances)) => (
                means(&|row| f64::from(predicted.classes[row] == class)),
                Some(means(&|row| chances[(row, class)])),
            ),
            _ => (means(&|row| predicted.values[row]), None),
        };
        Self { rows: covered.len(), rates, chances }
    }
}

impl Fidelity {
    fn of(answers: &[[Answer; 2]]) -> Self {
        let rows = answers.len();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            answers.iter().map(|[model, rules]| term(model.number(), rules.number())).sum::<f64>()
                / rows as f64
        };
        let Answer::Value(first) = answers[0][0] else {
            return Self { rows, share: mean(&|model, rules| f64::from(model == rules)), error: None };
        };
        let center = first + mean(&|model, _| model - first);
        let (variance, square) =
            (mean(&|model, _| (model - center).powi(2)), mean(&|model, rules| (model - rules).powi(2)));
        let share = if variance > 0.0 { 1.0 - square / variance } else { f64::from(square == 0.0) };
        Self { rows, share, error: Some(square.sqrt()) }
    }
}
