//! The order in which `auto` tries its accounts of the target.

use ndarray::Axis;
use transom_core::preprocess::Scaling;
use transom_core::{Context, Domain, Domains, Result};
use transom_linalg::{Matrix, Vector, View, rows};

use crate::Omit;
use crate::classifier::Classifier;
use crate::consensus::Consensus;
use crate::model::{Auto, Kept, Predictor};
use crate::shares::{self, Gaussians};
use crate::shift::{self, Residual};
use crate::views::{Views, WIDE};
use crate::{Diagnosis, Verdict, sample};

/// Fewer rows than this in a domain say too little about a shift.
const FEW_ROWS: usize = 20;
/// Means between these Mahalanobis distances apart could come from sampling one population with a bias.
const OVERLAP: std::ops::Range<f64> = 0.5..2.0;
/// Among overlapping domains, a correction must raise the mean confidence by this much to be believed.
const CLEARER: f64 = 0.02;
/// A change of class shares that moves more than this share of the rows is beyond the usual bias of an estimate.
const LARGE_CHANGE: f64 = 0.22;

pub(crate) fn fit(all: &Domains, most: usize, omit: Omit, context: &Context) -> Result<Auto> {
    context.progress("measuring the shift", 0, 1)?;
    let domains = &sample::draw(all, most, context.seed())?;
    if domains.shape().rows() < all.shape().rows() {
        context.notice(format!(
            "auto learns from a sample of about {most} rows of each domain; the setting rows changes that"
        ));
    }
    let views = Views::new(domains);
    let seen = views.unadapted(context)?;
    let summary = shift::leading(seen.rows.view(), WIDE);
    let (source, target) = domains.split(summary.view());
    let residual = Residual::of_shape(domains, summary.view(), 1.0, context)?;
    let little = residual.is_negligible() && Residual::of_mean(domains, summary.view())?.is_negligible();
    let (gaussians, source_shares) = (Gaussians::new(domains, source)?, shares::of_source(domains));

    let simple = if omit == Omit::Diagnosis {
        None
    } else {
        simple_account(domains, seen.rows.view(), views.is_narrow(), little, &gaussians, context)?
    };
    let (predictor, verdict, agreement, source_accuracy, doubted) = match simple {
        Some(Simple { verdict, classifier, correction, shares }) => {
            let accuracy = classifier.accuracy;
            let kept =
                Kept { view: seen.preprocessor, classifier, correction, odds: shares / &source_shares };
            (Predictor::Kept(Box::new(kept)), verdict, None, Some(accuracy), false)
        }
        None => {
            let (expected, doubted) = if omit == Omit::Shares {
                (source_shares.clone(), false)
            } else {
                expected_shares(&gaussians, target, &source_shares)
            };
            let (consensus, agreement) = Consensus::fit(domains, &views, &expected, omit, context)?;
            (Predictor::Consensus(consensus), Verdict::Shifted, Some(agreement), None, doubted)
        }
    };
    let predicted = rows::argmax(predictor.probabilities(domains.target(), Domain::Target).view());
    let diagnosis = Diagnosis {
        verdict,
        shift: residual.size.max(0.0),
        moved: shift::moved_features(domains, 5),
        source_shares: source_shares.to_vec(),
        target_shares: rows::mean(rows::one_hot(&predicted, domains.classes()).view()).to_vec(),
        shares_in_doubt: doubted,
        agreement,
        source_accuracy,
    };
    diagnosis.notices().into_iter().for_each(|notice| context.notice(notice));
    Ok(Auto { predictor, diagnosis })
}

/// An account under which the source's own classifier serves.
struct Simple {
    verdict: Verdict,
    classifier: Classifier,
    correction: Option<Scaling>,
    shares: Vector,
}

