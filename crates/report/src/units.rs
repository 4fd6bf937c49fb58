//! From preprocessed values back to the user's units.

use transom_core::Domain;
use transom_core::preprocess::{Preprocessor, Stage};

/// Preprocessing in which each value depends on its own column alone, so that it can be undone.
#[derive(Clone, Copy)]
pub struct Units<'a>(&'a [Stage]);

impl<'a> Units<'a> {
    /// `None` if a step mixes columns, as scaling a row does.
    pub fn of(preprocessor: &'a Preprocessor) -> Option<Self> {
        let stages = preprocessor.stages();
        stages
            .iter()
            .all(|stage| matches!(stage, Stage::Screen(_) | Stage::Sqrt | Stage::Scale { .. }))
            .then_some(Self(stages))
    }

    /// The value in a file of `domain` that preprocessing turns into `value`.
    pub fn restore(self, feature: usize, value: f64, domain: Domain) -> f64 {
        self.0.iter().rev().fold(value, |value, stage| match stage {
            Stage::Scale { source, target } => {
                let scaling = if domain == Domain::Source { source } else { target };
                value * scaling.scale[feature] + scaling.center[feature]
            }
            Stage::Sqrt => value * value.abs(),
            _ => value,
        })
    }

    /// Whether each domain has a scaling of its own.
    pub fn differ(self) -> bool {
        self.0.iter().any(|stage| match stage {
            Stage::Scale { source, target } => source.center != target.center || source.scale != target.scale,
            _ => false,
        })
    }
}
