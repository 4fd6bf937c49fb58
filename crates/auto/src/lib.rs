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
use transom_core::{Algorithm, Context, Domains, Method, Range, Result, Setting, Shape, choices, settings};

pub static AUTO: Method = Method {
    seeded: true,
    preprocess: default_steps,
    ..Method::new::<Recipe>(
        "auto",
        "Auto",
        "Diagnoses the shift, then keeps the source's classifier, corrects a drift, or self-trains by consensus",
    )
};

settings! {
    struct Recipe {
        rows: usize = Setting::new(
            "10000",
            Range::Count(100, 100_000_000),
            "Rows of each domain to learn from; a larger domain is sampled",
        ),
        omit: Omit = Setting::new(
            "nothing",
            Omit::CHOICES,
            "A part of the recipe to leave out, to measure what it adds",
        ),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Omit {
    Nothing,
    Diagnosis,
    Shares,
    Views,
    Graph,
    Balance,
    LeaveOneOut,
    SelfTraining,
    JointRounds,
}

choices!(Omit {Nothing = "nothing",Diagnosis = "diagnosis",Shares = "shares",Views = "views",Graph = "graph",Balance = "balance",LeaveOneOut = "leave-one-out",SelfTraining = "self-training",JointRounds = "joint-rounds"});

impl Algorithm for Recipe {
    type Model = Auto;

    fn memory(&self, shape: Shape) -> f64 {
        let rows = shape.rows().min(2 * self.rows) as f64;
        let order = rows.min(shape.features as f64);
        8.0 * (rows * (4.0 * shape.features as f64 + 30.0 * shape.classes as f64 + 6000.0)
            + 8.0 * order * order)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Auto> {
        recipe::fit(domains, self.rows, self.omit, context)
    }
}

/// Counts and pixels stay raw, since the method takes several views of them. The rest get a common unit.
fn default_steps(profile: &Profile) -> Vec<Step> {
    match profile.kind {
        Kind::Counts | Kind::Pixels => Vec::new(),
        Kind::Table | Kind::LargeSparse => preprocess::unadapted(profile),
    }
}
