//! The fitted form of `auto`.

use serde::{Deserialize, Serialize};
use transom_core::preprocess::{Preprocessor, Scaling};
use transom_core::{Domain, Fitted, Result, require};
use transom_linalg::{Matrix, Numbers, Vector, View, rows};

use crate::classifier::Classifier;
use crate::consensus::Consensus;
use crate::{Diagnosis, shares};

/// This factor on the consensus's scores makes their softmax a usable confidence.
const SHARPNESS: f64 = 5.0;

/// The source's own classifier, with what little is done for the target.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub view: Preprocessor,
    pub classifier: Classifier,
    /// Undoes a drift of the target's columns.
    pub correction: Option<Scaling>,
    /// The target's class shares over the source's.
    pub odds: Vector,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Predictor {
    Kept(Box<Kept>),
    Consensus(Consensus),
}

impl Predictor {
    /// Class scores: the one space in which every kind of predictor brings the domains together.
    fn scores(&self, data: View, domain: Domain) -> Matrix {
        match self {
            Self::Consensus(consensus) => consensus.scores(data, domain),
            Self::Kept(kept) => {
                let seen = kept.view.apply(Numbers::Dense(data.to_owned()), domain);
                if domain == Domain::Source {
                    return kept.classifier.probabilities(seen.view());
                }
                let corrected = kept.correction.as_ref().map(|correction| correction.apply(seen.view()));
                shares::reweigh(&kept.classifier.probabilities(corrected.unwrap_or(seen).view()), &kept.odds)
            }
        }
    }

    pub fn probabilities(&self, data: View, domain: Domain) -> Matrix {
        let scores = self.scores(data, domain);
        if matches!(self, Self::Kept(_)) { scores } else { rows::softmax(scores * SHARPNESS) }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Auto {
    pub(crate) predictor: Predictor,
    pub diagnosis: Diagnosis,
}

impl Fitted for Auto {
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        self.predictor.scores(rows, domain)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        self.predictor.probabilities(rows, domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(self.diagnosis.fits(features, classes), "the diagnosis")?;
        match &self.predictor {
            Predictor::Consensus(consensus) => consensus.check(features, classes),
            Predictor::Kept(kept) => {
                let width = kept.view.check(features)?;
                let fits = |scaling: &Scaling| scaling.center.len() == width && scaling.scale.len() == width;
                require(kept.odds.len() == classes && kept.correction.iter().all(fits), "the correction")?;
                kept.classifier.check(width, classes)
            }
        }
    }

    fn describe(&self, features: &[String], classes: &[String]) -> Vec<String> {
        self.diagnosis.lines(features, classes)
    }
}
