//! The parts of `auto` models of format version 1 that later fits do not make. They are only ever loaded.

use serde::{Deserialize, Serialize};
use transom_core::preprocess::{Preprocessor, Scaling};
use transom_core::{Domain, Fitted, Result, require};
use transom_eval::Nearest;
use transom_linalg::{Matrix, Numbers, Vector, View, rows};

use crate::consensus::Scorer;
use crate::shares;

/// A mixture of linear, kernel and nearest-neighbour classifiers of the source.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Mixture {
    view: Preprocessor,
    classifier: Parts,
    /// Undoes a drift of the target's columns.
    correction: Option<Scaling>,
    /// The target's class shares over the source's.
    odds: Vector,
}

#[derive(Debug, Serialize, Deserialize)]
struct Parts {
    parts: Vec<Part>,
    accuracy: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Part {
    expert: Expert,
    /// The factor on its scores before the softmax.
    sharpness: f64,
    weight: f64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Expert {
    Scorer(Scorer),
    Nearest(Nearest),
}

impl Mixture {
    pub fn probabilities(&self, data: View, domain: Domain) -> Matrix {
        let (mut seen, shifted) =
            (self.view.apply(Numbers::Dense(data.to_owned()), domain), domain == Domain::Target);
        if let Some(correction) = self.correction.as_ref().filter(|_| shifted) {
            seen = correction.apply(seen.view());
        }
        let mut sum = Matrix::zeros((data.nrows(), self.odds.len()));
        for part in &self.classifier.parts {
            let scores = match &part.expert {
                Expert::Scorer(scorer) => scorer.scores(seen.view()),
                Expert::Nearest(nearest) => {
                    nearest.probabilities(seen.view()).mapv(|p| p.max(f64::MIN_POSITIVE).ln())
                }
            };
            sum.scaled_add(part.weight, &rows::softmax(scores * part.sharpness));
        }
        if shifted { shares::reweigh(&sum, &self.odds) } else { sum }
    }

    pub fn check(&self, features: usize, classes: usize) -> Result<()> {
        let (width, parts) = (self.view.check(features)?, &self.classifier.parts);
        let fits = |scaling: &Scaling| scaling.center.len() == width && scaling.scale.len() == width;
        require(
            self.odds.len() == classes && self.correction.iter().all(fits) && !parts.is_empty(),
            "the classifier",
        )?;
        parts.iter().try_for_each(|part| match &part.expert {
            Expert::Scorer(scorer) => require(scorer.fits(width, classes), "the classifier"),
            Expert::Nearest(nearest) => nearest.check(width, classes),
        })
    }
}

/// What such a fit found.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Diagnosis {
    verdict: String,
    /// The squared kernel MMD that class shares and chance do not explain, as a share of the total variance.
    shift: f64,
    /// The features whose means moved most, and the moves in standard deviations.
    moved: Vec<(usize, f64)>,
    source_shares: Vec<f64>,
    target_shares: Vec<f64>,
    shares_in_doubt: bool,
    agreement: Option<f64>,
    source_accuracy: Option<f64>,
}

impl Diagnosis {
    pub fn lines(&self, features: &[String], classes: &[String]) -> Vec<String> {
        let done = match self.verdict.as_str() {
            "drift" => "An offset and a factor on each column were corrected.",
            "shifted" => "The classifier was retrained on the target's own structure.",
            _ => "The source's own classifier was kept.",
        };
        let moved =
            self.moved.iter().filter_map(|&(at, by)| Some(format!("{} ({by:+.1})", features.get(at)?)));
        let shares = classes.iter().zip(self.source_shares.iter().zip(&self.target_shares));
        let shares = shares.map(|(name, (from, to))| {
            format!("class {name} from {:.0}% to {:.0}%", 100.0 * from, 100.0 * to)
        });
        let mut lines = vec![
            format!(
                "Shift: {:.2}, where 0 is none and 1 is as large as the data's own spread. {done}",
                self.shift
            ),
            format!("Moved most, in standard deviations: {}.", Vec::from_iter(moved).join(", ")),
            format!(
                "Shares, from the source to the estimated target: {}.",
                Vec::from_iter(shares).join(", ")
            ),
        ];
        lines.extend(
            self.source_accuracy
                .map(|share| format!("It was right on {:.0}% of unseen source rows.", 100.0 * share)),
        );
        lines
    }
}
