//! From a table's cells to finite features.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use transom_core::table::Table;
use transom_core::{Error, Result};
use transom_linalg::{Csr, Numbers, rows};

use super::cells::{self, Lookup};
use super::matching::Matching;
use super::schema::{Role, Schema};
use super::survey;

/// Counts of the cells that could not be taken as they were.
#[derive(Debug, Default)]
pub struct Repairs {
    missing: AtomicUsize,
    unknown: AtomicUsize,
    /// The first unknown text, and its column.
    example: Option<String>,
}

impl Repairs {
    pub fn notices(self, origin: &str) -> impl Iterator<Item = String> + '_ {
        let example = self.example.unwrap_or_default();
        let counts = [
            (self.missing, "missing cell", "filled with the source's median or commonest value".to_owned()),
            (
                self.unknown,
                "text cell",
                format!("given no indicator, for values that the source lacks{example}"),
            ),
        ];
        counts.into_iter().filter_map(move |(count, noun, fate)| {
            let count = count.into_inner();
            (count > 0).then(|| format!("{origin}: {} {fate}", cells::counted(count, noun)))
        })
    }
}

/// How a column's cells become features.
enum Rule {
    Number {
        median: f64,
    },
    /// Numbers kept as text: the value of each of the table's levels.
    Parsed {
        values: Vec<f64>,
        median: f64,
    },
    /// The schema's level for each of the table's.
    Levels {
        known: Vec<Option<usize>>,
        usual: usize,
    },
    /// A category whose cells in this table all happen to be numbers.
    NumericLevels {
        known: Box<Lookup>,
        usual: usize,
    },
}

struct Reading {
    column: usize,
    first_feature: usize,
    rule: Rule,
}

/// The way from one table to the schema's features.
pub struct Encoder {
    readings: Vec<Reading>,
    features: usize,
}

impl Encoder {
    pub fn new(schema: &Schema, table: &Table, matching: &Matching) -> Result<Self> {
        let (mut readings, mut features) = (Vec::with_capacity(matching.columns.len()), 0);
        for (field, column) in schema.fields().iter().zip(&matching.columns) {
            let first_feature = features;
            features += field.role.features();
            let Some(column) = *column else { continue };
            let rule = match (&field.role, cells::levels(table, column)) {
                (Role::Label | Role::Unused, _) => continue,
                (&Role::Number(median), None) => Rule::Number { median },
                (&Role::Number(median), Some(levels)) => {
                    let parse = |(level, text): (usize, &String)| {
                        let why = "the source holds numbers there";
                        text.trim().parse().map_err(|_| survey::not_a_number(table, column, level, why))
                    };
                    Rule::Parsed {
                        values: levels.iter().enumerate().map(parse).collect::<Result<_>>()?,
                        median,
                    }
                }
                (&Role::Category { ref levels, usual }, own) => match (Lookup::new(levels), own) {
                    (known, Some(own)) => {
                        Rule::Levels { known: own.iter().map(|level| known.get(level)).collect(), usual }
                    }
                    (known, None) => Rule::NumericLevels { known: Box::new(known), usual },
                },
            };
            readings.push(Reading { column, first_feature, rule });
        }
        Ok(Self { readings, features })
    }

    /// Whether every column of `numbers` is the feature in its place, so that finite cells need no change.
    fn takes_as_is(&self, numbers: &Numbers) -> bool {
        let as_is = |(index, reading): (usize, &Reading)| {
            reading.column == index && matches!(reading.rule, Rule::Number { .. })
        };
        [numbers.ncols(), self.readings.len()] == [self.features; 2]
            && self.readings.iter().enumerate().all(as_is)
    }

    /// As [`Self::encode`], with no copy if the table already is its features.
    pub fn consume(&self, table: Table, rows: &[usize], repairs: &mut Repairs) -> Result<Numbers> {
        let numbers = &table.numbers;
        let unchanged = numbers.nrows() == rows.len() && self.takes_as_is(numbers) && numbers.all_finite();
        if unchanged { Ok(table.numbers) } else { self.encode(&table, rows, repairs) }
    }

    /// As [`Self::encode`], for a run of rows.
    pub fn encode_run(&self, table: &Table, run: Range<usize>, repairs: &mut Repairs) -> Result<Numbers> {
        let copy = self.takes_as_is(&table.numbers).then(|| table.numbers.slice(run.clone()));
        copy.filter(Numbers::all_finite).map_or_else(|| self.encode(table, &Vec::from_iter(run), repairs), Ok)
    }

