//! Delimited text that is read along its columns: a table whose samples are columns, and a list of labels.

use std::collections::HashSet;

use transom_core::table::{Column, Table};
use transom_core::{Error, Result};

use super::blocks::Blocks;
use super::dialect::best_delimiter;
use super::fields::{Delimiter, Fields};
use super::sample::{sample, usual_length};
use crate::cell;
use crate::columns::column_values;
use crate::fault::{at_line, no_rows, utf8};
use crate::hint::Hint;

/// Fewer columns than this may repeat their values by chance.
const FEWEST_SAMPLES: usize = 8;

/// The text with its columns as lines, and its delimiter. Titles, comments, rules and empty columns at the right are left out.
pub fn transpose(blocks: Blocks, delimiter: Option<Delimiter>) -> Result<(Vec<u8>, Delimiter)> {
    let delimiter = delimiter.unwrap_or_else(|| best_delimiter(blocks.head()));
    let (rows, _) = sample(blocks.head(), delimiter);
    let width = usual_length(&rows).0;
    let top = rows.iter().find(|row| !row.is_comment() && !row.is_title(width)).ok_or_else(no_rows)?;
    let (start, line) = (top.start, top.line);
    let text = blocks.into_text()?;

    // A position in each line, which moves on by a field for each line that is written.
    let (mut fields, mut lines) = (Fields::new(&text[start..], line, delimiter), Vec::new());
    let (mut lacks_corner, mut extent) = (false, 0);
    while !fields.rest.is_empty() {
        let (at, is_rule) = (fields.clone(), cell::is_rule(fields.rest, 2));
        let row = fields.row()?;
        if is_rule || row.iter().all(|cell| cell.is_empty()) || cell::is_comment(&row[0]) && row.len() < width
        {
            continue;
        }
        // R writes no name above its row names.
        lacks_corner |= lines.is_empty() && row.len() + 1 == width;
        if row.len() != width && !(lines.is_empty() && lacks_corner) {
            return Err(at_line(
                at.line,
                format_args!("the table has {width} columns, but this row has {}", row.len()),
            ));
        }
        extent = extent.max(width - row.iter().rev().take_while(|cell| cell.is_empty()).count());
        lines.push(at);
    }
    let sign = if delimiter == Delimiter::BLANKS { b'\t' } else { delimiter.0 };
    let mut out = Vec::with_capacity(text.len() + width);
    for column in 0..extent {
        for (index, fields) in lines.iter_mut().enumerate() {
            if (index, column, lacks_corner) != (0, 0, true) {
                write_field(&mut out, &fields.field()?, sign);
            }
            out.push(sign);
        }
        out.pop();
        out.push(b'\n');
    }
    Ok((out, Delimiter(sign)))
}

/// Appends a cell, in quotes if it needs them.
fn write_field(out: &mut Vec<u8>, cell: &[u8], delimiter: u8) {
    if cell.iter().any(|&byte| byte == delimiter || byte == b'"' || byte == b'\n') {
        out.push(b'"');
        out.extend(cell.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]));
        out.push(b'"');
    } else {
        out.extend_from_slice(cell);
    }
}

