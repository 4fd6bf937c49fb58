//! TrAdaBoost (Dai et al. 2007), and for values TrAdaBoost.R2 (Pardoe and Stone 2010). Each round fits a linear model
//! to all labelled rows. A source row that it gets wrong then weighs less, and such a target row weighs more. The later
//! half of the rounds vote, each by its error `ε` on the target rows.
//!
//! As in ADAPT, a row's error is the probability that it did not give its class, and a round's factor is `ε / (2 − ε)`.
//! Unlike the papers' `ε / (1 − ε)`, that needs no error below a half, which many classes would not allow.

use ndarray::Axis;
use serde::{Deserialize, Serialize};
use transom_core::{
    Algorithm, Context, Domain, Domains, Fitted, Method, Range, Result, Setting, Shape, Task, preprocess,
    require, settings,
};
use transom_eval::intervals::{Residuals, Uncertainty, suits};
use transom_eval::{LearnerChoice, labelled};
use transom_learn::Design;
use transom_learn::linear::{self, Linear};
use transom_linalg::{Matrix, View, rows, simd};

use crate::weighted::ACCEPTS;

pub static TRADABOOST: Method = Method {
    accepts: ACCEPTS,
    needs_labelled_target: true,
    preprocess: preprocess::unadapted,
    ..Method::new::<TrAdaBoost>(
        "tradaboost",
        "TrAdaBoost",
        "Boosting for transfer: weighs down the source's rows that disagree with labelled target rows",
    )
};

settings! {
    struct TrAdaBoost {
        rounds: usize = Setting::new("10", Range::Count(1, 1000), "Rounds of boosting, of which the later half vote"),
        penalty: f64 = Setting::new(
            "1",
            Range::Real(1e-9, 1e9),
            "Weight of each linear model's squared norm, in units of the features' mean variance",
        ),
    }
}

impl Algorithm for TrAdaBoost {
    type Model = Committee;

    fn memory(&self, shape: Shape) -> f64 {
        let members =
            self.rounds as f64 * (shape.features + shape.rows()) as f64 * shape.classes.max(1) as f64;
        LearnerChoice::Linear.memory(shape, shape.features) + 8.0 * members
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Committee> {
        let design = Design::fit(domains.labelled(), Design::COLUMNS, context)?;
        let (features, sources) = (design.apply(domains.labelled()), domains.shape().source_rows);
        let features = features.view();
        let source_factor = 1.0 / (1.0 + (2.0 * (sources as f64).ln() / self.rounds as f64).sqrt());
        let no_folds = labelled::no_folds(domains);
        // Only intervals need held-out predictions.
        let folds = if domains.task() == Task::Values {
            &labelled::target_folds(domains, context)
        } else {
            &no_folds
        };

        let (mut weights, mut members, mut votes, mut held_out) =
            (labelled::weights(domains), Vec::new(), Vec::new(), Vec::new());
        for round in 0..self.rounds {
            context.progress("boosting", round, self.rounds)?;
            let (mean, will_vote) = (simd::sum(&weights) / weights.len() as f64, round >= self.rounds / 2);
            weights.iter_mut().for_each(|weight| *weight /= mean);
            let examples =
                labelled::examples(domains, &features, &weights, if will_vote { folds } else { &no_folds });
            let fit = linear::fit_with(examples, Some(self.penalty), context)?;

            let errors = errors(domains, fit.model.scores(features));
            let error = simd::dot(&weights[sources..], &errors[sources..]) / simd::sum(&weights[sources..]);
            context.record("target error", error);
            let target_factor = (error / (2.0 - error)).clamp(f64::EPSILON, 1.0 - f64::EPSILON);
            let rates = [source_factor.ln(), -target_factor.ln()];
            for (row, (weight, error)) in weights.iter_mut().zip(errors).enumerate() {
                *weight *= simd::exp(rates[usize::from(row >= sources)] * error);
            }
            if will_vote {
                members.push(design.restore(fit.model));
                votes.push(rates[1]);
                held_out.push(fit.held_out);
            }
        }
        let mut committee = Committee { members, votes, uncertainty: None };
        if domains.task() == Task::Values {
            let residuals = Residuals::new(domains, folds, committee.median(&held_out).view());
            let predict = |rows: View| committee.median(&committee.scores(rows));
            committee.uncertainty = Some(Uncertainty::fit(domains, &residuals, predict, context)?);
        }
        Ok(committee)
    }
}

/// Each labelled row's error under these `scores`, from 0 to 1.
fn errors(domains: &Domains, scores: Matrix) -> Vec<f64> {
    if domains.task() == Task::Classes {
        let chances = rows::softmax(scores);
        return domains
            .labels()
            .iter()
            .enumerate()
            .map(|(row, &label)| 1.0 - chances[[row, label]])
            .collect();
    }
    let gaps = (scores - ndarray::aview1(domains.values()).insert_axis(Axis(1))).abs();
    let largest = rows::largest(gaps.view()).max(f64::MIN_POSITIVE);
    gaps.iter().map(|gap| gap / largest).collect()
}

/// The rounds that vote.
#[derive(Debug, Serialize, Deserialize)]
struct Committee {
    members: Vec<Linear>,
    votes: Vec<f64>,
    /// For values.
    uncertainty: Option<Uncertainty>,
}

impl Committee {
    fn scores(&self, rows: View) -> Vec<Matrix> {
        self.members.iter().map(|member| member.scores(rows)).collect()
    }

    /// For each row, the median by votes of the members' values.
    fn median(&self, values: &[Matrix]) -> Matrix {
        let half = simd::sum(&self.votes) / 2.0;
        rows::build(values[0].dim(), |row, out| {
            let ballots = || values.iter().map(|own| own[[row, 0]]).zip(&self.votes);
            let up_to = |limit: f64| ballots().filter(|own| own.0 <= limit).map(|own| own.1).sum::<f64>();
            out[0] =
                ballots().map(|own| own.0).filter(|&value| up_to(value) >= half).fold(f64::NAN, f64::min);
        })
    }
}

impl Fitted for Committee {
    fn transform(&self, rows: View, _: Domain) -> Matrix {
        rows.to_owned()
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        let (scores, total) = (self.scores(rows), simd::sum(&self.votes));
        match &self.uncertainty {
            Some(uncertainty) => uncertainty.beside(self.median(&scores), rows, domain),
            None => {
                let shares = scores
                    .into_iter()
                    .zip(&self.votes)
                    .map(|(own, vote)| rows::softmax(own) * (vote / total));
                shares.reduce(|sum, own| sum + own).expect("there is a member")
            }
        }
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        let voted = self.votes.len() == self.members.len() && self.votes.iter().all(|vote| *vote > 0.0);
        let shaped = self.members.iter().all(|member| member.fits(features, classes.max(1)));
        require(voted && shaped && !self.members.is_empty(), "the committee")?;
        require(suits(self.uncertainty.as_ref(), features, classes), "the intervals")
    }
}
