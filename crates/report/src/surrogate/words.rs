//! The rules as IF … THEN, under how well they imitate the model.

use transom_explain::{Answer, Condition, Fidelity, MOST_RULES};

use super::Surrogate;
use super::claims::Claim;
use crate::layout::{amount, listed, number, number_to, percent, wrapped};

/// Below this fidelity, the rules leave out much of what the model does.
const POOR_FIDELITY: f64 = 0.8;
/// A note names no more classes than this.
const NAMED_CLASSES: usize = 5;

impl Surrogate<'_> {
    /// The fidelity, every rule in words, and then how to read them.
    pub fn text(&self) -> String {
        let mut parts = vec![wrapped(&self.headline(), "")];
        parts.extend(self.cautions().iter().map(|caution| wrapped(caution, "Note: ")));
        parts.extend(self.listings());
        parts.push(wrapped(&self.how_to_read(), ""));
        parts.join("\n\n")
    }

    pub(crate) fn headline(&self) -> String {
        let (found, origin) = (&self.found, &self.origin);
        let rows = format!(
            "{} {} rows of {origin}",
            if found.sampled { "a sample of" } else { "the" },
            found.fidelity.rows
        );
        let share = |own: Fidelity| percent(own.share);
        let held_out = |preposition: &str| {
            let words = |own| {
                format!(", and {} {preposition} the {} that they were not fitted to", share(own), own.rows)
            };
            found.held_out.map(words).unwrap_or_default()
        };
        let commonest = found.rules.otherwise.answer;
        match (self.label(commonest), found.fidelity.error) {
            (Some(label), _) => format!(
                "These fuzzy rules give the model's prediction for {} of {rows}{}. Always answering {label} would give {}.",
                share(found.fidelity),
                held_out("of"),
                percent(self.share(commonest))
            ),
            (_, error) => format!(
                "These fuzzy rules explain {} of the variance of the model's predictions on {rows}{}. They differ from it \
                 by {}, as a root mean square.",
                share(found.fidelity),
                held_out("on"),
                number(error.unwrap_or(0.0), 3)
            ),
        }
    }

    /// What a reader must know before relying on the rules.
    pub(crate) fn cautions(&self) -> Vec<String> {
        let (found, first) = (&self.found, self.found.answers[0][0]);
        let mut counts = vec![0; self.model.classes().len()];
        for [model, _] in &found.answers {
            if let Answer::Class(class) = model {
                counts[*class] += 1;
            }
        }
        let has_rule =
            |class: usize| found.rules.rules.iter().any(|rule| rule.answer == Answer::Class(class));
        let names = |wanted: &dyn Fn(usize) -> bool| match Vec::from_iter(
            (0..counts.len()).filter(|&own| wanted(own)),
        ) {
            own if own.len() > NAMED_CLASSES => Some(format!("{} of its classes", own.len())),
            own if own.is_empty() => None,
            own => {
                Some(listed(&Vec::from_iter(own.iter().map(|&own| self.model.classes()[own].as_str())), "or"))
            }
        };
        let mut cautions = Vec::new();
        if self.share(first) == 1.0 {
            cautions.push(match self.label(first) {
                Some(label) => format!(
                    "The model predicts {label} for every row, so the rules can only show where it finds each class \
                     likeliest. To catch a rare class, fit with --costs balanced or --threshold."
                ),
                None => "The model predicts the same value for every row, so there is nothing for rules to tell.".into(),
            });
        } else if let Some(never) = names(&|class| counts[class] == 0) {
            cautions.push(format!("The model never predicts {never} for these rows."));
        }
        cautions.extend(names(&|class| counts[class] > 0 && !has_rule(class)).map(|left_out| {
            format!("No rule ends in {left_out}, which the model does predict: there are at most {MOST_RULES} rules.")
        }));
        if found.held_out.unwrap_or(found.fidelity).share < POOR_FIDELITY {
            cautions.push(
                "The rules miss much of what the model does. For one row, --explain asks the model itself."
                    .into(),
            );
        }
        cautions
    }

    /// Each rule in words.
    pub(crate) fn listings(&self) -> Vec<String> {
        (0..self.found.rules.rules.len()).map(|rule| self.listing(rule)).collect()
    }

    fn listing(&self, index: usize) -> String {
        let (rule, reach) = (&self.found.rules.rules[index], self.found.reaches[index]);
        let weight = if rule.weight < 1.0 { format!(", weight {}", rule.weight) } else { String::new() };
        let rows = format!("{} row{}", reach.rows, if reach.rows == 1 { "" } else { "s" });
        let mut lines =
            vec![format!("Rule {}: covers {rows} ({}){weight}", index + 1, percent(self.coverage(index)))];
        for (place, Condition { variable, test }) in rule.conditions.iter().enumerate() {
            let variable = &self.found.variables[*variable];
            lines.push(format!(
                "  {:4} {}",
                if place == 0 { "IF" } else { "AND" },
                Claim::of(variable, test).words(variable)
            ));
        }
        lines.extend(rule.conditions.is_empty().then(|| "  IF   always".to_owned()));
        let answer = self.answer_words(rule.answer);
        let beside = |[own, all]: [String; 2]| format!("{own}, against {all} for all rows");
        lines.push(match reach.chances {
            _ if reach.rows == 0 => format!("  THEN {answer}"),
            Some(chances) if [0.0, 1.0].contains(&reach.rates[1]) => {
                format!("  THEN {answer} is likelier: its chance here is {}", beside(chances.map(percent)))
            }
            Some(_) => {
                let [own, all] = reach.rates.map(percent);
                format!("  THEN {answer}: predicted for {own} of these rows, against {all} of all")
            }
            None => {
                let resolution = self.found.fidelity.error.unwrap_or(0.0) / 10.0;
                format!(
                    "  THEN {answer}: the model's mean here is {}",
                    beside(reach.rates.map(|own| number_to(own, resolution)))
                )
            }
        });
        lines.join("\n")
    }

    fn answer_words(&self, answer: Answer) -> String {
        let value = || {
            format!(
                "{} = {}",
                self.model.schema().label_name().unwrap_or("value"),
                amount(answer.number(), None)
            )
        };
        self.label(answer).map_or_else(value, String::from)
    }

    pub(crate) fn how_to_read(&self) -> String {
        let otherwise = self.found.rules.otherwise.answer;
        format!(
            "The rules are fuzzy: \"above 40 ± 5\" holds by half at 40, by a tenth at 35 and by nine tenths at 45. A rule's \
             strength is how far all its conditions hold, times its weight. {} Where none is strong, the answer is {}. A rule \
             covers the rows that meet its conditions without the ±, so a row can be under several or none. The rules \
             describe the model, right or wrong, and not causes.",
            if self.label(otherwise).is_some() {
                "The class with the most strength wins."
            } else {
                "The answer is the mean of the rules' values, weighted by their strengths."
            },
            self.answer_words(otherwise)
        )
    }
}
