//! Colours and marker shapes.

/// From the palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness.
/// Its yellow is too faint on white, so it is left out.
const COLORS: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#000000", "#cc79a7", "#56b4e9", "#d55e00"];

/// A circle, a triangle, a square, a diamond and an upturned triangle, as paths from their centres.
/// Their count is prime to that of the colours, so each style differs from the next in both.
const SHAPES: [&str; 5] = [
    "m-3 0a3 3 0 106 0 3 3 0 10-6 0",
    "m0-4 3.6 6.4h-7.2z",
    "m-2.6-2.6h5.2v5.2h-5.2z",
    "m0-4 3.4 4-3.4 4-3.4-4z",
    "m0 4 3.6-6.4h-7.2z",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub color: &'static str,
    pub shape: &'static str,
}

impl Style {
    /// How many styles differ from each other.
    pub const DISTINCT: usize = COLORS.len() * SHAPES.len();
    /// For what has no style of its own.
    pub const OTHER: Self = Self { color: "#aaaaaa", shape: SHAPES[0] };
    pub const SOURCE: Self = Self::nth(0);
    pub const TARGET: Self = Self::nth(1);

    pub const fn nth(index: usize) -> Self {
        Self { color: COLORS[index % COLORS.len()], shape: SHAPES[index % SHAPES.len()] }
    }
}

/// Steps of a colour scale on each side of zero.
pub const LEVELS: i32 = 16;

/// White at level 0, darkening to blue above it and to brown below it.
pub fn shade(level: i32) -> String {
    let end = if level < 0 { [160, 70, 0] } else { [8, 60, 120] };
    let [red, green, blue] = end.map(|channel| 255 - (255 - channel) * level.abs() / LEVELS);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn styles_are_distinct() {
        let styles: Vec<Style> = (0..Style::DISTINCT).map(Style::nth).collect();
        assert!(styles.iter().enumerate().all(|(index, style)| !styles[..index].contains(style)));
    }
}
