//! Feature augmentation (Daumé 2007). Each feature comes once for all domains, and once more for each domain, where it
//! is zero in the others' rows. So a linear model of them is a shared model plus each domain's own correction, and the
//! penalty keeps the corrections small. A constant is copied too, which gives each domain its own intercept.

use ndarray::{Axis, s};
use serde::{Deserialize, Serialize};
use transom_core::{
    Accepts, Algorithm, Context, Domain, Domains, Fitted, Method, Result, Shape, Task, preprocess, require,
    settings,
};
use transom_eval::intervals::{Residuals, Uncertainty, linear_outputs, suits};
use transom_eval::{PENALTY, labelled};
use transom_learn::Design;
use transom_learn::linear::{self, Linear};
use transom_linalg::{Matrix, View, rows};

/// The most columns of all copies together. Wider rows are reduced first.
const COLUMNS: usize = 3 * Design::COLUMNS;
/// More sources than this are pooled, which leaves each copy a useful width.
const MOST_SOURCES: usize = 10;

pub static AUGMENT: Method = Method {
    accepts: &[Accepts::Classes, Accepts::Values, Accepts::Weights, Accepts::LabelledTarget],
    needs_labelled_target: true,
    preprocess: preprocess::unadapted,
    ..Method::new::<Augment>(
        "augment",
        "FeatureAugmentation",
        "Feature augmentation: a shared linear model, which labelled target rows correct for their domain",
    )
};

settings! {
    struct Augment {
        penalty: Option<f64> = PENALTY,
    }
}

impl Algorithm for Augment {
    type Model = Augmented;

    fn memory(&self, shape: Shape) -> f64 {
        let width = ((MOST_SOURCES + 2) * (shape.features + 1)).min(COLUMNS);
        let copies = if shape.classes > 0 { 6.0 } else { 2.0 };
        8.0 * (copies * shape.labelled_rows() as f64 + 4.0 * shape.features as f64)
            * (width + shape.classes) as f64
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Augmented> {
        context.progress("learning", 0, 1)?;
        let mut sources = domains.supervision().sources();
        if sources > MOST_SOURCES {
            context
                .notice(format!("the {sources} sources are pooled, since they are more than {MOST_SOURCES}"));
            sources = 1;
        }
        let design = Design::fit(domains.labelled(), COLUMNS / (sources + 2), context)?;
        let plain = design.apply(domains.labelled());
        let width = plain.ncols();
        // The shared copy comes first, then each source's, and then the target's.
        let start = |domain: usize| width + domain * (width + 1);
        let domain_of =
            |row: usize| domains.source_domains().get(row).map_or(sources, |&own| own.min(sources - 1));
        let features = rows::build((plain.nrows(), start(sources + 1)), |row, out| {
            let own = start(domain_of(row));
            [0, own]
                .into_iter()
                .for_each(|at| out[at..at + width].copy_from_slice(rows::row(plain.view(), row)));
            out[own + width] = 1.0;
        });

        let needless = self.penalty.is_some() && domains.task() == Task::Classes;
        let folds =
            if needless { labelled::no_folds(domains) } else { labelled::target_folds(domains, context) };
        let (features, weights) = (features.view(), labelled::weights(domains));
        let fit = linear::fit_with(
            labelled::examples(domains, &features, &weights, &folds),
            self.penalty,
            context,
        )?;
        // The shared model plus the mean of these domains' corrections.
        let corrected = |listed: std::ops::Range<usize>| {
            let (all, share) = (&fit.model.weights, 1.0 / listed.len() as f64);
            let mut own = Matrix::zeros((width + 1, all.ncols()));
            listed.for_each(|domain| {
                own.scaled_add(share, &all.slice(s![start(domain)..start(domain + 1), ..]))
            });
            let (slopes, constant) = own.view().split_at(Axis(0), width);
            let intercepts = &fit.model.intercepts + &constant.row(0);
            design.restore(Linear { weights: &all.slice(s![..width, ..]) + &slopes, intercepts })
        };
        let (source, target) = (corrected(0..sources), corrected(sources..sources + 1));
        let uncertainty = (domains.task() == Task::Values).then(|| {
            let residuals = Residuals::new(domains, &folds, fit.held_out.view());
            Uncertainty::fit(domains, &residuals, |rows| target.scores(rows), context)
        });
        Ok(Augmented { uncertainty: uncertainty.transpose()?, source, target })
    }
}

/// Each domain's linear model of the plain features.
#[derive(Debug, Serialize, Deserialize)]
struct Augmented {
    source: Linear,
    target: Linear,
    /// For values.
    uncertainty: Option<Uncertainty>,
}

impl Fitted for Augmented {
    /// The shared copy, the source's and the target's.
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        let (width, own) = (rows.ncols(), if domain == Domain::Source { 1 } else { 2 });
        let mut copies = Matrix::zeros((rows.nrows(), 3 * width));
        [0, own]
            .into_iter()
            .for_each(|at| copies.slice_mut(s![.., at * width..(at + 1) * width]).assign(&rows));
        copies
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        let model = if domain == Domain::Source { &self.source } else { &self.target };
        linear_outputs(model.scores(rows), self.uncertainty.as_ref(), rows, domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(
            [&self.source, &self.target].iter().all(|own| own.fits(features, classes.max(1))),
            "a linear model",
        )?;
        require(suits(self.uncertainty.as_ref(), features, classes), "the intervals")
    }
}
