//! What `auto` can do about a shift.

use transom_core::{Range, choices};

/// What is done to the probabilities that the source's model gives the target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refinement {
    Nothing,
    /// They follow the class shares that make them most likely.
    NewShares,
    /// They are leant towards the source's class shares.
    SameShares,
    /// Each class becomes a cluster of the target's own rows.
    Clusters,
    /// As `Clusters`, of about the source's shares.
    BalancedClusters,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    Unadapted,
    NewShares,
    SameShares,
    Clusters,
    BalancedClusters,
    /// Each column of the target is moved and stretched back onto the source's.
    Rescale,
    RescaleSameShares,
    RescaleClusters,
    RescaleBalancedClusters,
    /// Self-training by several kernel classifiers, in place of the source's model.
    Consensus,
}

choices!(Recipe {
    Unadapted = "unadapted",
    NewShares = "new-shares",
    SameShares = "same-shares",
    Clusters = "clusters",
    BalancedClusters = "balanced-clusters",
    Rescale = "rescale",
    RescaleSameShares = "rescale-same-shares",
    RescaleClusters = "rescale-clusters",
    RescaleBalancedClusters = "rescale-balanced-clusters",
    Consensus = "consensus",
});

/// The recipes that build on the source's model, simplest first: whether each rescales, and how it refines.
const PARTS: [(Recipe, bool, Refinement); 9] = [
    (Recipe::Unadapted, false, Refinement::Nothing),
    (Recipe::NewShares, false, Refinement::NewShares),
    (Recipe::SameShares, false, Refinement::SameShares),
    (Recipe::Rescale, true, Refinement::Nothing),
    (Recipe::Clusters, false, Refinement::Clusters),
    (Recipe::BalancedClusters, false, Refinement::BalancedClusters),
    (Recipe::RescaleSameShares, true, Refinement::SameShares),
    (Recipe::RescaleClusters, true, Refinement::Clusters),
    (Recipe::RescaleBalancedClusters, true, Refinement::BalancedClusters),
];

impl Recipe {
    pub(crate) const SETTING: Range = Self::CHOICES;

    /// Those that build on the source's model. Values have no refinements.
    pub(crate) fn candidates(classes: usize) -> impl Iterator<Item = Self> {
        PARTS.into_iter().filter(move |part| classes > 0 || part.2 == Refinement::Nothing).map(|part| part.0)
    }

    /// A rescaling has allowed for new shares already.
    pub(crate) fn of(rescales: bool, refinement: Refinement) -> Self {
        let found = PARTS.into_iter().find(|part| (part.1, part.2) == (rescales, refinement));
        found.map_or(Self::Rescale, |part| part.0)
    }

    pub(crate) fn rescales(self) -> bool {
        PARTS.iter().any(|part| part.0 == self && part.1)
    }

    pub(crate) fn refinement(self) -> Refinement {
        PARTS.iter().find(|part| part.0 == self).map_or(Refinement::Nothing, |part| part.2)
    }

    /// Whether it takes the target's class shares to be about the source's.
    pub(crate) fn assumes_shares(self) -> bool {
        self == Self::Consensus
            || matches!(self.refinement(), Refinement::SameShares | Refinement::BalancedClusters)
    }

    /// What was done, to follow "auto".
    pub(crate) fn words(self) -> String {
        let refinement = match self.refinement() {
            _ if self == Self::Consensus => "retrained on the target's own structure",
            Refinement::Nothing => "kept the source's model as it is",
            Refinement::NewShares => "allowed for the target's other class shares",
            Refinement::SameShares => "leant the predictions towards the source's class shares",
            Refinement::Clusters => "moved the class borders into the gaps between the target's own clusters",
            Refinement::BalancedClusters => {
                "moved the class borders into the gaps between the target's own clusters, keeping about the source's class shares"
            }
        };
        match self {
            Self::Rescale => "brought each column of the target back to the source's scale".to_owned(),
            _ if self.rescales() => format!("{}, and {refinement}", Self::Rescale.words()),
            _ => refinement.to_owned(),
        }
    }
}

/// A recipe, and the ground for it in a sentence.
#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub recipe: Recipe,
    pub reason: String,
}

impl Choice {
    pub fn new(recipe: Recipe, reason: impl Into<String>) -> Self {
        Self { recipe, reason: reason.into() }
    }
}
