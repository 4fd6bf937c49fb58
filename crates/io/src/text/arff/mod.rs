//! Weka's ARFF: a header of attributes, and then rows, either whole or as `{index value, ...}`.

mod attribute;

use std::borrow::Cow;

use rayon::prelude::*;
use transom_core::table::{Levels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Csr, Matrix, Numbers};

use super::blocks::{Block, lines};
use super::parser::Parser;
use crate::cell::{self, Decimal};
use crate::fault::{at_line, damaged, quoted, utf8};
use crate::{limits, memory};
use attribute::{Attribute, Kind, Words};

fn filled_lines(text: &[u8], first_line: usize) -> impl Iterator<Item = (usize, &[u8])> {
    lines(text, first_line).filter(|(_, text)| !text.is_empty() && !text.starts_with(b"%"))
}

/// What follows a keyword such as `@data`, in any case.
fn after<'a>(keyword: &str, line: &'a [u8]) -> Option<&'a [u8]> {
    line.split_at_checked(keyword.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(keyword.as_bytes()))
        .map(|s| s.1)
}

pub fn recognise(head: &[u8]) -> bool {
    filled_lines(head, 1)
        .next()
        .is_some_and(|(_, line)| after("@relation", line).or(after("@attribute", line)).is_some())
}

/// Rows as runs of cells. Only a sparse table records their columns and where each row ends.
#[derive(Default)]
struct Cells {
    values: Vec<f64>,
    columns: Vec<u32>,
    ends: Vec<usize>,
}

/// A string, with its column and its position among a block's values.
type Text<'a> = (usize, usize, Cow<'a, str>);

#[derive(Default)]
pub struct Arff {
    attributes: Vec<Attribute>,
    /// The line of `@data`, once it has been read.
    header_end: Option<usize>,
    /// As the first row is.
    is_sparse: Option<bool>,
    cells: Cells,
    texts: Vec<Levels>,
}

impl Arff {
    fn read_header_line(&mut self, line: usize, text: &[u8]) -> Result<()> {
        if let Some(rest) = after("@attribute", text) {
            self.attributes
                .push(Attribute::parse(Words(utf8(rest, line)?)).map_err(|error| at_line(line, error))?);
            self.texts.push(Levels::default());
        } else if after("@data", text).is_some() && !self.attributes.is_empty() {
            self.header_end = Some(line);
        } else if !text.starts_with(b"@") {
            return Err(at_line(
                line,
                format_args!("{} stands where @attribute or @data should", quoted(text)),
            ));
        }
        if self.attributes.len() > limits::COLUMNS {
            return Err(Error::input(format!("the table is past the limit of {} columns", limits::COLUMNS)));
        }
        Ok(())
    }

