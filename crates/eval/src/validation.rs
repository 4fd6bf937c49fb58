//! Scores of a method's settings that need no target labels. Higher is better: for classes each is from 0 to 1,
//! and for values it is a root mean square error with a minus sign.

use rand::seq::SliceRandom;
use transom_core::{Context, Domain, Domains, Error, Fitted, Response, Result, Task};
use transom_graph::Search;
use transom_linalg::{Matrix, View, rows};

use crate::metrics::{self, Errors};
use crate::nearest::nearest_labels;

/// One source row in this many, of each class if there are classes, is held out.
const HELD_OUT: usize = 3;

/// Circular validation: how much of the source's labelling comes back from the target's predicted labels.
///
/// One value serves one [`Domains`], so that the fits back to it share work.
#[derive(Debug, Default)]
pub struct Circular {
    back: Option<Domains>,
}

impl Circular {
    /// The mean recall of the source's classes, or the error of its values. `fit` runs the method with the settings that gave `predicted`.
    pub fn score(
        &mut self,
        domains: &Domains,
        predicted: &Response,
        fit: impl FnOnce(&Domains) -> Result<Box<dyn Fitted>>,
    ) -> Result<f64> {
        if predicted.task() == Task::Values {
            let back = self.swapped(domains, predicted.clone())?;
            return Ok(
                -Errors::of(domains.values(), &values(&*fit(back)?, back.target(), Domain::Target)).rmse
            );
        }
        let mut present = predicted.labels().to_vec();
        present.sort_unstable();
        present.dedup();
        let recovered = if let [only] = present[..] {
            vec![only; domains.labels().len()]
        } else {
            let labels =
                predicted.labels().iter().map(|class| present.partition_point(|other| other < class));
            let back = self.swapped(domains, Response::of_classes(labels.collect()))?;
            let classes = fit(back)?.classes(back.target(), Domain::Target);
            classes.into_iter().map(|class| present[class]).collect()
        };
        let scores = metrics::per_class(domains.labels(), &recovered, domains.classes());
        Ok(scores.iter().map(|class| class.recall).sum::<f64>() / scores.len() as f64)
    }

    /// The target under these labels as the source, and the labelled rows as the target.
    fn swapped(&mut self, domains: &Domains, labels: Response) -> Result<&Domains> {
        let back = match self.back.take() {
            Some(back) => back.relabel(labels)?,
            None => domains.with_rows(rows::stack(domains.target(), domains.labelled()), labels)?,
        };
        Ok(self.back.insert(back))
    }

    /// The swapped domains of the last score.
    pub fn domains(&self) -> Option<&Domains> {
        self.back.as_ref()
    }
}

fn values(model: &dyn Fitted, rows: View, domain: Domain) -> Vec<f64> {
    model.outputs(rows, domain).column(0).to_vec()
}

/// Importance-weighted validation: accuracy or error on held-out source rows, weighted to look like the target.
///
/// A held-out row weighs 1, plus 1 for each target row to which it is the nearest. That estimates the ratio of
/// the two densities with no bandwidth to choose.
#[derive(Debug)]
pub struct Holdout {
    kept: Domains,
    rows: Matrix,
    labels: Response,
    weights: Vec<f64>,
}

impl Holdout {
    pub fn new(domains: &Domains, context: &Context) -> Result<Self> {
        let mut order: Vec<usize> = (0..domains.source().nrows()).collect();
        order.shuffle(&mut context.rng(0));
        let mut seen = vec![0usize; domains.classes().max(1)];
        let (held, mut kept): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&row| {
            let count = &mut seen[domains.labels().get(row).copied().unwrap_or(0)];
            *count += 1;
            count.is_multiple_of(HELD_OUT)
        });
        if held.is_empty() {
            return Err(Error::input(format!(
                "validation needs {HELD_OUT} source rows or more, of one class if there are classes"
            )));
        }
        kept.sort_unstable();
        kept.extend(domains.source().nrows()..domains.labelled().nrows());
        let (rows, labels) = (rows::select(domains.rows(), &held), domains.response().select(&held));

        let (positions, mut weights): (Vec<usize>, _) = ((0..held.len()).collect(), vec![1.0; held.len()]);
        for nearest in nearest_labels(rows.view(), &positions, domains.target(), Search::Auto) {
            weights[nearest] += 1.0;
        }
        if let Some(given) = domains.weights() {
            weights.iter_mut().zip(&held).for_each(|(weight, &row)| *weight *= given[row]);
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
        let mean = |of: &dyn Fn(usize) -> f64| {
            let total =
                self.weights.iter().enumerate().fold(0.0, |sum, (row, weight)| sum + weight * of(row));
            total / self.weights.iter().sum::<f64>()
        };
        match &self.labels {
            Response::Classes { labels, .. } => {
                let predicted = model.classes(self.rows.view(), Domain::Source);
                mean(&|row| f64::from(predicted[row] == labels[row]))
            }
            Response::Values(actual) => {
                let predicted = values(model, self.rows.view(), Domain::Source);
                -mean(&|row| (predicted[row] - actual[row]).powi(2)).sqrt()
            }
        }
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
        let mut score = |predicted: [usize; 3]| {
            circular.score(&domains, &Response::of_classes(predicted.into()), nearest).unwrap()
        };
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
