//! Scores of a method's settings that need no target labels. Each is from 0 to 1, and higher is better.

use rand::seq::SliceRandom;
use transom_core::{Context, Domain, Domains, Error, Fitted, Response, Result};
use transom_graph::Search;
use transom_linalg::{Matrix, rows};

use crate::{metrics, nearest_labels};

/// One source row in this many, of each class, is held out.
const HELD_OUT: usize = 3;

/// Circular validation: how much of the source's labelling comes back from the target's predicted labels.
///
/// One value serves one [`Domains`], so that the fits back to it share work.
#[derive(Debug, Default)]
pub struct Circular {
    back: Option<Domains>,
}

impl Circular {
    /// The mean recall of the source's classes. `fit` runs the method with the settings that gave `predicted`.
    pub fn score(
        &mut self,
        domains: &Domains,
        predicted: &[usize],
        fit: impl FnOnce(&Domains) -> Result<Box<dyn Fitted>>,
    ) -> Result<f64> {
        let mut present = predicted.to_vec();
        present.sort_unstable();
        present.dedup();
        let recovered = if let [only] = present[..] {
            vec![only; domains.labels().len()]
        } else {
            let labels = predicted.iter().map(|class| present.partition_point(|other| other < class));
            let labels = Response::of_classes(labels.collect());
            let back = match self.back.take() {
                Some(back) => back.relabel(labels)?,
                None => domains.with_rows(rows::stack(domains.target(), domains.labelled()), labels)?,
            };
            let back = self.back.insert(back);
            let classes = fit(back)?.classes(back.target(), Domain::Target);
            classes.into_iter().map(|class| present[class]).collect()
        };
        let scores = metrics::per_class(domains.labels(), &recovered, domains.classes());
        Ok(scores.iter().map(|class| class.recall).sum::<f64>() / scores.len() as f64)
    }

    /// The swapped domains of the last score.
    pub fn domains(&self) -> Option<&Domains> {
        self.back.as_ref()
    }
}

/// Importance-weighted validation: accuracy on held-out source rows, weighted to look like the target.
///
/// A held-out row weighs 1, plus 1 for each target row to which it is the nearest. That estimates the ratio of
/// the two densities with no bandwidth to choose.
#[derive(Debug)]
pub struct Holdout {
    kept: Domains,
    rows: Matrix,
    labels: Vec<usize>,
    weights: Vec<f64>,
}

impl Holdout {
    pub fn new(domains: &Domains, context: &Context) -> Result<Self> {
        let mut order: Vec<usize> = (0..domains.source().nrows()).collect();
        order.shuffle(&mut context.rng(0));
        let mut seen = vec![0usize; domains.classes()];
        let (held, mut kept): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&row| {
            let count = &mut seen[domains.labels()[row]];
            *count += 1;
            count.is_multiple_of(HELD_OUT)
        });
        if held.is_empty() {
            return Err(Error::input(format!(
                "validation needs a class with {HELD_OUT} source rows or more"
            )));
        }
        kept.sort_unstable();
        kept.extend(domains.source().nrows()..domains.labelled().nrows());
        let (rows, labels) =
            (rows::select(domains.rows(), &held), domains.response().select(&held).labels().to_vec());

        let (positions, mut weights): (Vec<usize>, _) = ((0..held.len()).collect(), vec![1.0; held.len()]);
        for nearest in nearest_labels(rows.view(), &positions, domains.target(), Search::Auto) {
            weights[nearest] += 1.0;
        }
        let kept =
            domains.select(&kept, &Vec::from_iter(domains.labelled().nrows()..domains.rows().nrows()))?;
        Ok(Self { kept, rows, labels, weights })
    }

    /// The rest of the source, and the whole target. Fits to it share work as fits to any [`Domains`] do.
    pub fn domains(&self) -> &Domains {
        &self.kept
    }

    /// The score of a model that was fitted to [`Self::domains`].
    pub fn score(&self, model: &dyn Fitted) -> f64 {
        let predicted = model.classes(self.rows.view(), Domain::Source);
        let right = (0..predicted.len()).filter(|&row| predicted[row] == self.labels[row]);
        right.fold(0.0, |sum, row| sum + self.weights[row]) / self.weights.iter().sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Nearest;

    /// Six source rows near each of 0, 10 and 20, and target rows at `target`.
    fn line(target: &[f64]) -> Domains {
        let source = (0..18).map(|row| (row / 6 * 10) as f64 + (row % 6) as f64 / 10.0);
        let rows: Vec<f64> = source.chain(target.iter().copied()).collect();
        let labels = (0..18).map(|row| row / 6).collect();
        Domains::new(Matrix::from_shape_vec((rows.len(), 1), rows).unwrap(), Response::of_classes(labels))
            .unwrap()
    }

    fn nearest(domains: &Domains) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(Nearest::new(domains.source().to_owned(), domains.labels().to_vec(), domains.classes())))
    }

    #[test]
    fn circular_validation_counts_the_classes_that_come_back() {
        let domains = line(&[1.0, 11.0, 21.0]);
        let mut circular = Circular::default();
        let mut score = |predicted: [usize; 3]| circular.score(&domains, &predicted, nearest).unwrap();
        assert_eq!(score([0, 1, 2]), 1.0);
        assert_eq!(score([0, 2, 2]), 2.0 / 3.0);
        assert_eq!(score([1, 1, 1]), 1.0 / 3.0);
        assert_eq!(score([1, 2, 0]), 0.0);
    }

    #[test]
    fn held_out_rows_count_more_where_the_target_lies() {
        let holdout = Holdout::new(&line(&[21.0; 14]), &Context::new(0)).unwrap();
        assert_eq!(holdout.domains().shape().source_rows, 12);
        let always = |class| holdout.score(&Nearest::new(Matrix::zeros((1, 1)), vec![class], 3));
        assert_eq!([always(0), always(2)], [2.0 / 20.0, 16.0 / 20.0]);
        assert_eq!(holdout.score(&*nearest(holdout.domains()).unwrap()), 1.0);
    }

    #[test]
    fn a_source_with_nothing_to_spare_is_refused() {
        let domains = Domains::new(Matrix::zeros((3, 1)), vec![0, 1]).unwrap();
        assert!(Holdout::new(&domains, &Context::new(0)).unwrap_err().to_string().contains("3 source rows"));
    }
}
