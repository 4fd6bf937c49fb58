//! Which features pushed one row to its answer, and how far.

use serde_json::{Value, json};
use transom::{Context, Model, Result, Table};
use transom_explain::{Answer, Cell, Contribution, Shapley};

use crate::layout::{amount, columns, number_to, wrapped};
use crate::rules::{Explanation, Rules, class_verdict, index_of_row, value_verdict};

const SHOWN_FEATURES: usize = 10;
/// The most characters of a cell that are shown.
const CELL_WIDTH: usize = 30;
/// The length of the longest bar, in characters.
const BAR: f64 = 20.0;

/// One prediction of any model, split among the row's features.
pub struct Attribution<'a> {
    model: &'a Model,
    /// The row's number in its file, from 1.
    row: usize,
    pub shapley: Shapley,
    /// For a `fimr` model, the row's way through its own rules.
    pub through_rules: Option<Explanation>,
}

impl<'a> Attribution<'a> {
    /// Explains a row of `table` against the rows of `reference`, which is usually `table` too. `row` counts from 1.
    pub fn of(
        model: &'a Model,
        table: &Table,
        row: usize,
        reference: &Table,
        context: &Context,
    ) -> Result<Self> {
        let shapley = Shapley::of(model, table, index_of_row(table, row)?, reference, context)?;
        let through_rules =
            Rules::of(model).ok().map(|rules| rules.explain(table, row, context)).transpose()?;
        Ok(Self { model, row, shapley, through_rules })
    }

    pub fn text(&self) -> String {
        let Shapley { answer, output, error, reference, reference_rows, contributions } = &self.shapley;
        let (verdict, measure, scale, unit) = match *answer {
            Answer::Class(class) => {
                let label = &self.model.classes()[class];
                (class_verdict(self.row, label, *output), format!("chance of {label}"), 100.0, "%")
            }
            Answer::Value(value) => {
                let name = self.model.schema().label_name().unwrap_or("value");
                (value_verdict(self.row, value, error.unwrap_or(0.0)), name.to_owned(), 1.0, "")
            }
        };
        let largest = contributions.first().map_or(0.0, |own| own.amount.abs());
        let size = if largest > 0.0 { largest } else { output.abs().max(1e-3) };
        let decimals = if unit == "%" { 1 } else { (3.0 - size.log10().ceil()).clamp(0.0, 12.0) as usize };
        let level =
            |name: String, value: f64| ([name, format!("{:.decimals$}{unit}", scale * value)], String::new());
        let push = |name: String, amount: f64| {
            let bar = if amount < 0.0 { "-" } else { "+" }
                .repeat((BAR * amount.abs() / size).round().min(BAR) as usize);
            ([name, format!("{:+.decimals$}{unit}", scale * amount)], bar)
        };

        let moved = contributions.iter().take_while(|own| own.amount != 0.0).count();
        let (shown, rest) = contributions.split_at(moved.min(SHOWN_FEATURES));
        let start = if reference_rows.is_some() { "on average" } else { "for a typical row" };
        let mut lines = vec![level(format!("{measure} {start}"), *reference)];
        lines.extend(shown.iter().map(|own| push(format!("  {}", feature_words(own)), own.amount)));
        lines.extend((!rest.is_empty()).then(|| {
            push(format!("  other features ({})", rest.len()), rest.iter().map(|own| own.amount).sum())
        }));
        lines.push(level(format!("{measure} for this row"), *output));
        let (cells, bars): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        let table = columns(&cells, 1);
        let table =
            table.split('\n').zip(bars).map(|(line, bar)| format!("{line}  {bar}").trim_end().to_owned());

        let against = match reference_rows {
            Some(count) => format!("those of {count} reference rows"),
            None => "the source's medians and commonest values, since there are too few rows to compare with"
                .into(),
        };
        let noise = scale * contributions.iter().map(|own| own.error).fold(0.0, f64::max);
        let note = format!(
            "Each line is how far the prediction moves when that value takes the place of {against}. The lines add up. They \
             are estimates, with standard errors of up to {}{unit}.",
            number_to(noise, 0.1_f64.powi(decimals as i32))
        );
        let mut parts = vec![verdict, Vec::from_iter(table).join("\n"), wrapped(&note, "")];
        parts.extend(self.through_rules.as_ref().map(Explanation::details));
        parts.join("\n\n")
    }

    pub fn json(&self) -> Value {
        let Shapley { answer, output, error, reference, reference_rows, contributions } = &self.shapley;
        let mut all =
            self.through_rules.as_ref().map_or_else(|| json!({ "row": self.row }), Explanation::json);
        let (prediction, (name, figure)) = match *answer {
            Answer::Class(class) => (json!(self.model.classes()[class]), ("confidence", Some(*output))),
            Answer::Value(value) => (json!(value), ("error", *error)),
        };
        let contribution = |own: &Contribution| {
            let value = match &own.cell {
                Cell::Number(number, _) => json!(number),
                Cell::Text(text) => json!(text),
                Cell::Missing | Cell::Many => Value::Null,
            };
            json!({ "name": own.name, "value": value, "contribution": own.amount, "standard_error": own.error })
        };
        all["prediction"] = prediction;
        all[name] = json!(figure);
        all["reference"] = json!(reference);
        all["reference_rows"] = json!(reference_rows);
        all["contributions"] = contributions.iter().map(contribution).collect();
        all
    }
}

fn feature_words(Contribution { name, cell, .. }: &Contribution) -> String {
    let words = match cell {
        Cell::Number(value, unit) => format!("{name} = {}", amount(*value, unit.as_deref())),
        Cell::Text(text) if text.chars().count() > CELL_WIDTH => {
            format!("{name} = {}…", String::from_iter(text.chars().take(CELL_WIDTH)))
        }
        Cell::Text(text) => format!("{name} = {text}"),
        Cell::Missing => format!("{name} is missing"),
        Cell::Many => name.clone(),
    };
    words.replace('\n', " ")
}
