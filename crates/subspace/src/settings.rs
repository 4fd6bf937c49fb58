//! Settings that several methods have, and how each is read.

use transom_core::{Accepts, Context, Domains, Error, Given, Range, Result, Setting, Task, choices};

/// Labelled target rows join the source's. Where the source has a map of its own, they take the target's.
pub const ACCEPTS: &[Accepts] = &[Accepts::Classes, Accepts::LabelledTarget];
/// For a method whose map needs no classes. Weights reach the learner of values, and mean nothing to the nearest row.
pub const ACCEPTS_VALUES: &[Accepts] =
    &[Accepts::Classes, Accepts::Values, Accepts::WeightedValues, Accepts::LabelledTarget];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KernelChoice {
    Primal,
    Linear,
    Rbf,
}

choices!(KernelChoice { Primal = "primal", Linear = "linear", Rbf = "rbf" });

pub const DIM: Setting =
    Setting::new("100", Range::Count(1, 100_000), "Dimensions of the shared space, at most the data's rank");

pub const ROUNDS: Setting = Setting::new("10", Range::Count(1, 1000), "Most rounds of pseudo-labelling");

pub const NEIGHBORS: Setting =
    Setting::new("10", Range::Count(1, 1000), "Neighbours of each row in the graph");

pub const UNIT: Setting = Setting::new(
    "auto",
    Range::Choice(&["auto", "yes", "no"]),
    "Scale projected rows to unit length; auto does for classes, from 8 features and 2 dimensions up",
);

pub const GAMMA: Setting = Setting::new(
    "auto",
    Range::Real(1e-12, 1e12),
    "RBF kernel exp(-gamma d^2); auto is 1 / mean squared distance",
);

pub const LANDMARKS: Setting = Setting::new(
    "auto",
    Range::Count(1, 100_000),
    "Rows behind the RBF kernel; auto takes all up to 4000, and else a Nystrom sample of at most 1000",
);

/// Refuses rows of rank 0.
pub fn require_variation(rank: usize) -> Result<()> {
    if rank == 0 {
        return Err(Error::input("the rows do not differ from each other, so there is nothing to project"));
    }
    Ok(())
}

/// `dim`, shrunk to `rank`, with a notice if the user had asked for more.
pub fn dimensions(dim: Given<usize>, rank: usize, context: &Context) -> Result<usize> {
    let wanted = dim.value;
    require_variation(rank)?;
    if wanted > rank && dim.given {
        context.notice(format!("dim {wanted} is more than the data's rank, so {rank} is used"));
    }
    Ok(wanted.min(rank))
}

/// Reads [`UNIT`]. For values or with few features, a row's distance from the origin is too much of what is known to discard.
pub fn unit_length(choice: Option<bool>, domains: &Domains, dim: usize) -> bool {
    choice.unwrap_or(domains.task() == Task::Classes && domains.shape().features >= 8 && dim >= 2)
}

/// Reads [`LANDMARKS`] for this many rows.
pub fn landmarks(choice: Option<usize>, rows: usize) -> usize {
    let automatic = if rows <= 4000 { rows } else { ((1 << 27) / rows).clamp(200, 1000) };
    choice.unwrap_or(automatic).min(rows)
}
