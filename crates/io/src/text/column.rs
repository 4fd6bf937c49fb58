//! What is known about one column of a delimited file while it is read.

use std::collections::HashMap;

use transom_core::table::Column;

use super::cell::{self, Decimal};
use crate::fault::quoted;

/// Past these many distinct numbers, or numbers with a fraction, a column holds no labels.
const MOST_SPELLINGS: usize = 1024;
const MOST_FRACTIONS: usize = 16;
/// A column such as `2`, `4`, `more` holds categories if it has at most this many distinct cells.
const MOST_MIXED_LEVELS: usize = 12;

/// How the numbers of a column were first spelled, for as long as they are few.
#[derive(Default)]
pub struct Spellings {
    /// Sorted by number.
    seen: Vec<(f64, String)>,
    /// One bit for each of 0 to 255 that is in `seen`, which spares counts and pixels a search.
    seen_bytes: [u64; 4],
    fractions: usize,
    too_many: bool,
}

impl Spellings {
    #[inline]
    pub fn lacks(&self, value: f64) -> bool {
        if self.too_many {
            return false;
        }
        match value as u8 {
            byte if f64::from(byte) == value => {
                self.seen_bytes[usize::from(byte / 64)] >> (byte % 64) & 1 == 0
            }
            _ => self.position(value).is_err(),
        }
    }

    fn position(&self, value: f64) -> Result<usize, usize> {
        self.seen.binary_search_by(|(known, _)| known.total_cmp(&(value + 0.0)))
    }

    pub fn record(&mut self, value: f64, cell: &[u8]) {
        if !self.lacks(value) {
            return;
        }
        let (Ok(at) | Err(at)) = self.position(value);
        self.seen.insert(at, (value + 0.0, String::from_utf8_lossy(cell).into_owned()));
        let byte = value as u8;
        self.seen_bytes[usize::from(byte / 64)] |= u64::from(f64::from(byte) == value) << (byte % 64);
        self.fractions += usize::from(value.fract() != 0.0);
        if self.seen.len() > MOST_SPELLINGS || self.fractions > MOST_FRACTIONS {
            *self = Self { too_many: true, ..Self::default() };
        }
    }

    pub fn spell(&self, value: f64, decimal: Decimal) -> String {
        match (self.position(value), decimal) {
            (Ok(at), _) => self.seen[at].1.clone(),
            (Err(_), Decimal::Point) => value.to_string(),
            (Err(_), Decimal::Comma) => value.to_string().replace('.', ","),
        }
    }
}

struct Level {
    text: String,
    count: usize,
    first_line: usize,
}

/// The distinct cells of a text column.
#[derive(Default)]
pub struct Levels {
    levels: Vec<Level>,
    codes: HashMap<String, usize>,
}

impl Levels {
    pub fn code(&mut self, text: &str, line: usize) -> f64 {
        let code = self.codes.get(text).copied().unwrap_or_else(|| {
            self.codes.insert(text.into(), self.levels.len());
            self.levels.push(Level { text: text.into(), count: 0, first_line: line });
            self.levels.len() - 1
        });
        self.levels[code].count += 1;
        code as f64
    }

    /// The line of the cell with this code, if it is the only `Total` of its column.
    pub fn lone_total(&self, code: f64) -> Option<usize> {
        let level = self.levels.get(code as usize).filter(|_| !code.is_nan())?;
        (level.count == 1 && cell::is_total(&level.text)).then_some(level.first_line)
    }

    /// Each level's number, if the only words are ones like `none` and `-`.
    fn as_numbers(&self, decimal: Decimal) -> Option<Vec<f64>> {
        let number = |text: &[u8]| decimal.parse(text).or(cell::is_missing_number(text).then_some(f64::NAN));
        self.levels.iter().map(|level| number(level.text.as_bytes())).collect()
    }

    /// The first cell that is no number, in a column that looks meant as numbers.
    fn stray(&self, decimal: Decimal, expects_numbers: bool) -> Option<&Level> {
        let filled = || self.levels.iter().filter(|level| !cell::is_missing_number(level.text.as_bytes()));
        let others = || filled().filter(|level| decimal.parse(level.text.as_bytes()).is_none());
        // A few doses such as `5 mg` and `10 mg` are categories; many values with one unit are measurements.
        let unit = cell::unit(&others().next()?.text).filter(|_| self.levels.len() > MOST_MIXED_LEVELS);
        let is_amount = |text: &str| {
            cell::resembles_number(text.as_bytes()) || unit.is_some() && cell::unit(text) == unit
        };
        let words = || others().filter(|level| !is_amount(&level.text));
        let cells: usize = filled().map(|level| level.count).sum();
        let word_cells: usize = words().map(|level| level.count).sum();
        let is_categories = self.levels.len() <= MOST_MIXED_LEVELS && word_cells >= 3.max(cells / 10);
        others().next().filter(|_| expects_numbers || 2 * word_cells <= cells && !is_categories)
    }
}

#[derive(Default)]
pub struct ColumnState {
    pub name: Option<String>,
    /// Whether the source's column is text, if there is one.
    pub expects_text: Option<bool>,
    pub spellings: Spellings,
    /// Set once a cell was not a number.
    pub levels: Option<Levels>,
}

impl ColumnState {
    /// Describes the cells gathered so far, and forgets their levels. `position` counts from 0.
    pub fn finish(
        &mut self,
        position: usize,
        mut values: ndarray::ArrayViewMut1<f64>,
        decimal: Decimal,
    ) -> Column {
        let mut column = Column { name: self.name.clone(), ..Column::default() };
        let levels = self.levels.take();
        if self.expects_text == Some(true) {
            self.levels = Some(Levels::default());
        }
        if let Some(levels) = levels {
            let is_numeric = |numbers: &Vec<f64>| match self.expects_text {
                Some(text) => !text,
                None => numbers.iter().any(|number| !number.is_nan()),
            };
            let Some(numbers) = levels.as_numbers(decimal).filter(is_numeric) else {
                let stray = levels.stray(decimal, self.expects_text == Some(false));
                column.fault = stray
                    .filter(|_| self.expects_text != Some(true))
                    .map(|level| self.fault(position, level));
                column.levels = Some(levels.levels.into_iter().map(|level| level.text).collect());
                return column;
            };
            values.mapv_inplace(|code| if code.is_nan() { code } else { numbers[code as usize] });
            for (level, &number) in levels.levels.iter().zip(&numbers).filter(|(_, number)| !number.is_nan())
            {
                self.spellings.record(number, level.text.as_bytes());
            }
        }
        column.spellings = self.spellings.seen.clone();
        column
    }

    fn fault(&self, position: usize, stray: &Level) -> String {
        let column = match self.name.as_deref() {
            None | Some("") => (position + 1).to_string(),
            Some(name) => format!("'{name}'"),
        };
        let remedy = if cell::resembles_number(stray.text.as_bytes()) || cell::unit(&stray.text).is_some() {
            "write plain numbers, with one kind of decimal sign and no thousands separators, units or symbols"
        } else {
            "correct the cell, or leave it empty if the value is missing"
        };
        let (line, cell) = (stray.first_line, quoted(stray.text.as_bytes()));
        format!("line {line}, column {column}: {cell} is not a number; {remedy}")
    }
}
