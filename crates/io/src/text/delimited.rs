//! The rows of a CSV or TSV file.
//!
//! Blocks are parsed in parallel against what is known of each column. Cells that would change that
//! knowledge, which are words and numbers not yet seen, are set aside and merged in file order.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;
use transom_core::Result;
use transom_core::table::Table;
use transom_linalg::{Matrix, Numbers};

use super::blocks::Block;
use super::column::{ColumnState, Levels};
use super::fields::Fields;
use super::layout::Layout;
use super::parser::Parser;
use crate::cell::{self, Decimal};
use crate::fault::{at_line, damaged, utf8};
use crate::hint::{Hint, KnownColumn};
use crate::{limits, memory};

pub struct Delimited {
    layout: Layout,
    columns: Vec<ColumnState>,
    values: Vec<f64>,
    /// Buffers of blocks that were merged.
    spare: Vec<Vec<f64>>,
    /// The blank lines since the last row, where those are rows too.
    blanks: usize,
}

/// One block's cells, row after row. Words are NaN in `values` until they have their codes.
#[derive(Default)]
struct Parsed<'a> {
    values: Vec<f64>,
    words: Vec<Aside<'a>>,
    new_numbers: Vec<Aside<'a>>,
    /// As [`Delimited::blanks`].
    blanks: usize,
}

struct Aside<'a> {
    /// The position in [`Parsed::values`].
    index: usize,
    line: usize,
    text: Cow<'a, [u8]>,
}

impl Delimited {
    pub fn new(layout: Layout, hint: &Hint) -> Self {
        let named: HashMap<&str, &KnownColumn> =
            hint.columns.iter().filter_map(|known| Some((known.name.as_deref()?, known))).collect();
        let column = |j: usize| {
            let name = layout.names.as_ref().map(|names| names[j].clone());
            let known = match &name {
                Some(name) => named.get(name.as_str()).copied(),
                None => hint.columns.get(j).filter(|_| hint.columns.len() == layout.width),
            };
            let is_kept = hint.keeps(name.as_deref(), j, layout.width);
            ColumnState::new(name, known, is_kept, layout.notation, layout.width)
        };
        Self {
            columns: (0..layout.width).map(column).collect(),
            layout,
            values: Vec::new(),
            spare: Vec::new(),
            blanks: 0,
        }
    }

