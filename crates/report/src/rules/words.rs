//! The rules as IF … THEN.

use transom::{Domain, Step};
use transom_fuzzy::{Condition, Term};

use super::{Indicator, Rules};
use crate::layout::{columns, largest, number, number_to, percent};
use crate::units::Units;

const SHOWN_CLASSES: usize = 3;
const SHOWN_OUTPUTS: usize = 2;
const SHOWN_WEIGHTS: usize = 3;
/// A category's level is said to hold, or not to, if the rule's centre is this close to 1, or to 0.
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
            (0, _) => lines.push("  IF   always".to_owned()),
            (_, left_out) => {
                lines.push(columns(&cells.collect::<Vec<_>>(), 2));
                lines
                    .extend((left_out > 0).then(|| {
                        format!("       ({left_out} of {} features left out)", self.features.len())
                    }));
            }
        }
        for (index, equation) in self.equations(rule).into_iter().enumerate() {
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
        if let Some(Indicator { column, level, .. }) = self.indicator(feature) {
            let share = |domain| self.shown(feature, center, domain).clamp(0.0, 1.0);
            let verb = match (share(Domain::Source), term) {
                (share, _) if share >= 1.0 - EXCEPTIONS => "is",
                (share, _) if share <= EXCEPTIONS => "is not",
                (_, Term::Low { .. }) => "is less often",
                (_, Term::Medium { .. }) => "is sometimes",
                (_, Term::High { .. }) => "is more often",
            };
            return [
                format!("{column} {verb} {level}"),
                format!("centred on {}", both(&|domain| percent(share(domain)))),
            ];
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

    /// The outputs that hold the rule's largest weights, each with its largest terms.
    fn equations(&self, rule: usize) -> Vec<String> {
        let consequent = self.consequent(rule);
        let (constants, weights) = consequent.split_at(ndarray::Axis(0), 1);
        let peaks = weights.columns().into_iter().map(|column| column.fold(0.0, |top, w| w.abs().max(top)));
        let digits = if self.gives_values() { 4 } else { 2 };
        let equation = |output: usize| {
            let weights = weights.column(output);
            let mut text =
                format!("{} = {}", self.output_name(output), number(constants[[0, output]], digits));
            for feature in largest(weights.abs(), SHOWN_WEIGHTS) {
                let sign = if weights[feature] < 0.0 { '-' } else { '+' };
                text += &format!(" {sign} {}·{}", number(weights[feature].abs(), 2), self.features[feature]);
            }
            text + if weights.len() > SHOWN_WEIGHTS { " + …" } else { "" }
        };
        largest(peaks, SHOWN_OUTPUTS).into_iter().map(equation).collect()
    }

    /// How to read the rules, a sentence each.
    pub(crate) fn notes(&self) -> Vec<String> {
        let steps = Step::names(self.model.preprocessor().steps()).join(", ");
        let [source, target] =
            [Domain::Source, Domain::Target].map(|domain| self.counts(domain).iter().sum::<f64>());
        let sample = format!(", in a sample of {source} source and {target} target rows");
        vec![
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
                "THEN shows each rule's own prediction, by its largest weights. They multiply preprocessed values. \
                 A row's prediction is the mean of the rules', weighted by their strengths.".into()
            } else {
                format!("THEN shows the largest weights in the outputs z1 to z{}. They multiply preprocessed values.", self.outputs())
            },
        ]
    }
}
