//! Explains any model by its predictions alone.
//!
//! [`Imitation`] is a few fuzzy rules, in the data's own units, that give the model's answers on a table as nearly as they
//! can. [`Shapley`] splits one prediction among the row's features. `transom_report` puts both into words.

mod examples;
mod imitation;
mod learn;
mod rules;
mod shapley;
mod variables;

pub use imitation::{Fidelity, Imitation, Reach};
pub use learn::MOST_RULES;
pub use rules::{Answer, Condition, Rule, RuleSet, Test};
pub use shapley::{Cell, Contribution, Shapley};
pub use variables::{Kind, Variable};
