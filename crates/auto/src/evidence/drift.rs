//! Whether the target is the source seen through another instrument.
//!
//! Rescaling the target's columns undoes an instrument's offset, and just as surely erases a real change in the
//! population. So it needs a target that lies where no population of the source's kind would, and returns once corrected.

use transom_core::{Domain, Domains, Principal, Result, Task};
use transom_learn::Spread;
use transom_linalg::{Matrix, View, rows};

use super::shift::{self, Residual, Support};
use crate::shares::{self, Gaussians};
use crate::study::{Study, Trial, mean_confidence};

/// Wider rows are measured in this many principal components of both domains.
const COMPONENTS: usize = 64;
/// Rows of each domain that the measures need.
const ROWS: usize = 3000;
/// Means between these Mahalanobis distances apart could come from sampling one population with a bias.
const OVERLAP: std::ops::Range<f64> = 0.5..2.0;
/// Among overlapping domains, a correction must raise the mean confidence by this much to be believed.
const CLEARER: f64 = 0.02;
/// Rows this many times the usual distance from their nearest source rows are outside what the source covers.
pub(crate) const REMOTE: f64 = 2.5;
/// Values have no clusters to vouch for a correction, so it must undo a move of this Mahalanobis distance.
const UNNATURAL: f64 = 5.0;
/// It also needs this many columns for each direction in which the source really varies.
const ROOM: f64 = 10.0;
/// With less of the source's spread between classes than this, the target may lack some, which rescaling would hide.
const ALL_CLASSES: f64 = 0.6;

/// With fewer rows, one class that is stretched to the source's spread cannot be told by its shape from all of them.
const SHAPE_ROWS: usize = 150;

/// How the target lies to the source.
pub(crate) struct Shift<'a> {
    study: &'a Study<'a>,
    /// Some rows of each domain, as the learners' features, with their labels.
    encoded: Domains,
    /// The target's rows among those, before they were encoded.
    target: View<'a>,
    reduction: Option<Principal>,
    /// The encoded rows after the reduction.
    summary: Matrix,
    /// See [`Support::remoteness`].
    pub remoteness: f64,
}

/// Spreads that bring the target back to the source, and the ground for believing in them.
pub(crate) struct Drift {
    pub spreads: Vec<Spread>,
    pub reason: &'static str,
    /// How remote the corrected rows are.
    pub remoteness: f64,
    /// Whether they cannot be told from source rows.
    pub complete: bool,
}

impl<'a> Shift<'a> {
    pub fn measure(study: &'a Study<'a>) -> Result<Self> {
        let (sample, shape) = (&study.sample, study.sample.shape());
        let labelled: Vec<usize> = (0..shape.source_rows.min(ROWS)).collect();
        let target = study.target().slice_move(ndarray::s![..study.target().nrows().min(ROWS), ..]);
        let listed: Vec<usize> =
            labelled.iter().copied().chain((shape.source_rows..).take(target.nrows())).collect();
        let encoding = &study.columns.encoding;
        let features =
            encoding.encode(sample.rows(), &listed, |_| (Domain::Source, encoding.scaling(Domain::Source)));
        let reduce = || Principal::fit_roughly(features.view(), COMPONENTS, study.context);
        let reduction =
            (features.ncols() > COMPONENTS).then(reduce).transpose()?.filter(|own| !own.basis.is_empty());
        let summary = reduction.as_ref().map_or_else(|| features.clone(), |own| own.project(features.view()));
        let encoded = Domains::new(features, sample.supervision().select(&labelled))?;
        let (source, seen) = encoded.split(summary.view());
        let remoteness = Support::new(source).remoteness(seen);
        Ok(Self { study, encoded, target, reduction, summary, remoteness })
    }

    fn parts(&self) -> (View<'_>, View<'_>) {
        self.encoded.split(self.summary.view())
    }

    /// The source's classes as Gaussians, and the target's rows as those take them.
    pub fn gaussians(&self) -> Result<(Gaussians<'_>, View<'_>)> {
        Ok((Gaussians::new(&self.encoded, self.parts().0)?, self.parts().1))
    }

    /// Whether some mixture of the source's classes matches the target, to within chance.
    pub fn is_only_of_shares(&self) -> Result<bool> {
        let (domains, summary) = (&self.encoded, self.summary.view());
        Ok(Residual::of_mean(domains, summary)?.is_negligible()
            && Residual::of_shape(domains, summary, 1.0, self.study.context)?.is_negligible())
    }

    fn corrected(&self, spreads: &[Spread]) -> Matrix {
        self.study.columns.encoding.with_target(spreads).apply(self.target, Domain::Target)
    }

    fn summarise(&self, features: Matrix) -> Matrix {
        self.reduction.as_ref().map_or(features.clone(), |own| own.project(features.view()))
    }

