//! Work that fits to the same domains share, each piece under a key that holds what it depends on.

use std::sync::Arc;

use transom_core::{Context, Domain, Domains, Given, Principal, Result, Work};
use transom_graph::{Graph, Search};
use transom_learn::kernel::Kernel;
use transom_linalg::{View, rows};

use crate::Lift;
use crate::settings::{self, KernelChoice, dimensions};
use crate::space::Space;

#[derive(PartialEq)]
enum Components {
    Of(Domain, usize),
    /// Those of all rows, in the coordinates of their span.
    Pooled(usize),
}

impl Work for Components {
    type Output = Principal;
}

#[derive(PartialEq)]
struct Graphs {
    neighbors: usize,
    search: Search,
}

impl Work for Graphs {
    type Output = Graph;
}

/// The rows that a kernel is taken of.
#[derive(Clone, Copy, PartialEq)]
pub enum KernelInput {
    Rows,
    /// Their GFK features.
    Flow {
        width: usize,
        unit: bool,
    },
}

/// All that RBF features depend on.
#[derive(Clone, Copy, PartialEq)]
pub struct Rbf {
    input: KernelInput,
    gamma: Option<f64>,
    landmarks: usize,
    seed: Option<u64>,
}

impl Work for Rbf {
    type Output = Space;
}

#[derive(PartialEq)]
struct RowSpace;

impl Work for RowSpace {
    type Output = Space;
}

#[derive(PartialEq)]
struct SquaredLength;

impl Work for SquaredLength {
    type Output = f64;
}

/// The leading principal components of the source, and those of the target.
pub fn principals(domains: &Domains, count: usize) -> Result<(Arc<Principal>, Arc<Principal>)> {
    /// With fewer values than this, waking a second thread takes as long as the work.
    const FEW_VALUES: usize = 1 << 15;
    let of = |domain, data| domains.shared(Components::Of(domain, count), || Principal::fit(data, count));
    let (source, target) = (|| of(Domain::Source, domains.source()), || of(Domain::Target, domains.target()));
    let (source, target) =
        if domains.rows().len() < FEW_VALUES { (source(), target()) } else { rayon::join(source, target) };
    Ok((source?, target?))
}

/// Orthonormal bases of equal size for the leading components of the source and of the target.
/// A domain too small to have any borrows the other's.
pub fn subspaces(domains: &Domains, dim: Given<usize>, context: &Context) -> Result<(Principal, Principal)> {
    let (source, target) = principals(domains, dim.value)?;
    let (source, target) = match (source.basis.ncols(), target.basis.ncols()) {
        (0, _) => (target.clone(), target),
        (_, 0) => (source.clone(), source),
        _ => (source, target),
    };
    let dim = dimensions(dim, source.basis.ncols().min(target.basis.ncols()), context)?;
    Ok((source.truncated(dim), target.truncated(dim)))
}

/// The nearest-neighbour graphs of the two domains, side by side.
pub fn domain_graphs(domains: &Domains, neighbors: usize, search: Search) -> Result<Arc<Graph>> {
    domains.shared(Graphs { neighbors, search }, || {
        let span = row_space(domains)?;
        let (source, target) = domains.split(span.held(domains.rows()));
        Ok(Graph::within(&[source, target], neighbors, search))
    })
}

/// The RBF features of `data`, which is `input`, and their key.
pub fn kernel_space(
    domains: &Domains,
    input: KernelInput,
    data: View,
    gamma: Option<f64>,
    landmarks: Option<usize>,
    context: &Context,
) -> Result<(Arc<Space>, Rbf)> {
    let count = settings::landmarks(landmarks, data.nrows());
    let sampled = count < data.nrows();
    if sampled {
        context.notice(format!(
            "the RBF kernel is a Nystrom approximation from {count} of the {} rows",
            data.nrows()
        ));
    }
    let key = Rbf { input, gamma, landmarks: count, seed: sampled.then_some(context.seed()) };
    let space = domains.shared(key, || {
        Space::kernel(data, gamma.unwrap_or_else(|| 1.0 / Kernel::spread(data)), count, context)
    })?;
    Ok((space, key))
}

/// The features that the setting `kernel` calls for, and their key if they are a kernel's.
pub fn space(
    domains: &Domains,
    kernel: KernelChoice,
    gamma: Option<f64>,
    landmarks: Option<usize>,
    context: &Context,
) -> Result<(Arc<Space>, Option<Rbf>)> {
    if kernel == KernelChoice::Rbf {
        let (space, key) =
            kernel_space(domains, KernelInput::Rows, domains.rows(), gamma, landmarks, context)?;
        return Ok((space, Some(key)));
    }
    Ok((row_space(domains)?, None))
}

/// The rows themselves, or with more features than rows, their coordinates in their own span.
pub fn row_space(domains: &Domains) -> Result<Arc<Space>> {
    domains.shared(RowSpace, || Space::new(Lift::Identity, domains.rows()))
}

/// The leading principal components of the pooled domains, in the coordinates of their [`row_space`].
pub fn pooled(domains: &Domains, count: usize) -> Result<(Arc<Space>, Arc<Principal>)> {
    let space = row_space(domains)?;
    let fit = || Principal::fit(space.held(domains.rows()), count);
    domains.shared(Components::Pooled(count), fit).map(|principal| (space, principal))
}

/// The rows' mean squared length, or 1 if that is less. The papers' weights are for rows of unit length, and this
/// carries them over to longer ones, such as standardised rows with many features.
pub fn squared_length(domains: &Domains) -> Result<f64> {
    let mean =
        || Ok(rows::squared_lengths(domains.rows()).iter().sum::<f64>() / domains.shape().rows() as f64);
    domains.shared(SquaredLength, mean).map(|mean| mean.max(1.0))
}
