//! From a table's cells to finite features.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use transom_core::table::Table;
use transom_core::{Error, Result};
use transom_linalg::{Csr, Numbers, rows};

use super::cells;
use super::matching::Matching;
use super::meaning::{Meaning, Meanings, unit_factor};
use super::outcomes::Means;
use super::schema::{Role, Schema};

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
    /// Plain numbers, and what stands in for a missing one.
    Number {
        median: f64,
    },
    /// As `Number`, times a factor.
    Scaled {
        median: f64,
        factor: f64,
    },
    Spelled(Box<Meanings>),
}

struct Reading {
    column: usize,
    first_feature: usize,
    rule: Rule,
    /// Set once a missing cell has been read.
    has_gap: AtomicBool,
}

/// The way from one table to the schema's features.
pub struct Encoder {
    readings: Vec<Reading>,
    features: usize,
}

impl Encoder {
    pub fn new(
        schema: &Schema,
        table: &Table,
        matching: &Matching,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut readings, mut features) = (Vec::with_capacity(matching.columns.len()), 0);
        for (field, column) in schema.fields().iter().zip(&matching.columns) {
            let first_feature = features;
            features += field.role.features();
            let Some(column) = column.filter(|_| field.role.is_feature()) else { continue };
            let rule = match (&field.role, cells::levels(table, column)) {
                (&Role::Number(median), None) => {
                    let unit = table.columns.get(column).and_then(|column| column.unit.as_deref());
                    let values = || cells::values(table, column).collect();
                    match unit_factor(field, median, unit, values, (table, column), notices)? {
                        1.0 => Rule::Number { median },
                        factor => Rule::Scaled { median, factor },
                    }
                }
                _ => Rule::Spelled(Box::new(Meanings::new(field, table, column, notices)?)),
            };
            readings.push(Reading { column, first_feature, rule, has_gap: AtomicBool::new(false) });
        }
        Ok(Self { readings, features })
    }

    /// For the source's own `rows`, which must not be encoded by their own labels.
    pub fn cross_fit(&mut self, source: &Table, rows: &[usize], means: &[Means]) {
        for means in means {
            for reading in self.readings.iter_mut().filter(|reading| reading.column == means.column) {
                reading.rule = Rule::Spelled(Box::new(Meanings::cross_fitted(means, source, rows)));
            }
        }
    }

    /// The first feature of each column in which a missing cell has been read so far.
    pub fn gaps(&self) -> Vec<usize> {
        let gapped = self.readings.iter().filter(|reading| reading.has_gap.load(Relaxed));
        gapped.map(|reading| reading.first_feature).collect()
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

    /// The features of the listed rows. A sparse table stays sparse.
    pub fn encode(&self, table: &Table, rows: &[usize], repairs: &mut Repairs) -> Result<Numbers> {
        repairs.example = repairs.example.take().or_else(|| self.unknown_text(table));
        let repairs = &*repairs;
        let features = match &table.numbers {
            Numbers::Dense(matrix) => {
                Numbers::Dense(rows::build((rows.len(), self.features), |index, out| {
                    let (row, cells) = (rows[index], matrix.row(rows[index]));
                    for reading in &self.readings {
                        reading
                            .read(row, cells[reading.column], repairs, |feature, value| out[feature] = value);
                    }
                }))
            }
            Numbers::Sparse(matrix) => Numbers::Sparse(self.sparse(matrix, rows, repairs)),
        };
        self.refuse_infinity(table, rows, &features)?;
        Ok(features)
    }

    fn unknown_text(&self, table: &Table) -> Option<String> {
        self.readings.iter().find_map(|Reading { column, rule, .. }| {
            let Rule::Spelled(meanings) = rule else { return None };
            let text = meanings.example.as_ref()?;
            Some(format!(", such as '{text}' in column {}", cells::title(table, *column)))
        })
    }

    fn sparse(&self, matrix: &Csr, rows: &[usize], repairs: &Repairs) -> Csr {
        // A zero that is not stored is still a value of a text column.
        let (spelled, plain): (Vec<_>, Vec<_>) =
            self.readings.iter().partition(|reading| matches!(reading.rule, Rule::Spelled(_)));
        let mut of_column = vec![None; matrix.ncols()];
        plain.into_iter().for_each(|reading| of_column[reading.column] = Some(reading));
        let (mut out, mut entries, mut cells) =
            (Csr::new(self.features), Vec::new(), vec![0.0; matrix.ncols()]);
        for &row in rows {
            let mut set = |feature: usize, value: f64| entries.push((feature as u32, value));
            for (column, cell) in matrix.row(row) {
                match of_column[column] {
                    Some(reading) => reading.read(row, cell, repairs, &mut set),
                    None => cells[column] = cell,
                }
            }
            spelled.iter().for_each(|reading| {
                reading.read(row, std::mem::take(&mut cells[reading.column]), repairs, &mut set)
            });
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
    /// Hands `set` each feature that the `cell` in this `row` of the table sets, and its value.
    #[inline(always)]
    fn read(&self, row: usize, cell: f64, repairs: &Repairs, mut set: impl FnMut(usize, f64)) {
        let meanings = match self.rule {
            Rule::Number { median } | Rule::Scaled { median, .. } if cell.is_nan() => {
                repairs.missing.fetch_add(1, Relaxed);
                self.has_gap.store(true, Relaxed);
                return set(self.first_feature, median);
            }
            Rule::Number { .. } => return set(self.first_feature, cell),
            Rule::Scaled { factor, .. } => return set(self.first_feature, cell * factor),
            Rule::Spelled(ref meanings) => meanings,
        };
        let code = meanings.codes.as_ref().map_or(cell, |codes| codes[row]);
        let entries = match if code.is_nan() { &Meaning::Missing } else { &meanings.of_cell[code as usize] } {
            Meaning::Known(entries) => entries,
            Meaning::Missing => {
                repairs.missing.fetch_add(usize::from(!meanings.fill.is_empty()), Relaxed);
                self.has_gap.store(true, Relaxed);
                &meanings.fill
            }
            Meaning::Unknown => {
                repairs.unknown.fetch_add(1, Relaxed);
                return;
            }
        };
        entries.iter().for_each(|&(feature, value)| set(self.first_feature + feature, value));
    }
}