    fn rows<'a>(&self, block: &'a Block) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let header_end = self.header_end.unwrap_or(usize::MAX);
        filled_lines(&block.text, block.line).filter(move |&(line, _)| line > header_end)
    }

    fn parse_block<'a>(&self, block: &'a Block) -> Result<(Cells, Vec<Text<'a>>)> {
        let (mut cells, mut texts, mut row) = (Cells::default(), Vec::new(), Vec::new());
        for (line, text) in self.rows(block) {
            self.split_row(Words(utf8(text, line)?), &mut row).map_err(|error| at_line(line, error))?;
            let start = cells.values.len();
            let is_sparse = self.is_sparse == Some(true);
            cells.values.resize(start + row.len(), 0.0);
            for (index, (column, word)) in row.drain(..).enumerate() {
                let at = start + index;
                cells.columns.extend(is_sparse.then_some(column as u32));
                let Attribute { name, kind } = &self.attributes[column];
                let fault = |word: &str, why: &str| {
                    at_line(
                        line,
                        format_args!(
                            "{} is not {why}, as attribute '{name}' requires",
                            quoted(word.as_bytes())
                        ),
                    )
                };
                cells.values[at] = match (kind, word) {
                    (_, None) => f64::NAN,
                    (Kind::Number, Some(word)) => (Decimal::Point.parse(word.as_bytes()))
                        .or_else(|| cell::is_missing_number(word.as_bytes()).then_some(f64::NAN))
                        .ok_or_else(|| fault(&word, "a number"))?,
                    (Kind::Nominal(_, places), Some(word)) => match places.get(word.trim()) {
                        Some(&place) => place as f64,
                        None if word == "?" => f64::NAN,
                        None => return Err(fault(&word, "one of the declared values")),
                    },
                    (Kind::Text, Some(word)) => {
                        texts.push((column, at, word));
                        f64::NAN
                    }
                };
            }
            cells.ends.extend(is_sparse.then_some(cells.values.len()));
        }
        Ok((cells, texts))
    }

    /// A row's words with their columns, which rise. What a sparse row leaves out is zero, or the first declared value.
    fn split_row<'a>(
        &self,
        mut words: Words<'a>,
        row: &mut Vec<(usize, Option<Cow<'a, str>>)>,
    ) -> Result<()> {
        let width = self.attributes.len();
        if words.skip('{') {
            while !words.skip('}') {
                let index =
                    words.word(b" \t,}")?.and_then(|index| index.parse().ok()).filter(|&index| index < width);
                let index = index.ok_or_else(|| {
                    Error::input("a pair lacks an attribute's index, or the row is cut off")
                })?;
                row.push((index, words.word(b",}")?));
                words.skip(',');
            }
            row.sort_by_key(|pair| pair.0);
            if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::input(format!("index {} occurs twice", pair[0].0)));
            }
        } else {
            let ends: &[u8] = if words.0.contains(',') || width == 1 { b"," } else { b" \t" };
            let mut has_more = true;
            while has_more && row.len() < width {
                row.push((row.len(), words.word(ends)?));
                has_more = words.skip(',') || !words.is_done();
            }
            if row.len() < width {
                let found = row.len();
                return Err(Error::input(format!(
                    "there are {width} attributes, but this row has {found}; it may be cut off"
                )));
            }
        }
        words.skip(',');
        match words.0.trim_start().as_bytes() {
            _ if words.is_done() => Ok(()),
            [b'{', ..] => Err(Error::input(
                "the row has a weight in braces; make it an attribute, and name that with --weight",
            )),
            _ => Err(Error::input(format!("the row has more values than the {width} attributes"))),
        }
    }

    /// A string that a sparse row leaves out is the first of its column, so that one is empty.
    fn reserve_empty_texts(&mut self) {
        let texts = self
            .attributes
            .iter()
            .zip(&mut self.texts)
            .filter(|(attribute, _)| matches!(attribute.kind, Kind::Text));
        texts.for_each(|(_, levels)| _ = levels.code(""));
    }
}

impl Parser for Arff {
    fn push(&mut self, batch: &[Block]) -> Result<()> {
        for (line, text) in batch.iter().flat_map(|block| filled_lines(&block.text, block.line)) {
            if self.header_end.is_some() {
                self.is_sparse.get_or_insert(text.starts_with(b"{"));
                break;
            }
            self.read_header_line(line, text)?;
        }
        if self.is_sparse == Some(true) {
            self.reserve_empty_texts();
        } else {
            // A few bytes of a sparse row would otherwise ask for a whole dense one.
            let mut rows = batch.iter().flat_map(|block| self.rows(block));
            if let Some((line, _)) = rows.find(|(_, text)| text.starts_with(b"{")) {
                return Err(at_line(line, "a sparse row follows whole ones; write all rows in one way"));
            }
        }
        for parsed in batch.par_iter().map(|block| self.parse_block(block)).collect::<Vec<_>>() {
            let (mut own, texts) = parsed?;
            for (column, at, text) in texts.into_iter().filter(|text| !text.2.trim().is_empty()) {
                own.values[at] = self.texts[column].code(text.trim()) as f64;
            }
            let Cells { values, columns, ends } = &mut self.cells;
            ends.extend(own.ends.iter().map(|end| values.len() + end));
            memory::reserve(values, own.values.len());
            values.extend(own.values);
            columns.extend(own.columns);
        }
        Ok(())
    }

    fn cells(&self) -> usize {
        self.cells.values.len() + self.cells.ends.len()
    }

    fn take(&mut self) -> Result<Table> {
        self.header_end.ok_or_else(|| damaged("there is no @data"))?;
        let (Cells { values, columns, ends }, width) =
            (std::mem::take(&mut self.cells), self.attributes.len());
        let numbers = if self.is_sparse == Some(true) {
            let (mut rows, mut start) = (Csr::new(width), 0);
            for end in ends {
                rows.push_row((std::mem::replace(&mut start, end)..end).map(|at| (columns[at], values[at])));
            }
            Numbers::Sparse(rows)
        } else {
            Numbers::Dense(Matrix::from_shape_vec((values.len() / width, width), values).map_err(damaged)?)
        };
        let column =
            |(attribute, texts): (&Attribute, &mut Levels)| attribute.column(std::mem::take(texts).names);
        Ok(Table {
            columns: self.attributes.iter().zip(&mut self.texts).map(column).collect(),
            ..Table::new("", numbers)
        })
    }
}