    /// The features of the listed rows. A sparse table of numbers stays sparse.
    fn encode(&self, table: &Table, rows: &[usize], repairs: &mut Repairs) -> Result<Numbers> {
        repairs.example = repairs.example.take().or_else(|| self.unknown_text(table));
        let repairs = &*repairs;
        let dense = |matrix: transom_linalg::View, row_of: &(dyn Fn(usize) -> usize + Sync)| {
            Numbers::Dense(rows::build((rows.len(), self.features), |index, out| {
                let cells = matrix.row(row_of(index));
                for reading in &self.readings {
                    if let Some((feature, value)) = reading.read(cells[reading.column], repairs) {
                        out[feature] = value;
                    }
                }
            }))
        };
        let plain = self.readings.iter().all(|reading| matches!(reading.rule, Rule::Number { .. }));
        let features = match &table.numbers {
            Numbers::Dense(matrix) => dense(matrix.view(), &|index| rows[index]),
            Numbers::Sparse(matrix) if plain => Numbers::Sparse(self.sparse(matrix, rows, repairs)),
            Numbers::Sparse(matrix) => {
                dense(matrix.select(rows.iter().copied()).to_dense().view(), &|index| index)
            }
        };
        self.refuse_infinity(table, rows, &features)?;
        Ok(features)
    }

    fn unknown_text(&self, table: &Table) -> Option<String> {
        self.readings.iter().find_map(|Reading { column, rule, .. }| {
            let Rule::Levels { known, .. } = rule else { return None };
            let text = &cells::levels(table, *column)?[known.iter().position(Option::is_none)?];
            Some(format!(", such as '{text}' in column {}", cells::title(table, *column)))
        })
    }

    fn sparse(&self, matrix: &Csr, rows: &[usize], repairs: &Repairs) -> Csr {
        let mut of_column = vec![None; matrix.ncols()];
        self.readings.iter().for_each(|reading| of_column[reading.column] = Some(reading));
        let (mut out, mut entries) = (Csr::new(self.features), Vec::new());
        for &row in rows {
            let read = matrix.row(row).filter_map(|(column, cell)| of_column[column]?.read(cell, repairs));
            entries.extend(read.map(|(feature, value)| (feature as u32, value)));
            entries.sort_unstable_by_key(|entry| entry.0);
            out.push_row(entries.drain(..));
        }
        out
    }

    fn refuse_infinity(&self, table: &Table, rows: &[usize], features: &Numbers) -> Result<()> {
        let place = match features {
            Numbers::Dense(matrix) if !features.all_finite() => {
                matrix.indexed_iter().find(|(_, value)| value.is_infinite()).map(|(place, _)| place)
            }
            Numbers::Dense(_) => None,
            Numbers::Sparse(matrix) => (0..matrix.nrows())
                .find_map(|index| Some((index, matrix.row(index).find(|entry| entry.1.is_infinite())?.0))),
        };
        let Some((index, feature)) = place else { return Ok(()) };
        let reading =
            &self.readings[self.readings.partition_point(|reading| reading.first_feature < feature)];
        let (row, title) = (table.rows_before + rows[index] + 1, cells::title(table, reading.column));
        let fault = format!("row {row}, column {title} is infinite; give it a number, or leave it empty");
        Err(Error::input(fault).at(&table.origin))
    }
}

impl Reading {
    /// The feature that a cell sets, and its value.
    #[inline(always)]
    fn read(&self, cell: f64, repairs: &Repairs) -> Option<(usize, f64)> {
        let number = |value: f64, median: f64| {
            if value.is_nan() {
                repairs.missing.fetch_add(1, Relaxed);
            }
            Some((self.first_feature, if value.is_nan() { median } else { value }))
        };
        let level = match &self.rule {
            Rule::Number { median } => return number(cell, *median),
            Rule::Parsed { values, median } => {
                return number(if cell.is_nan() { cell } else { values[cell as usize] }, *median);
            }
            Rule::Levels { usual, .. } | Rule::NumericLevels { usual, .. } if cell.is_nan() => {
                repairs.missing.fetch_add(1, Relaxed);
                Some(*usual)
            }
            Rule::Levels { known, .. } => known[cell as usize],
            Rule::NumericLevels { known, .. } => known.get(&cell.to_string()),
        };
        if level.is_none() {
            repairs.unknown.fetch_add(1, Relaxed);
        }
        level.map(|level| (self.first_feature + level, 1.0))
    }
}