    fn parse_batch<'a>(&mut self, batch: &'a [Block]) -> Result<Vec<Parsed<'a>>> {
        let buffers: Vec<_> = batch.iter().map(|_| self.spare.pop().unwrap_or_default()).collect();
        let parsed: Vec<_> = batch
            .par_iter()
            .zip(buffers)
            .with_max_len(1)
            .map(|(block, buffer)| self.parse_block(block, buffer))
            .collect();
        // Checked only now, so that the error is the first in the file.
        parsed.into_iter().collect()
    }

    fn parse_block<'a>(&self, block: &'a Block, values: Vec<f64>) -> Result<Parsed<'a>> {
        let mut fields = Fields::new(&block.text, block.line, self.layout.delimiter);
        let mut parsed = Parsed { values, ..Parsed::default() };
        while !fields.rest.is_empty() {
            if !self.skip_idle_line(&mut fields, &mut parsed)? {
                fill_blanks(&mut parsed.values, &mut parsed.blanks);
                self.parse_row(&mut fields, &mut parsed)?;
            }
        }
        Ok(parsed)
    }

    /// Steps over a line that is blank, a rule or a comment, or repeats the header. One of empty cells is a row.
    fn skip_idle_line(&self, fields: &mut Fields, parsed: &mut Parsed) -> Result<bool> {
        if cell::is_rule(fields.rest, 3) || cell::is_row_count(fields.rest) {
            return fields.row().map(|_| true);
        }
        let first = fields.clone().field()?;
        let mut headers = self.layout.header_rows.iter().filter(|names| names[0].as_bytes() == &first[..]);
        let is_comment = cell::is_comment(&first);
        if !first.is_empty() && headers.clone().next().is_none() && !is_comment {
            return Ok(false);
        }
        let mut ahead = fields.clone();
        let row = ahead.row()?;
        let is_empty = row.iter().all(|cell| cell.is_empty());
        let is_header = headers.any(|names| {
            let is_word = |name: &String| !name.is_empty() && !cell::resembles_number(name.as_bytes());
            let cell = |j: usize| row.get(j).map_or(&[][..], |cell| cell);
            names.iter().enumerate().all(|(j, name)| name.as_bytes() == cell(j)) && names.iter().any(is_word)
        });
        if is_empty && (row.len() > 1 || fields.rest.starts_with(b"\"")) {
            fill_blanks(&mut parsed.values, &mut parsed.blanks);
            parsed.values.resize(parsed.values.len() + self.layout.width, f64::NAN);
            limits::cells(&[parsed.values.len()])?;
        } else {
            parsed.blanks += usize::from(is_empty && self.layout.blank_is_row);
        }
        // A full row that starts with `#` is data, such as a colour or a ticket number.
        let is_idle = is_empty || is_header || is_comment && row.len() < self.layout.width;
        if is_idle {
            *fields = ahead;
        }
        Ok(is_idle)
    }

    fn parse_row<'a>(&self, fields: &mut Fields<'a>, parsed: &mut Parsed<'a>) -> Result<()> {
        let (line, decimal) = (fields.line, self.layout.notation.decimal);
        let wrong_length = |found: usize, cause: &str| {
            at_line(
                line,
                format_args!(
                    "the table has {} columns, but this row has {found}; {cause}",
                    self.layout.width
                ),
            )
        };
        for (j, column) in self.columns.iter().enumerate() {
            if j > 0 && fields.row_ended {
                return Err(wrong_length(j, "it is cut off, or is not part of the table"));
            }
            let index = parsed.values.len();
            let is_numeric = column.levels.is_none();
            let (value, text) =
                match (is_numeric && decimal == Decimal::Point).then(|| fields.number()).flatten() {
                    Some((value, text)) if !column.spellings.lacks(value, text) => {
                        parsed.values.push(value);
                        continue;
                    }
                    Some((value, text)) => (Some(value), text.into()),
                    None => {
                        let text = fields.field()?;
                        (is_numeric.then(|| decimal.parse_grouped(&text)).flatten(), text)
                    }
                };
            match value {
                Some(value) if column.spellings.lacks(value, &text) => {
                    parsed.new_numbers.push(Aside { index, line, text })
                }
                None if !column.is_missing(&text) => parsed.words.push(Aside { index, line, text }),
                _ => {}
            }
            parsed.values.push(value.unwrap_or(f64::NAN));
        }
        if !fields.row_ended
            && let Some(last) = fields.row()?.iter().rposition(|cell| !cell.is_empty())
        {
            return Err(wrong_length(
                self.layout.width + last + 1,
                "a cell that holds the delimiter must be quoted",
            ));
        }
        Ok(())
    }

    fn refuse_totals(&self, matrix: &Matrix) -> Result<()> {
        let first = &self.columns[0];
        let levels = first.levels.as_ref().filter(|_| matrix.nrows() > 2 && first.expects_text != Some(true));
        let last = matrix.outer_iter().rfind(|row| !row.iter().all(|cell| cell.is_nan())).map(|row| row[0]);
        match levels.and_then(|levels| levels.lone_total(last?)) {
            Some(line) => Err(at_line(line, "the last row holds totals, not a sample; remove it")),
            None => Ok(()),
        }
    }

    /// Turns the numbers that a column has so far into levels. False if it has levels already.
    fn make_text(&mut self, j: usize) -> bool {
        if self.columns[j].levels.is_some() {
            return false;
        }
        let (column, mut levels) = (&mut self.columns[j], Levels::default());
        for value in self.values.iter_mut().skip(j).step_by(self.layout.width).filter(|value| !value.is_nan())
        {
            *value = levels.code(&column.spellings.spell(*value, self.layout.notation.decimal), 0);
        }
        column.levels = Some(levels);
        true
    }

    fn merge(&mut self, mut parsed: Parsed) -> Result<()> {
        let width = self.layout.width;
        for word in &parsed.words {
            let text = utf8(&word.text, word.line)?.trim();
            let column = &mut self.columns[word.index % width];
            if !column.is_missing(text.as_bytes()) {
                parsed.values[word.index] = column.levels.get_or_insert_default().code(text, word.line);
            }
        }
        if !parsed.values.is_empty() {
            fill_blanks(&mut self.values, &mut self.blanks);
        }
        memory::reserve(&mut self.values, parsed.values.len());
        self.values.append(&mut parsed.values);
        self.spare.push(parsed.values);
        self.blanks += parsed.blanks;
        Ok(())
    }
}

/// Gives each of `blanks` lines of a single column its missing cell.
fn fill_blanks(values: &mut Vec<f64>, blanks: &mut usize) {
    values.resize(values.len() + std::mem::take(blanks), f64::NAN);
}

impl Parser for Delimited {
    fn push(&mut self, batch: &[Block]) -> Result<()> {
        let mut parsed = self.parse_batch(batch)?;
        let (width, mut changed) = (self.layout.width, false);
        for word in parsed.iter().flat_map(|block| &block.words) {
            changed |= self.make_text(word.index % width);
        }
        for block in &parsed {
            for number in &block.new_numbers {
                let column = &mut self.columns[number.index % width];
                if column.levels.is_none() {
                    column.spellings.record(block.values[number.index], &number.text);
                }
            }
        }
        for j in 0..width {
            changed |= self.columns[j].spellings.may_be_codes && self.make_text(j);
        }
        if changed {
            parsed = self.parse_batch(batch)?;
        }
        parsed.into_iter().try_for_each(|block| self.merge(block))
    }

    fn cells(&self) -> usize {
        self.values.len()
    }

    fn take(&mut self) -> Result<Table> {
        let mut values = std::mem::take(&mut self.values);
        values.shrink_to_fit();
        let shape = (values.len() / self.layout.width, self.layout.width);
        let mut matrix = Matrix::from_shape_vec(shape, values).map_err(damaged)?;
        self.refuse_totals(&matrix)?;
        let finish = |(j, column): (usize, &mut ColumnState)| column.finish(j, matrix.column_mut(j));
        let columns = self.columns.iter_mut().enumerate().map(finish).collect();
        let notices = std::mem::take(&mut self.layout.notices);
        let decimal_comma = self.layout.notation.decimal == Decimal::Comma;
        Ok(Table { columns, notices, decimal_comma, ..Table::new("", Numbers::Dense(matrix)) })
    }
}
