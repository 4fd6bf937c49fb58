//! The SVG that every plot is drawn with. Attributes take single quotes, so that a plot can be a link's address.

use super::Plot;
use super::text::{NAME_WIDTH, clipped, file_name, lines, shortened};
use crate::html::escape;

/// The width of an ordinary plot. Text is 12 units high.
pub const WIDTH: f64 = 420.0;
/// The room at the top for the title.
pub const TOP: f64 = 30.0;
pub const LINE: f64 = 17.0;

pub type Point = (f64, f64);

/// Where each of these entries starts, when they flow from `top` over the plot's width, and where they end.
pub fn flow(widths: impl IntoIterator<Item = f64>, top: f64) -> (Vec<Point>, f64) {
    let (mut places, mut x, mut y) = (Vec::new(), 12.0, top);
    for width in widths {
        if x + width > WIDTH && x > 12.0 {
            (x, y) = (12.0, y + LINE);
        }
        places.push((x, y));
        x += width;
    }
    let bottom = places.last().map_or(top - LINE / 2.0, |last| last.1 + LINE / 2.0);
    (places, bottom)
}

#[derive(Default)]
pub struct Canvas {
    svg: String,
    shortened: Vec<[String; 2]>,
}

impl Canvas {
    /// A distinct label for each name. The plot remembers the names that it has no room for.
    pub fn shorten<'a>(&mut self, names: impl IntoIterator<Item = &'a String>, room: f64) -> Vec<String> {
        let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
        let labels = shortened(&names, room);
        for pair in labels.iter().zip(names).map(|(label, name)| [label.clone(), name.to_owned()]) {
            if pair[0] != pair[1] && !self.shortened.contains(&pair) {
                self.shortened.push(pair);
            }
        }
        labels
    }

    /// Text whose middle is at the height of the point. `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, point: Point, anchor: &str, text: &str) {
        self.styled(point, anchor, text, "");
    }

    /// As [`Self::text`], reading upwards.
    pub fn upright(&mut self, (x, y): Point, anchor: &str, text: &str) {
        self.styled((x, y), anchor, text, &format!(" transform='rotate(-90 {x:.1} {y:.1})'"));
    }

    pub fn styled(&mut self, (x, y): Point, anchor: &str, text: &str, attributes: &str) {
        let (y, text) = (y + 4.0, escape(text));
        self.svg += &format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'{attributes}>{text}</text>");
    }

    pub fn path(&mut self, outline: &str, attributes: &str) {
        if !outline.is_empty() {
            self.svg += &format!("<path d='{outline}' {attributes}/>");
        }
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, attributes: &str) {
        self.svg +=
            &format!("<rect x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}' {attributes}/>");
    }

    /// A group with the tooltip `name`.
    pub fn group(&mut self, name: &str, attributes: &str, draw: impl FnOnce(&mut Self)) {
        self.svg += &format!("<g {attributes}><title>{}</title>", escape(&clipped(name, 4.0 * NAME_WIDTH)));
        draw(self);
        self.svg += "</g>\n";
    }

    /// The plot is named after `title`, and moves down by as many lines as that takes.
    pub fn finish(mut self, title: &str, (width, height): Point) -> Plot {
        let width = width.max(WIDTH);
        let (lines, drawing) = (lines(title, 0.84 * width), std::mem::take(&mut self.svg));
        for (index, line) in lines.iter().enumerate() {
            self.styled(
                (4.0, 10.0 + LINE * index as f64),
                "start",
                line,
                " font-size='13' font-weight='bold'",
            );
        }
        let lowered = LINE * lines.len().saturating_sub(1) as f64;
        let height = height + lowered + 4.0;
        let svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width:.0} {height:.0}' width='{width:.0}' \
             height='{height:.0}' role='img' aria-label='{}' font-family='Helvetica, Arial, sans-serif' \
             font-size='12' fill='#1c1c1c'><rect width='100%' height='100%' fill='#fff'/>\n\
             {}<g transform='translate(0 {lowered})'>{drawing}</g></svg>\n",
            escape(&lines.concat()),
            self.svg
        );
        Plot { name: file_name(title), svg, wide: width > 1.15 * WIDTH, shortened: self.shortened }
    }
}
