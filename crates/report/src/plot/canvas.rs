//! The SVG that every plot is drawn with. Attributes take single quotes, so that a plot can be a link's address.

use super::Plot;
use crate::html::escape;

/// The width of an ordinary plot. Text is 12 units high.
pub const WIDTH: f64 = 420.0;
/// The room at the top for the title.
pub const TOP: f64 = 30.0;
pub const LINE: f64 = 17.0;
/// The most room that a user's name takes.
pub const NAME_WIDTH: f64 = 150.0;

pub type Point = (f64, f64);

/// A generous estimate of the text's width, since the reader's font is not known.
pub fn width(text: &str) -> f64 {
    let of = |character: char| match character {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '(' | ')' | '-' => 4.5,
        'm' | 'w' | 'M' | 'W' | '%' => 11.0,
        'A'..='Z' => 8.7,
        '\u{1100}'.. => 12.0,
        _ => 7.0,
    };
    text.chars().map(of).sum()
}

/// The text, less as much of its middle as it takes to fit. Names that are alike tend to differ at an end.
pub fn clipped(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let characters: Vec<char> = text.chars().collect();
    let keeping = |count: usize| {
        let (head, tail) = (&characters[..count.div_ceil(2)], &characters[characters.len() - count / 2..]);
        head.iter().chain(&['…']).chain(tail).collect::<String>()
    };
    (0..characters.len()).map(keeping).take_while(|text| width(text) <= room).last().unwrap_or_default()
}

/// The room that the widest of `names` takes, once [`clipped`] to [`NAME_WIDTH`].
pub fn widest<'a>(names: impl IntoIterator<Item = &'a String>) -> f64 {
    names.into_iter().map(|name| width(name)).fold(0.0, f64::max).min(NAME_WIDTH)
}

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
pub struct Canvas(String);

impl Canvas {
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
        self.0 += &format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'{attributes}>{text}</text>");
    }

    pub fn path(&mut self, outline: &str, attributes: &str) {
        if !outline.is_empty() {
            self.0 += &format!("<path d='{outline}' {attributes}/>");
        }
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, attributes: &str) {
        self.0 +=
            &format!("<rect x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}' {attributes}/>");
    }

    /// A group with the tooltip `name`.
    pub fn group(&mut self, name: &str, attributes: &str, draw: impl FnOnce(&mut Self)) {
        self.0 += &format!("<g {attributes}><title>{}</title>", escape(&clipped(name, 4.0 * NAME_WIDTH)));
        draw(self);
        self.0 += "</g>\n";
    }

    /// The plot is named after `title`.
    pub fn finish(mut self, title: &str, (width, height): Point) -> Plot {
        let (width, height) = (width.max(WIDTH), height + 4.0);
        let title = clipped(title, 0.88 * width);
        self.styled((4.0, 10.0), "start", &title, " font-size='13' font-weight='bold'");
        let words = title.split(|character: char| !character.is_ascii_alphanumeric());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
        let svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width:.0} {height:.0}' width='{width:.0}' \
             height='{height:.0}' role='img' aria-label='{}' font-family='Helvetica, Arial, sans-serif' \
             font-size='12' fill='#1c1c1c'><rect width='100%' height='100%' fill='#fff'/>\n{}</svg>\n",
            escape(&title),
            self.0
        );
        Plot { name, svg, wide: width > 1.15 * WIDTH }
    }
}
