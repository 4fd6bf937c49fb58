//! The words of an ARFF file, and what its header says about a column.

use std::borrow::Cow;
use std::collections::HashMap;

use transom_core::table::{Column, Declared};
use transom_core::{Error, Result};

use crate::columns::named;

/// The rest of a line.
pub struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    /// Steps over `sign` if it comes next.
    pub fn skip(&mut self, sign: char) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(sign).map(|rest| self.0 = rest).is_some()
    }

    /// Whether nothing but a comment is left.
    pub fn is_done(&self) -> bool {
        matches!(self.0.trim_ascii_start().as_bytes(), [] | [b'%', ..])
    }

    /// A quoted word, or all up to one of the bytes in `ends`. `None` is a missing value.
    #[inline]
    pub fn word(&mut self, ends: &[u8]) -> Result<Option<Cow<'a, str>>> {
        self.0 = self.0.trim_ascii_start();
        if let [quote @ (b'\'' | b'"'), ..] = self.0.as_bytes() {
            return self.quoted(char::from(*quote)).map(Some);
        }
        let word;
        (word, self.0) =
            self.0.split_at(self.0.bytes().position(|byte| ends.contains(&byte)).unwrap_or(self.0.len()));
        // A comment may follow the last value.
        let word = word.split_once(" %").map_or(word, |(word, _)| word).trim_ascii_end();
        Ok((!matches!(word, "" | "?")).then_some(word.into()))
    }

    fn quoted(&mut self, quote: char) -> Result<Cow<'a, str>> {
        let (mut word, mut characters) = (String::new(), self.0[1..].chars());
        while let Some(character) = characters.next() {
            match character {
                '\\' => word.extend(
                    characters.next().map(|escaped| if "nrt".contains(escaped) { ' ' } else { escaped }),
                ),
                _ if character == quote => {
                    self.0 = characters.as_str();
                    return Ok(word.into());
                }
                _ => word.push(character),
            }
        }
        Err(Error::input("a quote is never closed"))
    }
}

pub enum Kind {
    Number,
    /// The declared values, and the place of each among them.
    Nominal(Vec<String>, HashMap<String, usize>),
    /// A string or a date.
    Text,
}

pub struct Attribute {
    pub name: String,
    pub kind: Kind,
}

impl Attribute {
    /// From what follows `@attribute`.
    pub fn parse(mut words: Words) -> Result<Self> {
        let name =
            words.word(b" \t{")?.ok_or_else(|| Error::input("an attribute has no name"))?.trim().to_owned();
        if words.skip('{') {
            let mut values = Vec::new();
            while !words.skip('}') {
                values.extend(words.word(b",}")?.map(|value| value.trim().to_owned()));
                if !words.skip(',') && !words.0.starts_with('}') {
                    return Err(Error::input(format!("the values of '{name}' do not end in a brace")));
                }
            }
            let places = values.iter().cloned().zip(0..).collect();
            return Ok(Self { name, kind: Kind::Nominal(values, places) });
        }
        let kind = match words.word(b" \t[(")?.unwrap_or_default().to_lowercase().as_str() {
            "numeric" | "real" | "integer" => Kind::Number,
            "string" | "date" => Kind::Text,
            other => {
                return Err(Error::input(format!(
                    "attribute '{name}' is of type '{other}', which is not supported"
                )));
            }
        };
        Ok(Self { name, kind })
    }

    /// `texts` are the distinct cells of a string or a date.
    pub fn column(&self, texts: Vec<String>) -> Column {
        let (levels, declared) = match &self.kind {
            Kind::Number => (None, Declared::Nothing),
            Kind::Nominal(values, _) => (Some(values.clone()), Declared::Category),
            Kind::Text => (Some(texts), Declared::Nothing),
        };
        Column { levels: levels.filter(|levels| !levels.is_empty()), declared, ..named(&self.name) }
    }
}
