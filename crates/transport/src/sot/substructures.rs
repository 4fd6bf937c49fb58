//! SOT's first step: one mixture for each source class, and one for the whole target.

use std::sync::Arc;

use rayon::prelude::*;
use transom_cluster::em::Em;
use transom_cluster::{Algorithm, Clustering, Clusters};
use transom_core::{Context, Domains, Result, Shape, Work};
use transom_linalg::{View, rows};

use crate::adaptation::class_members;

/// BIC tries from 1 to this many substructures in a class.
const MOST_PER_CLASS: usize = 6;
/// In the target it tries up to this many per class, with a top end inside the bounds.
const MOST_TARGET_PER_CLASS: usize = 8;
const TARGET_TOP_BOUNDS: (usize, usize) = (32, 512);
/// The ratio of one of those sizes to the one before, at most.
const SIZE_RATIO: f64 = 1.3;
/// With more features than this, a component has so many parameters that BIC merges classes.
const MANY_FEATURES: usize = 64;
/// BIC finds this many clusters unaided, and a source of no more may owe some to its noise.
const FEW: usize = 8;
/// However many the classes, a class's sample may have this many rows.
const CLASS_SAMPLE: usize = 1000;

/// The settings that the substructures depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sizing {
    pub clustering: Algorithm,
    pub source_clusters: Option<usize>,
    pub target_clusters: Option<usize>,
    pub floor: f64,
    pub sample: usize,
}

#[derive(PartialEq)]
struct Clustered {
    sizing: Sizing,
    seed: u64,
}

impl Work for Clustered {
    type Output = Substructures;
    const USES_LABELS: bool = true;
}

pub(super) struct Substructures {
    pub(super) source: Vec<Clusters>,
    pub(super) target: Clusters,
}

/// Clusters both domains. Fits that differ only in their transport share the work.
pub(super) fn find(domains: &Domains, settings: Sizing, context: &Context) -> Result<Arc<Substructures>> {
    let found = domains.shared(Clustered { sizing: settings, seed: context.seed() }, || {
        cluster(domains, settings, context)
    })?;
    give_notices(&found, settings, context);
    Ok(found)
}

fn cluster(domains: &Domains, settings: Sizing, context: &Context) -> Result<Substructures> {
    let variance = |rows: View| rows::total_variance(rows) / rows.ncols() as f64;
    let floor = settings.floor * (variance(domains.source()) + variance(domains.target())) / 2.0;
    let em = Em { floor: if floor.is_normal() { floor } else { 1.0 }, tolerance: 1e-3, rounds: 200 };
    let sample = settings.sample;
    let whole = Clustering { algorithm: settings.clustering, em, sample };
    let class_sample = (sample / domains.classes()).max(CLASS_SAMPLE).min(sample);
    let per_class =
        if domains.source().nrows() > sample { Clustering { sample: class_sample, ..whole } } else { whole };

    let class_sizes = class_sizes(settings);
    let cluster_class = |(class, members): (usize, Vec<usize>)| {
        let rows = rows::select(domains.source(), &members);
        per_class.fit(rows.view(), &class_sizes, context.rng(1 + class as u64), context)
    };
    let source: Vec<_> = class_members(domains)
        .into_par_iter()
        .enumerate()
        .map(cluster_class)
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_>>()?;
    let sizes =
        target_sizes(domains.shape(), source.iter().map(|class| class.mixture.count()).sum(), settings);
    Ok(Substructures { target: whole.fit(domains.target(), &sizes, context.rng(0), context)?, source })
}

/// The sizes that BIC tries in a source class.
fn class_sizes(settings: Sizing) -> Vec<usize> {
    settings.source_clusters.map_or_else(|| (1..=MOST_PER_CLASS).collect(), |size| vec![size])
}

/// The sizes that BIC tries in the target, given how many substructures the `source` has: a geometric ladder.
///
/// With fewer than the source, some would hold several classes. Where classes have many, the target needs more
/// still, since without labels EM spends several on one cluster and merges others.
fn target_sizes(shape: Shape, source: usize, settings: Sizing) -> Vec<usize> {
    if let Some(size) = settings.target_clusters {
        return vec![size];
    }
    let top = (MOST_TARGET_PER_CLASS * shape.classes)
        .clamp(TARGET_TOP_BOUNDS.0, TARGET_TOP_BOUNDS.1)
        .max(shape.classes);
    let needed = match source {
        _ if shape.features > MANY_FEATURES => top,
        ..=FEW => 0,
        count if count > 2 * shape.classes => 2 * count,
        count => count,
    };
    let bottom = needed.min(top * 3 / 4).max(shape.classes);
    let span = top as f64 / bottom as f64;
    let steps = span.log(SIZE_RATIO).ceil().max(1.0);
    (0..=steps as usize)
        .map(|step| (bottom as f64 * span.powf(step as f64 / steps)).round() as usize)
        .collect()
}

fn give_notices(found: &Substructures, settings: Sizing, context: &Context) {
    let domains = [
        ("a source class", "source_clusters", settings.source_clusters, found.source.as_slice()),
        ("the target", "target_clusters", settings.target_clusters, std::slice::from_ref(&found.target)),
    ];
    let mut samples = Vec::new();
    for (place, setting, wanted, parts) in domains {
        let fewest = parts.iter().map(|part| part.mixture.count()).min().unwrap_or(0);
        if let Some(wanted) = wanted.filter(|&wanted| fewest < wanted) {
            context.notice(format!("{setting} is {wanted}, but {place} has rows for only {fewest}"));
        }
        if parts.iter().any(|part| !part.converged) {
            context.notice(format!("EM did not converge on {place}; its last mixture is used"));
        }
        samples.push(parts.iter().fold((0, 0), |sum, part| (sum.0 + part.sampled_rows, sum.1 + part.rows)));
    }
    if let [source, target] = samples[..]
        && (source.0 < source.1 || target.0 < target.1)
    {
        let then = if settings.clustering == Algorithm::Diagonal { ", then refined on all rows" } else { "" };
        context.notice(format!(
            "substructures were found in a sample of {} of {} source rows and {} of {} target rows{then}; \
             the setting sample changes that",
            source.0, source.1, target.0, target.1
        ));
    }
}

/// A copy of the source, the sample, the candidate mixtures, and the costs and two plans.
pub(super) fn memory(shape: Shape, settings: Sizing) -> f64 {
    let largest = |sizes: Vec<usize>| sizes.last().copied().unwrap_or(1);
    let source = (largest(class_sizes(settings)) * shape.classes).min(shape.source_rows) as f64;
    let target = largest(target_sizes(shape, 0, settings)).min(shape.target_rows) as f64;
    let (features, sample) = (shape.features as f64, shape.target_rows.min(settings.sample) as f64);
    let component = features * if settings.clustering == Algorithm::Full { 4.0 * features } else { 20.0 };
    let copies = (shape.source_rows as f64 + sample) * features;
    8.0 * (copies + (source + target) * component + 3.0 * source * target)
}
