//! Works out, from the first lines of a delimited file, how it is laid out.

use std::collections::HashSet;

use transom_core::{Error, Result};

use super::cell::{self, Decimal};
use super::dialect::{best_delimiter, decimal_sign};
use super::fields::Delimiter;
use super::header;
use super::sample::{Row, sample, usual_length};
use crate::fault::{at_line, no_rows, utf8};
use crate::hint::Hint;
use crate::limits;

pub struct Layout {
    pub delimiter: Delimiter,
    pub decimal: Decimal,
    pub width: usize,
    pub names: Option<Vec<String>>,
    /// The offset of the first row of data.
    pub body_start: usize,
    pub notices: Vec<String>,
}

impl Layout {
    pub fn detect(head: &[u8], delimiter: Option<Delimiter>, hint: &Hint) -> Result<Self> {
        refuse_other_text(head)?;
        let delimiter = delimiter.unwrap_or_else(|| best_delimiter(head));
        let rows = match sample(head, delimiter) {
            (rows, Some(error)) if rows.len() < 2 => return Err(error),
            (rows, _) => rows,
        };
        let fields = usual_length(&rows).0;
        if fields > limits::COLUMNS {
            return Err(Error::input(format!("the table is past the limit of {} columns", limits::COLUMNS)));
        }
        let extent =
            rows.iter().filter(|row| row.cells.len() == fields).map(Row::extent).max().unwrap_or(fields);
        refuse_unsplit(&rows)?;
        let mut notices = Vec::new();
        let decimal = decimal_sign(&rows, delimiter, &mut notices);
        let is_header = |at: usize| header::is_header(&rows[at], &rows[at + 1..], decimal, hint);

        let above = rows.iter().take_while(|row| row.is_comment() || row.is_title(extent)).count();
        let (mut first, mut has_header) = (above, above < rows.len() && is_header(above));
        if !has_header {
            // With no header below it, a full-length line with few cells filled may belong to the table.
            let belongs = |&at: &usize| {
                rows[at].cells.len() >= fields && !rows[at].is_comment() && (extent <= 2 || !is_header(at))
            };
            first = (0..above).find(belongs).unwrap_or(above);
            has_header = first < above && is_header(first);
        }
        let mut names = if has_header { Some(names_in(&rows[first])?) } else { None };
        if !has_header && let Some(comment) = rows[..first].last().filter(|row| row.is_comment()) {
            names = names_in_comment(comment, fields)?;
        }
        let top = rows.get(first).ok_or_else(no_rows)?;

        if let Some(title) = rows[..first].iter().rfind(|row| !row.is_comment()) {
            notices.push(format!("skipped the text above the table, up to line {}", title.line));
        }
        let width = match &mut names {
            Some(names) => {
                fit_header(names, &rows[first + usize::from(has_header)..], top.line)?;
                names.len()
            }
            // Empty cells at the end of a lone row are missing values if the source had those columns.
            None => extent.max(hint.features.unwrap_or(0).min(fields)),
        };
        if has_header && top.cells.iter().all(|cell| decimal.parse(cell).is_some()) {
            notices.push(format!(
                "line {} has numbers unlike those below it, and was read as the header",
                top.line
            ));
        }
        let body_start = if has_header { top.end } else { top.start };
        Ok(Self { delimiter, decimal, width, names, body_start, notices })
    }
}

fn refuse_other_text(head: &[u8]) -> Result<()> {
    let start = head.trim_ascii_start();
    let starts_with = |prefix: &str| {
        start.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    let kinds: [(&[&str], &str); 4] = [
        (&["{\"", "[{", "[[", "{\n", "[\n"], "JSON"),
        (&["<!doctype", "<html", "<?xml"], "a web page or XML"),
        (&["@relation"], "an ARFF file"),
        (&["version https://git-lfs"], "a Git LFS pointer"),
    ];
    match kinds.iter().find(|(prefixes, _)| prefixes.iter().any(|prefix| starts_with(prefix))) {
        Some((_, kind)) => Err(Error::input(format!("this is {kind}, not a table; save the data as CSV"))),
        None => Ok(()),
    }
}

/// Refuses what a spreadsheet saves after it opened a CSV file with the wrong delimiter.
fn refuse_unsplit(rows: &[Row]) -> Result<()> {
    let holds_row = |row: &Row| row.cells[0].iter().filter(|byte| b",;\t".contains(byte)).count() > 1;
    match rows.first() {
        Some(first) if rows.iter().all(|row| row.extent() == 1 && holds_row(row)) => {
            Err(at_line(first.line, "each whole row stands in a single cell; split the text into columns"))
        }
        _ => Ok(()),
    }
}

fn names_in(row: &Row) -> Result<Vec<String>> {
    row.cells.iter().map(|cell| Ok(utf8(cell, row.line)?.trim().to_owned())).collect()
}

/// The header that NumPy's `savetxt` writes as a comment.
fn names_in_comment(comment: &Row, fields: usize) -> Result<Option<Vec<String>>> {
    let mut names = names_in(comment)?;
    names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
    Ok((names.len() == fields && fields > 1).then_some(names))
}

/// Drops unnamed, empty columns at the right, and adds the name that R leaves out above its row names.
fn fit_header(names: &mut Vec<String>, body: &[Row], line: usize) -> Result<()> {
    let extent = body.iter().map(Row::extent).max().unwrap_or(0);
    while names.len() > extent.max(1) && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    if !body.is_empty() && body.iter().all(|row| row.extent() == names.len() + 1) {
        let firsts: HashSet<_> = body.iter().map(|row| &row.cells[0]).collect();
        let is_row_name = |cell: &[u8]| cell.iter().all(u8::is_ascii_digit) || !cell::resembles_number(cell);
        if firsts.len() < body.len() || !firsts.iter().all(|cell| is_row_name(cell)) {
            return Err(at_line(
                line,
                format_args!("the header has {} names, but the rows have {extent} cells", names.len()),
            ));
        }
        names.insert(0, String::new());
    }
    Ok(())
}
