//! What `auto` found, and how to say it.

use serde::{Deserialize, Serialize};

/// Members that agree less than this are mostly guessing.
const LOW_AGREEMENT: f64 = 0.8;
/// Class shares are listed for at most this many classes: those that changed most.
const LISTED_CLASSES: usize = 4;

/// The account of the target that was acted on, simplest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Too few target rows to measure a shift.
    FewRows,
    /// The target is a mixture of the source's classes, perhaps in other shares.
    LittleShift,
    /// The target could be a biased sample of the source's population.
    Overlap,
    /// An offset and a factor on each column explain the shift.
    Drift,
    /// None of those: the members self-train.
    Shifted,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Diagnosis {
    pub verdict: Verdict,
    /// The squared kernel MMD that class shares and chance do not explain, as a share of the total variance.
    pub shift: f64,
    /// The features whose means moved most, and the moves in standard deviations.
    pub moved: Vec<(usize, f64)>,
    pub source_shares: Vec<f64>,
    /// The shares of the predictions.
    pub target_shares: Vec<f64>,
    /// The source's shares were assumed, despite signs that they have changed.
    pub shares_in_doubt: bool,
    /// How often a member's own label is the final one, where members were used.
    pub agreement: Option<f64>,
    /// Cross-validated accuracy on the source, where its own classifier is used.
    pub source_accuracy: Option<f64>,
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Diagnosis {
    pub(crate) fn fits(&self, features: usize, classes: usize) -> bool {
        self.moved.iter().all(|moved| moved.0 < features)
            && self.source_shares.len() == classes
            && self.target_shares.len() == classes
    }

    /// What a user must not miss: that nothing was adapted, and reasons not to trust the result.
    pub(crate) fn notices(&self) -> Vec<String> {
        let notices = [
            (self.verdict == Verdict::LittleShift, "auto found little shift, and stays with no adaptation"),
            (
                self.verdict == Verdict::FewRows,
                "the target has too few rows to measure a shift, so auto stays with no adaptation",
            ),
            (
                self.agreement.is_some_and(|agreement| agreement < LOW_AGREEMENT),
                "auto's members often disagree: do not trust these predictions without checking some by hand",
            ),
            (
                self.shares_in_doubt,
                "the class shares may have changed, but the shift is too large to tell; auto leant towards the source's",
            ),
        ];
        notices.into_iter().filter(|notice| notice.0).map(|notice| notice.1.to_owned()).collect()
    }

    pub(crate) fn lines(&self, features: &[String], classes: &[String]) -> Vec<String> {
        let size = match self.shift {
            ..0.03 => "small",
            0.03..0.15 => "moderate",
            _ => "large",
        };
        let shift = format!(
            "Shift: {size} ({:.2}, where 0 is none and 1 is as large as the data's own spread).",
            self.shift
        );
        let mut lines = vec![match self.verdict {
            Verdict::FewRows => "Shift: not measured. The source's own classifier is kept.".to_owned(),
            Verdict::LittleShift => {
                "Shift: little or none, apart from any change of class shares. The source's own classifier is kept.".to_owned()
            }
            Verdict::Overlap => format!("{shift} The target may just be a biased sample, so the source's own classifier is kept."),
            Verdict::Drift => format!("{shift} An offset and a factor on each column explain it, and are corrected."),
            Verdict::Shifted => format!("{shift} The classifier is retrained on the target's own structure."),
        }];
        let moved =
            self.moved.iter().filter(|moved| moved.1.abs() >= 0.2 && self.verdict != Verdict::FewRows);
        let moved: Vec<_> = moved
            .filter_map(|&(feature, by)| Some(format!("{} ({by:+.1})", features.get(feature)?)))
            .collect();
        if !moved.is_empty() {
            lines.push(format!("Moved most, in standard deviations: {}.", moved.join(", ")));
        }
        let mut shares: Vec<_> =
            classes.iter().zip(self.source_shares.iter().zip(&self.target_shares)).collect();
        shares.sort_by(|(_, a), (_, b)| (b.0 - b.1).abs().total_cmp(&(a.0 - a.1).abs()));
        let listed = shares.iter().take(LISTED_CLASSES);
        let listed: Vec<_> = listed
            .map(|(name, (from, to))| format!("class {name} from {} to {}", percent(**from), percent(**to)))
            .collect();
        let rest = if shares.len() > LISTED_CLASSES { "; the rest changed less" } else { "" };
        lines.push(format!("Shares, from the source to the estimated target: {}{rest}.", listed.join(", ")));
        lines.extend(self.agreement.map(|agreement| {
            format!(
                "Members agree on {} of their labels. Below {}, do not trust the result.",
                percent(agreement),
                percent(LOW_AGREEMENT)
            )
        }));
        lines.extend(self.source_accuracy.map(|accuracy| {
            format!("It is right on {} of unseen source rows. Expect no more, and less if the classes' meaning has changed.", percent(accuracy))
        }));
        lines
    }
}
