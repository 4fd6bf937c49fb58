//! The search for a set of rules: add the rule that gains most, revise each in turn, and tune them together.

use rayon::prelude::*;
use transom::{Context, Result};

use super::grow::best_condition;
use super::lessons::{Lessons, Tally};
use super::tune::tune;
use crate::rules::{Answer, Rule};

const MOST_CONDITIONS: usize = 4;
/// What a condition must gain, as a share of the loss with no rules. A rule must gain that once more.
const CONDITION_COST: f64 = 0.0005;
/// It must also gain this much over the table's rows together, which matters where they, or the rarer classes, are few.
const LEAST_TOTAL_GAIN: f64 = 0.2;
/// The conditions of a class that is rarer than this cost less in proportion, so that it is described as well as others.
const RARE: f64 = 0.05;
/// The severity of each condition in turn, for a rule that starts narrow and for one that starts wide.
const SEVERITIES: [[f64; MOST_CONDITIONS]; 2] = [[1.0; MOST_CONDITIONS], [0.15, 0.3, 0.6, 1.0]];
/// How many classes are tried for a new rule: those with the most loss left.
const TRIED_CLASSES: usize = 3;
/// The values that are tried for a new rule, as quantiles of the model's.
const TRIED_QUANTILES: [f64; 5] = [0.03, 0.25, 0.5, 0.75, 0.97];
const REVISIONS: usize = 3;
/// Steps of descent for a rule alone, for all rules after a change, and for all at the end.
const STEPS: [i32; 3] = [40, 80, 400];

pub struct Search<'a> {
    lessons: &'a Lessons,
    /// The classes that get a rule, whatever it gains.
    classes: &'a [usize],
    cost: f64,
    rules: Vec<Rule>,
}

impl<'a> Search<'a> {
    /// At most `most` rules, which is no fewer than the `classes`.
    pub fn run(
        lessons: &'a Lessons,
        classes: &'a [usize],
        most: usize,
        context: &Context,
    ) -> Result<Vec<Rule>> {
        let shares = classes.iter().map(|&class| lessons.share(class)).filter(|&share| share > 0.0);
        let entropy: f64 = shares.map(|share| -share * transom_linalg::simd::ln(share)).sum();
        let unruled_loss = if classes.is_empty() { 1.0 } else { entropy };
        let cost = (CONDITION_COST * unruled_loss).max(LEAST_TOTAL_GAIN / lessons.real_rows as f64);
        let mut search = Self { lessons, classes, cost, rules: Vec::new() };
        for &class in classes {
            let tallies = lessons.tallies(search.rules.iter());
            let best = search.best(&tallies, search.grown(&tallies, &[Answer::Class(class)]));
            search.rules.extend(best.map(|(_, rule)| rule));
        }
        for revision in 0..REVISIONS {
            context.progress("finding rules", revision, REVISIONS)?;
            search.tune_all(STEPS[1]);
            while search.rules.len() < most && search.add() {
                context.check()?;
                search.tune_all(STEPS[1]);
            }
            (0..search.rules.len())
                .rev()
                .try_for_each(|index| context.check().map(|()| search.revise(index)))?;
        }
        search.tune_all(STEPS[2]);
        (0..search.rules.len()).rev().for_each(|index| search.prune(index));
        Ok(search.rules)
    }

    /// Keeps the result if it is better, and leaves every rule that covered rows with some.
    fn tune_all(&mut self, steps: i32) {
        let (lessons, mut tuned) = (self.lessons, self.rules.clone());
        tune(lessons, &lessons.tallies([].iter()), &mut tuned, steps);
        for (new, old) in tuned.iter_mut().zip(&self.rules) {
            if lessons.coverage(new) == 0.0 {
                new.clone_from(old);
            }
        }
        let loss = |rules: &[Rule]| -> f64 {
            lessons
                .tallies(rules.iter())
                .into_iter()
                .enumerate()
                .map(|(row, own)| lessons.loss(own, row))
                .sum()
        };
        if loss(&tuned) < loss(&self.rules) {
            self.rules = tuned;
        }
    }

    fn add(&mut self) -> bool {
        let tallies = self.lessons.tallies(self.rules.iter());
        let best = self.best(&tallies, self.grown(&tallies, &self.promising(&tallies)));
        best.filter(|(worth, _)| *worth > 0.0).map(|(_, rule)| self.rules.push(rule)).is_some()
    }

    /// Replaces a rule by the best of itself, itself with one condition changed or added, and wholly new ones.
    fn revise(&mut self, index: usize) {
        let rule = self.rules.remove(index);
        let tallies = self.lessons.tallies(self.rules.iter());
        let answers = if self.is_needed(&rule) { vec![rule.answer] } else { self.promising(&tallies) };
        let mut candidates = self.grown(&tallies, &answers);
        let mut stems = shortened(&rule);
        stems.extend((rule.conditions.len() < MOST_CONDITIONS).then(|| rule.clone()));
        candidates.par_extend(stems.into_par_iter().filter_map(|stem| self.extended(&tallies, stem, 1.0)));
        candidates.push(rule.clone());
        let best = self.best(&tallies, candidates).map_or(rule, |(_, best)| best);
        self.rules.insert(index, best);
        self.prune(index);
    }

