//! Several preprocessings of the same rows. Their errors differ, which is what makes a consensus worth having.

use transom_core::preprocess::{Kind, Preprocessor, Profile, Step};
use transom_core::{Context, Domains, Result};
use transom_linalg::{Matrix, Numbers, Vector};

/// From this many features on, data is reduced to principal components, and is never taken for a simple table.
pub(crate) const WIDE: usize = 64;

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
    pub fn new(domains: &'a Domains) -> Self {
        let stacked = Numbers::Dense(domains.rows().to_owned());
        Self { kind: Profile::of(&stacked, domains.labels().len()).kind, domains, stacked }
    }

    /// Whether the data is a table of few enough columns for each to be taken as a measurement of its own.
    pub fn is_narrow(&self) -> bool {
        self.kind == Kind::Table && self.stacked.ncols() < WIDE
    }

    /// The view that learns nothing from the target's scale, for the source's own classifier.
    pub fn unadapted(&self, context: &Context) -> Result<Seen> {
        let mut steps = match self.kind {
            Kind::Counts => vec![Step::L1, Step::Sqrt, Step::DampSource],
            Kind::Pixels => vec![Step::L2, Step::DampSource],
            Kind::Table | Kind::LargeSparse => vec![Step::DampSource],
        };
        if !self.is_narrow() {
            let features = self.stacked.ncols();
            steps.push(Step::Pca(if features <= 256 {
                features
            } else {
                128.max(4 * self.domains.classes())
            }));
        }
        self.see(&steps, &vec![1.0; self.domains.labels().len()], context)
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
        let ratios = shares / &crate::shares::of_source(self.domains);
        let weights: Vec<f64> = self.domains.labels().iter().map(|&label| ratios[label]).collect();
        self.see(&[steps, &[Step::Pca(components)]].concat(), &weights, context)
    }

    fn see(&self, steps: &[Step], weights: &[f64], context: &Context) -> Result<Seen> {
        let (preprocessor, rows) =
            Preprocessor::fit_weighted(steps, self.stacked.clone(), weights, &context.inner(0))?;
        Ok(Seen { preprocessor, rows })
    }
}
