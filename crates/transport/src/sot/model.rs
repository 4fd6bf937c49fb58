//! A fitted SOT model: its substructures, and what it makes of new rows.

use ndarray::{ArrayView1, Axis, concatenate};
use serde::{Deserialize, Serialize};
use transom_cluster::{Clusters, Mixture};
use transom_core::{Domain, Fitted, Result, require};
use transom_eval::Nearest;
use transom_linalg::{Matrix, Vector, View, matmul, rows, simd};

use super::represent;
use crate::Plan;

/// New rows are taken this many at a time, so that their densities take little memory.
const BATCH: usize = 16_384;

/// A fitted [`SOT`](super::SOT).
///
/// Source substructures are numbered class by class, which is also the order of the plan's rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sot {
    source: Vec<Clusters>,
    target: Clusters,
    plan: Plan,
    /// For each target substructure, the class scores of 1-NN among the mapped source substructures.
    scores: Matrix,
    /// The source centres, moved by the gap between the domains' means: a second opinion on each row.
    witness: Nearest,
}

/// One cluster of a source class or of the target.
#[derive(Debug, Clone, PartialEq)]
pub struct Substructure<'a> {
    /// In the source, the class that it is part of. In the target, the class that it was given.
    pub class: usize,
    /// The rows that it holds. Rows can be shared between substructures, so this need not be whole.
    pub size: f64,
    /// The mass that the plan moves from it or to it.
    pub weight: f64,
    pub center: ArrayView1<'a, f64>,
    pub variances: ArrayView1<'a, f64>,
}

/// The class of each source substructure.
pub(super) fn classes(source: &[Clusters]) -> Vec<usize> {
    source
        .iter()
        .enumerate()
        .flat_map(|(class, part)| std::iter::repeat_n(class, part.mixture.count()))
        .collect()
}

fn centers(source: &[Clusters]) -> Matrix {
    represent(source.iter().map(|class| &class.mixture), false)
}

impl Sot {
    pub(super) fn new(source: Vec<Clusters>, target: Clusters, plan: Plan, scores: Matrix) -> Self {
        let mean = |mixture: &Mixture| mixture.weights.dot(&mixture.means);
        let source_rows: usize = source.iter().map(|class| class.rows).sum();
        let mut gap = mean(&target.mixture);
        for class in &source {
            gap.scaled_add(-(class.rows as f64) / source_rows as f64, &mean(&class.mixture));
        }
        let witness = Nearest::new(centers(&source) + gap, classes(&source), source.len());
        Self { source, target, plan, scores, witness }
    }

    /// Each source class's mixture and BIC curve.
    pub fn source_clusters(&self) -> &[Clusters] {
        &self.source
    }

    /// The target's mixture and BIC curve.
    pub fn target_clusters(&self) -> &Clusters {
        &self.target
    }

    /// The plan, with a row for each source substructure and a column for each target substructure.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Where the barycentric map takes each source substructure's centre.
    pub fn mapped_centers(&self) -> Matrix {
        self.plan.barycenters(self.target.mixture.means.view())
    }

    /// A domain's substructures, in the plan's order.
    pub fn substructures(&self, domain: Domain) -> Vec<Substructure<'_>> {
        let (parts, classes, weights): (&[Clusters], _, Vector) = match domain {
            Domain::Source => (&self.source, classes(&self.source), self.plan.weights.clone()),
            Domain::Target => (
                std::slice::from_ref(&self.target),
                rows::argmax(self.scores.view()),
                self.plan.weights.dot(&self.plan.shares),
            ),
        };
        let components = parts.iter().flat_map(|part| (0..part.mixture.count()).map(move |k| (part, k)));
        components
            .zip(classes.into_iter().zip(weights))
            .map(|((part, k), (class, weight))| Substructure {
                class,
                size: part.mixture.weights[k] * part.rows as f64,
                weight,
                center: part.mixture.means.row(k),
                variances: part.mixture.variances.row(k),
            })
            .collect()
    }

    /// The likeliest target substructure of each row.
    pub fn memberships(&self, rows: View) -> Vec<usize> {
        let batches = rows.axis_chunks_iter(Axis(0), BATCH);
        batches.flat_map(|batch| rows::argmax(self.target.mixture.log_densities(batch).view())).collect()
    }

    /// For each row, the probability of each source substructure.
    fn source_posteriors(&self, rows: View) -> Matrix {
        let by_class = |class: &Clusters| class.mixture.log_densities(rows) + (class.rows as f64).ln();
        let densities: Vec<Matrix> = self.source.iter().map(by_class).collect();
        let views: Vec<View> = densities.iter().map(Matrix::view).collect();
        let mut posteriors = concatenate(Axis(1), &views).expect("each class scored every row");
        rows::for_each(&mut posteriors, |_, row| _ = simd::softmax(row));
        posteriors
    }
}