/// Refuses a table whose first column names the features or the labels.
pub fn refuse_samples_in_columns(table: &Table, hint: &Hint) -> Result<()> {
    let Some(firsts) = table.columns.first().and_then(|column| column.levels.as_ref()) else { return Ok(()) };
    let (height, samples) = (table.numbers.nrows(), table.columns.len() - 1);
    let header = || table.columns[1..].iter().filter_map(|column| column.name.as_deref());
    if 10 * firsts.len() < 9 * height
        || hint.label.as_deref().is_some_and(|label| header().any(|name| name == label))
    {
        return Ok(());
    }
    let known: HashSet<&str> = hint.columns.iter().filter_map(|column| column.name.as_deref()).collect();
    let is_mostly_known = |count: usize| count > 1 && 2 * count > known.len();
    let names_features = is_mostly_known(firsts.iter().filter(|name| known.contains(name.as_str())).count())
        && !is_mostly_known(header().filter(|name| known.contains(name)).count());

    let are_classes =
        |cells: HashSet<String>| samples >= FEWEST_SAMPLES && (2..=samples / 3).contains(&cells.len());
    let row_of = |level: usize| {
        let row = column_values(table, 0).position(|code| code == level as f64)?;
        let mut cells = vec![0.0; samples + 1];
        table.numbers.for_each_nonzero(row, |column, value| cells[column] = value);
        let spell = |(column, &cell): (&Column, &f64)| match &column.levels {
            Some(levels) if !cell.is_nan() => levels[cell as usize].clone(),
            _ => cell.to_string(),
        };
        Some(table.columns.iter().zip(&cells).skip(1).map(spell).collect())
    };
    let label_row = firsts.iter().position(|name| cell::is_label_name(name)).and_then(row_of);
    let is_label_header = table.columns[0].name.as_deref().is_some_and(cell::is_label_name)
        && are_classes(header().map(str::to_owned).collect());
    let names_labels = hint.columns.is_empty()
        && !header().any(cell::is_label_name)
        && (label_row.is_some_and(are_classes) || is_label_header);
    if names_features || names_labels {
        let what = if names_features { "the source's features" } else { "a row of labels" };
        return Err(Error::input(format!(
            "its first column names {what}, so its samples seem to be columns; give --transpose, or add \
             :samples=columns to this file's name (or :samples=rows if they are rows)"
        )));
    }
    Ok(())
}

/// The cells of a list of labels, column by column, with any header. A single line is a column too.
pub fn columns_of(blocks: Blocks, delimiter: Option<Delimiter>) -> Result<Vec<Vec<String>>> {
    let is_sheet = delimiter.is_some();
    let delimiter = delimiter.unwrap_or_else(|| best_delimiter(blocks.head()));
    let text = blocks.into_text()?;
    let split = |delimiter| -> Result<Vec<Vec<String>>> {
        let (mut fields, mut rows) = (Fields::new(text.trim_ascii(), 1, delimiter), Vec::new());
        while !fields.rest.is_empty() {
            let (line, row) = (fields.line, fields.row()?);
            if !row[0].starts_with(b"# ") {
                rows.push(
                    row.iter().map(|cell| Ok(utf8(cell, line)?.trim().to_owned())).collect::<Result<_>>()?,
                );
            }
        }
        Ok(rows)
    };
    let mut rows = split(delimiter)?;
    let width = rows.last().ok_or_else(no_rows)?.len();
    if rows.len() == 1 {
        return Ok(rows);
    }
    if width > 1 {
        let titles = rows.iter().position(|row| row.iter().skip(1).any(|cell| !cell.is_empty()));
        let is_titled =
            titles.is_some_and(|header| rows[header].iter().any(|name| cell::is_label_name(name)));
        rows.drain(..titles.filter(|_| is_titled).unwrap_or(0));
        rows.retain(|row| row[..] != [""]);
        if rows.len() > 1 && rows[0].len() + 1 == width && rows[1..].iter().all(|row| row.len() == width) {
            rows[0].insert(0, String::new());
        }
    }
    // Blanks and commas also stand inside labels, and decimal commas inside values.
    let is_table = rows.iter().all(|row| row.len() == width)
        && (is_sheet
            || rows.iter().map(|row| &row[0]).collect::<HashSet<_>>().len() == rows.len()
            || delimiter != Delimiter::BLANKS
                && rows[0].iter().all(|name| name.contains(char::is_alphabetic)));
    if !is_table {
        rows = split(Delimiter(0))?;
    }
    Ok((0..rows[0].len()).map(|j| rows.iter_mut().map(|row| std::mem::take(&mut row[j])).collect()).collect())
}
