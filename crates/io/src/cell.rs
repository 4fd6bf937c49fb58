//! What one cell of text means.

use transom_core::table::Labels;

/// Missing in any column.
const MISSING: [&str; 12] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"];
/// Missing among numbers, in any case. In a column of text, `none` or `Na` may well be a category.
const MISSING_NUMBER: [&str; 12] =
    ["na", "n/a", "n.a.", "nan", "-nan", "null", "none", "missing", "-", "--", ".", "\\n"];

const LABEL_NAMES: [&str; 10] = [
    "label",
    "labels",
    "class",
    "classes",
    "class_label",
    "classlabel",
    "target",
    "category",
    "outcome",
    "y",
];

/// Whether this is a name that columns of labels usually have.
pub fn is_label_name(name: &str) -> bool {
    LABEL_NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// Whether a trimmed cell of text marks a missing value.
pub fn is_missing(cell: &[u8]) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|marker| marker.as_bytes() == cell)
}

/// As [`is_missing`], for a cell among numbers.
pub fn is_missing_number(cell: &[u8]) -> bool {
    is_missing(cell) || MISSING_NUMBER.iter().any(|marker| marker.as_bytes().eq_ignore_ascii_case(cell))
}

/// What a cell says if it is taken for a truth value.
pub fn truth(text: &str) -> Option<bool> {
    match Labels::loose_key(text).as_str() {
        "1" | "true" | "yes" | "t" | "y" => Some(true),
        "0" | "false" | "no" | "f" | "n" => Some(false),
        _ => None,
    }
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

    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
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

    /// As [`Self::parse`], and also for a cell such as `1,234.50`, whose two signs leave no doubt.
    pub(crate) fn parse_grouped(self, cell: &[u8]) -> Option<f64> {
        let grouped = || {
            let (separator, point) =
                (self.other().sign(), cell.iter().position(|&byte| byte == self.sign())?);
            let mut groups = cell[..point].split(|&byte| byte == separator);
            let first = groups.next().map(|first| first.strip_prefix(b"-").unwrap_or(first))?;
            let is_sound = matches!(first, [b'1'..=b'9', rest @ ..] if rest.len() < 3)
                && groups.all(|group| group.len() == 3)
                && cell[point + 1..].iter().all(u8::is_ascii_digit);
            let (mut buffer, mut length) = ([0; 32], 0);
            for &byte in cell.iter().filter(|&&byte| byte != separator) {
                *buffer.get_mut(length)? = byte;
                length += 1;
            }
            self.parse(&buffer[..length]).filter(|_| is_sound)
        };
        self.parse(cell).or_else(grouped)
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

/// Whether a first cell announces a row of sums.
pub fn is_total(cell: &str) -> bool {
    ["total", "totals", "grand total", "sum"].contains(&cell.trim_end_matches(':').to_lowercase().as_str())
}

pub fn is_comment(first_cell: &[u8]) -> bool {
    first_cell.starts_with(b"#") && !is_missing(first_cell)
}

/// Whether `text` starts with a line that is a rule, such as `---+---`, with at least `dashes` in a row.
#[inline]
pub fn is_rule(text: &[u8], dashes: usize) -> bool {
    let (line, rest) =
        text.split_at(text.iter().take_while(|byte| b"-=_+|:,;\" \t\r".contains(byte)).count());
    matches!(rest, [] | [b'\n', ..])
        && line.split(|byte| !b"-=_".contains(byte)).any(|run| run.len() >= dashes)
}

/// Whether `text` starts with a line such as `(80 rows)`, with which database clients end a table.
#[inline]
pub fn is_row_count(text: &[u8]) -> bool {
    let Some(inside) = text.strip_prefix(b"(") else { return false };
    let rest = &inside[inside.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    [" row)", " rows)", " row affected)", " rows affected)"].iter().any(|end| end.as_bytes() == line)
}

/// Whether a whole number is too long for a float to tell it from its neighbours.
pub fn is_too_long(value: f64, cell: &[u8]) -> bool {
    value.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64 && cell.iter().skip(1).all(u8::is_ascii_digit)
}
