//! Tells a delimited file's delimiter and decimal sign from its first lines.

use std::collections::HashSet;

use super::fields::Delimiter;
use super::sample::{Row, sample, usual_length};
use crate::amount::{self, Notation};
use crate::cell::{self, Decimal};

/// In order of preference. A comma is last of the signs because it may be a decimal comma.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter(b'\t'), Delimiter(b';'), Delimiter(b'|'), Delimiter(b','), Delimiter::BLANKS];
/// What it counts for, beside evenness and clean cells at 1 each, that a delimiter also splits the top row.
const TOP_ROW_WEIGHT: f64 = 0.3;

/// The delimiter that splits the lines most evenly and cleanly.
pub fn best_delimiter(head: &[u8]) -> Delimiter {
    let mut best: Option<(f64, Delimiter, Vec<Row>)> = None;
    for delimiter in DELIMITERS.into_iter().filter(|delimiter| head.contains(&delimiter.0)) {
        // Blanks also pad other delimiters, so they count only where no sign splits the lines.
        if delimiter == Delimiter::BLANKS && best.as_ref().is_some_and(|best| !is_decimal_commas(&best.2)) {
            break;
        }
        let (rows, _) = sample(head, delimiter);
        let (length, evenness) = usual_length(&rows);
        let cells = || rows.iter().rev().take(10).flat_map(|row| row.cells.iter().take(50));
        let is_clean = |cell: &[u8]| {
            Decimal::Comma.parse(cell).is_some() || !cell.iter().any(|byte| b"\t;|, ".contains(byte))
        };
        let splits_top =
            rows.iter().find(|row| !row.is_comment()).is_some_and(|row| row.cells.len() == length);
        let score = evenness
            + TOP_ROW_WEIGHT * f64::from(splits_top)
            + cells().filter(|cell| is_clean(cell)).count() as f64 / cells().count().max(1) as f64;
        if length > 1 && best.as_ref().is_none_or(|best| score > best.0) {
            best = Some((score, delimiter, rows));
        }
    }
    best.map_or(Delimiter(b','), |best| best.1)
}

/// Whether cells look like `5 2`, which is what splitting `1,5 2,5` at its commas leaves.
fn is_decimal_commas(rows: &[Row]) -> bool {
    let is_two_numbers = |cell: &[u8]| {
        let parts: Vec<_> = cell.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty()).collect();
        parts.len() > 1 && parts.iter().all(|part| Decimal::Point.parse(part).is_some())
    };
    rows.last().is_some_and(|row| row.cells.iter().any(|cell| is_two_numbers(cell)))
}

/// The decimal sign that most cells use, leaving out cells such as `1,234`, where it might separate thousands.
///
/// If only such cells have a sign, their columns tell what they can. No format of fractions writes both `970` and
/// `1.970`, so that sign separates thousands. Apart from that, a doubtful comma is decimal only between semicolons,
/// or in a file that `expects_comma` and has semicolons or some whole numbers.
pub fn notation(
    rows: &[Row],
    delimiter: Delimiter,
    expects_comma: bool,
    notices: &mut Vec<String>,
) -> Notation {
    let cells = || rows.iter().flat_map(|row| row.cells.iter().enumerate());
    let shows = |cell: &[u8], decimal: Decimal| match decimal.parse(cell) {
        Some(_) => cell.contains(&decimal.sign()) && !cell::could_be_grouped(cell),
        None if decimal.other().parse(cell).is_some() => false,
        None => str::from_utf8(cell).is_ok_and(|cell| {
            amount::parse(cell, decimal).is_some() && amount::parse(cell, decimal.other()).is_none()
        }),
    };
    let [commas, points] = [Decimal::Comma, Decimal::Point]
        .map(|decimal| cells().filter(|(_, cell)| shows(cell, decimal)).count());
    if commas + points > 0 {
        return Notation {
            decimal: if commas > points { Decimal::Comma } else { Decimal::Point },
            is_certain: true,
        };
    }
    let columns = |test: &dyn Fn(&[u8]) -> bool| -> HashSet<usize> {
        cells().filter(|(_, cell)| test(cell)).map(|(j, _)| j).collect()
    };
    let uses =
        |cell: &[u8], decimal: Decimal| cell.contains(&decimal.sign()) && decimal.parse(cell).is_some();
    let whole = columns(&|cell| {
        matches!(cell, [b'1'..=b'9', ..]) && cell.len() <= 3 && cell.iter().all(u8::is_ascii_digit)
    });
    let separates =
        |sign: &Decimal| !columns(&|cell| uses(cell, *sign) && cell.ends_with(b"0")).is_disjoint(&whole);
    if let Some(sign) = [Decimal::Point, Decimal::Comma].into_iter().find(separates) {
        return Notation { decimal: sign.other(), is_certain: true };
    }
    let [with_comma, with_point] =
        [Decimal::Comma, Decimal::Point].map(|decimal| columns(&|cell| uses(cell, decimal)));
    if expects_comma && (delimiter.0 == b';' || delimiter.0 != b',' && !whole.is_empty()) {
        let remark = "read the points in numbers as separators of thousands, since the other file has decimal commas; \
                      if they are decimal, add :decimal=point to the file's name";
        notices.extend((!with_point.is_empty()).then(|| remark.to_owned()));
        return Notation { decimal: Decimal::Comma, is_certain: true };
    }
    let decimal = match delimiter.0 {
        // The doubtful cells are then no plain numbers, and are refused later.
        b';' if !with_point.is_disjoint(&whole) => Decimal::Comma,
        b';' if !with_comma.is_empty() && with_comma.is_disjoint(&whole) => {
            notices.push(doubt("commas", "point"));
            Decimal::Comma
        }
        b';' if !with_point.is_empty() => {
            notices.push(doubt("points", "comma"));
            Decimal::Point
        }
        _ => Decimal::Point,
    };
    // Where decimal commas are usual, files do not have commas between their cells.
    Notation { decimal, is_certain: delimiter.0 == b',' }
}

fn doubt(signs: &str, other: &str) -> String {
    format!(
        "read the {signs} in numbers as decimal {signs}; if they separate thousands, add :decimal={other} to the file's name"
    )
}
