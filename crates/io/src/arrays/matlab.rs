//! MATLAB's kinds of array, whichever file format held them.

use transom_core::{Error, Result};

use super::array::{Array, Entry, compressed_columns, long_axes, shaped};
use crate::fault::damaged;
use crate::limits;

/// More cells or structs than this hold a sample each, not a data set each.
const MOST_PARTS: usize = 100;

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
        if items.len() > MOST_PARTS {
            return Self::stacked(&items);
        }
        Ok(Self::Parts(items.into_iter().zip(1..).map(|(item, i)| (format!("{{{i}}}"), item)).collect()))
    }

    /// An array of structs, from each field's values. With a sample in each struct, each field becomes one array.
    ///
    /// A few structs that each hold a matrix and its labels stay apart, as `(1)`, `(2)`...
    pub fn structs(mut fields: Vec<(String, Vec<Self>)>) -> Result<Self> {
        let count = fields.first().map_or(0, |(_, values)| values.len());
        if fields.iter().any(|(_, values)| values.len() != count) {
            return Err(damaged("the fields of an array of structs differ in length"));
        }
        let shapes: Vec<Vec<usize>> =
            fields.iter().filter_map(|(_, values)| values.first()?.shape()).collect();
        let labels_matrix = |own: &Vec<usize>| {
            let length = own.iter().product();
            long_axes(own) == 1 && shapes.iter().any(|other| long_axes(other) > 1 && other.contains(&length))
        };
        if count > 1 && (count > MOST_PARTS || !shapes.iter().any(labels_matrix)) {
            let join = |values: Vec<Self>| match values.iter().all(|value| value.as_label().is_some()) {
                true => Self::cells(&[count], values),
                false => Self::stacked(&values),
            };
            return fields
                .into_iter()
                .map(|(name, values)| Ok((name, join(values)?)))
                .collect::<Result<_>>()
                .map(Self::Parts);
        }
        fields.iter_mut().for_each(|(_, values)| values.reverse());
        let mut next = || {
            Self::Parts(
                fields.iter_mut().filter_map(|(name, values)| Some((name.clone(), values.pop()?))).collect(),
            )
        };
        Ok(if count == 1 {
            next()
        } else {
            Self::Parts((1..=count).map(|i| (format!("({i})"), next())).collect())
        })
    }

    /// Arrays of one shape, along a new first axis. An empty one is a sample with nothing in it.
    fn stacked(items: &[Self]) -> Result<Self> {
        let squeezed =
            |item: &Self| item.shape().map(|shape| shape.into_iter().filter(|&length| length != 1).collect());
        let shape: Vec<usize> = items
            .iter()
            .filter_map(squeezed)
            .find(|shape: &Vec<usize>| !shape.contains(&0))
            .unwrap_or_default();
        let whole = [&[items.len()], &shape[..]].concat();
        let (mut values, length) = (Vec::new(), limits::cells(&whole)? / items.len().max(1));
        for item in items {
            match item {
                Self::Array(Array::Dense(array)) if array.is_empty() => {
                    values.resize(values.len() + length, f64::NAN)
                }
                Self::Array(Array::Dense(array)) if squeezed(item).as_ref() == Some(&shape) => {
                    values.extend(array)
                }
                _ => return Ok(Self::unsupported("a list of arrays that differ in size or kind")),
            }
        }
        Ok(Self::Array(Array::Dense(shaped(&whole, false, values)?)))
    }

    fn shape(&self) -> Option<Vec<usize>> {
        if let Self::Array(array) = self { Some(array.shape()) } else { None }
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
                    let dot = if part.starts_with(['{', '(']) { "" } else { "." };
                    value.flatten(format!("{name}{dot}{part}"), entries)?;
                }
            }
        }
        Ok(())
    }
}
