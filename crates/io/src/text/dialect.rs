//! Tells a delimited file's delimiter and decimal sign from its first lines.

use std::collections::HashSet;

use super::cell::{self, Decimal};
use super::fields::Delimiter;
use super::sample::{Row, sample, usual_length};

/// In order of preference. A comma is last of the signs because it may be a decimal comma.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter(b'\t'), Delimiter(b';'), Delimiter(b'|'), Delimiter(b','), Delimiter::BLANKS];
/// What it counts for, beside evenness and clean cells at 1 each, that a delimiter also splits the top row.
const TOP_ROW_WEIGHT: f64 = 0.3;

/// The delimiter that splits the lines most evenly and cleanly.
pub(super) fn best_delimiter(head: &[u8]) -> Delimiter {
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

/// The sign that most cells use, leaving out cells such as `1,234`, where it might separate thousands.
///
/// If only such cells have a sign, it is taken for a separator where their column has bare whole numbers
/// too, and so is refused later. Apart from that, a doubtful comma is decimal only between semicolons.
pub(super) fn decimal_sign(rows: &[Row], delimiter: Delimiter, notices: &mut Vec<String>) -> Decimal {
    let cells = || rows.iter().flat_map(|row| row.cells.iter().enumerate());
    let uses =
        |cell: &[u8], decimal: Decimal| cell.contains(&decimal.sign()) && decimal.parse(cell).is_some();
    let clear =
        |decimal| cells().filter(|(_, cell)| uses(cell, decimal) && !cell::could_be_grouped(cell)).count();
    let (commas, points) = (clear(Decimal::Comma), clear(Decimal::Point));
    if commas + points > 0 || delimiter.0 != b';' {
        return if commas > points { Decimal::Comma } else { Decimal::Point };
    }
    let columns = |test: &dyn Fn(&[u8]) -> bool| -> HashSet<usize> {
        cells().filter(|(_, cell)| test(cell)).map(|(j, _)| j).collect()
    };
    let whole = columns(&|cell| (1..=3).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit));
    let [with_comma, with_point] =
        [Decimal::Comma, Decimal::Point].map(|decimal| columns(&|cell| uses(cell, decimal)));
    if !with_point.is_disjoint(&whole) {
        Decimal::Comma
    } else if !with_comma.is_empty() && with_comma.is_disjoint(&whole) {
        notices.push("read the commas in numbers as decimal commas, not as thousands separators".into());
        Decimal::Comma
    } else {
        Decimal::Point
    }
}