    /// The correction that the target's rows speak for, if any.
    pub fn drift(&self, unadapted: &Trial) -> Result<Option<Drift>> {
        let (source, target) = self.parts();
        let separation = shift::separation(source, target)?;
        if self.encoded.task() == Task::Values {
            let back = (self.remoteness >= REMOTE && separation >= UNNATURAL && self.has_room_for_offsets())
                .then(|| self.by_own_statistics());
            return Ok(back.filter(|drift| drift.remoteness < 0.6 * REMOTE));
        }
        if separation < OVERLAP.start {
            return Ok(None);
        }
        let all_classes = self.gaussians()?.0.spread_kept(target) >= ALL_CLASSES;
        if (all_classes || target.nrows() >= SHAPE_ROWS)
            && let Some(drift) = self.complete_drift(unadapted, OVERLAP.contains(&separation))?
        {
            return Ok(Some(drift));
        }
        let whole = self.remoteness >= REMOTE && all_classes;
        Ok(whole.then(|| self.by_own_statistics()).filter(|drift| drift.remoteness < self.remoteness))
    }

    /// Whether the source varies in few of its many directions, as spectra do. Another population would move along those,
    /// so a move out of them is the instrument's. In an ordinary table every move could be a population's.
    fn has_room_for_offsets(&self) -> bool {
        let source = self.parts().0;
        let scatter = rows::scatter(source, &rows::mean(source));
        let directions = scatter.diag().sum().powi(2) / scatter.pow2().sum();
        ROOM * directions <= self.encoded.shape().features as f64
    }

    /// The target standardised by its own centres, and by its own scales too unless that brings it no nearer.
    pub fn by_own_statistics(&self) -> Drift {
        let support = Support::new(self.parts().0);
        let [moved, stretched] = [false, true].map(|stretch| {
            let spreads = self.study.columns.own_spreads(self.study.target(), stretch);
            let remoteness = support.remoteness(self.summarise(self.corrected(&spreads)).view());
            let reason = "The target's rows lie far outside the source's, and come nearer once each column is corrected.";
            Drift { spreads, reason, remoteness, complete: false }
        });
        if stretched.remoteness < 0.9 * moved.remoteness { stretched } else { moved }
    }

    /// An offset and a factor on each column, estimated along with the class shares, if they leave no shift at all.
    fn complete_drift(&self, unadapted: &Trial, overlapping: bool) -> Result<Option<Drift>> {
        if self.reduction.is_some() {
            return Ok(None);
        }
        let (domains, columns, context) = (&self.encoded, &self.study.columns, self.study.context);
        let (standard, (gaussians, seen)) =
            (columns.own_spreads(self.study.target(), true), self.gaussians()?);
        let (source, target) = (domains.source(), self.corrected(&standard));
        // Of three estimates of the shares, the one that best lines up the domains where the classes differ.
        let (unchanged, unmoved) =
            (shares::of_labelled(domains), rows::mean(gaussians.probabilities(seen).view()) + 1e-9);
        let mut best = (f64::INFINITY, unchanged.clone());
        for shares in [unchanged, gaussians.under_drift(target.view()), unmoved] {
            let corrected = gaussians.correction(target.view(), &shares).apply(target.view());
            let densities = gaussians.log_densities(rows::stack(source, corrected.view()).view());
            let size = Residual::of_shape(domains, densities.view(), 8.0, context)?.size;
            if size < best.0 {
                best = (size, shares);
            }
        }
        let correction = gaussians.correction(target.view(), &best.1);
        let spreads = columns.compose(&standard, &correction.center.to_vec(), &correction.scale.to_vec());
        let corrected = self.corrected(&spreads);
        // The correction has removed much of what sampling leaves, so a true drift falls short of even that.
        if Residual::of_shape(domains, rows::stack(source, corrected.view()).view(), 1.0, context)?.size
            >= 0.0
        {
            return Ok(None);
        }
        if overlapping {
            let confidence = |probabilities: &Matrix| {
                let factors = shares::most_likely(probabilities, &self.study.shares) / &self.study.shares;
                mean_confidence(shares::reweigh(probabilities, &factors).view())
            };
            let features =
                unadapted.learned.encoding.with_target(&spreads).apply(self.target, Domain::Target);
            let after = confidence(&unadapted.learned.outputs_of_features(features.view()));
            if after < confidence(&unadapted.outputs) + CLEARER {
                return Ok(None);
            }
        }
        let reason = "An offset and a factor on each column explain the whole shift.";
        Ok(Some(Drift {
            spreads,
            reason,
            remoteness: Support::new(source).remoteness(corrected.view()),
            complete: true,
        }))
    }
}
