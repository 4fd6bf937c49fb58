//! The complete rule base, enough to recompute the model's output. docs/fimr-rules.md describes it.

use serde_json::{Value, json};
use transom::{Domain, Step};
use transom_core::preprocess::{Scaling, Stage};
use transom_fuzzy::Condition;
use transom_linalg::View;

use super::Rules;
use super::outcome::{Effect, Outcome};

/// Raised by any change that a reader of an earlier version would misread.
const FORMAT: u32 = 1;
const LISTED_EFFECTS: usize = 10;

fn nested(matrix: View) -> Value {
    matrix.outer_iter().map(|row| row.to_vec()).collect()
}

impl Rules<'_> {
    /// The complete rule base.
    pub fn json(&self) -> Value {
        let (schema, preprocessor) = (self.model.schema(), self.model.preprocessor());
        let stages = preprocessor.steps().iter().zip(preprocessor.stages());
        json!({
            "format": FORMAT,
            "columns": schema.fields(),
            "preprocess": stages.map(|(step, stage)| stage_json(*step, stage)).collect::<Value>(),
            "features": self.features,
            "task": self.model.schema().task(),
            "classes": self.model.classes(),
            "conjunction": self.antecedents.conjunction,
            "offset": self.map.offset.to_vec(),
            "unit": self.projection.unit,
            "thresholds": if self.units.is_some() { "data" } else { "preprocessed" },
            "rules": (0..self.count()).map(|rule| self.rule_json(rule)).collect::<Value>(),
        })
    }

    fn rule_json(&self, rule: usize) -> Value {
        let condition = |Condition { feature, term }| {
            let limits = |domain| {
                let ((above, below), shown) = (term.bounds(), |value| self.shown(feature, value, domain));
                json!({ "above": above.map(shown), "below": below.map(shown) })
            };
            json!({
                           "feature": self.features[feature],
                           "term": term.word(),
            "text": self.condition_words(rule, Condition { feature, term })[0],
                           "source": limits(Domain::Source),
                           "target": limits(Domain::Target),
                       })
        };
        let class = |(label, share)| json!({ "label": label, "share": share });
        let outcome = self.outcome(rule);
        let favoured = outcome.as_ref().and_then(|own| own.class);
        let predicts = outcome.map(|Outcome { own, overall, domain, .. }| match favoured {
            Some(class) => {
                let rows = if domain == Domain::Source { "source" } else { "target" };
                json!({ "class": self.model.classes()[class], "rate": own, "overall_rate": overall, "rows": rows })
            }
            None => json!({ "mean": own, "overall_mean": overall }),
        });
        let effect = |Effect { feature, weight, share }| json!({ "feature": self.features[feature], "effect": share.copysign(weight) });
        let effects =
            (favoured.is_some() || self.gives_values()).then(|| self.effects(rule, favoured, LISTED_EFFECTS));
        let [source_share, target_share] = self.shares(rule);
        json!({
                   "conditions": self.conditions(rule).into_iter().map(condition).collect::<Value>(),
                   "source_share": source_share,
                   "target_share": target_share,
                   "only_domain": self.only_domain(rule),
                   "classes": self.classes(rule).into_iter().map(class).collect::<Value>(),
                   "predicts": predicts,
        "effects": effects.into_iter().flatten().map(effect).collect::<Value>(),
                   "center": self.antecedents.centers.row(rule).to_vec(),
                   "width": self.antecedents.widths.row(rule).to_vec(),
                   "consequent": nested(self.consequent(rule)),
               })
    }
}

fn stage_json(step: Step, stage: &Stage) -> Value {
    let scaling =
        |Scaling { center, scale }: &Scaling| json!({ "center": center.to_vec(), "scale": scale.to_vec() });
    let step = step.to_string();
    match stage {
        Stage::L1 | Stage::L2 | Stage::Sqrt | Stage::Signal { .. } => json!({ "step": step }),
        Stage::Screen(screen) => json!({ "step": step, "screen": screen }),
        Stage::Scale { source, target } => {
            json!({ "step": step, "source": scaling(source), "target": scaling(target) })
        }
        Stage::Project(principal) => {
            json!({ "step": step, "mean": principal.mean.to_vec(), "basis": nested(principal.basis.view()) })
        }
    }
}
