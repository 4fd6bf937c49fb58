//! Features that are yes or no: a level of a text column, or a column of 0 and 1.

use transom::{Domain, Role};

use super::Rules;

/// A value that comes back from preprocessing this close to 0 or 1 was that.
const ROUNDING: f64 = 1e-6;

/// A feature that is 1 where a column holds one of its levels.
pub(crate) struct Indicator<'a> {
    pub column: &'a str,
    pub level: &'a str,
    /// The column's other level, if it has only two.
    pub other: Option<&'a str>,
}

impl Indicator<'_> {
    /// Such as `job is clerk`, or if it does not hold, `job is not clerk` or `married is no`.
    pub fn words(&self, holds: bool) -> String {
        match (holds, self.other) {
            (true, _) => format!("{} is {}", self.column, self.level),
            (false, Some(other)) => format!("{} is {other}", self.column),
            (false, None) => format!("{} is not {}", self.column, self.level),
        }
    }
}

impl Rules<'_> {
    /// What a feature indicates, if it is an indicator whose values can be restored.
    pub(crate) fn indicator(&self, feature: usize) -> Option<Indicator<'_>> {
        self.units?;
        let roles = self.model.schema().fields().iter().map(|field| &field.role);
        let (role, level) =
            roles.flat_map(|role| (0..role.features()).map(move |level| (role, level))).nth(feature)?;
        let Role::Category { levels, .. } = role else {
            let [low, high] = self.coverage.profile.as_ref()?.two_values[feature]?
                .map(|value| self.shown(feature, value, Domain::Source));
            let is_yes_no = low.abs() < ROUNDING && (high - 1.0).abs() < ROUNDING;
            return is_yes_no.then(|| Indicator {
                column: &self.features[feature],
                level: "yes",
                other: Some("no"),
            });
        };
        let column = self.features[feature].strip_suffix(&levels[level])?.strip_suffix('=')?;
        Some(Indicator {
            column,
            level: &levels[level],
            other: (levels.len() == 2).then(|| &*levels[1 - level]),
        })
    }

    /// The share of a rule's rows in `domain` for which an indicator holds. A model with no profile has only its centre.
    pub(crate) fn share_of_yes(&self, rule: usize, feature: usize, domain: Domain) -> Option<f64> {
        let means =
            self.coverage.profile.as_ref().map(|own| &own.means[usize::from(domain == Domain::Target)]);
        let mean = means.unwrap_or(&self.antecedents.centers)[[rule, feature]];
        (self.counts(domain)[rule] > 0.0).then(|| self.shown(feature, mean, domain).clamp(0.0, 1.0))
    }

    /// That share among the rule's rows of both domains, and among the other rules'.
    pub(super) fn shares_of_yes(&self, rule: usize, feature: usize) -> [f64; 2] {
        let mut sums = [[0.0; 2]; 2];
        for domain in [Domain::Source, Domain::Target] {
            for (own, count) in self.counts(domain).into_iter().enumerate() {
                let [yes, all] = &mut sums[usize::from(own != rule)];
                *yes += count * self.share_of_yes(own, feature, domain).unwrap_or(0.0);
                *all += count;
            }
        }
        sums.map(|[yes, all]| yes / f64::max(all, 1.0))
    }
}
