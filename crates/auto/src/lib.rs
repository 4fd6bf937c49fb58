//! `auto`, the default method: it diagnoses the shift, and adapts only as far as the data supports.
//!
//! The simplest account of the target that fits is the one acted on: see [`Verdict`]. Only the last of them
//! calls for self-training, by a consensus of kernel classifiers on several views of the data.

mod classifier;
mod consensus;
mod diagnosis;
mod logistic;
mod model;
mod recipe;
mod sample;
mod shares;
mod shift;
mod smoother;
mod views;

pub use diagnosis::{Diagnosis, Verdict};
pub use model::Auto;
use transom_core::preprocess::{self, Kind, Profile, Step};
use transom_core::{Method, Range, Setting, load};

pub static AUTO: Method = Method {
    name: "auto",
    title: "Auto",
    summary: "Diagnoses the shift, then keeps the source's classifier, corrects a drift, or self-trains by consensus",
    settings: &[
        Setting::new(
            "rows",
            "10000",
            Range::Count(100, 100_000_000),
            "Rows of each domain to learn from; a larger domain is sampled",
        ),
        Setting::new(
            "omit",
            "nothing",
            Range::Choice(&[
                "nothing",
                "diagnosis",
                "shares",
                "views",
                "graph",
                "balance",
                "leave-one-out",
                "self-training",
                "joint-rounds",
            ]),
            "A part of the recipe to leave out, to measure what it adds",
        ),
    ],
    seeded: true,
    preprocess: default_steps,
    memory: |shape, settings| {
        let rows = shape.rows().min(2 * settings.count("rows")) as f64;
        let order = rows.min(shape.features as f64);
        8.0 * (rows * (4.0 * shape.features as f64 + 30.0 * shape.classes as f64 + 6000.0)
            + 8.0 * order * order)
    },
    fit: |domains, settings, context| Ok(Box::new(recipe::fit(domains, settings, context)?)),
    load: load::<Auto>,
};

/// Counts and pixels stay raw, since the method takes several views of them. The rest get a common unit.
fn default_steps(profile: &Profile) -> Vec<Step> {
    match profile.kind {
        Kind::Counts | Kind::Pixels => Vec::new(),
        Kind::Table | Kind::LargeSparse => preprocess::unadapted(profile),
    }
}
