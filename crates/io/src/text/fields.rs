//! Splits delimited text into fields, as RFC 4180 does, allowing blanks around each field.
//!
//! Unlike a general CSV reader, it parses a number in the same pass that finds its end, splits at runs
//! of blanks, and refuses a quote that is never closed.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};
use transom_core::Result;

use crate::fault::at_line;

/// The byte between fields. A space stands for any run of spaces and tabs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Delimiter(pub u8);

impl Delimiter {
    pub const BLANKS: Self = Self(b' ');

    #[inline]
    fn ends_field(self, byte: u8) -> bool {
        byte == self.0 || byte == b'\n' || self == Self::BLANKS && byte == b'\t'
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || byte == b'\r' || byte == b'\t' && self.0 != b'\t'
    }
}

/// A position in some text.
#[derive(Clone)]
pub struct Fields<'a> {
    pub rest: &'a [u8],
    /// The line on which `rest` starts.
    pub line: usize,
    /// Whether the last field read was the last of its row.
    pub row_ended: bool,
    delimiter: Delimiter,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a [u8], line: usize, delimiter: Delimiter) -> Self {
        Self { rest: text, line, row_ended: true, delimiter }
    }

    #[inline]
    fn skip_padding(&mut self) {
        while let [first, rest @ ..] = self.rest
            && self.delimiter.is_padding(*first)
        {
            self.rest = rest;
        }
    }

    /// Steps over the delimiter or line break after a field. False if something else comes first.
    #[inline]
    fn end_field(&mut self) -> bool {
        let before = self.rest.len();
        self.skip_padding();
        match self.rest {
            [first, rest @ ..] if *first == self.delimiter.0 => (self.rest, self.row_ended) = (rest, false),
            [b'\n', rest @ ..] => (self.rest, self.row_ended, self.line) = (rest, true, self.line + 1),
            [] => self.row_ended = true,
            _ if self.delimiter == Delimiter::BLANKS && self.rest.len() < before => self.row_ended = false,
            _ => return false,
        }
        true
    }

    /// The next field and its value if it is a bare, finite number. Otherwise nothing is read.
    #[inline]
    pub fn number(&mut self) -> Option<(f64, &'a [u8])> {
        let start = self.rest;
        let (value, length) =
            fast_float2::parse_partial::<f64, _>(start).ok().filter(|(value, _)| value.is_finite())?;
        self.rest = &start[length..];
        if !self.end_field() {
            self.rest = start;
            return None;
        }
        Some((value, &start[..length]))
    }

    /// The next field, without its quotes and the blanks around it.
    pub fn field(&mut self) -> Result<Cow<'a, [u8]>> {
        self.skip_padding();
        if let Some(inside) = self.rest.strip_prefix(b"\"") {
            return self.quoted_field(inside);
        }
        let length = self.rest.iter().take_while(|&&byte| !self.delimiter.ends_field(byte)).count();
        let field;
        (field, self.rest) = self.rest.split_at(length);
        self.end_field();
        Ok(field.trim_ascii().into())
    }

    fn quoted_field(&mut self, inside: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let line = self.line;
        let end = closing_quote(inside).ok_or_else(|| at_line(line, "a quote is never closed"))?;
        self.line += memchr_iter(b'\n', &inside[..end]).count();
        self.rest = &inside[end + 1..];
        if !self.end_field() {
            return Err(at_line(line, "text follows a closing quote; double any quote inside a quoted cell"));
        }
        let field = inside[..end].trim_ascii();
        if !field.contains(&b'"') {
            return Ok(field.into());
        }
        Ok(field.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().join(&b'"').into())
    }

    /// All fields of the next row.
    pub fn row(&mut self) -> Result<Vec<Cow<'a, [u8]>>> {
        let mut row = vec![self.field()?];
        while !self.row_ended {
            row.push(self.field()?);
        }
        Ok(row)
    }
}

/// Where the quoted field that starts with `inside` ends. A doubled quote is part of the field.
fn closing_quote(inside: &[u8]) -> Option<usize> {
    let mut at = memchr(b'"', inside)?;
    while inside.get(at + 1) == Some(&b'"') {
        at += 2 + memchr(b'"', &inside[at + 2..])?;
    }
    Some(at)
}

/// The last line break that is outside quotes, in text that starts with a row.
pub fn last_row_break(text: &[u8], delimiter: Delimiter) -> Option<usize> {
    let (mut start, mut last_break) = (0, None);
    loop {
        let quote = memchr(b'"', &text[start..]).map_or(text.len(), |at| start + at);
        last_break = memrchr(b'\n', &text[start..quote]).map(|at| start + at).or(last_break);
        if quote == text.len() {
            return last_break;
        }
        let before =
            text[..quote].iter().rfind(|&&byte| delimiter.ends_field(byte) || !delimiter.is_padding(byte));
        start = quote + 1;
        if before.is_none_or(|&byte| delimiter.ends_field(byte)) {
            let Some(end) = closing_quote(&text[start..]) else { return last_break };
            start += end + 1;
        }
    }
}