impl Fitted for Sot {
    /// A source row moves as the substructures that it probably belongs to did. Target rows stay.
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        let mut moved = rows.to_owned();
        if domain == Domain::Source {
            let moves = self.mapped_centers() - centers(&self.source);
            for mut batch in moved.axis_chunks_iter_mut(Axis(0), BATCH) {
                let posteriors = self.source_posteriors(batch.view());
                batch += &matmul(posteriors.view(), moves.view());
            }
        }
        moved
    }

    /// The prediction is the class of the row's substructure. The scores are the mean of that substructure's
    /// and the row's own, so that a row which strays towards another class is less sure than its fellows.
    fn probabilities(&self, rows: View) -> Matrix {
        let (memberships, mut scores) = (self.memberships(rows), self.witness.probabilities(rows));
        let shared = self.scores.as_standard_layout();
        rows::for_each(&mut scores, |i, scores| {
            let shared = rows::row(shared.view(), memberships[i]);
            simd::add_scaled(scores, 1.0, shared);
            let class = simd::argmax(shared);
            let own = scores[class];
            scores.iter_mut().for_each(|score| *score = score.min(0.999 * own));
            scores[class] = own;
            let total = simd::sum(scores);
            scores.iter_mut().for_each(|score| *score /= total);
        });
        scores
    }

    fn check(&self, features: usize, class_count: usize) -> Result<()> {
        let sound = |part: &Clusters| part.rows > 0 && part.mixture.is_sound(features);
        require(self.source.len() == class_count && self.source.iter().all(sound), "the source's mixtures")?;
        require(sound(&self.target), "the target's mixture")?;
        let (source, target) = (classes(&self.source).len(), self.target.mixture.count());
        let is_share = |v: &f64| (0.0..1.001).contains(v);
        let Plan { weights, shares, .. } = &self.plan;
        let shaped = weights.len() == source && shares.dim() == (source, target);
        require(shaped && weights.iter().chain(shares).all(is_share), "the plan")?;
        let scored =
            self.scores.iter().all(is_share) && self.scores.rows().into_iter().all(|row| row.sum() > 0.5);
        require(scored && self.scores.dim() == (target, class_count), "the substructures' classes")?;
        self.witness.check(features, class_count)
    }

    fn describe(&self, _: &[String], classes: &[String]) -> Vec<String> {
        let (source, target) = (self.substructures(Domain::Source), self.substructures(Domain::Target));
        let mut lines = vec![format!(
            "{} source substructures were moved onto {} target substructures{}.",
            source.len(),
            target.len(),
            sizing(&self.target)
        )];
        for (class, (name, clusters)) in classes.iter().zip(&self.source).enumerate() {
            let of_class =
                |all| Vec::from_iter(<[_]>::iter(all).filter(|part: &&Substructure| part.class == class));
            let (own, given) = (of_class(&source), of_class(&target));
            let sizes: Vec<String> = own.iter().map(|part| format!("{:.0}", part.size)).collect();
            lines.push(format!(
                "{name}: substructures of {} rows{}, with {:.1}% of the weight. It labels {} of the target's, with {:.0} rows.",
                sizes.join(", "),
                sizing(clusters),
                100.0 * own.iter().fold(0.0, |sum, part| sum + part.weight),
                given.len(),
                given.iter().fold(0.0, |sum, part| sum + part.size)
            ));
        }
        lines
    }
}

/// The range of sizes that BIC chose from, in brackets; nothing if there was no choice.
fn sizing(clusters: &Clusters) -> String {
    match &clusters.curve[..] {
        [first, .., last] => format!(" (BIC tried {} to {})", first.count, last.count),
        _ => String::new(),
    }
}
