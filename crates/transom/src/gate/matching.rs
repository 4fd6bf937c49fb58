//! Finding the source's columns in another table.

use std::collections::{HashMap, VecDeque};

use transom_core::table::{Declared, Labels, Table};
use transom_core::{Error, Result, Samples, Task};

use super::schema::{Field, Role, Schema};
use super::{bases, cells, empty, label, survey};

/// Where a table keeps each column of the schema.
#[derive(Debug, Clone)]
pub struct Matching {
    /// One for each field. A feature is `None` only past the end of an open-ended table, where it is zero.
    pub columns: Vec<Option<usize>>,
    /// The column that holds labels.
    label: Option<usize>,
}

impl Schema {
    /// The rows of a table, from 0, in which every feature is missing.
    pub fn empty_rows(&self, table: &Table) -> Result<Vec<usize>> {
        Ok(Matching::new(self, table, &[], &mut Vec::new())?.empty_rows(self, table))
    }

    /// The labels in a table of new rows, if it has a place for them.
    pub fn labels_in(&self, table: &Table) -> Result<Option<Labels>> {
        Ok(Matching::new(self, table, &[], &mut Vec::new())?.labels(self, table))
    }
}

impl Matching {
    /// For the table that the schema was made from.
    pub fn of_source(schema: &Schema, source: &Table) -> Self {
        Self::in_order(schema, 0..source.numbers.ncols(), |_| true)
    }

    /// By name if both sides have names, and otherwise by position. Columns in `ignored` go unmentioned.
    pub fn new(
        schema: &Schema,
        table: &Table,
        ignored: &[String],
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        cells::require_samples(table, schema.samples())?;
        let mut notice = |text: String| notices.push(format!("{}: {text}", table.origin));
        let matching = if schema.has_names() && cells::has_header(table) {
            Self::by_name(schema, table, ignored, &mut notice)
        } else if table.open_ended {
            Self::by_index(schema, table, &mut notice)
        } else {
            Self::by_position(schema, table, ignored, &mut notice)
        };
        matching.map_err(|error| error.at(&table.origin))
    }

    /// The table's labels, if it has a place for them.
    pub fn labels(&self, schema: &Schema, table: &Table) -> Option<Labels> {
        // Labels beside named columns come from a file that the user has given for them.
        let column = self.label.filter(|_| table.labels.is_none() || table.columns.is_empty());
        let labels = column.map(|column| cells::labels(table, column)).or_else(|| table.labels.clone())?;
        Some(if schema.task() == Task::Values { cells::amounts(&labels, table, column) } else { labels })
    }

    pub fn empty_rows(&self, schema: &Schema, table: &Table) -> Vec<usize> {
        empty::empty_rows(table, schema.fields(), self.columns.iter().copied())
    }

    /// Deals `columns` to the fields that are `present`.
    fn in_order(
        schema: &Schema,
        columns: impl IntoIterator<Item = usize>,
        present: impl Fn(&Role) -> bool,
    ) -> Self {
        let mut columns = columns.into_iter();
        let deal = |field: &Field| if present(&field.role) { columns.next() } else { None };
        Self::with_label(schema, schema.fields().iter().map(deal).collect())
    }

    fn with_label(schema: &Schema, columns: Vec<Option<usize>>) -> Self {
        let label = schema.fields().iter().position(|field| matches!(field.role, Role::Label));
        Self { label: label.and_then(|field| columns[field]), columns }
    }

    fn by_name(
        schema: &Schema,
        table: &Table,
        ignored: &[String],
        notice: &mut dyn FnMut(String),
    ) -> Result<Self> {
        if cells::names(table).eq(schema.fields().iter().filter_map(|field| field.name.as_deref())) {
            return Ok(Self::of_source(schema, table));
        }
        let (mut columns, mut spare) =
            (vec![None; schema.fields().len()], (0..table.columns.len()).collect());
        for key in [str::to_owned, Labels::loose_key] {
            spare = deal_by_name(schema, table, &mut columns, spare, key);
        }
        let mut matching = Self::with_label(schema, columns);
        spare.retain(|&column| !is_ignored(table, column, ignored));
        let titles =
            |columns: &[usize]| cells::list(columns.iter().map(|&column| cells::title(table, column)));
        let lacking = (schema.fields().iter().zip(&matching.columns))
            .filter(|(field, column)| field.role.features() > 0 && column.is_none())
            .map(|(field, _)| format!("'{}'", field.name.as_deref().unwrap_or_default()));
        let lacking = cells::list(lacking);
        if !lacking.is_empty() {
            let others = if spare.is_empty() {
                String::new()
            } else {
                format!(" (it has {} instead)", titles(&spare))
            };
            let remedy = "add it, or leave it out of the fit with --ignore";
            return Err(Error::input(format!("it lacks the source's column {lacking}{others}; {remedy}")));
        }
        if matching.label.is_none() && table.labels.is_none() {
            let usual = spare.iter().position(|&column| label::has_usual_name(table, column));
            matching.label = usual.filter(|_| schema.label_name().is_none()).map(|index| spare.remove(index));
        }
        if !spare.is_empty() {
            notice(format!("left out, since the source lacks it: column {}", titles(&spare)));
        }
        Ok(matching)
    }

