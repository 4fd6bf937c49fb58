//! A label for each row, and when two spellings are one label.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// A label for each row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Labels {
    /// The distinct labels as the user spelled them, in order of first appearance.
    pub names: Vec<String>,
    /// Each row's index into `names`, or `None` where the label is missing.
    pub codes: Vec<Option<usize>>,
}

impl Labels {
    /// Collects spelled labels. Those with one [`Self::strict_key`], such as `1` and `1.0`, are one label.
    pub fn from_text<S: AsRef<str>>(cells: impl IntoIterator<Item = Option<S>>) -> Self {
        let (mut labels, mut by_key, mut by_spelling) = (Self::default(), HashMap::new(), HashMap::new());
        for cell in cells {
            let code = cell.map(|cell| {
                let cell = cell.as_ref();
                by_spelling.get(cell).copied().unwrap_or_else(|| {
                    let code = *by_key.entry(Self::strict_key(cell)).or_insert_with(|| {
                        labels.names.push(cell.to_owned());
                        labels.names.len() - 1
                    });
                    by_spelling.insert(cell.to_owned(), code);
                    code
                })
            });
            labels.codes.push(code);
        }
        labels
    }

    /// Collects numeric labels. NaN is a missing label.
    pub fn from_numbers(values: impl IntoIterator<Item = f64>) -> Self {
        // Each number is spelled once. Small whole ones, which most labels are, need no hashing either.
        let (mut distinct, mut small, mut others) = (Vec::new(), [None; 256], HashMap::new());
        let place = |value: f64| {
            let known = match value as u8 {
                _ if value.is_nan() => return None,
                byte if f64::from(byte) == value => &mut small[usize::from(byte)],
                _ => others.entry(value.to_bits()).or_default(),
            };
            Some(*known.get_or_insert_with(|| {
                distinct.push(value.to_string());
                distinct.len() - 1
            }))
        };
        let codes = values.into_iter().map(place).collect();
        Self { names: distinct, codes }
    }

    /// The label of a row, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.codes[row].map(|code| self.names[code].as_str())
    }

    /// The zeros that stand before a number and after its fraction. They tell the codes `1.1` and `1.10` apart.
    pub fn padding(name: &[u8]) -> (usize, usize) {
        let digits = name.strip_prefix(b"-").unwrap_or(name);
        if !digits.iter().all(|byte| byte.is_ascii_digit() || b".,".contains(byte)) {
            return (0, 0);
        }
        let (whole, fraction) =
            digits.split_at(digits.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let leading =
            whole.iter().take(whole.len().saturating_sub(1)).take_while(|&&byte| byte == b'0').count();
        (leading, fraction.iter().skip(1).rev().position(|&byte| byte != b'0').unwrap_or(0))
    }

    /// As [`Self::key`], but different for numbers that differ in their [`Self::padding`].
    pub fn strict_key(name: &str) -> (String, (usize, usize)) {
        (Self::key(name), Self::padding(name.trim().as_bytes()))
    }

    /// Equal for two spellings of one number, or of text that differs in blanks or Unicode form.
    pub fn key(name: &str) -> String {
        let name = name.trim();
        match name.parse::<f64>() {
            // Past 2⁵³ distinct whole numbers would share a float.
            Ok(number) if number.abs() < 9e15 => (number + 0.0).to_string(),
            _ => name.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    /// As [`Self::key`], and also equal across case and a closing full stop.
    pub fn loose_key(name: &str) -> String {
        Self::key(name).trim_end_matches('.').to_uppercase().to_lowercase()
    }
}

/// Distinct texts, numbered in order of first appearance.
#[derive(Debug, Default)]
pub struct Levels {
    pub names: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Levels {
    /// The number of `text`, which is the next one if it is new.
    pub fn code(&mut self, text: &str) -> usize {
        self.codes.get(text).copied().unwrap_or_else(|| {
            self.codes.insert(text.to_owned(), self.names.len());
            self.names.push(text.to_owned());
            self.names.len() - 1
        })
    }
}
