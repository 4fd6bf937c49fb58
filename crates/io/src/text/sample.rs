//! The first rows of a delimited file, from which its layout is judged.

use std::borrow::Cow;
use std::collections::BTreeMap;

use transom_core::Error;

use super::fields::{Delimiter, Fields};
use crate::cell::{self, Decimal};

const SAMPLE_ROWS: usize = 200;

/// A row of the sample that is not blank.
pub struct Row<'a> {
    pub cells: Vec<Cow<'a, [u8]>>,
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

impl Row<'_> {
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is filled.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        let numbers = self.cells.iter().filter(|cell| Decimal::Point.parse(cell).is_some()).count();
        cell::is_comment(&self.cells[0])
            && self.cells[0].len() > 1
            && (self.cells[0][1] == b' ' || 2 * numbers < self.cells.len())
    }

    /// Whether this could be a title or a remark above a table of `width` columns.
    pub fn is_title(&self, width: usize) -> bool {
        let first = self.cells.iter().find(|cell| !cell.is_empty());
        let is_words =
            first.is_some_and(|cell| !cell::resembles_number(cell) && !cell::is_missing_number(cell));
        let is_sparse =
            self.filled() == 1 || self.filled() == 2 && width > 3 || 2 * self.cells.len() <= width;
        is_words && width > 1 && is_sparse
    }
}

/// The first rows, and the error that ended them early, if one did.
pub fn sample(head: &[u8], delimiter: Delimiter) -> (Vec<Row<'_>>, Option<Error>) {
    first_rows(head, delimiter, SAMPLE_ROWS)
}

/// As [`sample`], for up to `most` rows.
pub fn first_rows(head: &[u8], delimiter: Delimiter, most: usize) -> (Vec<Row<'_>>, Option<Error>) {
    let (mut fields, mut rows) = (Fields::new(head, 1, delimiter), Vec::new());
    while !fields.rest.is_empty() && rows.len() < most {
        let (line, start) = (fields.line, head.len() - fields.rest.len());
        let is_idle = cell::is_rule(fields.rest, 2) || cell::is_row_count(fields.rest);
        match fields.row() {
            Ok(cells) if is_idle || cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(cells) => rows.push(Row { cells, line, start, end: head.len() - fields.rest.len() }),
            Err(error) => return (rows, Some(error)),
        }
    }
    (rows, None)
}

/// The commonest number of cells in a row, the larger on a tie, and the share of rows that have it.
pub fn usual_length(rows: &[Row]) -> (usize, f64) {
    let mut counts = BTreeMap::new();
    let body = rows.iter().skip_while(|row| row.is_comment());
    // Lines with no delimiter above the first that has one are titles, however many they are.
    let titles = body.clone().take(12).position(|row| row.cells.len() > 1).unwrap_or(0);
    body.skip(titles).for_each(|row| *counts.entry(row.cells.len()).or_insert(0usize) += 1);
    let total: usize = counts.values().sum();
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map_or((1, 0.0), |(length, count)| (length, count as f64 / total as f64))
}
