//! Works out, from the first lines of a delimited file, how it is laid out.

use std::borrow::Cow;
use std::collections::HashSet;

use transom_core::{Error, Result};

use super::dialect::{best_delimiter, notation};
use super::fields::{Delimiter, Fields};
use super::header;
use super::sample::{Row, first_rows, sample, usual_length};
use crate::amount::Notation;
use crate::cell;
use crate::fault::{at_line, no_rows, utf8};
use crate::hint::Hint;
use crate::limits;

/// Names, units, and two more rows such as types, which data loggers write.
const MOST_HEADER_ROWS: usize = 4;

pub struct Layout {
    pub delimiter: Delimiter,
    pub notation: Notation,
    pub width: usize,
    pub names: Option<Vec<String>>,
    /// The header's rows as they stand, since files that were joined end to end repeat them.
    pub header_rows: Vec<Vec<String>>,
    /// In a single column, a blank line between two others is an empty cell.
    pub blank_is_row: bool,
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
        let notation = match hint.decimal {
            Some(decimal) => Notation { decimal, is_certain: true },
            None => match notation(&rows, delimiter, hint.expects_comma, &mut Vec::new()) {
                shown if shown.is_certain && !hint.expects_comma => shown,
                // Later rows may settle what the first leave open.
                _ => notation(
                    &first_rows(head, delimiter, usize::MAX).0,
                    delimiter,
                    hint.expects_comma,
                    &mut notices,
                ),
            },
        };
        let decimal = notation.decimal;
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
        let (mut body, mut header_rows) = (first + usize::from(has_header), Vec::new());
        let continues =
            |at: usize| at < rows.len() && header::continues_header(&rows[at], &rows[at + 1..], decimal);
        while has_header && body - first < MOST_HEADER_ROWS && continues(body) {
            notices.push(format!("line {} was read as part of the header", rows[body].line));
            body += 1;
        }
        rows[first..body].iter().try_for_each(|row| names_in(row).map(|names| header_rows.push(names)))?;
        let has_index = header_rows.len() > 1 && header_rows[0][0].is_empty();
        let (mut names, is_grouped) = match &header_rows[..] {
            [] => (None, false),
            [names] => (Some(with_names_from_above(names.clone(), &rows[..first])?), false),
            [upper, lower, ..] => {
                let (names, is_grouped) = header::names_in_two_rows(upper.clone(), lower, hint);
                (Some(names), is_grouped)
            }
        };
        if !has_header && let Some(comment) = rows[..first].last().filter(|row| row.is_comment()) {
            names = names_in_comment(comment, fields)?;
        }
        let top = rows.get(first).ok_or_else(no_rows)?;

        if let Some(title) = rows[..first].iter().rfind(|row| !row.is_comment()) {
            notices.push(format!("skipped the text above the table, up to line {}", title.line));
        }
        let width = match &mut names {
            Some(names) => {
                fit_header(names, &rows[body..], top.line)?;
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
        let body_start = match rows[..body].last() {
            Some(last) if has_header => after_header(head, last.end, delimiter, is_grouped || has_index)?,
            Some(_) => top.start,
            None => after_header(head, 0, delimiter, false)?,
        };
        let blank_is_row = width == 1 && rows.windows(2).any(|pair| pair[1].line == pair[0].line + 1);
        Ok(Self { delimiter, notation, width, names, header_rows, blank_is_row, body_start, notices })
    }
}

/// Where the rows start: past a rule, and past the empty row that pandas puts under a header of several rows.
fn after_header(head: &[u8], end: usize, delimiter: Delimiter, is_grouped: bool) -> Result<usize> {
    let mut fields = Fields::new(&head[end..], 1, delimiter);
    let is_rule = cell::is_rule(fields.rest, 2);
    let is_spacer = |row: &[Cow<[u8]>]| {
        row.split_first().is_some_and(|(index, rest)| {
            !cell::resembles_number(index) && rest.iter().all(|cell| cell.is_empty())
        })
    };
    let is_idle = is_rule || is_grouped && is_spacer(&fields.clone().row()?);
    if is_idle {
        fields.row()?;
    }
    Ok(head.len() - fields.rest.len())
}

/// Gives unnamed columns the names that stand above them, in a row of groups that passed for a title.
fn with_names_from_above(mut names: Vec<String>, above: &[Row]) -> Result<Vec<String>> {
    if let Some(row) = above.last().filter(|row| row.cells.len() == names.len() && !row.is_comment()) {
        let unnamed = names.iter_mut().zip(names_in(row)?).skip(1).filter(|(name, _)| name.is_empty());
        unnamed.for_each(|(name, upper)| *name = upper);
    }
    Ok(names)
}

fn refuse_other_text(head: &[u8]) -> Result<()> {
    let start = head.trim_ascii_start();
    let starts_with = |prefix: &str| {
        start.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    let kinds: [(&[&str], &str); 3] = [
        (&["{\"", "[{", "[[", "{\n", "[\n"], "JSON"),
        (&["<!doctype", "<html", "<?xml"], "a web page or XML"),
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
