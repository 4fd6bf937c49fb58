//! `unadapted`, the best model that the source alone gives, and `auto`, which departs from it only on evidence.
//!
//! `plan.rs` is the place to start: it holds the order in which `auto` weighs its [`Recipe`]s. What a fit learns on the
//! way also [assesses](Auto::assess) the predictions of any method.

mod assess;
mod consensus;
mod encoding;
mod evidence;
mod finish;
mod hints;
mod learned;
mod model;
mod plan;
mod predictor;
mod recipe;
mod sample;
mod shares;
mod study;
mod tilt;
mod version_1;

pub use assess::Predicted;
pub use model::Auto;
pub use recipe::Recipe;
use transom_core::preprocess::{self, Kind, Profile, Step};
use transom_core::{Accepts, Algorithm, Context, Domains, Method, Range, Result, Setting, Shape, settings};

const ACCEPTS: &[Accepts] = &[Accepts::Classes, Accepts::Values, Accepts::Weights, Accepts::LabelledTarget];

pub static AUTO: Method = Method {
    accepts: ACCEPTS,
    seeded: true,
    preprocess: default_steps,
    ..Method::new::<Adapting>(
        "auto",
        "Auto",
        "Starts from the best model of the source, and adapts it only where the evidence supports that",
    )
};

pub static UNADAPTED: Method = Method {
    accepts: ACCEPTS,
    seeded: true,
    preprocess: default_steps,
    ..Method::new::<Unadapted>(
        "unadapted",
        "Unadapted",
        "No adaptation: a calibrated ensemble of a linear model, a kernel model, a forest and boosted trees",
    )
};

/// The default of the setting `rows`.
const SAMPLE_ROWS: usize = 10_000;

settings! {
    struct Adapting {
        rows: usize = Setting::new(
            "10000",
            Range::Count(100, 100_000_000),
            "Rows of each domain on which the shift is studied and the consensus is trained; the model of the source learns from all",
        ),
        recipe: Option<Recipe> =
            Setting::new("auto", Recipe::SETTING, "A recipe to follow whatever the evidence says"),
    }
}

settings! {
    struct Unadapted {}
}

impl Algorithm for Adapting {
    type Model = Auto;

    fn memory(&self, shape: Shape) -> f64 {
        let rows = shape.rows().min(2 * self.rows) as f64;
        let order = rows.min(shape.features as f64);
        let consensus =
            rows * (4.0 * shape.features as f64 + 30.0 * shape.classes as f64 + 6000.0) + 8.0 * order * order;
        Unadapted {}.memory(shape).max(8.0 * consensus)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Auto> {
        plan::adapt(domains, self.rows, self.recipe, context)
    }
}

impl Algorithm for Unadapted {
    type Model = Auto;

    fn memory(&self, shape: Shape) -> f64 {
        let (rows, sampled) = (shape.labelled_rows() as f64, shape.rows().min(2 * SAMPLE_ROWS) as f64);
        let features = shape.features as f64;
        8.0 * (rows * (2.2 * features + 8.0 * shape.classes as f64 + 20.0)
            + sampled * (3.0 * features + 1200.0))
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Auto> {
        plan::keep(domains, SAMPLE_ROWS, context)
    }
}

/// The learners scale their own input, so rows stay as they are, once they are dense and their flaws are screened.
fn default_steps(profile: &Profile) -> Vec<Step> {
    if profile.kind == Kind::LargeSparse {
        preprocess::unadapted(profile)
    } else {
        profile.screened(Vec::new())
    }
}
