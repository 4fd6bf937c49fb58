//! The rules as IF … THEN.

use transom::{Domain, Step};
use transom_fuzzy::{Condition, Term};

use super::Rules;
use super::outcome::{Effect, Outcome};
use crate::layout::{columns, number, number_to, percent};
use crate::units::Units;

const SHOWN_CLASSES: usize = 3;
const SHOWN_WEIGHTS: usize = 3;
/// A category's level is said to hold, or not to, if at most this share of the rule's rows are exceptions.
const EXCEPTIONS: f64 = 0.1;

impl Rules<'_> {
    /// Every rule in words, and then how to read them.
    pub fn text(&self) -> String {
        let mut parts: Vec<String> = (0..self.count()).map(|rule| self.rule_text(rule)).collect();
        parts.push(self.notes().join("\n"));
        parts.join("\n\n")
    }

    /// One rule in words.
    pub(crate) fn rule_text(&self, rule: usize) -> String {
        let [source, target] = self.shares(rule).map(percent);
        let mut lines = vec![format!("Rule {}: {source} of the source, {target} of the target", rule + 1)];
        let conditions = self.conditions(rule);
        let cells = conditions.iter().enumerate().map(|(index, &condition)| {
            let [claim, limits] = self.condition_words(rule, condition);
            [format!("  {:4} {claim}", if index == 0 { "IF" } else { "AND" }), limits]
        });
        match (conditions.len(), self.features.len() - conditions.len()) {
            (0, _) if self.count() == 1 => lines.push("  IF   always".to_owned()),
            (0, _) => lines.push("  IF   (no single feature sets it apart)".to_owned()),
            (_, left_out) => {
                lines.push(columns(&cells.collect::<Vec<_>>(), 2));
                lines
                    .extend((left_out > 0).then(|| {
                        format!("       ({left_out} of {} features left out)", self.features.len())
                    }));
            }
        }
        for (index, equation) in self.then_part(rule).into_iter().enumerate() {
            lines.push(format!("  {:4} {equation}", if index == 0 { "THEN" } else { "" }));
        }
        let classes = self.classes(rule).into_iter().take(SHOWN_CLASSES);
        let classes: Vec<String> =
            classes.map(|(name, share)| format!("{name} ({})", percent(share))).collect();
        lines.extend((!classes.is_empty()).then(|| format!("  Main classes: {}", classes.join(", "))));
        let twin = self
            .antecedents
            .twin(rule)
            .map(|twin| format!("its IF part is nearly that of rule {}, so fewer rules would do.", twin + 1));
        lines.extend(self.warning(rule).into_iter().chain(twin).map(|note| format!("  Note: {note}")));
        lines.join("\n")
    }

    fn warning(&self, rule: usize) -> Option<String> {
        let domain = self.only_domain(rule)?;
        let only = if self.shares(rule).contains(&0.0) { "only" } else { "almost only" };
        let effect = match domain {
            "source" => "its rows have no match in the target",
            _ => "its rows have no labelled match",
        };
        Some(format!("this rule covers {only} the {domain}, so {effect}."))
    }

    /// Such as `mass is high` and `above 3.2 (target: above 4.1)`.
    pub(super) fn condition_words(&self, rule: usize, Condition { feature, term }: Condition) -> [String; 2] {
        let (center, width) =
            (self.antecedents.centers[[rule, feature]], self.antecedents.widths[[rule, feature]]);
        let both = |words: &dyn Fn(Domain) -> String| match [Domain::Source, Domain::Target].map(words) {
            [source, target] if source == target => source,
            [source, target] => format!("{source} (target: {target})"),
        };
        if let Some(indicator) = self.indicator(feature) {
            let [inside, outside] = self.shares_of_yes(rule, feature);
            let holds = inside > outside;
            let agreeing = |share: f64| if holds { share } else { 1.0 - share };
            let claim = match (agreeing(inside), indicator.other.filter(|_| !holds)) {
                (share, _) if share >= 1.0 - EXCEPTIONS => indicator.words(holds),
                (_, Some(other)) => format!("{} is more often {other}", indicator.column),
                _ if holds => format!("{} is more often {}", indicator.column, indicator.level),
                _ => format!("{} is more often not {}", indicator.column, indicator.level),
            };
            let [inside, outside] = [inside, outside].map(agreeing).map(percent);
            let figures = match self.coverage.profile {
                Some(_) => format!("in {inside} of its rows, and {outside} of the others"),
                None => format!("centred on {inside}"),
            };
            return [claim, figures];
        }
        let limits = |domain| {
            let shown = |value| self.shown(feature, value, domain);
            let text = |value| number_to(shown(value), (shown(center + width) - shown(center)) / 10.0);
            match term {
                Term::Low { below } => format!("below {}", text(below)),
                Term::Medium { above, below } => format!("{} to {}", text(above), text(below)),
                Term::High { above } => format!("above {}", text(above)),
            }
        };
        [format!("{} is {}", self.features[feature], term.word()), both(&limits)]
    }

    /// What the rule predicts, and the terms that matter most.
    fn then_part(&self, rule: usize) -> Vec<String> {
        let outcome = self.outcome(rule);
        if self.gives_values() {
            let term = |Effect { feature, weight, .. }| {
                format!(
                    " {} {}·{}",
                    if weight < 0.0 { '-' } else { '+' },
                    number(weight.abs(), 2),
                    self.features[feature]
                )
            };
            let terms = self.effects(rule, None, SHOWN_WEIGHTS);
            let rest = if self.features.len() > terms.len() { " + …" } else { "" };
            let (constant, terms) =
                (number(self.consequent(rule)[[0, 0]], 4), String::from_iter(terms.into_iter().map(term)));
            let means = |Outcome { own, overall, .. }| {
                format!(
                    "predicted at {} for its target rows, against {} for all",
                    number(own, 4),
                    number(overall, 4)
                )
            };
            return [format!("{} = {constant}{terms}{rest}", self.output_name(0))]
                .into_iter()
                .chain(outcome.map(means))
                .collect();
        }
        let Some(Outcome { class: Some(class), own, overall, domain }) = outcome else {
            return vec!["nothing: it is the strongest rule for no row".into()];
        };
        let (label, often) =
            (&self.model.classes()[class], if own < 0.5 && own > overall { "more often " } else { "" });
        let [own, overall] = [own, overall].map(percent);
        let rows = match domain {
            Domain::Target => format!("predicted for {own} of its target rows"),
            Domain::Source => format!("the label of {own} of its source rows"),
        };
        let term = |Effect { feature, weight, .. }| match self.indicator(feature) {
            Some(indicator) => indicator.words(weight > 0.0),
            None => {
                format!("{} is {}", self.features[feature], if weight > 0.0 { "higher" } else { "lower" })
            }
        };
        let terms = Vec::from_iter(self.effects(rule, Some(class), SHOWN_WEIGHTS).into_iter().map(term));
        let terms = (!terms.is_empty()).then(|| format!("the more so if {}", terms.join(", ")));
        [format!("{often}{label}: {rows}, against {overall} of all")].into_iter().chain(terms).collect()
    }

    /// How to read the rules, a sentence each.
    pub(crate) fn notes(&self) -> Vec<String> {
        let steps = Step::names(self.model.preprocessor().steps()).join(", ");
        let [source, target] =
            [Domain::Source, Domain::Target].map(|domain| self.counts(domain).iter().sum::<f64>());
        let sample = format!(", in a sample of {source} source and {target} target rows");
        vec![
            "The rules are fuzzy: every rule fires for every row, more or less, and no threshold is a sharp edge.".into(),
            format!(
                "A share counts the rows for which the rule is the strongest{}.",
                if self.coverage.sampled { &sample } else { "" }
            ),
            match self.units.map(Units::differ) {
                Some(true) => "Thresholds are in the data's units. Each domain is scaled by itself, so each has its own.".into(),
                Some(false) => "Thresholds are in the data's units.".into(),
                None => format!("Thresholds are preprocessed values, since the preprocessing ({steps}) mixes the columns."),
            },
            if self.gives_values() {
                "THEN shows each rule's own prediction, by the terms with the most effect on its rows. They multiply preprocessed values. \
                 A row's prediction is the mean of the rules', weighted by their strengths.".into()
            } else {
                "THEN shows the class that the rule favours most, and the terms that do most to bring it about.".into()
            },
        ]
    }
}
