//! One condition, in words and as JSON.

use serde_json::{Value, json};
use transom::Cycle;
use transom_explain::{Kind, Test, Variable};

use crate::layout::{amount, listed};

/// A condition on text with many values names this many of them.
const NAMED_LEVELS: usize = 4;

/// What a condition asks of a cell.
pub enum Claim<'a> {
    Beyond { above: bool, threshold: f64, softness: f64 },
    Among { inside: bool, levels: Vec<&'a str> },
}

impl<'a> Claim<'a> {
    pub fn of(variable: &'a Variable, test: &Test) -> Self {
        match (test, &variable.kind) {
            (_, Kind::Ranked { levels, numbers }) => {
                // The list is of the side that unknown values are not on.
                let inside = !test.holds(0.0);
                let named = levels.iter().zip(numbers).filter(|(_, number)| test.holds(**number) == inside);
                Self::Among { inside, levels: named.map(|(level, _)| level.as_str()).collect() }
            }
            (&Test::Beyond { above, threshold, softness }, _) => Self::Beyond { above, threshold, softness },
            (Test::OneOf(own) | Test::NoneOf(own), _) => {
                let names = variable.levels().expect("only levels are tested so");
                Self::Among {
                    inside: matches!(test, Test::OneOf(_)),
                    levels: own.iter().map(|&at| names[at]).collect(),
                }
            }
        }
    }

    pub fn words(&self, variable: &Variable) -> String {
        let subject = subject(variable);
        match (self, &variable.kind) {
            (Self::Beyond { above, .. }, Kind::YesNo { .. }) => {
                format!("{subject} is {}", if *above { "yes" } else { "no" })
            }
            (&Self::Beyond { above, threshold, .. }, Kind::Word(word)) => match (above, threshold as usize) {
                (true, 0) => format!("{subject} has the word '{word}'"),
                (false, 0) => format!("{subject} lacks the word '{word}'"),
                (true, count) => format!("{subject} has the word '{word}' {} times or more", count + 1),
                (false, count) => format!("{subject} has the word '{word}' fewer than {} times", count + 1),
            },
            (&Self::Beyond { above, threshold, softness }, _) => {
                let [threshold, softness] = [threshold, softness].map(|own| amount(own, unit(variable)));
                format!("{subject} is {} {threshold} ± {softness}", if above { "above" } else { "below" })
            }
            (Self::Among { inside, levels }, _) if levels.len() > NAMED_LEVELS => format!(
                "{subject} is {} of {} values ({}, …)",
                if *inside { "one" } else { "none" },
                levels.len(),
                levels[..NAMED_LEVELS].join(", ")
            ),
            (Self::Among { inside: true, levels }, _) => format!("{subject} is {}", listed(levels, "or")),
            (Self::Among { levels, .. }, _) if levels.len() == 1 => format!("{subject} is not {}", levels[0]),
            (Self::Among { levels, .. }, _) => format!("{subject} is none of {}", listed(levels, "and")),
        }
    }

    pub fn json(&self, variable: &Variable) -> Value {
        let mut all = match self {
            Self::Beyond { above, threshold, softness } => {
                json!({ "test": if *above { "above" } else { "below" }, "threshold": threshold, "softness": softness })
            }
            Self::Among { inside, levels } => {
                json!({ "test": if *inside { "one_of" } else { "none_of" }, "values": levels })
            }
        };
        all["feature"] = json!(variable.column);
        all["text"] = json!(self.words(variable));
        match &variable.kind {
            Kind::Number { missing, .. } | Kind::YesNo { missing } => all["missing"] = json!(missing),
            Kind::Category { levels, missing } => all["missing"] = json!(levels[*missing]),
            Kind::Word(word) => all["word"] = json!(word),
            Kind::Time(cycle) => all["part"] = json!(part(*cycle)),
            Kind::Ranked { .. } | Kind::Summary => {}
        }
        all
    }
}

/// What a sentence or an axis calls the variable.
pub fn subject(variable: &Variable) -> String {
    match variable.kind {
        Kind::Time(cycle) => format!("the {} of {}", part(cycle), variable.column),
        _ => variable.column.clone(),
    }
}

pub fn unit(variable: &Variable) -> Option<&str> {
    if let Kind::Number { unit, .. } = &variable.kind { unit.as_deref() } else { None }
}

fn part(cycle: Cycle) -> &'static str {
    if cycle == Cycle::Season { "month" } else { cycle.name() }
}
