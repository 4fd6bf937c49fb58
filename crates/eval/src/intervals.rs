//! The error to expect of a predicted value, under a shift.
//!
//! Its square is `scale² · (noise · remoteness + doubt)`. The noise is the mean squared error on held-out source rows.
//! The remoteness grows with a row's distance from the source. The doubt is over the target's mean value, which no
//! unlabelled row can settle. The scale is 1 until labelled target rows show how good the rest is.

use ndarray::{Axis, concatenate, s};
use serde::{Deserialize, Serialize};
use transom_core::{Context, Domain, Domains, Result};
use transom_learn::Folds;
use transom_linalg::{Cholesky, Matrix, View, gram, matmul, random, rows};

use crate::labelled;

/// Source rows that a row's distance is taken from.
const REFERENCES: usize = 128;
/// Rows of each domain that are enough for a mean or a plain linear fit.
const SAMPLE: usize = 1000;
/// Added to squared distances, as a share of the source's variance, since repeated rows lie at no distance at all.
const GRAIN: f64 = 0.1;
/// The source's word counts as much as this many labelled target rows.
const PRIOR_ROWS: f64 = 2.0;

/// Each held-out row's value less its prediction.
#[derive(Debug)]
pub struct Residuals {
    /// The weighted mean square of the source's, or of the target's if no source row was held out.
    noise: f64,
    /// One for each labelled target row.
    target: Vec<f64>,
}

impl Residuals {
    /// `held_out` has a prediction for each row that `folds` hold out, which every labelled target row must be.
    pub fn new(domains: &Domains, folds: &Folds, held_out: View) -> Self {
        let (held, weights) = (folds.held(), labelled::weights(domains));
        let errors = Vec::from_iter(held.iter().zip(held_out).map(|(&row, own)| domains.values()[row] - own));
        let sources = held.partition_point(|&row| row < domains.shape().source_rows);
        let counted = held.iter().zip(&errors).take(if sources > 0 { sources } else { held.len() });
        let (sum, total) = counted.fold((0.0, 0.0), |(sum, total), (&row, error)| {
            (sum + weights[row] * error * error, total + weights[row])
        });
        Self { noise: sum / f64::max(total, f64::MIN_POSITIVE), target: errors[sources..].to_vec() }
    }

