//! What one cell of text means.

/// Missing in any column.
const MISSING: [&str; 12] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"];
/// Missing among numbers, in any case. In a column of text, `none` or `Na` may well be a category.
const MISSING_NUMBER: [&str; 12] =
    ["na", "n/a", "n.a.", "nan", "-nan", "null", "none", "missing", "-", "--", ".", "\\n"];

/// Whether a trimmed cell of text marks a missing value.
pub fn is_missing(cell: &[u8]) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|marker| marker.as_bytes() == cell)
}

pub fn is_missing_number(cell: &[u8]) -> bool {
    is_missing(cell) || MISSING_NUMBER.iter().any(|marker| marker.as_bytes().eq_ignore_ascii_case(cell))
}

/// The sign between a number's whole and fractional parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub fn sign(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    /// The cell's value, which may be infinite but is never NaN.
    pub fn parse(self, cell: &[u8]) -> Option<f64> {
        let value: f64 = match self {
            Self::Point => fast_float2::parse(cell).ok()?,
            Self::Comma => {
                let mut buffer = [0; 64];
                let swapped = buffer.get_mut(..cell.len()).filter(|_| !cell.contains(&b'.'))?;
                swapped
                    .iter_mut()
                    .zip(cell)
                    .for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
                fast_float2::parse(swapped).ok()?
            }
        };
        (!value.is_nan()).then_some(value)
    }
}

/// Whether a number such as `1,234` or `1.234` could as well have a thousands separator as a decimal sign.
pub fn could_be_grouped(cell: &[u8]) -> bool {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    matches!(digits, [b'1'..=b'9', .., b',' | b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'])
        && digits.len() <= 7
}

/// Whether the cell is a number, perhaps formatted for reading: `12%`, `$1,234.50`, `(3.5)`.
pub fn resembles_number(cell: &[u8]) -> bool {
    let is_decoration = |c: char| c.is_whitespace() || "%‰$€£¥₹°,.'’()*−–=\"".contains(c);
    let text = String::from_utf8_lossy(cell);
    let bare: String = text.chars().filter(|&c| !is_decoration(c)).collect();
    // Several points are thousands separators only before groups of three. Otherwise they make a date or a version.
    let is_dotted =
        text.matches('.').count() > 1 && text.split(['.', ',']).nth(1).is_some_and(|group| group.len() != 3);
    !is_dotted && bare.trim_end_matches('-').parse::<f64>().is_ok_and(f64::is_finite)
}

/// What follows the number in a cell such as `5.2 kg`.
pub fn unit(cell: &str) -> Option<&str> {
    let (number, unit) = cell.split_at(cell.find(char::is_alphabetic)?);
    (resembles_number(number.as_bytes()) && unit.chars().count() <= 8).then_some(unit)
}

/// Whether a first cell announces a row of sums.
pub fn is_total(cell: &str) -> bool {
    ["total", "totals", "grand total", "sum"].contains(&cell.trim_end_matches(':').to_lowercase().as_str())
}

pub fn is_comment(first_cell: &[u8]) -> bool {
    first_cell.starts_with(b"#") && !is_missing(first_cell)
}
