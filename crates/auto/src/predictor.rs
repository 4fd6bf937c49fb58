//! The forms in which a fit predicts. Their serialised fields are part of the model file format.

use serde::{Deserialize, Serialize};
use transom_core::{Domain, Result, require};
use transom_linalg::{Matrix, View, rows};

use crate::consensus::Consensus;
use crate::learned::Learned;
use crate::tilt::Tilt;
use crate::version_1::Mixture;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Predictor {
    Classifier(Box<Classifier>),
    Regressor(Box<Regressor>),
    Consensus(Consensus),
    #[serde(rename = "kept")]
    Version1(Box<Mixture>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Classifier {
    pub learned: Learned,
    pub tilt: Tilt,
    /// The factor on the target's log odds that makes its mean confidence the expected accuracy.
    pub sharpness: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Regressor {
    pub learned: Learned,
    /// An intercept and a slope on the target's predictions.
    pub line: (f64, f64),
    pub error: ErrorModel,
    /// In the target: a factor on that error, and a further error that every row has.
    pub inflation: (f64, f64),
}

/// The error to expect of a prediction, as the source's held-out rows show it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ErrorModel {
    /// Predictions in rising order, each with the root mean squared error of those around it.
    pub knots: Vec<(f64, f64)>,
    /// How far the learners usually are from each other. More than that adds to the error.
    pub disagreement: f64,
}

impl ErrorModel {
    /// The root mean square of the errors to expect of these [`Learned::outputs`].
    pub fn overall(&self, outputs: View) -> f64 {
        let squares = outputs.rows().into_iter().map(|row| self.at(row[0], row[1]).powi(2));
        if outputs.is_empty() {
            self.knots[0].1
        } else {
            (squares.sum::<f64>() / outputs.nrows() as f64).sqrt()
        }
    }

    pub fn at(&self, predicted: f64, disagreement: f64) -> f64 {
        let above = self.knots.partition_point(|knot| knot.0 < predicted);
        let (low, high) = (self.knots[above.saturating_sub(1)], self.knots[above.min(self.knots.len() - 1)]);
        let along = if high.0 > low.0 { (predicted - low.0) / (high.0 - low.0) } else { 0.0 };
        let excess = (disagreement.powi(2) - self.disagreement.powi(2)).max(0.0);
        (low.1 + along * (high.1 - low.1)).hypot(excess.sqrt())
    }
}

impl Predictor {
    /// Class scores, or the predicted value: the one space in which every predictor brings the domains together.
    pub fn transform(&self, data: View, domain: Domain) -> Matrix {
        match self {
            Self::Consensus(consensus) => consensus.scores(data, domain),
            Self::Regressor(_) => rows::copy(self.outputs(data, domain).slice(ndarray::s![.., ..1])),
            Self::Classifier(_) | Self::Version1(_) => self.outputs(data, domain),
        }
    }

    pub fn outputs(&self, data: View, domain: Domain) -> Matrix {
        match self {
            Self::Classifier(own) if domain == Domain::Source => own.learned.outputs(data, domain),
            Self::Classifier(own) => {
                let features = own.learned.encoding.apply(data, domain);
                let probabilities = own.learned.outputs_of_features(features.view());
                rows::softmax(own.tilt.log_odds(&probabilities, features.view()) * own.sharpness)
            }
            Self::Regressor(own) => {
                let (mut outputs, shifted) = (own.learned.outputs(data, domain), domain == Domain::Target);
                let ((intercept, slope), inflation) =
                    if shifted { (own.line, own.inflation) } else { ((0.0, 1.0), (1.0, 0.0)) };
                rows::for_each(&mut outputs, |_, row| {
                    (row[0], row[1]) = (
                        intercept + slope * row[0],
                        (inflation.0 * own.error.at(row[0], row[1])).hypot(inflation.1),
                    );
                });
                outputs
            }
            Self::Consensus(consensus) => rows::softmax(consensus.scores(data, domain) * consensus.sharpness),
            Self::Version1(mixture) => mixture.probabilities(data, domain),
        }
    }

    pub fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(matches!(self, Self::Regressor(_)) == (classes == 0), "the kind of prediction")?;
        match self {
            Self::Classifier(own) => {
                require(own.tilt.fits(own.learned.encoding.check(features)?, classes), "the refinement")?;
                require(own.learned.ensemble.predicts_classes(), "the ensemble")?;
                own.learned.check(features, classes)
            }
            Self::Regressor(own) => {
                require(
                    !own.error.knots.is_empty() && !own.learned.ensemble.predicts_classes(),
                    "the expected error",
                )?;
                own.learned.check(features, classes)
            }
            Self::Consensus(consensus) => consensus.check(features, classes),
            Self::Version1(mixture) => mixture.check(features, classes),
        }
    }
}