fn simple_account(
    domains: &Domains,
    seen: View,
    narrow: bool,
    little_shift: bool,
    gaussians: &Gaussians,
    context: &Context,
) -> Result<Option<Simple>> {
    let ((source, target), source_shares) = (domains.split(seen), shares::of_source(domains));
    let classifier = || Classifier::fit(source, domains.labels(), domains.classes(), context);
    let account = |verdict, classifier, correction, shares| {
        Ok(Some(Simple { verdict, classifier, correction, shares }))
    };
    if target.nrows() < FEW_ROWS {
        return account(Verdict::FewRows, classifier()?, None, source_shares);
    }
    if little_shift {
        let classifier = classifier()?;
        let shares = shares::if_unmoved(&classifier.probabilities(target), &source_shares);
        return account(Verdict::LittleShift, classifier, None, shares);
    }
    if !narrow {
        return Ok(None);
    }
    let separation = shift::separation(source, target)?;
    if separation < OVERLAP.start {
        return Ok(None);
    }

    let drifted = drift_shares(domains, seen, gaussians, context)?;
    let correction = gaussians.correction(target, &drifted);
    let corrected = correction.apply(target);
    let mut fitted = None;
    if OVERLAP.contains(&separation) {
        let classifier = classifier()?;
        let confidence = |probabilities: &Matrix, shares: &Vector| {
            let best = shares::reweigh(probabilities, &(shares / &source_shares)).fold_axis(
                Axis(1),
                0.0,
                |top, p| p.max(*top),
            );
            best.sum() / best.len() as f64
        };
        let unmoved = classifier.probabilities(target);
        let before = confidence(&unmoved, &shares::if_unmoved(&unmoved, &source_shares));
        if confidence(&classifier.probabilities(corrected.view()), &drifted) < before + CLEARER {
            return account(Verdict::Overlap, classifier, None, source_shares);
        }
        fitted = Some(classifier);
    }
    // The correction has removed much of what sampling leaves, so a true drift falls short of even that.
    if Residual::of_shape(domains, rows::stack(source, corrected.view()).view(), 1.0, context)?.size < 0.0 {
        return account(Verdict::Drift, fitted.map_or_else(classifier, Ok)?, Some(correction), drifted);
    }
    Ok(None)
}

/// Of three estimates of the class shares, the one whose correction best lines up the domains in the directions
/// that tell the classes apart.
fn drift_shares(domains: &Domains, seen: View, gaussians: &Gaussians, context: &Context) -> Result<Vector> {
    let ((source, target), unchanged) = (domains.split(seen), shares::of_source(domains));
    let unmoved = rows::mean(gaussians.probabilities(target).view());
    let mut best = (f64::INFINITY, unchanged.clone());
    for shares in [unchanged, gaussians.if_drifted(target), unmoved] {
        let corrected = gaussians.correction(target, &shares).apply(target);
        let densities = gaussians.log_densities(rows::stack(source, corrected.view()).view());
        let size = Residual::of_shape(domains, densities.view(), 8.0, context)?.size;
        if size < best.0 {
            best = (size, shares);
        }
    }
    Ok(best.1)
}

/// The class shares to expect under a shift of unknown kind, and whether there were signs against them.
///
/// Such a shift biases every estimate, so the source's shares stand unless other shares explain most of the move of
/// the target's mean, or two estimates with opposite assumptions agree on a large change.
fn expected_shares(gaussians: &Gaussians, target: View, source: &Vector) -> (Vector, bool) {
    let (unmoved, drifted) =
        (shares::if_unmoved(&gaussians.probabilities(target), source), gaussians.if_drifted(target));
    let change = shares::distance(&unmoved, source).min(shares::distance(&drifted, source));
    let apart = shares::distance(&unmoved, &drifted);
    // Under a large shift both can pour whole classes into one.
    let collapsed = (&unmoved / source).iter().any(|&ratio| ratio < 0.15);
    if gaussians.explained(target, &unmoved) > 0.5 {
        (unmoved, false)
    } else if change > LARGE_CHANGE && apart < change / 2.0 && !collapsed {
        ((unmoved + drifted) / 2.0, false)
    } else {
        (source.clone(), change > LARGE_CHANGE && apart < change)
    }
}
