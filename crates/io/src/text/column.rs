//! What is known about one column of a delimited file while it is read.

use std::collections::HashMap;

use transom_core::table::{Column, Labels};

use crate::amount::{self, Amounts, MOST_DOSES, Notation};
use crate::cell::{self, Decimal};
use crate::fault::quoted;
use crate::hint::KnownColumn;

/// Past these many distinct numbers a column holds no labels.
const MOST_SPELLINGS: usize = 1024;
/// The same for numbers with a fraction, in each column and, to spare wide tables the work, in all together.
const MOST_FRACTIONS: std::ops::RangeInclusive<usize> = 16..=256;
const FRACTIONS_IN_ALL: usize = 4096;

/// How the numbers of a column were first spelled, for as long as they are few.
pub struct Spellings {
    /// Sorted by number.
    seen: Vec<(f64, String)>,
    /// One bit for each of 0 to 255 that is in `seen` with no padding, which spares counts and pixels a search.
    seen_bytes: [u64; 4],
    fractions_left: usize,
    too_many: bool,
    /// Two cells are one float but may be two codes, as `1.1` and `1.10` are.
    pub may_be_codes: bool,
}

impl Spellings {
    /// For a column of a table that has `width` of them.
    fn new(width: usize) -> Self {
        let fractions_left = (FRACTIONS_IN_ALL / width).clamp(*MOST_FRACTIONS.start(), *MOST_FRACTIONS.end());
        Self { seen: Vec::new(), seen_bytes: [0; 4], fractions_left, too_many: false, may_be_codes: false }
    }

