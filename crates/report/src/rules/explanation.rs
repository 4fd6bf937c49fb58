//! Why one row got its label.

use ndarray::{ArrayView1, Axis, s};
use serde_json::{Value, json};
use transom::{Context, Domain, Error, Fitted, Result, Table};
use transom_linalg::{Matrix, Vector, rows};

use super::Rules;
use crate::layout::{columns, largest, number, number_to, percent};

const SHOWN_RULES: usize = 8;
const SHOWN_FEATURES: usize = 5;
const SHOWN_OUTPUTS: usize = 5;

/// One row's way through the rules. Contributions have a column per output.
///
/// The rows of `by_rule` and `offset` add up to `projection`. So do the rows of `by_feature` and `constant`.
#[derive(Debug, Clone)]
pub struct Explanation {
    /// The row's number in its file, from 1.
    pub row: usize,
    pub verdict: Verdict,
    /// Each rule's firing strength. They sum to 1.
    pub strengths: Vector,
    /// For values, the prediction alone.
    pub projection: Vector,
    pub by_rule: Matrix,
    pub offset: Vector,
    pub by_feature: Matrix,
    pub constant: Vector,
    features: Vec<String>,
    outputs: Vec<String>,
    /// The start of each rule's IF part.
    conditions: Vec<String>,
}

/// What is predicted for the row.
#[derive(Debug, Clone)]
pub enum Verdict {
    Class {
        label: String,
        confidence: f64,
        /// The number in the source's file, from 1, of the nearest row after projection, whose label it takes.
        source_row: usize,
        distance: f64,
    },
    /// The value, and the root mean square error to expect of it.
    Value { value: f64, error: f64 },
}

/// Where `table` has the row of this number in its file.
pub(crate) fn index_of_row(table: &Table, row: usize) -> Result<usize> {
    let last = table.rows_before + table.numbers.nrows();
    if row <= table.rows_before || row > last {
        let message = format!("there is no row {row}; rows count from 1, and the last is {last}");
        return Err(Error::input(message).at(&table.origin));
    }
    Ok(row - 1 - table.rows_before)
}

pub(crate) fn class_verdict(row: usize, label: &str, confidence: f64) -> String {
    format!("Row {row} is predicted as {label}, with confidence {confidence:.2}.")
}

pub(crate) fn value_verdict(row: usize, value: f64, error: f64) -> String {
    format!(
        "Row {row} is predicted as {}, with an expected error of {}.",
        number_to(value, error / 10.0),
        number(error, 2)
    )
}

impl Rules<'_> {
    /// Explains a row of `table`, taken as a target row. `row` is its number in its file, from 1.
    pub fn explain(&self, table: &Table, row: usize, context: &Context) -> Result<Explanation> {
        let encoded = self.model.encode(table, &[index_of_row(table, row)?], context)?.features;
        if encoded.nrows() == 0 {
            return Err(
                Error::input(format!("row {row} is empty, so it has no prediction")).at(&table.origin)
            );
        }
        let input = self.model.preprocessor().apply(encoded, Domain::Target);
        let strengths = self.antecedents.firing(input.view()).remove_axis(Axis(0));

        let mut by_rule = Matrix::zeros((self.count(), self.outputs()));
        let mut by_term = Matrix::zeros((1 + self.features.len(), self.outputs()));
        for (rule, &strength) in strengths.iter().enumerate() {
            let mut terms = &self.consequent(rule) * strength;
            terms.slice_mut(s![1.., ..]).zip_mut_with(&input.t(), |weight, value| *weight *= value);
            by_rule.row_mut(rule).assign(&terms.sum_axis(Axis(0)));
            by_term += &terms;
        }
        let offset = -&self.map.offset;
        let length = (by_rule.sum_axis(Axis(0)) + &offset).pow2().sum().sqrt();
        if !length.is_finite() {
            return Err(
                Error::input(format!("row {row} holds values too large to compute with")).at(&table.origin)
            );
        }
        let scale = if self.projection.unit && length > 0.0 { 1.0 / length } else { 1.0 };

        let projection = self.map.apply(&self.projection.lift, input.view(), self.projection.unit);
        let outputs = self.projection.outputs(input.view(), Domain::Target);
        let verdict = match &self.projection.nearest {
            Some(source) => {
                let nearest = source.neighbors(projection.view(), 1).of(0)[0];
                let class = source.labels()[nearest.row];
                Verdict::Class {
                    label: self.model.classes()[class].clone(),
                    confidence: outputs[[0, class]],
                    source_row: self.model.schema().source_row(nearest.row),
                    distance: nearest.distance.max(0.0).sqrt(),
                }
            }
            None => Verdict::Value { value: outputs[[0, 0]], error: outputs[[0, 1]] },
        };
        Ok(Explanation {
            row,
            verdict,
            strengths,
            projection: projection.remove_axis(Axis(0)),
            by_rule: by_rule * scale,
            by_feature: &by_term.slice(s![1.., ..]) * scale,
            constant: (&by_term.row(0) + &offset) * scale,
            offset: offset * scale,
            features: self.features.clone(),
            outputs: (0..self.outputs()).map(|output| self.output_name(output)).collect(),
            conditions: (0..self.count()).map(|rule| self.first_conditions(rule)).collect(),
        })
    }

    fn first_conditions(&self, rule: usize) -> String {
        let conditions = self.conditions(rule).into_iter().take(2);
        let claims =
            conditions.map(|condition| self.condition_words(rule, condition)).map(|[claim, _]| claim);
        claims.reduce(|all, claim| format!("{all} AND {claim}")).unwrap_or_else(|| "always".to_owned())
    }
}

