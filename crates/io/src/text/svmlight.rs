//! The svmlight format: `label index:value index:value ... # comment`.
//!
//! Index `i` is always column `i`, whether the file counts from 0 or from 1. Files that count alike
//! therefore line up, whichever indices happen to occur in each.

use rayon::prelude::*;
use transom_core::table::{Labels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Csr, Numbers};

use super::blocks::{self, Block};
use super::parser::Parser;
use crate::cell;
use crate::fault::{at_line, quoted, utf8};
use crate::limits;

/// Each line's number and what stands before its comment, for the lines where that is something.
fn lines(text: &[u8], first_line: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = blocks::lines(text, first_line);
    let bare = lines
        .map(|(line, text)| (line, text[..memchr::memchr(b'#', text).unwrap_or(text.len())].trim_ascii()));
    bare.filter(|(_, text)| !text.is_empty())
}

/// Splits off the first word.
fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// A line's label, which an unlabelled row lacks, and its pairs.
fn split_label(line: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let (word, rest) = first_word(line);
    let (label, pairs) = if word.contains(&b':') { (None, line) } else { (Some(word), rest) };
    (label, if pairs.starts_with(b"qid:") { first_word(pairs).1 } else { pairs })
}

/// The `index:value` at the start of `text`, and what follows it.
#[inline]
fn split_pair(text: &[u8]) -> Option<(usize, f64, &[u8])> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let index = text[..digits]
        .iter()
        .fold(0usize, |index, digit| index.saturating_mul(10).saturating_add(usize::from(digit - b'0')));
    let number = text[digits..].strip_prefix(b":").filter(|_| digits > 0)?;
    let (value, length) = fast_float2::parse_partial(number).ok()?;
    let rest = &number[length..];
    rest.first().is_none_or(u8::is_ascii_whitespace).then(|| (index, value, rest.trim_ascii_start()))
}

/// Whether the first lines are svmlight. A header, or a time of day among other cells, rules that out.
pub fn recognise(head: &[u8]) -> bool {
    let mut rows =
        lines(head, 1).map(|(_, line)| split_label(line).1).filter(|pairs| !pairs.is_empty()).take(5);
    let is_pairs = |pairs: &[u8]| {
        split_pair(pairs).is_some_and(|(_, _, rest)| rest.is_empty() || first_word(rest).0.contains(&b':'))
    };
    let has_header = lines(head, 1).next().is_some_and(|(_, line)| {
        !line.contains(&b':')
            && cell::Decimal::Point.parse(line).is_none()
            && line.iter().any(|byte| b",;\t |".contains(byte))
    });
    !has_header && rows.any(is_pairs)
}

pub struct Svmlight {
    rows: Csr,
    labels: Vec<Option<String>>,
    /// Where lines have no labels, a blank line between two others is a row of zeros.
    blank_is_row: bool,
    /// The blank lines since the last row.
    blanks: usize,
    /// A label such as `1;10.0`, if there was one.
    with_remark: Option<String>,
}

impl Svmlight {
    pub fn new(head: &[u8]) -> Self {
        let numbers = || lines(head, 1).map(|(line, _)| line);
        let is_close = numbers().zip(numbers().skip(1)).any(|(line, next)| next == line + 1);
        Self::empty(is_close && lines(head, 1).all(|(_, text)| split_label(text).0.is_none()))
    }

    fn empty(blank_is_row: bool) -> Self {
        Self { rows: Csr::new(1), labels: Vec::new(), blank_is_row, blanks: 0, with_remark: None }
    }

    fn add_row(&mut self, label: Option<String>, entries: impl IntoIterator<Item = (u32, f64)>) {
        for _ in 0..std::mem::take(&mut self.blanks) {
            self.rows.push_row([]);
            self.labels.push(None);
        }
        self.rows.push_row(entries);
        self.labels.push(label);
    }

    fn parse(&self, block: &Block) -> Result<Self> {
        let (mut parsed, mut entries) = (Self::empty(self.blank_is_row), Vec::new());
        for (line, text) in blocks::lines(&block.text, block.line) {
            parsed.blanks += usize::from(self.blank_is_row && text.is_empty());
            let Some((_, text)) = lines(text, line).next() else { continue };
            let (label, pairs) = split_label(text);
            if let Some(several) = label.filter(|label| label.contains(&b',')) {
                return Err(at_line(
                    line,
                    format_args!("{} gives several labels; a row may have one", quoted(several)),
                ));
            }
            let mut label =
                label.filter(|label| !cell::is_missing(label)).map(|label| utf8(label, line)).transpose()?;
            if let Some((class, _)) = label.and_then(|label| label.split_once(';')) {
                parsed.with_remark = parsed.with_remark.or_else(|| label.map(str::to_owned));
                label = Some(class);
            }
            parse_pairs(pairs, &mut entries).map_err(|error| at_line(line, error))?;
            parsed.add_row(label.map(str::to_owned), entries.drain(..));
        }
        Ok(parsed)
    }
}

fn parse_pairs(mut text: &[u8], entries: &mut Vec<(u32, f64)>) -> Result<()> {
    while !text.is_empty() {
        let Some((index, value, rest)) = split_pair(text) else {
            return Err(Error::input(format!(
                "{} is not a pair of the form index:value",
                quoted(first_word(text).0)
            )));
        };
        if index > limits::COLUMNS {
            let pair = quoted(first_word(text).0);
            return Err(Error::input(format!(
                "the index of {pair} is past the limit of {}",
                limits::COLUMNS
            )));
        }
        entries.push((index as u32, value));
        text = rest;
    }
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.sort_by_key(|entry| entry.0);
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::input(format!("index {} occurs twice", pair[0].0)));
        }
    }
    Ok(())
}

impl Parser for Svmlight {
    fn push(&mut self, batch: &[Block]) -> Result<()> {
        for parsed in batch.par_iter().map(|block| self.parse(block)).collect::<Vec<_>>() {
            let Self { rows, labels, blanks, with_remark, .. } = parsed?;
            for (i, label) in labels.into_iter().enumerate() {
                self.add_row(label, rows.row(i).map(|(j, value)| (j as u32, value)));
            }
            self.blanks += blanks;
            self.with_remark = self.with_remark.take().or(with_remark);
        }
        Ok(())
    }

    fn cells(&self) -> usize {
        self.rows.values().len() + self.labels.len()
    }

    fn take(&mut self) -> Result<Table> {
        let rows = std::mem::replace(&mut self.rows, Csr::new(1));
        let labels = Some(Labels::from_text(self.labels.drain(..))).filter(|labels| !labels.names.is_empty());
        let remark = |label| format!("in labels such as '{label}', took what stands before the semicolon");
        let notices = self.with_remark.iter().map(remark).collect();
        Ok(Table { labels, notices, open_ended: true, ..Table::new("", Numbers::Sparse(rows)) })
    }
}