    /// For svmlight, whose last features may never occur.
    fn by_index(schema: &Schema, table: &Table, notice: &mut dyn FnMut(String)) -> Result<Self> {
        let width = table.numbers.ncols();
        let features = schema.fields().iter().filter(|field| field.role.is_feature()).count();
        if schema.open_ended {
            let shift = bases::shift_of_new(schema, table);
            bases::notice(shift).into_iter().for_each(&mut *notice);
            if width.saturating_add_signed(-shift) > schema.fields().len() {
                notice(format!(
                    "left out indices past {}, which the model never saw",
                    schema.fields().len() - 1
                ));
            }
            let own = |field: usize| field.checked_add_signed(shift).filter(|&column| column < width);
            return Ok(Self::with_label(schema, (0..schema.fields().len()).map(own).collect()));
        }
        let first = usize::from(!bases::uses_first_column(table));
        if width > first + features {
            return Err(Error::input(format!(
                "it has {} features, but the source has {features}",
                width - first
            )));
        }
        if first == 1 && width <= features {
            return Err(Error::input(format!(
                "neither index 0 nor index {features} occurs, so it is unclear whether the indices count from 0 \
                 or from 1; give the source as svmlight too, or add the pair {features}:0 if they count from 1"
            )));
        }
        Ok(Self::in_order(schema, first..width, |role| role.features() > 0))
    }

    fn by_position(
        schema: &Schema,
        table: &Table,
        ignored: &[String],
        notice: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let (mut columns, mut label): (Vec<usize>, _) = ((0..table.numbers.ncols()).collect(), None);
        let count =
            |present: fn(&Role) -> bool| schema.fields().iter().filter(|field| present(&field.role)).count();
        let is_feature: fn(&Role) -> bool = |role| role.features() > 0;
        let is_not_label: fn(&Role) -> bool = |role| !matches!(role, Role::Label);
        let (all, features) = (schema.fields().len(), count(is_feature));
        if cells::has_header(table) {
            // Only this side has names, and they tell what is no feature.
            label = columns.iter().copied().find(|&column| label::has_usual_name(table, column));
            columns.retain(|&column| Some(column) != label && !is_ignored(table, column, ignored));
            let are_numbers = count(|role| matches!(role, Role::Number(_))) == features;
            let names_rows = |column| {
                let names = cells::levels(table, column)
                    .filter(|names| transom_io::numbers_in(names, true).is_none());
                are_numbers
                    && column == 0
                    && all == features
                    && names.is_some_and(|names| names.len() == table.numbers.nrows())
            };
            if columns.len() > features && (survey::is_index(table, columns[0]) || names_rows(columns[0])) {
                notice(format!(
                    "left out as an index or id: column {}",
                    cells::title(table, columns.remove(0))
                ));
            }
        }
        if schema.has_names() != cells::has_header(table) && !table.columns.is_empty() {
            notice("only one side has column names, so columns are matched by position".to_owned());
        }
        let width = columns.len();
        let present = match width {
            _ if width == features => is_feature,
            _ if width == all && !schema.open_ended => |_: &Role| true,
            _ if width == count(is_not_label) && !schema.has_names() && !schema.open_ended => is_not_label,
            _ => {
                let whole = if all > features && !schema.open_ended {
                    format!(" in {all} columns")
                } else {
                    String::new()
                };
                let remedy = match schema.samples() {
                    Samples::Windows { .. } if !table.columns.is_empty() => {
                        "; the source was cut into windows, so add :window=N here, or :as=table there if its rows are samples"
                    }
                    _ => "",
                };
                return Err(Error::input(format!(
                    "it has {}, but the source has {}{whole}{remedy}",
                    cells::counted(width, "column"),
                    cells::counted(features, "feature")
                )));
            }
        };
        // Row numbers in front make up for missing labels in the count of columns, and would shift them all.
        let first_is_used = schema.fields().first().is_some_and(|field| !matches!(field.role, Role::Unused));
        if width > features && first_is_used && survey::is_index(table, columns[0]) {
            return Err(Error::input(
                "its first column numbers the rows, and the source's does not; remove it",
            ));
        }
        let matching = Self::in_order(schema, columns, present);
        Ok(Self { label: label.or(matching.label), ..matching })
    }
}

/// Gives each field that has no column yet a `spare` one whose name has the same key, and returns the rest.
/// Columns that share a name are matched in their order.
fn deal_by_name(
    schema: &Schema,
    table: &Table,
    columns: &mut [Option<usize>],
    spare: Vec<usize>,
    key: fn(&str) -> String,
) -> Vec<usize> {
    let mut by_key: HashMap<Option<String>, VecDeque<usize>> = HashMap::new();
    for column in spare {
        by_key.entry(cells::name(table, column).map(key)).or_default().push_back(column);
    }
    for (field, column) in schema.fields().iter().zip(columns).filter(|(_, column)| column.is_none()) {
        *column = by_key.get_mut(&field.name.as_deref().map(key)).and_then(VecDeque::pop_front);
    }
    let mut spare: Vec<usize> = by_key.into_values().flatten().collect();
    spare.sort_unstable();
    spare
}

fn is_ignored(table: &Table, column: usize, ignored: &[String]) -> bool {
    let name = cells::name(table, column).map(Labels::loose_key);
    let is_annotation =
        table.columns[column].declared == Declared::Annotation && !label::has_usual_name(table, column);
    is_annotation || ignored.iter().any(|own| name == Some(Labels::loose_key(own)))
}
