//! Plots as SVG documents, sized so that their text can be read on a phone and in one column of a paper.

mod axis;
mod bars;
mod canvas;
mod captions;
mod chart;
mod grid;
mod style;

pub use axis::Axis;
pub use bars::Bars;
pub use chart::{Chart, Layer, Mark};
pub use grid::{Band, Heatmap, Images};
pub use style::Style;

/// One plot of a page.
#[derive(Debug, Clone)]
pub struct Plot {
    /// A file name without its extension, in lower-case ASCII, and distinct within its page.
    pub name: String,
    /// A whole SVG document.
    pub svg: String,
    /// Whether it is too wide to shrink to a narrow screen.
    pub(crate) wide: bool,
}
