//! The svmlight format: `label index:value index:value ... # comment`.
//!
//! Index `i` is always column `i`, whether the file counts from 0 or from 1. Files that count alike
//! therefore line up, whichever indices happen to occur in each.

use rayon::prelude::*;
use transom_core::table::{Labels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Csr, Numbers};

use super::blocks::Block;
use super::cell;
use super::parser::Parser;
use crate::fault::{at_line, quoted, utf8};
use crate::limits;

/// Each line's number and what stands before its comment, for the lines where that is something.
fn lines(text: &[u8], first_line: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    let lines = memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii()
    });
    (first_line..).zip(lines).filter(|(_, line)| !line.is_empty())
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
}

impl Svmlight {
    pub fn new() -> Self {
        Self { rows: Csr::new(1), labels: Vec::new() }
    }

    fn parse(block: &Block) -> Result<Self> {
        let (mut parsed, mut entries) = (Self::new(), Vec::new());
        for (line, text) in lines(&block.text, block.line) {
            let (label, pairs) = split_label(text);
            if let Some(several) = label.filter(|label| label.contains(&b',')) {
                return Err(at_line(
                    line,
                    format_args!("{} gives several labels; a row may have one", quoted(several)),
                ));
            }
            let label = label.filter(|label| !cell::is_missing(label));
            parsed.labels.push(label.map(|label| utf8(label, line).map(str::to_owned)).transpose()?);
            parse_pairs(pairs, &mut entries).map_err(|error| at_line(line, error))?;
            parsed.rows.push_row(entries.drain(..));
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
        for parsed in batch.par_iter().map(Self::parse).collect::<Vec<_>>() {
            let Self { rows, labels } = parsed?;
            (0..rows.nrows())
                .for_each(|i| self.rows.push_row(rows.row(i).map(|(j, value)| (j as u32, value))));
            self.labels.extend(labels);
        }
        Ok(())
    }

    fn cells(&self) -> usize {
        self.rows.values().len() + self.labels.len()
    }

    fn take(&mut self) -> Result<Table> {
        let Self { rows, labels } = std::mem::replace(self, Self::new());
        let labels = Some(Labels::from_text(labels)).filter(|labels| !labels.names.is_empty());
        Ok(Table { labels, open_ended: true, ..Table::new("", Numbers::Sparse(rows)) })
    }
}
