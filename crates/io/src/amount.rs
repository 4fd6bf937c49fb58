//! Numbers as they are formatted for reading: `12.5%`, `$1,234.50`, `1.970`, `(3)` or `5 kg`.

use crate::cell::{self, Decimal};

/// A few doses such as `5 mg` and `10 mg` are categories; more values with one unit are measurements.
pub const MOST_DOSES: usize = 12;
const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪￥";
const CURRENCY_CODES: [&str; 32] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "RMB", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN",
    "CZK", "HUF", "BRL", "MXN", "ZAR", "KRW", "HKD", "SGD", "AED", "kr", "kr.", "Rs", "Rs.", "Fr.", "Rp",
    "zł", "Kč",
];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const SEPARATORS: [char; 7] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
const UNIT_CHARACTERS: usize = 8;

/// How a file writes its numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Notation {
    pub decimal: Decimal,
    /// Whether the file shows this to be its decimal sign, so that the other sign separates thousands.
    pub is_certain: bool,
}

/// The values of a column's distinct cells.
#[derive(Debug, Clone, PartialEq)]
pub struct Amounts {
    /// NaN for a cell such as `NA` or `-`. A percentage is a fraction, as in a spreadsheet.
    pub values: Vec<f64>,
    pub unit: Option<String>,
}

/// A cell taken apart.
struct Amount<'a> {
    is_negative: bool,
    /// With its separators.
    digits: &'a str,
    unit: &'a str,
}

fn is_currency(unit: &str) -> bool {
    CURRENCY_CODES.contains(&unit)
        || unit.chars().count() <= 3
            && unit.contains(|c| CURRENCY_SIGNS.contains(c))
            && !unit.contains(|c: char| c.is_ascii_digit())
}

impl<'a> Amount<'a> {
    fn split(cell: &'a str) -> Option<Self> {
        let is_sign = |c: char| c.is_whitespace() || MINUS_SIGNS.contains(&c) || "+()".contains(c);
        // The point in `Rs. 5` starts no number.
        let word = cell.find(char::is_whitespace).filter(|&end| is_currency(&cell[..end])).unwrap_or(0);
        let Some(start) = cell[word..].find(|c: char| c.is_ascii_digit() || c == '.' || c == ',') else {
            // The accounting format writes zero as `$ -`.
            let unit = cell.trim_matches(is_sign);
            return (is_currency(unit) && cell.contains('-')).then_some(Self {
                is_negative: false,
                digits: "0",
                unit,
            });
        };
        let (before, rest) = cell.split_at(word + start);
        let length =
            rest.find(|c: char| !c.is_ascii_digit() && !SEPARATORS.contains(&c)).unwrap_or(rest.len());
        let (digits, after) = (rest[..length].trim_end(), &rest[length..]);
        let unit = match (before.trim_matches(is_sign), after.trim_matches(is_sign)) {
            ("", "") => "",
            (unit, "") | ("", unit) if is_currency(unit) => unit,
            ("", unit) if unit.starts_with(|c: char| c.is_alphabetic() || "%‰°".contains(c)) => unit,
            _ => return None,
        };
        let in_brackets = before.contains('(');
        let is_negative = in_brackets || before.contains(MINUS_SIGNS) || after.ends_with('-');
        // `5+` is a range and `3)` an item of a list.
        let is_amount = in_brackets == after.contains(')') && !after.contains('+');
        (is_amount && unit.chars().count() <= UNIT_CHARACTERS).then_some(Self { is_negative, digits, unit })
    }

    fn value(&self, decimal: Decimal) -> Option<f64> {
        let (whole, fraction) =
            self.digits.split_once(char::from(decimal.sign())).unwrap_or((self.digits, ""));
        let groups: Vec<&str> = whole.split(SEPARATORS).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // India groups by twos above the thousands.
            let is_group = |group: &&str| group.len() == 3 || group.len() == 2 && whole.contains(',');
            let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
            (starts_well && middle.iter().all(is_group) && last.len() == 3).then_some(())?;
        }
        let (sign, exponent) =
            (if self.is_negative { "-" } else { "" }, if self.unit == "%" { -2 } else { 0 });
        format!("{sign}{}.{fraction}e{exponent}", groups.concat()).parse().ok()
    }
}

/// A cell's value and its unit, which is empty for a bare number.
pub fn parse(cell: &str, decimal: Decimal) -> Option<(f64, &str)> {
    match decimal.parse(cell.as_bytes()) {
        Some(value) => Some((value, "")),
        None => Amount::split(cell).and_then(|amount| Some((amount.value(decimal)?, amount.unit))),
    }
}

/// The values of cells that are all numbers with one unit. A zero needs no unit.
fn parse_all(cells: &[impl AsRef<str>], decimal: Decimal) -> Option<Amounts> {
    let (mut values, mut common) = (Vec::with_capacity(cells.len()), None);
    for cell in cells.iter().map(|cell| cell.as_ref().trim()) {
        let (value, unit) =
            parse(cell, decimal).or(cell::is_missing_number(cell.as_bytes()).then_some((f64::NAN, "")))?;
        let has_a_say = !unit.is_empty() || value != 0.0 && !value.is_nan();
        if has_a_say && *common.get_or_insert(unit) != unit {
            return None;
        }
        values.push(value);
    }
    Some(Amounts { values, unit: common.filter(|unit| !unit.is_empty()).map(str::to_owned) })
}

impl Notation {
    /// For text that comes with no file around it to judge by.
    pub const UNKNOWN: Self = Self { decimal: Decimal::Point, is_certain: false };

    /// The values of a column's distinct cells and the decimal sign that they have, if they leave no doubt.
    pub fn read(self, cells: &[impl AsRef<str>], expects_numbers: bool) -> Option<(Amounts, Decimal)> {
        let read = |decimal| parse_all(cells, decimal).map(|amounts| (amounts, decimal));
        let reading = match (read(self.decimal), read(self.decimal.other())) {
            // What differs now is like `1,234`, which one reading takes for a fraction.
            (Some(own), Some(other)) => {
                let mut pairs = own.0.values.iter().zip(&other.0.values);
                match pairs.find(|(own, other)| own != other && !own.is_nan()).map(|(a, b)| a.abs() > b.abs())
                {
                    Some(false) if own.0.unit.as_deref().is_some_and(is_currency) && !self.is_certain => {
                        other
                    }
                    Some(true) if !own.0.unit.as_deref().is_some_and(is_currency) && !self.is_certain => {
                        return None;
                    }
                    _ => own,
                }
            }
            (own, other) => own.or(other)?,
        };
        let is_word = |unit: &str| unit.contains(char::is_alphabetic) && !is_currency(unit);
        let is_doses = reading.0.unit.as_deref().is_some_and(is_word) && cells.len() <= MOST_DOSES;
        (expects_numbers || !is_doses).then_some(reading)
    }
}

/// The values of a text column's distinct cells, if they are numbers in any usual format.
pub fn numbers_in(cells: &[impl AsRef<str>], expects_numbers: bool) -> Option<Amounts> {
    let (amounts, _) = Notation::UNKNOWN.read(cells, expects_numbers)?;
    (expects_numbers || amounts.values.iter().any(|value| !value.is_nan())).then_some(amounts)
}
