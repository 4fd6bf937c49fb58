//! What pandas notes about a data frame in its Parquet file.

use serde::Deserialize;
use serde_json::Value;
use transom_core::table::{Column, Declared, Table};

use crate::columns::{append, named};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Frame {
    /// Each is a column's name, or a range of numbers that is stored in no column.
    index_columns: Vec<Value>,
    columns: Vec<Value>,
}

#[derive(Deserialize)]
struct Range {
    name: String,
    start: f64,
    stop: f64,
    step: f64,
}

impl Frame {
    pub fn parse(note: Option<&str>) -> Self {
        note.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// Marks the index as no feature, gives it a column if it is a range with a name, and tells of time zones.
    pub fn restore(&self, table: &mut Table) {
        for column in &mut table.columns {
            if self
                .index_columns
                .iter()
                .any(|index| index.as_str() == column.name.as_deref() && index.is_string())
            {
                column.declared = Declared::Annotation;
            }
        }
        let height = table.numbers.nrows();
        for Range { name, start, stop, step } in
            self.index_columns.iter().filter_map(|index| Range::deserialize(index).ok())
        {
            // Each part of a partitioned frame notes the range of the whole.
            let is_new = table.columns.iter().all(|column| column.name.as_ref() != Some(&name));
            if is_new && ((stop - start) / step).ceil() == height as f64 {
                let cells = (0..height).map(|row| start + step * row as f64).collect();
                append(table, vec![(Column { declared: Declared::Annotation, ..named(&name) }, cells)]);
            }
        }
        for column in &self.columns {
            if let Some(zone) = column["metadata"]["timezone"].as_str().filter(|zone| *zone != "UTC") {
                let name = column["field_name"].as_str().unwrap_or_default();
                table.notices.push(format!(
                    "read column '{name}' in UTC, not in {zone}; for local hours, save it after tz_localize(None)"
                ));
            }
        }
    }
}
