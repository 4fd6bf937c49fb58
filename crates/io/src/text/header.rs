//! Tells a header from a first row of data.

use std::collections::HashSet;

use super::sample::Row;
use crate::cell::{self, Decimal};
use crate::hint::Hint;

/// Words that stand for a measurement which failed. A row of them is a sample, not a row of units.
const FAILURES: [&str; 8] = ["nd", "n.d.", "bdl", "err", "error", "fail", "failed", "unknown"];

fn is_word(cell: &[u8], decimal: Decimal) -> bool {
    !cell::is_missing_number(cell) && decimal.parse(cell).is_none() && !cell::resembles_number(cell)
}

pub fn is_header(first: &Row, below: &[Row], decimal: Decimal, hint: &Hint) -> bool {
    let known: HashSet<String> =
        hint.columns.iter().filter_map(|column| column.name.as_deref()).map(str::to_lowercase).collect();
    let is_known =
        |cell: &[u8]| !cell.is_empty() && known.contains(&String::from_utf8_lossy(cell).to_lowercase());
    let known_names: HashSet<_> = first.cells.iter().filter(|cell| is_known(cell)).collect();
    let is_word = |cell: &[u8]| is_word(cell, decimal);
    if 2 * known_names.len() > first.cells.len()
        && (known_names.len() + 1 >= known.len() || known_names.iter().any(|name| is_word(name)))
    {
        return true;
    }

    // Files that were joined end to end repeat their header.
    let is_all_words = first.cells.iter().all(|cell| cell.is_empty() || is_word(cell));
    let has_numbers = below.iter().flat_map(|row| &row.cells).any(|cell| decimal.parse(cell).is_some());
    let below: Vec<&Row> =
        below.iter().filter(|row| !(is_all_words && has_numbers && row.cells == first.cells)).collect();
    let column = |j: usize| {
        below.iter().filter_map(move |row| row.cells.get(j)).filter(|cell| !cell::is_missing_number(cell))
    };
    let words: Vec<usize> = (0..first.cells.len()).filter(|&j| is_word(&first.cells[j])).collect();
    let numbers: Vec<f64> = first.cells.iter().filter_map(|cell| decimal.parse(cell)).collect();
    let heads_numbers =
        |j: usize| 2 * column(j).take(20).filter(|cell| !is_word(cell)).count() > column(j).take(20).count();
    let recurs = |j: usize| column(j).any(|cell| *cell == first.cells[j]);
    let words_over_numbers = words.iter().filter(|&&j| heads_numbers(j) && !recurs(j)).count();

    if words_over_numbers > 0 {
        // Numbers may be names too, such as years or wavelengths, but those come in order.
        return words_over_numbers >= numbers.len() || is_ordered(&numbers);
    }
    if words.iter().any(|&j| recurs(j)) {
        return false;
    }
    if numbers.is_empty() {
        // With nothing but text, only the source can tell: a row like its own is data.
        return !words.is_empty()
            && (hint.columns.is_empty() || hint.columns.iter().any(|column| !column.text));
    }
    // What is left has numbers above numbers. They are names if the rows below look nothing like them.
    let numbers_in = |row: &Row| row.cells.iter().filter_map(|cell| decimal.parse(cell)).collect::<Vec<_>>();
    let stands_out = !below.is_empty() && !below.iter().any(|row| numbers_in(row) == numbers);
    let has_fractions = below.iter().any(|row| numbers_in(row).iter().any(|value| value.fract() != 0.0));
    let is_scale = numbers.len() >= 8
        && below.len() >= 4
        && is_ordered(&numbers)
        && !below.iter().any(|row| is_ordered(&numbers_in(row)));
    stands_out && (is_scale || is_numbering(first) && (has_fractions || numbers.len() >= 5))
}

/// Whether a row under a header belongs to it, as units do: it has words and no number above the columns of numbers.
///
/// So does a dash under each name, unless dashes mark missing cells further down.
pub fn continues_header(row: &Row, below: &[Row], decimal: Decimal) -> bool {
    let dashes = |row: &Row| row.cells.iter().filter(|cell| cell[..] == b"-"[..]).count();
    if dashes(row) > 1 && dashes(row) == row.filled() {
        return !below.is_empty() && below.iter().all(|row| dashes(row) == 0);
    }
    let column = |j: usize| {
        let others = below.iter().filter(|other| other.cells != row.cells);
        others.filter_map(move |other| other.cells.get(j)).filter(|cell| !cell::is_missing_number(cell))
    };
    let (mut words, mut numeric, mut others) = (Vec::new(), 0, Vec::new());
    for (j, cell) in row.cells.iter().enumerate() {
        let is_numeric = 2 * column(j).take(20).filter(|cell| !is_word(cell, decimal)).count()
            > column(j).take(20).count();
        numeric += usize::from(is_numeric);
        let is_failure = cell.starts_with(b"#")
            || cell.starts_with(b"<")
            || FAILURES.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell));
        match is_word(cell, decimal) {
            _ if cell::is_missing_number(cell) => {}
            true if !is_failure && !column(j).any(|other| other == cell) => {
                if is_numeric { &mut words } else { &mut others }.push(cell);
            }
            _ => return false,
        }
    }
    // One word all along a row that has an id says something about that sample.
    let has_id = others.iter().any(|cell| cell.iter().any(u8::is_ascii_digit));
    let is_one_word = words.iter().all(|word| *word == words[0]);
    !words.is_empty()
        && (others.is_empty() || words.len() > 1 && 2 * words.len() >= numeric && !(has_id && is_one_word))
}

/// The columns' names, from a header and the row that continues it. True if the upper row only groups them.
///
/// The upper row gives the names if it tells the columns apart. Otherwise the lower row does, or else both together.
pub fn names_in_two_rows(upper: Vec<String>, lower: &[String], hint: &Hint) -> (Vec<String>, bool) {
    let extent =
        |names: &[String]| names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let are_distinct = |names: &[String]| {
        let names = &names[..extent(names).max(extent(lower)).min(names.len())];
        names.iter().skip(1).all(|name| !name.is_empty())
            && names.iter().collect::<HashSet<_>>().len() == names.len()
    };
    let known: HashSet<&String> = hint.columns.iter().filter_map(|column| column.name.as_ref()).collect();
    let known = |names: &[String]| names.iter().filter(|name| known.contains(name)).count();
    let own = |j: usize| lower.get(j).filter(|name| !name.is_empty() && !name.starts_with("Unnamed: "));
    let inner: Vec<String> = (0..upper.len()).map(|j| own(j).unwrap_or(&upper[j]).clone()).collect();
    if are_distinct(&upper) && known(&upper) >= known(lower) {
        return (upper, false);
    }
    if are_distinct(&inner) {
        return (inner, true);
    }
    let mut group = "";
    let joined = upper.iter().zip(&inner).map(|(upper, inner)| {
        group = if upper.is_empty() { group } else { upper };
        if group == inner || inner.is_empty() {
            inner.clone()
        } else {
            format!("{group} {inner}").trim().to_owned()
        }
    });
    (joined.collect(), true)
}

fn is_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || numbers.len() > 3 && numbers.is_sorted_by(|a, b| a > b)
}

/// Whether the row's numbers count `0, 1, 2...`, as pandas names columns that have no names.
fn is_numbering(row: &Row) -> bool {
    let numbers: Vec<_> = row.cells.iter().filter(|cell| cell::resembles_number(cell)).collect();
    numbers.len() > 1 && numbers.iter().enumerate().all(|(i, cell)| ***cell == *i.to_string().as_bytes())
}