    /// Takes from the target's residuals their mean, shrunk by its standard error, and returns it.
    pub fn take_offset(&mut self) -> f64 {
        let count = self.target.len() as f64;
        let mean = self.target.iter().sum::<f64>() / count;
        let squares: f64 = self.target.iter().map(|error| (error - mean).powi(2)).sum();
        let variance = (squares + PRIOR_ROWS * self.noise) / (count - 1.0 + PRIOR_ROWS);
        let offset = mean / (1.0 + variance / count / (mean * mean));
        let offset = if offset.is_finite() { offset } else { 0.0 };
        self.target.iter_mut().for_each(|error| *error -= offset);
        offset
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Uncertainty {
    references: Matrix,
    /// The squared distance to the nearest reference within which most source rows lie.
    spacing: f64,
    grain: f64,
    noise: f64,
    doubt: f64,
    scale: f64,
}

impl Uncertainty {
    /// For a model with these `residuals`, which gives a column of values for target rows through `predict`.
    pub fn fit(
        domains: &Domains,
        residuals: &Residuals,
        predict: impl Fn(View) -> Matrix,
        context: &Context,
    ) -> Result<Self> {
        let mut rng = context.rng(4);
        let listed = random::sample(domains.source().nrows(), SAMPLE, &mut rng);
        let source = rows::select(domains.source(), &listed);
        let target =
            rows::select(domains.target(), &random::sample(domains.target().nrows(), SAMPLE, &mut rng));
        let values = Vec::from_iter(listed.iter().map(|&row| domains.values()[row]));
        let predicted = predict(target.view()).mean().unwrap_or(0.0);

        // Alternate rows of the sample are the references, and those between show how near source rows come.
        let step = 2 * listed.len().div_ceil(2 * REFERENCES);
        let references = rows::copy(source.slice(s![..;step, ..]));
        let mut distances =
            nearest(references.view(), source.slice(s![listed.len().min(step / 2)..;step, ..]));
        distances.sort_by(f64::total_cmp);
        let mut fitted = Self {
            references,
            spacing: distances.get(distances.len() * 3 / 4).copied().unwrap_or(0.0),
            grain: Some(GRAIN * rows::total_variance(source.view()))
                .filter(|own| own.is_normal())
                .unwrap_or(1.0),
            // A source without noise must leave the labelled target rows something to scale.
            noise: residuals.noise.max((1e-12 * predicted).powi(2)).max(1e-200),
            doubt: doubt(source.view(), &values, target.view(), predicted)?,
            scale: 1.0,
        };
        if !residuals.target.is_empty() {
            let (count, expected) = (residuals.target.len() as f64, fitted.errors(domains.labelled_target()));
            let squares: f64 =
                residuals.target.iter().zip(expected).map(|(own, due)| (own / due).powi(2)).sum();
            // Few rows tell their own spread badly, so the ratio is widened, about as Student's t would.
            let ratio = (squares / count * (1.0 + 2.0 / count)).sqrt();
            // Large errors are believed at once, and small ones by degrees.
            fitted.scale = ratio.max(ratio.powf(count / (count + PRIOR_ROWS)));
        }
        Ok(fitted)
    }

    /// The root mean square error to expect of each target row.
    fn errors(&self, rows: View) -> Vec<f64> {
        let error = |distance: f64| {
            let remoteness = ((distance + self.grain) / (self.spacing + self.grain)).max(1.0);
            self.scale * (self.noise * remoteness + self.doubt).sqrt()
        };
        nearest(self.references.view(), rows).into_iter().map(error).collect()
    }

    /// The column of `predictions` for `rows`, and beside it the error to expect of each.
    pub fn beside(&self, predictions: Matrix, rows: View, domain: Domain) -> Matrix {
        let errors = match domain {
            Domain::Source => vec![self.noise.sqrt(); rows.nrows()],
            Domain::Target => self.errors(rows),
        };
        rows::row_major(concatenate![Axis(1), predictions, ndarray::aview1(&errors).insert_axis(Axis(1))])
    }

    /// Whether it is sound, and takes rows of this many features.
    pub fn fits(&self, features: usize) -> bool {
        let parts = [self.spacing, self.grain, self.noise, self.doubt, self.scale];
        self.references.ncols() == features
            && !self.references.is_empty()
            && parts.iter().all(|part| *part >= 0.0)
    }
}

/// The outputs of a linear model with these `scores` for `rows`: probabilities, or with an `uncertainty`, values.
pub fn linear_outputs(
    scores: Matrix,
    uncertainty: Option<&Uncertainty>,
    rows: View,
    domain: Domain,
) -> Matrix {
    match uncertainty {
        Some(uncertainty) => uncertainty.beside(scores, rows, domain),
        None => rows::softmax(scores),
    }
}

/// Whether a model has an `uncertainty` if and only if it predicts values, and one for rows of this many features.
pub fn suits(uncertainty: Option<&Uncertainty>, features: usize, classes: usize) -> bool {
    uncertainty.map_or(classes > 0, |own| classes == 0 && own.fits(features))
}

/// The squared distance from each row to the nearest of `references`.
fn nearest(references: View, rows: View) -> Vec<f64> {
    let least = rows::map_blocks(rows, 1, |block, mut out| {
        let distances = rows::squared_distances(references, block);
        let least =
            distances.fold_axis(Axis(0), f64::INFINITY, |&least, &own| if own < least { own } else { least });
        out.column_mut(0).assign(&least);
    });
    least.into_iter().collect()
}

/// The expected squared error of `predicted` as the target's mean value.
///
/// If an instrument has moved the rows, the mean is still the source's. If they are another population, it is what a
/// plain linear model says. The two are taken for equally likely, until the second strays beyond the source's values.
fn doubt(source: View, values: &[f64], target: View, predicted: f64) -> Result<f64> {
    let values = ndarray::aview1(values);
    let (unmoved, variance) = (values.mean().unwrap_or(0.0), values.var(0.0).max(f64::MIN_POSITIVE));
    let moved = unmoved + linear_rise(source, (&values - unmoved).insert_axis(Axis(1)), target)?;
    let chance = 0.5 / (1.0 + (moved - unmoved).powi(2) / variance);
    Ok(chance * (predicted - moved).powi(2) + (1.0 - chance) * (predicted - unmoved).powi(2))
}

/// How far above the source's mean value ridge regression puts the target's, for centred `values`.
/// It works among the rows or among the features, whichever are fewer.
fn linear_rise(source: View, values: Matrix, target: View) -> Result<f64> {
    let (mean, variances) = rows::moments(source);
    let (centered, ridge) =
        (rows::centered(source, &mean), variances.mean().filter(|own| own.is_normal()).unwrap_or(1.0));
    let solve = |rows: View, right| {
        Cholesky::new(rows::plus_identity(gram(rows), ridge)).map(|factor| factor.solve(right))
    };
    let slopes = if source.ncols() <= source.nrows() {
        solve(centered.view(), matmul(centered.t(), values.view()))?
    } else {
        matmul(centered.t(), solve(centered.t(), values)?.view())
    };
    Ok((rows::mean(target) - mean).dot(&slopes.column(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_linear_rise_is_the_same_among_rows_and_among_features() {
        let source = random::normal((40, 3), &mut random::rng(0, 0));
        let values = rows::centered(source.view(), &rows::mean(source.view())).slice_move(s![.., ..1]) * 2.0;
        // Copies of each feature make the rows wide, and divide the ridge by their number.
        let rise = |copies: usize| {
            let wide = Matrix::from_shape_fn((40, 3 * copies), |(row, column)| source[[row, column % 3]]);
            linear_rise(wide.view(), values.clone(), (&wide + 1.5).view()).unwrap()
        };
        assert!((rise(13) - 3.0).abs() < 0.02 && (rise(14) - rise(13)).abs() < 0.002);
    }
}
