//! How a method that maps rows goes on to predict: a class from the nearest labelled row, or a value from a learner.
//!
//! A model holds the two as optional fields side by side, which is how stored models of classes have the first.

use transom_core::{Context, Domain, Domains, Fitted, Result, Task, require};
use transom_eval::{Head, LearnerChoice, Nearest, labelled};
use transom_graph::Search;
use transom_linalg::{Matrix, View, rows};

/// One of the two, for the labelled rows under `map`. `learner` comes with its penalty, unless that is to be chosen.
pub fn fit(
    domains: &Domains,
    map: impl Fn(View, Domain) -> Matrix,
    search: Search,
    learner: (LearnerChoice, Option<f64>),
    context: &Context,
) -> Result<(Option<Nearest>, Option<Head>)> {
    let features = domains.map_labelled(&map);
    if domains.task() == Task::Classes {
        return Ok((Some(Nearest::fit(features, domains.response(), search)), None));
    }
    context.progress("learning", 0, 1)?;
    let (weights, of_target) = (labelled::weights(domains), |rows: View| map(rows, Domain::Target));
    Ok((None, Some(Head::fit(domains, features.view(), &weights, of_target, learner, context)?)))
}

#[derive(Clone, Copy)]
pub struct Ending<'a>(pub &'a Option<Nearest>, pub &'a Option<Head>);

impl Ending<'_> {
    /// For `rows` that map to these `features`.
    pub fn outputs(self, rows: View, features: View, domain: Domain) -> Matrix {
        match self {
            Self(Some(nearest), _) => nearest.outputs(features, domain),
            Self(_, head) => {
                head.as_ref().expect("a checked model has an ending").outputs(rows, features, domain)
            }
        }
    }

    pub fn classes(self, rows: View, features: View, domain: Domain) -> Vec<usize> {
        match self.0 {
            Some(nearest) => nearest.classes(features, domain),
            None => rows::argmax(self.outputs(rows, features, domain).view()),
        }
    }

    /// For rows of this `width` that map to so many `features`.
    pub fn check(self, width: usize, features: usize, classes: usize) -> Result<()> {
        match self {
            Self(Some(nearest), None) if classes > 0 => nearest.check(features, classes),
            Self(None, Some(head)) if classes == 0 => head.check(width, features, classes),
            _ => require(false, "the predictor"),
        }
    }
}
