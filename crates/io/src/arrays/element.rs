//! Binary numbers of any width and byte order.

use transom_core::Result;

use super::array::{Array, long_axes, shaped};
use crate::fault::damaged;

/// How one number is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: usize,
    pub big_endian: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Element {
    /// Appends the numbers in `data` to `out`. Gives `None` for a width that does not exist.
    pub fn decode_into(self, data: &[u8], out: &mut Vec<f64>) -> Option<()> {
        macro_rules! decode {
            ($type:ty, $widen:expr) => {{
                let items = data.as_chunks().0.iter();
                crate::memory::reserve(out, items.len());
                if self.big_endian {
                    out.extend(items.map(|&item| <$type>::from_be_bytes(item)).map($widen));
                } else {
                    out.extend(items.map(|&item| <$type>::from_le_bytes(item)).map($widen));
                }
            }};
        }
        match (self.kind, self.bytes) {
            (Kind::Signed, 1) => decode!(i8, f64::from),
            (Kind::Signed, 2) => decode!(i16, f64::from),
            (Kind::Signed, 4) => decode!(i32, f64::from),
            (Kind::Signed, 8) => decode!(i64, |value| value as f64),
            (Kind::Unsigned, 1) => decode!(u8, f64::from),
            (Kind::Unsigned, 2) => decode!(u16, f64::from),
            (Kind::Unsigned, 4) => decode!(u32, f64::from),
            (Kind::Unsigned, 8) => decode!(u64, |value| value as f64),
            (Kind::Float, 2) => decode!(u16, |bits| npyz::half::f16::from_bits(bits).to_f64()),
            (Kind::Float, 4) => decode!(f32, f64::from),
            (Kind::Float, 8) => decode!(f64, std::convert::identity),
            _ => return None,
        }
        Some(())
    }

    /// Whether an array of this shape could be labels or ids that floats would not tell apart.
    pub fn may_be_codes(self, shape: &[usize]) -> bool {
        self.kind != Kind::Float && self.bytes == 8 && long_axes(shape) == 1
    }

    /// The array that `data` holds. A vector of whole numbers that are too long for floats becomes text.
    pub fn array(self, shape: &[usize], column_major: bool, data: &[u8]) -> Result<Array> {
        let whole = |&item: &[u8; 8]| {
            let bits = if self.big_endian { u64::from_be_bytes(item) } else { u64::from_le_bytes(item) };
            if self.kind == Kind::Signed { i128::from(bits as i64) } else { i128::from(bits) }
        };
        let items = || data.as_chunks().0.iter().map(whole);
        if self.may_be_codes(shape) && items().any(|item| item.abs() > 1 << f64::MANTISSA_DIGITS) {
            return shaped(shape, column_major, items().map(|item| item.to_string()).collect())
                .map(Array::Text);
        }
        let values = self.decode(data).ok_or_else(|| damaged("unknown type of number"))?;
        shaped(shape, column_major, values).map(Array::Dense)
    }

    pub fn decode(self, data: &[u8]) -> Option<Vec<f64>> {
        let mut values = Vec::new();
        self.decode_into(data, &mut values).map(|()| values)
    }
}
