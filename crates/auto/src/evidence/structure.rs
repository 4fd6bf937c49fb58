//! Whether the target's own rows fall into groups that a recipe follows better than the source's model does.

use transom_core::Result;
use transom_graph::{Index, Neighbors, Search};
use transom_linalg::{View, rows};

use crate::recipe::Refinement;
use crate::study::{Study, Trial, mean_confidence};
use crate::tilt::{Landscape, Tilt};

const NEIGHBORS: usize = 5;
/// Classes that the source's model tells apart with less skill than this overlap, and are no clusters.
pub(crate) const DISTINCT_CLASSES: f64 = 0.8;
/// Clusters must be this sure of their rows by themselves. One cloud that is cut in two reaches about 0.91.
const CLEAR_CLUSTERS: f64 = 0.975;
/// Where fewer neighbours than this disagree, the borders run through gaps already, or along a continuum.
const CUT_THROUGH: f64 = 0.07;
/// Clusters must leave at most this share of the disagreements between neighbours.
const SMOOTHER: f64 = 2.0 / 3.0;
/// The source's class shares are kept unless that makes this share more of the neighbours disagree.
const COST_OF_SHARES: f64 = 0.03;
/// A model that is less sure of the target than of the source by less than this has nothing to recover.
const UNSETTLED: f64 = 0.02;

/// Each target row's nearest others.
pub(crate) struct Neighbourhoods(Option<Neighbors>);

impl Neighbourhoods {
    /// Rows that are all equal have none.
    pub fn new(landscape: &Landscape) -> Self {
        let data = landscape.rows.view();
        Self((data.ncols() > 0).then(|| Index::new(data, Search::Auto).search(data, data, NEIGHBORS + 1)))
    }

    /// The share of neighbours that `scores` put in different classes.
    pub fn roughness(&self, scores: View) -> f64 {
        let labels = rows::argmax(scores);
        let differing = self
            .0
            .iter()
            .flat_map(Neighbors::iter)
            .zip(&labels)
            .map(|(near, own)| near.iter().filter(|other| labels[other.row] != *own).count());
        differing.sum::<usize>() as f64 / (NEIGHBORS * labels.len()) as f64
    }
}

/// How much less sure the model is of the target than of held-out source rows.
pub(crate) fn loss_of_confidence(trial: &Trial) -> f64 {
    mean_confidence(trial.source.outputs.view()) - mean_confidence(trial.outputs.view())
}

/// The refinement by clusters that the target's rows speak for, if any.
pub(crate) fn clusters(study: &Study, trial: &Trial) -> Result<Option<Refinement>> {
    let enough = trial.outputs.nrows() >= 10 * study.shares.len() && study.columns.are_measurements();
    if !enough || study.skill(trial) < DISTINCT_CLASSES || loss_of_confidence(trial) < UNSETTLED {
        return Ok(None);
    }
    let landscape = Landscape::new(trial.features.view(), study.context)?;
    let neighbourhoods = Neighbourhoods::new(&landscape);
    let before = neighbourhoods.roughness(trial.outputs.view());
    if before < CUT_THROUGH {
        return Ok(None);
    }
    let judge = |refinement| -> Result<(bool, f64)> {
        let refined = Tilt::fit(refinement, &trial.outputs, &landscape, &study.shares)?;
        let roughness = neighbourhoods.roughness(refined.log_odds.view());
        Ok((refined.clarity >= CLEAR_CLUSTERS && roughness < SMOOTHER * before, roughness))
    };
    let (free, balanced) =
        rayon::join(|| judge(Refinement::Clusters), || judge(Refinement::BalancedClusters));
    Ok(match (free?, balanced?) {
        ((true, free), (true, balanced)) if balanced <= free + COST_OF_SHARES => {
            Some(Refinement::BalancedClusters)
        }
        ((true, _), _) => Some(Refinement::Clusters),
        _ => None,
    })
}
