//! Plots as SVG documents, sized so that their text can be read on a phone and in one column of a paper.
//!
//! They are drawn here, and not by plotters, for what the pages need and not for speed: a plot of 1,200 points takes
//! under half a millisecond either way. plotters' SVG has no groups, titles or labels for screen readers, on which
//! the legends' fading and the tooltips rest, and its element for each marker makes that plot 121 kB in place of 40 kB.
//! It could take over only the ticks and axes, about a tenth of these lines.

mod axis;
mod bars;
mod canvas;
mod captions;
mod chart;
mod differences;
mod grid;
mod style;
mod text;

pub use axis::Axis;
pub use bars::Bars;
pub use chart::{Chart, Layer, Mark};
pub use differences::Differences;
pub use grid::{Band, Heatmap, Images};
pub use style::Style;

/// One plot of a page.
#[derive(Debug, Clone)]
pub struct Plot {
    /// A file name without its extension, in lower case, and distinct within its page.
    pub name: String,
    /// A whole SVG document.
    pub svg: String,
    /// Whether it is too wide to shrink to a narrow screen.
    pub(crate) wide: bool,
    /// Each label that stands for a longer name, and that name.
    pub(crate) shortened: Vec<[String; 2]>,
}
