//! Binary numbers of any width and byte order.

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

    pub fn decode(self, data: &[u8]) -> Option<Vec<f64>> {
        let mut values = Vec::new();
        self.decode_into(data, &mut values).map(|()| values)
    }
}
