//! What the rules cover, kept with a model so that they can be read without the data.

use ndarray::{Array2, ArrayView1, s};
use serde::{Deserialize, Serialize};
use transom_core::{Domain, Domains, Fitted};
use transom_linalg::random::{self, Rng};
use transom_linalg::{Matrix, View, rows};

use crate::{Antecedents, Profile};

/// The most rows of a domain that are counted.
const COUNTED_ROWS: usize = 5000;
const MOST_HISTOGRAMS: usize = 9;
const BINS: usize = 30;
/// A histogram leaves out one in this many rows at each end, so that outliers do not squeeze the rest.
const TRIMMED: usize = 200;

/// Rows counted by their strongest rule. Part of the model file format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// Source rows by `[rule, class]`. For values there is one column.
    pub source: Array2<u32>,
    /// Target rows by rule.
    pub target: Vec<u32>,
    /// Whether a domain had more rows than were counted.
    pub sampled: bool,
    /// Of the features that set the rules apart most.
    pub histograms: Vec<Histogram>,
    /// Version 1 of the model file has none.
    #[serde(default)]
    pub profile: Option<Profile>,
}

/// Each domain's rows in equal bins of a preprocessed feature, from `low` to `high`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Histogram {
    pub feature: usize,
    pub low: f64,
    pub high: f64,
    pub source: Vec<u32>,
    pub target: Vec<u32>,
}

impl Coverage {
    pub fn measure(rules: &Antecedents, domains: &Domains, model: &dyn Fitted, rng: &mut Rng) -> Self {
        let mut sample = |domain: View| {
            let picked = random::sample(domain.nrows(), COUNTED_ROWS, rng);
            (rows::select(domain, &picked), picked)
        };
        let ((source, picked), (target, _)) = (sample(domains.labelled()), sample(domains.target()));
        let strongest = |sample: &Matrix| rows::argmax(rules.firing(sample.view()).view());
        let (of_source, of_target) = (strongest(&source), strongest(&target));
        let answers = match domains.classes() {
            0 => model.outputs(target.view(), Domain::Target).slice_move(s![.., ..1]),
            classes => rows::one_hot(&model.classes(target.view(), Domain::Target), classes),
        };
        let samples = [(source.view(), &of_source[..]), (target.view(), &of_target[..])];
        let histogram = |feature| Histogram::new(feature, source.column(feature), target.column(feature));
        let mut coverage = Self {
            source: Array2::zeros((rules.rules(), domains.classes().max(1))),
            target: vec![0; rules.rules()],
            sampled: source.nrows() + target.nrows() < domains.shape().rows(),
            histograms: telling_features(rules).into_iter().map(histogram).collect(),
            profile: Some(Profile::measure(rules.rules(), samples, answers.view())),
        };
        of_source.into_iter().zip(picked).for_each(|(rule, row)| {
            coverage.source[[rule, domains.labels().get(row).copied().unwrap_or(0)]] += 1
        });
        of_target.into_iter().for_each(|rule| coverage.target[rule] += 1);
        coverage
    }

    /// Whether the parts agree with each other, with `rules` and with the number of classes.
    pub fn fits(&self, rules: &Antecedents, classes: usize) -> bool {
        let sound = |histogram: &Histogram| {
            histogram.feature < rules.centers.ncols() && histogram.source.len() == histogram.target.len()
        };
        self.source.dim() == (rules.rules(), classes.max(1))
            && self.target.len() == rules.rules()
            && self.histograms.iter().all(sound)
            && self.profile.as_ref().is_none_or(|own| own.fits(rules.centers.dim(), classes.max(1)))
    }
}

/// Every rule's first condition, then every rule's second, and so on.
fn telling_features(rules: &Antecedents) -> Vec<usize> {
    let by_rule = (0..rules.rules().min(MOST_HISTOGRAMS)).map(|rule| rules.conditions(rule));
    let mut ranked: Vec<_> = by_rule.flat_map(|conditions| conditions.into_iter().enumerate()).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut features = Vec::new();
    for (_, condition) in ranked {
        if features.len() < MOST_HISTOGRAMS && !features.contains(&condition.feature) {
            features.push(condition.feature);
        }
    }
    features
}

impl Histogram {
    pub fn new(feature: usize, source: ArrayView1<f64>, target: ArrayView1<f64>) -> Self {
        let mut values: Vec<f64> = source.iter().chain(&target).copied().collect();
        let (last, trimmed) = (values.len() - 1, values.len() / TRIMMED);
        let mut ends =
            |cut: usize| [cut, last - cut].map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
        let [low, high] = Some(ends(trimmed)).filter(|[low, high]| low < high).unwrap_or_else(|| ends(0));
        let count = |column: ArrayView1<f64>| {
            let mut counts = vec![0; BINS];
            for value in column.iter().filter(|value| (low..=high).contains(value)) {
                counts[(((value - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1;
            }
            counts
        };
        Self { feature, low, high, source: count(source), target: count(target) }
    }
}