impl Explanation {
    pub fn text(&self) -> String {
        let verdict = match &self.verdict {
            Verdict::Class { label, confidence, .. } => class_verdict(self.row, label, *confidence),
            Verdict::Value { value, error } => value_verdict(self.row, *value, *error),
        };
        format!("{verdict}\n\n{}", self.details())
    }

    /// The row's way through the rules.
    pub(crate) fn details(&self) -> String {
        let way = match &self.verdict {
            Verdict::Class { source_row, distance, .. } => format!(
                "The row takes the label of source row {source_row}, the nearest after projection, at distance {}.",
                number(*distance, 3)
            ),
            Verdict::Value { .. } => {
                "The row's value is the mean of the rules', weighted by their strengths.".into()
            }
        };
        let rules = largest(self.strengths.iter().copied(), SHOWN_RULES);
        let strength = |&rule: &usize| {
            [
                format!("Rule {}", rule + 1),
                format!("{:>6}", percent(self.strengths[rule])),
                self.conditions[rule].clone(),
            ]
        };
        let strengths = columns(&rules.iter().map(strength).collect::<Vec<_>>(), 3);

        let features = largest(rows::squared_lengths(self.by_feature.view()), SHOWN_FEATURES);
        let by_rule = parts(&self.by_rule, &rules, |rule| format!("Rule {}", rule + 1), "rules");
        let by_feature =
            parts(&self.by_feature, &features, |feature| self.features[feature].clone(), "features");
        let outputs = self.projection.len();
        let cut =
            format!("The first {SHOWN_OUTPUTS} of {outputs} outputs are shown. The JSON form has them all.");
        let mut sections = vec![
            way,
            format!("Firing strengths\n{strengths}"),
            self.sum("By rule", by_rule, ("offset", &self.offset)),
            self.sum("By feature", by_feature, ("constant", &self.constant)),
        ];
        sections.extend((outputs > SHOWN_OUTPUTS).then_some(cut));
        sections.join("\n\n")
    }

    /// A table of contributions with their total, the projection, at the foot.
    fn sum(&self, title: &str, parts: Vec<(String, Vector)>, (name, rest): (&str, &Vector)) -> String {
        let shown = self.projection.len().min(SHOWN_OUTPUTS);
        let size = self.projection.fold(0.0, |top, value| value.abs().max(top));
        let decimals = (3.0 - size.log10().ceil()).clamp(0.0, 12.0) as usize;
        let line = |name: &str, values: ArrayView1<f64>| -> Vec<String> {
            let figures = values.into_iter().take(shown).map(|value| format!("{value:+.decimals$}"));
            std::iter::once(name.to_owned()).chain(figures).collect()
        };
        let mut lines =
            vec![std::iter::once(title.to_owned()).chain(self.outputs[..shown].iter().cloned()).collect()];
        lines.extend(parts.iter().map(|(name, values)| line(name, values.view())));
        let total =
            if matches!(self.verdict, Verdict::Value { .. }) { "= prediction" } else { "= projection" };
        lines.extend([line(name, rest.view()), line(total, self.projection.view())]);
        columns(&lines, 1)
    }

    pub fn json(&self) -> Value {
        let rule = |(strength, part): (_, ArrayView1<f64>)| json!({ "strength": strength, "contribution": part.to_vec() });
        let feature =
            |(name, part): (_, ArrayView1<f64>)| json!({ "name": name, "contribution": part.to_vec() });
        let mut all = match &self.verdict {
            Verdict::Class { label, confidence, source_row, distance } => json!({
                "row": self.row, "prediction": label, "confidence": confidence, "source_row": source_row, "distance": distance,
            }),
            Verdict::Value { value, error } => {
                json!({ "row": self.row, "prediction": value, "error": error })
            }
        };
        let Value::Object(parts) = json!({
            "projection": self.projection.to_vec(),
            "rules": self.strengths.iter().zip(self.by_rule.outer_iter()).map(rule).collect::<Value>(),
            "offset": self.offset.to_vec(),
            "features": self.features.iter().zip(self.by_feature.outer_iter()).map(feature).collect::<Value>(),
            "constant": self.constant.to_vec(),
        }) else {
            unreachable!("it is written as an object")
        };
        parts.into_iter().for_each(|(name, part)| all[name] = part);
        all
    }
}

/// The `shown` rows of `all` with their names, and the sum of the others.
fn parts(all: &Matrix, shown: &[usize], name: impl Fn(usize) -> String, noun: &str) -> Vec<(String, Vector)> {
    let mut parts: Vec<_> = shown.iter().map(|&index| (name(index), all.row(index).to_owned())).collect();
    if shown.len() < all.nrows() {
        let rest = all.sum_axis(Axis(0)) - all.select(Axis(0), shown).sum_axis(Axis(0));
        parts.push((format!("other {noun} ({})", all.nrows() - shown.len()), rest));
    }
    parts
}
