//! A fitted SOT model: its substructures, and what it makes of new rows.

use std::sync::OnceLock;

use ndarray::{ArrayView1, Axis, concatenate};
use serde::{Deserialize, Serialize};
use transom_cluster::{Clusters, Form, Mixture};
use transom_core::{Domain, Fitted, Result, require};
use transom_linalg::{Matrix, Vector, View, matmul, rows, simd};

use crate::Plan;

/// New rows are taken this many at a time, so that their densities take little memory.
const BATCH: usize = 4096;
/// A row's own score for a class falls by a factor of e over this share of its mean distance to the classes.
const SOFTNESS: f64 = 0.1;

/// A fitted [`SOT`](super::SOT).
///
/// Source substructures are numbered class by class, which is also the order of the plan's rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sot {
    pub(super) source: Vec<Clusters>,
    pub(super) target: Clusters,
    pub(super) plan: Plan,
    /// For each target substructure, the class scores of 1-NN among the mapped source substructures.
    pub(super) scores: Matrix,
    /// [`Self::shifted_centers`], which takes longer than scoring one row.
    #[serde(skip)]
    pub(super) shifted: OnceLock<Matrix>,
    #[serde(skip)]
    pub(super) form: Form,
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

/// A row for each substructure: its centre, and for `gaussians` then its deviations. Squared distances
/// between the latter are squared Wasserstein distances between diagonal Gaussians.
pub(super) fn represent<'a>(mixtures: impl IntoIterator<Item = &'a Mixture>, gaussians: bool) -> Matrix {
    let (mut values, mut count) = (Vec::new(), 0);
    for mixture in mixtures {
        for (mean, variances) in mixture.means.rows().into_iter().zip(mixture.variances.rows()) {
            values.extend(mean);
            values.extend(variances.iter().filter(|_| gaussians).map(|variance| variance.sqrt()));
            count += 1;
        }
    }
    Matrix::from_shape_vec((count, values.len() / count), values).expect("the mixtures have one width")
}

fn centers(source: &[Clusters]) -> Matrix {
    represent(source.iter().map(|class| &class.mixture), false)
}

impl Sot {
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

    /// The source's centres, once the domains' means coincide.
    fn shifted_centers(&self) -> Matrix {
        let mean = |part: &Clusters| part.mixture.weights.dot(&part.mixture.means);
        let source_rows: f64 = self.source.iter().map(|class| class.rows as f64).sum();
        let mut gap = mean(&self.target);
        self.source.iter().for_each(|class| gap.scaled_add(-(class.rows as f64) / source_rows, &mean(class)));
        centers(&self.source) + gap
    }

    /// Class scores from each row's distances to the shifted centres.
    fn row_scores(&self, rows: View) -> Matrix {
        let (centers, classes) = (self.shifted.get_or_init(|| self.shifted_centers()), classes(&self.source));
        rows::build(
            (rows.nrows(), self.source.len()),
            #[inline(always)]
            |i, scores| {
                scores.fill(f64::MAX / scores.len() as f64);
                for (k, &class) in classes.iter().enumerate() {
                    let distance = simd::squared_distance(rows::row(rows, i), rows::row(centers.view(), k));
                    scores[class] = scores[class].min(distance);
                }
                let scale = (SOFTNESS * simd::sum(scores) / scores.len() as f64).max(f64::MIN_POSITIVE);
                scores.iter_mut().for_each(|score| *score /= -scale);
                simd::softmax(scores);
            },
        )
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
    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        if domain == Domain::Source {
            return self.outputs(self.transform(rows, domain).view(), Domain::Target);
        }
        let (memberships, mut scores) = (self.target.mixture.assign(rows, &self.form), self.row_scores(rows));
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

    fn classes(&self, rows: View, domain: Domain) -> Vec<usize> {
        if domain == Domain::Source {
            return self.classes(self.transform(rows, domain).view(), Domain::Target);
        }
        let classes = rows::argmax(self.scores.view());
        self.target.mixture.assign(rows, &self.form).into_iter().map(|own| classes[own]).collect()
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
        require(scored && self.scores.dim() == (target, class_count), "the substructures' classes")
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
            let [own, given] =
                [&source, &target].map(|all| Vec::from_iter(all.iter().filter(|part| part.class == class)));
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