    /// Drops the conditions of a rule that do not pay for themselves, and then the rule if it does not.
    fn prune(&mut self, index: usize) {
        let rule = self.rules.remove(index);
        let tallies = self.lessons.tallies(self.rules.iter());
        let (worth, rule) = self.simplest(&tallies, rule);
        if worth > 0.0 || self.is_needed(&rule) {
            self.rules.insert(index, rule);
        }
    }

    /// Whether the other rules lack the class of this one.
    fn is_needed(&self, rule: &Rule) -> bool {
        matches!(rule.answer, Answer::Class(_)) && self.rules.iter().all(|other| other.answer != rule.answer)
    }

    /// The answers that a new rule is likely to gain most with.
    fn promising(&self, tallies: &[Tally]) -> Vec<Answer> {
        let lessons = self.lessons;
        if lessons.classes.is_none() {
            let mut sorted = lessons.truth.clone();
            sorted.sort_unstable_by(f64::total_cmp);
            return TRIED_QUANTILES
                .map(|share| Answer::Value(sorted[(share * sorted.len() as f64) as usize]))
                .into();
        }
        let left = |&class: &usize| {
            let own = lessons.rows().filter(|&row| lessons.truth[row] == class as f64);
            (own.map(|row| lessons.loss(tallies[row], row)).sum::<f64>(), class)
        };
        let mut ranked = Vec::from_iter(self.classes.iter().map(left));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().take(TRIED_CLASSES).map(|(_, class)| Answer::Class(class)).collect()
    }

    /// New rules for each of `answers`.
    fn grown(&self, tallies: &[Tally], answers: &[Answer]) -> Vec<Rule> {
        let grow = |(answer, severities): (Answer, [f64; MOST_CONDITIONS])| {
            let bare = Rule { conditions: Vec::new(), answer, weight: 1.0 };
            let extend =
                |rule: Rule, severity| self.extended(tallies, rule.clone(), severity).unwrap_or(rule);
            severities.into_iter().fold(bare, extend)
        };
        let plans = answers.iter().flat_map(|&answer| SEVERITIES.map(|own| (answer, own)));
        Vec::from_iter(plans).into_par_iter().map(grow).collect()
    }

    fn extended(&self, tallies: &[Tally], mut rule: Rule, severity: f64) -> Option<Rule> {
        let condition = best_condition(self.lessons, tallies, &rule, severity, self.cost_of(&rule) / 2.0)?;
        rule.conditions.push(condition);
        Some(rule)
    }

    /// The best of `candidates`, tuned or as they are, with its worth.
    fn best(&self, tallies: &[Tally], candidates: Vec<Rule>) -> Option<(f64, Rule)> {
        let both = |rule: Rule| {
            let mut tuned = [rule.clone()];
            tune(self.lessons, tallies, &mut tuned, STEPS[0]);
            let [tuned] = tuned;
            [(self.worth(tallies, &rule), rule), self.simplest(tallies, tuned)]
        };
        let all: Vec<_> = candidates.into_par_iter().flat_map_iter(both).collect();
        all.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The rule without the conditions that do not pay for themselves, with its worth. One always stays.
    fn simplest(&self, tallies: &[Tally], rule: Rule) -> (f64, Rule) {
        let worth = self.worth(tallies, &rule);
        let shorter = shortened(&rule).into_iter().filter(|own| !own.conditions.is_empty());
        match shorter.map(|own| (self.worth(tallies, &own), own)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((more, shorter)) if more >= worth => self.simplest(tallies, shorter),
            _ => (worth, rule),
        }
    }

    /// What a rule gains, less what it costs to read. One that covers no row is worth nothing.
    fn worth(&self, tallies: &[Tally], rule: &Rule) -> f64 {
        if self.lessons.coverage(rule) == 0.0 {
            return f64::NEG_INFINITY;
        }
        let gain: f64 = self.lessons.rows().map(|row| self.lessons.gain(tallies[row], rule, row)).sum();
        gain - self.cost - self.cost_of(rule) * rule.conditions.len() as f64
    }

    fn cost_of(&self, rule: &Rule) -> f64 {
        match rule.answer {
            Answer::Class(class) => self.cost * (self.lessons.share(class) / RARE).min(1.0),
            Answer::Value(_) => self.cost,
        }
    }
}

/// The rule without each of its conditions in turn.
fn shortened(rule: &Rule) -> Vec<Rule> {
    let without = |index| {
        let mut shorter = rule.clone();
        shorter.conditions.remove(index);
        shorter
    };
    (0..rule.conditions.len()).map(without).collect()
}
