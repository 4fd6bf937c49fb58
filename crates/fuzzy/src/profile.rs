//! What the rows under each rule are like, and what is predicted for them.

use ndarray::{ArrayView1, Axis};
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, rows, simd};

/// A row per rule, about the rows for which it is the strongest. Part of the model file format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    /// Each feature's mean in the source, and in the target.
    pub means: [Matrix; 2],
    /// Each feature's mean distance from those means. Unlike a standard deviation, it is small for a rare level.
    pub deviations: Matrix,
    /// The share of the target rows that is predicted as each class, or their mean predicted value.
    pub predicted: Matrix,
    /// Among the target rows, each feature's covariance with the prediction of the [`favoured`] class, or with the value.
    pub covariances: Matrix,
    /// For each feature, its two values in the source, if neither domain has more.
    pub two_values: Vec<Option<[f64; 2]>>,
}

/// The class whose share under a rule exceeds its overall share most. Where none does, it is the commonest.
pub fn favoured(own: ArrayView1<f64>, overall: ArrayView1<f64>) -> usize {
    simd::argmax(&(&own * (1.0 + 1e-9) - overall).to_vec())
}

impl Profile {
    /// `domains` are the source's rows and the target's, with each row's strongest rule. `answers` has a row for each of the
    /// target's.
    pub(crate) fn measure(rules: usize, domains: [(View, &[usize]); 2], answers: View) -> Self {
        let by_rule = |values: View, strongest: &[usize]| rows::class_means(values, strongest, rules).0;
        let means = domains.map(|(values, strongest)| by_rule(values, strongest));
        let [source, target] =
            [0, 1].map(|at| (&domains[at].0 - &means[at].select(Axis(0), domains[at].1)).abs());
        let distances = rows::stack(source.view(), target.view());
        let (predicted, overall) = (by_rule(answers, domains[1].1), rows::mean(answers));
        let classes = Vec::from_iter(predicted.outer_iter().map(|own| favoured(own, overall.view())));
        let mut products = domains[1].0.to_owned();
        for ((mut row, &rule), answer) in
            products.outer_iter_mut().zip(domains[1].1).zip(answers.outer_iter())
        {
            row *= answer[classes[rule]] - predicted[[rule, classes[rule]]];
        }
        let two_values = |feature: usize| {
            let [source, target] = domains.map(|(values, _)| {
                let column = values.column(feature);
                let ends = [f64::min, f64::max].map(|pick| column.iter().copied().fold(f64::NAN, pick));
                column.iter().all(|value| ends.contains(value)).then_some(ends)
            });
            target.and(source).filter(|[low, high]| low < high)
        };
        Self {
            deviations: by_rule(distances.view(), &[domains[0].1, domains[1].1].concat()),
            covariances: by_rule(products.view(), domains[1].1),
            predicted,
            two_values: (0..distances.ncols()).map(two_values).collect(),
            means,
        }
    }

    pub(crate) fn fits(&self, (rules, features): (usize, usize), answers: usize) -> bool {
        self.means
            .iter()
            .chain([&self.deviations, &self.covariances])
            .all(|own| own.dim() == (rules, features))
            && self.predicted.dim() == (rules, answers)
            && self.two_values.len() == features
    }
}