    #[inline]
    pub fn lacks(&self, value: f64, cell: &[u8]) -> bool {
        if self.too_many {
            return false;
        }
        let (byte, is_padded) = (value as u8, matches!(cell, [b'0', b'0'..=b'9', ..]));
        if f64::from(byte) == value
            && !is_padded
            && self.seen_bytes[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
        {
            return false;
        }
        self.position(value).map_or(true, |at| {
            let known = self.seen[at].1.as_bytes();
            known != cell && Labels::padding(known) != Labels::padding(cell)
        })
    }

    fn position(&self, value: f64) -> Result<usize, usize> {
        self.seen.binary_search_by(|(known, _)| known.total_cmp(&(value + 0.0)))
    }

    pub fn record(&mut self, value: f64, cell: &[u8]) {
        if !self.lacks(value, cell) {
            return;
        }
        self.may_be_codes |= self.position(value).is_ok() || cell::is_too_long(value, cell);
        let Err(at) = self.position(value) else { return };
        self.seen.insert(at, (value + 0.0, String::from_utf8_lossy(cell).into_owned()));
        let byte = value as u8;
        let is_bare_byte = f64::from(byte) == value && Labels::padding(cell) == (0, 0);
        self.seen_bytes[usize::from(byte / 64)] |= u64::from(is_bare_byte) << (byte % 64);
        match self.fractions_left.checked_sub(usize::from(value.fract() != 0.0)) {
            Some(left) if self.seen.len() <= MOST_SPELLINGS => self.fractions_left = left,
            _ => {
                (self.too_many, self.seen, self.may_be_codes) =
                    (true, Vec::new(), cell::is_too_long(value, cell))
            }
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

    /// Whether numbers would lose what tells the levels apart.
    fn are_codes(&self, values: &[f64]) -> bool {
        let cells = || self.levels.iter().map(|level| level.text.as_bytes()).zip(values);
        let mut paddings = HashMap::new();
        let has_twin = |(cell, value): (&[u8], &f64)| {
            !value.is_nan()
                && *paddings.entry(value.to_bits()).or_insert(Labels::padding(cell)) != Labels::padding(cell)
        };
        cells().any(|(cell, &value)| cell::is_too_long(value, cell)) || cells().any(has_twin)
    }

    /// The first cell that is no number, in a column that looks meant as numbers.
    fn stray(&self, decimal: Decimal, expects_numbers: bool) -> Option<&Level> {
        let filled = || self.levels.iter().filter(|level| !cell::is_missing_number(level.text.as_bytes()));
        let others = || filled().filter(|level| decimal.parse(level.text.as_bytes()).is_none());
        let is_amount = |text: &str| {
            let has_unit = self.levels.len() > MOST_DOSES && amount::parse(text, decimal).is_some();
            has_unit && text.contains(' ') || cell::resembles_number(text.as_bytes())
        };
        let words = || others().filter(|level| !is_amount(&level.text));
        let cells: usize = filled().map(|level| level.count).sum();
        let word_cells: usize = words().map(|level| level.count).sum();
        // As in `2`, `4`, `more`.
        let is_categories = self.levels.len() <= MOST_DOSES && word_cells >= 3.max(cells / 10);
        words()
            .next()
            .or(others().next())
            .filter(|_| expects_numbers || 2 * word_cells <= cells && !is_categories)
    }
}

pub struct ColumnState {
    name: Option<String>,
    /// Whether the source's column is text, if there is one.
    pub expects_text: Option<bool>,
    /// Every cell's spelling is wanted, since the column is copied to the output.
    is_kept: bool,
    /// As [`KnownColumn::words`].
    words: Vec<String>,
    notation: Notation,
    pub spellings: Spellings,
    /// Set once a cell was not a plain number.
    pub levels: Option<Levels>,
}

impl ColumnState {
    pub fn new(
        name: Option<String>,
        known: Option<&KnownColumn>,
        is_kept: bool,
        notation: Notation,
        width: usize,
    ) -> Self {
        let (expects_text, words) =
            (known.map(|known| known.text), known.map_or(Vec::new(), |known| known.words.clone()));
        let levels = (is_kept || expects_text == Some(true)).then(Levels::default);
        Self { name, expects_text, is_kept, words, notation, spellings: Spellings::new(width), levels }
    }

    /// A marker such as `NA` is a value where the source has it as one, and in a column that is only copied.
    pub fn is_missing(&self, text: &[u8]) -> bool {
        let is_copied = self.is_kept && self.expects_text.is_none() && !text.is_empty();
        cell::is_missing(text) && !is_copied && !self.words.iter().any(|word| word.as_bytes() == text)
    }

    /// Describes the cells gathered so far, and forgets their levels. `position` counts from 0.
    pub fn finish(&mut self, position: usize, mut values: ndarray::ArrayViewMut1<f64>) -> Column {
        let mut column = Column { name: self.name.clone(), ..Column::default() };
        let Some(levels) = self.levels.as_mut().map(std::mem::take) else {
            return Column { spellings: self.spellings.seen.clone(), ..column };
        };
        let Some(Amounts { values: mut meanings, unit }) = self.amounts(&levels) else {
            let stray = levels.stray(self.notation.decimal, self.expects_text == Some(false));
            column.fault =
                stray.filter(|_| self.expects_text != Some(true)).map(|level| self.fault(position, level));
            column.levels = Some(levels.levels.into_iter().map(|level| level.text).collect());
            return column;
        };
        let is_few = self.is_kept || meanings.len() <= MOST_SPELLINGS;
        let are_codes = (is_few || meanings.iter().all(|value| value.is_nan() || value.fract() == 0.0))
            && levels.are_codes(&meanings);
        let filled = meanings.iter_mut().zip(levels.levels).filter(|(value, _)| !value.is_nan());
        if are_codes {
            let code = |(code, (value, level)): (usize, (&mut f64, Level))| {
                *value = code as f64;
                level.text
            };
            column.levels = Some(filled.enumerate().map(code).collect());
        } else {
            column.unit = unit;
            // In reverse, so that a search from the end finds the first spelling.
            column.spellings =
                filled.rev().filter(|_| is_few).map(|(value, level)| (*value, level.text)).collect();
        }
        values.mapv_inplace(|code| if code.is_nan() { code } else { meanings[code as usize] });
        column
    }

    /// What the levels amount to, if the column holds numbers.
    fn amounts(&mut self, levels: &Levels) -> Option<Amounts> {
        let texts: Vec<&str> = levels.levels.iter().map(|level| level.text.as_str()).collect();
        let expects_numbers = self.expects_text == Some(false);
        let (amounts, decimal) =
            self.notation.read(&texts, expects_numbers).filter(|_| self.expects_text != Some(true))?;
        // Cells whose spelling is lost were read with the file's decimal sign, and cannot be read again.
        if decimal != self.notation.decimal {
            (!self.spellings.too_many).then_some(())?;
            self.notation = Notation { decimal, is_certain: true };
        }
        (expects_numbers || texts.is_empty() || amounts.values.iter().any(|value| !value.is_nan()))
            .then_some(amounts)
    }

    fn fault(&self, position: usize, stray: &Level) -> String {
        let column = match self.name.as_deref() {
            None | Some("") => (position + 1).to_string(),
            Some(name) => format!("'{name}'"),
        };
        let remedy = match amount::parse(&stray.text, self.notation.decimal) {
            Some((_, "")) if !self.notation.is_certain => {
                "its sign may be decimal or may separate thousands, so add :decimal=point or :decimal=comma to the file's name"
            }
            None if !cell::resembles_number(stray.text.as_bytes()) => {
                "correct the cell, or leave it empty if the value is missing"
            }
            _ => "write all numbers of a column alike, with one decimal sign and one unit or none",
        };
        let (line, cell) = (stray.first_line, quoted(stray.text.as_bytes()));
        format!("line {line}, column {column}: {cell} is not a number; {remedy}")
    }
}
