//! What the declarations of all deep methods have in common.

use transom_core::{Accepts, Algorithm, Method};

/// The declaration of a method that takes rows for a table unless they are photos or it is told otherwise.
pub const fn declare<A: Algorithm>(name: &'static str, title: &'static str, summary: &'static str) -> Method {
    Method {
        accepts: &[Accepts::Classes, Accepts::Photos],
        seeded: true,
        ..Method::new::<A>(name, title, summary)
    }
}

/// Makes settings with a field `training` an [`Algorithm`]: it sets up a network of that design, and hands it on.
macro_rules! trains {
    ($settings:ty, $design:expr, $train:expr) => {
        impl transom_core::Algorithm for $settings {
            type Model = $crate::model::Trained;

            fn memory(&self, shape: transom_core::Shape) -> f64 {
                $crate::setup::memory(shape, &self.training, $design.signals)
            }

            fn fit(
                &self,
                domains: &transom_core::Domains,
                context: &transom_core::Context,
            ) -> transom_core::Result<Self::Model> {
                let train: fn(&Self, $crate::setup::Setup) -> _ = $train;
                train(self, $crate::setup::Setup::new($design, self, domains, &self.training, context)?)
            }
        }
    };
}

pub(super) use trains;
