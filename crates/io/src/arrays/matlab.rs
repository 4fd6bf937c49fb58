//! MATLAB's kinds of array, whichever file format held them.

use transom_core::{Error, Result};

use super::array::{Array, Entry, compressed_columns, shaped};
use crate::limits;

pub enum Value {
    Array(Array),
    /// The fields of a struct, or the items of a cell array that holds more than labels.
    Parts(Vec<(String, Value)>),
    Unsupported(String),
}

impl Value {
    pub fn unsupported(what: &str) -> Self {
        Self::Unsupported(what.into())
    }

    pub fn complex() -> Self {
        Self::unsupported("an array of complex numbers")
    }

    /// An object such as a `string`, `categorical` or `table`, whose layout MATLAB does not publish.
    pub fn object(class: &str) -> Self {
        Self::Unsupported(format!("a MATLAB {class} object (convert it with cellstr, double or table2array)"))
    }

    pub fn numbers(shape: &[usize], values: Vec<f64>) -> Result<Self> {
        Ok(Self::Array(Array::Dense(shaped(shape, true, values)?)))
    }

    /// A character matrix, from its UTF-16 code units in column-major order.
    pub fn characters(shape: &[usize], units: Vec<u16>) -> Result<Self> {
        if shape.len() != 2 {
            return Ok(Self::unsupported("a character array of more than two dimensions"));
        }
        let rows = if units.is_empty() {
            Vec::new()
        } else if shape[0] == 1 {
            // Writers disagree on the length of a string with characters beyond 16 bits.
            vec![String::from_utf16_lossy(&units)]
        } else {
            let row_text = |row: ndarray::ArrayViewD<u16>| {
                String::from_utf16_lossy(&row.iter().copied().collect::<Vec<_>>())
            };
            shaped(shape, true, units)?.outer_iter().map(row_text).collect()
        };
        Ok(Self::Array(Array::Text(shaped(&[rows.len()], true, rows)?)))
    }

    pub fn sparse(shape: &[usize], starts: &[f64], rows: &[f64], values: &[f64]) -> Result<Self> {
        let transposed = compressed_columns(shape, starts, rows, values)?;
        Ok(Self::Array(Array::Sparse { transposed }))
    }

    /// A cell array. Single strings and numbers make one array; anything else stays apart as `{1}`, `{2}`...
    pub fn cells(shape: &[usize], items: Vec<Self>) -> Result<Self> {
        if let Some(numbers) = items.iter().map(Self::as_number).collect() {
            return Self::numbers(shape, numbers);
        }
        if let Some(strings) = items.iter().map(Self::as_label).collect() {
            return Ok(Self::Array(Array::Text(shaped(shape, true, strings)?)));
        }
        if items.len() > 100 {
            return Ok(Self::unsupported("a long cell array of arrays"));
        }
        Ok(Self::Parts(
            items.into_iter().enumerate().map(|(i, item)| (format!("{{{}}}", i + 1), item)).collect(),
        ))
    }

    fn as_number(&self) -> Option<f64> {
        match self {
            Self::Array(Array::Dense(array)) if array.len() <= 1 => {
                Some(array.first().copied().unwrap_or(f64::NAN))
            }
            _ => None,
        }
    }

    fn as_label(&self) -> Option<String> {
        match self {
            Self::Array(Array::Text(array)) if array.len() <= 1 => {
                Some(array.first().cloned().unwrap_or_default())
            }
            _ => self
                .as_number()
                .map(|number| if number.is_nan() { String::new() } else { number.to_string() }),
        }
    }

    /// Appends the arrays inside this value under names such as `data.X` and `folds{2}`.
    pub fn flatten(self, name: String, entries: &mut Vec<Entry>) -> Result<()> {
        if entries.len() >= limits::ARRAYS {
            return Err(Error::input(format!(
                "the file holds more than the limit of {} arrays",
                limits::ARRAYS
            )));
        }
        match self {
            Self::Array(array) => entries.push(Entry { name, array: Ok(array) }),
            Self::Unsupported(what) => entries.push(Entry { name, array: Err(what) }),
            Self::Parts(parts) => {
                for (part, value) in parts {
                    let dot = if part.starts_with('{') { "" } else { "." };
                    value.flatten(format!("{name}{dot}{part}"), entries)?;
                }
            }
        }
        Ok(())
    }
}
