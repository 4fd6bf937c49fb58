//! The rules as JSON, enough to recompute their answers. docs/rules.md describes it.

use serde_json::{Value, json};
use transom_explain::{Answer, Condition, Rule};

use super::Surrogate;
use super::claims::Claim;

/// Raised by any change that a reader of an earlier version would misread.
const FORMAT: u32 = 1;

impl Surrogate<'_> {
    /// The rules and their figures.
    pub fn json(&self) -> Value {
        let (found, otherwise) = (&self.found, &self.found.rules.otherwise);
        json!({
            "format": FORMAT,
            "task": self.model.task(),
            "classes": self.model.classes(),
            "rows": found.fidelity.rows,
            "sampled": found.sampled,
            "fidelity": found.fidelity.share,
            "rmse": found.fidelity.error,
            "held_out_rows": found.held_out.map_or(0, |own| own.rows),
            "held_out_fidelity": found.held_out.map(|own| own.share),
            "held_out_rmse": found.held_out.and_then(|own| own.error),
            "baseline_fidelity": self.share(otherwise.answer) * f64::from(self.label(otherwise.answer).is_some()),
            "rules": (0..found.rules.rules.len()).map(|rule| self.rule_json(rule)).collect::<Value>(),
            "otherwise": self.answer_json(otherwise),
            "notes": self.cautions(),
        })
    }

    fn answer_json(&self, rule: &Rule) -> Value {
        match rule.answer {
            Answer::Class(_) => json!({ "class": self.label(rule.answer), "weight": rule.weight }),
            Answer::Value(value) => json!({ "class": null, "value": value, "weight": rule.weight }),
        }
    }

    fn rule_json(&self, index: usize) -> Value {
        let (rule, reach) = (&self.found.rules.rules[index], self.found.reaches[index]);
        let condition = |Condition { variable, test }: &Condition| {
            let variable = &self.found.variables[*variable];
            Claim::of(variable, test).json(variable)
        };
        let mut all = self.answer_json(rule);
        all["conditions"] = rule.conditions.iter().map(condition).collect();
        all["rows"] = json!(reach.rows);
        all["coverage"] = json!(self.coverage(index));
        let pairs = match reach.chances {
            Some(chances) => vec![("rate", reach.rates), ("chance", chances)],
            None => vec![("mean", reach.rates)],
        };
        for (name, [own, overall]) in pairs {
            all[name] = json!(own);
            all[format!("overall_{name}")] = json!(overall);
        }
        all
    }
}
