//! Several preprocessings of the same rows. Their errors differ, which is what makes a consensus worth having.

use transom_core::preprocess::{Kind, Preprocessor, Step};
use transom_core::{Context, Domains, Result};
use transom_linalg::{Matrix, Numbers, Vector};

/// A fitted preprocessing, and the stacked domains after it.
pub(crate) struct Seen {
    pub preprocessor: Preprocessor,
    pub rows: Matrix,
}

pub(crate) struct Views<'a> {
    domains: &'a Domains,
    stacked: Numbers,
    kind: Kind,
}

impl<'a> Views<'a> {
    pub fn new(domains: &'a Domains, kind: Kind) -> Self {
        Self { kind, domains, stacked: Numbers::Dense(domains.rows().to_owned()) }
    }

    /// View `index` of three, in at most `components` principal components. Each scales each domain by
    /// its own statistics, the source's being taken as if its classes had the target's `shares`.
    pub fn adapted(
        &self,
        index: usize,
        components: usize,
        shares: &Vector,
        context: &Context,
    ) -> Result<Seen> {
        use Step::{Center, Damp, L1, L2, Sqrt, Zscore};
        let steps: &[Step] = match (self.kind, index) {
            (Kind::Table | Kind::LargeSparse, 0) => &[Damp],
            (Kind::Table | Kind::LargeSparse, 1) => &[Zscore],
            (Kind::Table | Kind::LargeSparse, _) => &[Center],
            (_, 0) => &[L1, Sqrt, Damp, L2],
            (Kind::Counts, 1) => &[L2, Zscore, L2],
            (Kind::Pixels, 1) => &[L2, Damp, L2],
            (_, _) => &[L2, Center, L2],
        };
        let ratios = shares / &crate::shares::of_labelled(self.domains);
        let labels = &self.domains.labels()[..self.domains.shape().source_rows];
        let weights: Vec<f64> = labels.iter().map(|&label| ratios[label]).collect();
        let steps = [steps, &[Step::Pca(components)]].concat();
        let (preprocessor, rows) =
            Preprocessor::fit_weighted(&steps, self.stacked.clone(), &weights, &context.inner(0))?;
        Ok(Seen { preprocessor, rows })
    }
}
