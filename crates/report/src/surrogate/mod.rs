//! Any model read as rules: those that imitate it on the rows of one table.

pub(crate) mod claims;
mod json;
mod words;

use transom::{Context, Model, Result, Table};
use transom_explain::{Answer, Imitation};

/// At most 12 fuzzy rules of at most 4 conditions, each of which ends in a class or a value.
pub struct Surrogate<'a> {
    pub(crate) model: &'a Model,
    origin: String,
    /// The rules and their figures.
    pub found: Imitation,
}

impl<'a> Surrogate<'a> {
    /// Fits rules to what `model` predicts for the rows of `table`, which are taken as target rows.
    pub fn fit(model: &'a Model, table: &Table, context: &Context) -> Result<Self> {
        Ok(Self { model, origin: table.origin.clone(), found: Imitation::fit(model, table, context)? })
    }

    pub(crate) fn label(&self, answer: Answer) -> Option<&'a str> {
        if let Answer::Class(class) = answer { Some(&self.model.classes()[class]) } else { None }
    }

    pub(crate) fn coverage(&self, rule: usize) -> f64 {
        self.found.reaches[rule].rows as f64 / self.found.fidelity.rows as f64
    }

    /// The share of the rows for which the model predicts `answer`.
    fn share(&self, answer: Answer) -> f64 {
        let answers = &self.found.answers;
        answers.iter().filter(|[model, _]| *model == answer).count() as f64 / answers.len() as f64
    }
}
