//! Points, lines and areas between two axes, over a legend.

use super::axis::Scale;
use super::canvas::{Canvas, Point, TOP, WIDTH, flow};
use super::captions::Captions;
use super::text::{NAME_WIDTH, clipped, shortened, widest, width};
use super::{Axis, Plot, Style};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// Small markers, for many rows.
    Cloud,
    /// The same, in outline.
    HollowCloud,
    /// Large markers, for few values.
    Markers,
    /// A line with a marker at each point.
    Line,
    /// A line with a marker at its highest point.
    Curve,
    /// A pale filled outline.
    Area,
    /// The same outline, dashed and not filled.
    Outline,
}

/// One entry of the legend, and what it stands for.
#[derive(Debug, Clone)]
pub struct Layer {
    /// A layer with no name has no entry.
    name: String,
    style: Style,
    /// Whether the name is also written beside the first points, where there is room.
    captioned: bool,
    parts: Vec<(Mark, Vec<Point>)>,
}

impl Layer {
    pub fn new(
        name: impl Into<String>,
        style: Style,
        mark: Mark,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { name: name.into(), style, captioned: false, parts: Vec::new() }.and(mark, points)
    }

    /// With more points under the same name.
    pub fn and(mut self, mark: Mark, points: impl IntoIterator<Item = Point>) -> Self {
        self.parts.push((mark, points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect()));
        self
    }

    /// With its name beside its first points too, if `wanted`.
    pub fn captioned(self, wanted: bool) -> Self {
        Self { captioned: wanted, ..self }
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.parts.iter().flat_map(|(_, points)| points)
    }
}

pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
}

/// The rectangle between the axes.
struct Frame {
    x: Scale,
    y: Scale,
    left: f64,
    size: Point,
}

impl Frame {
    fn place(&self, (x, y): Point) -> Point {
        (self.left + self.x.at(x) * self.size.0, TOP + (1.0 - self.y.at(y)) * self.size.1)
    }

    fn places(&self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|&point| self.place(point)).collect()
    }
}

impl Chart {
    pub fn draw(mut self) -> Plot {
        self.layers.retain(|layer| layer.points().next().is_some());
        let points = || self.layers.iter().flat_map(Layer::points);
        let (x, y) =
            (self.x.scale(points().map(|point| point.0)), self.y.scale(points().map(|point| point.1)));
        let left = 28.0 + widest(y.ticks.iter().map(|(_, label)| label));
        let height = if y.ticks.is_empty() { 330.0 } else { 210.0 };
        let frame = Frame { x, y, left, size: (WIDTH - left - 14.0, height) };

        let mut canvas = Canvas::default();
        let below = self.axes(&mut canvas, &frame);
        let labels = canvas.shorten(self.layers.iter().map(|layer| &layer.name), 2.0 * NAME_WIDTH);
        let named = labels.iter().filter(|label| !label.is_empty());
        let (places, bottom) = flow(named.map(|label| width(label) + 28.0), below + 20.0);
        let mut places = places.into_iter();
        for (layer, label) in self.layers.iter().zip(&labels) {
            canvas.group(&layer.name, "class='layer'", |canvas| {
                for (mark, points) in &layer.parts {
                    draw(canvas, *mark, layer.style, &frame.places(points));
                }
                if let Some((x, y)) = (!layer.name.is_empty()).then(|| places.next()).flatten() {
                    key(canvas, layer, (x + 4.0, y));
                    canvas.text((x + 14.0, y), "start", label);
                }
            });
        }
        let mut captions = Captions::within((frame.left, TOP), frame.size);
        let markers =
            self.layers.iter().flat_map(|layer| &layer.parts).filter(|(mark, _)| *mark == Mark::Markers);
        markers.for_each(|(_, points)| captions.avoid(frame.places(points)));
        let names = shortened(&Vec::from_iter(self.layers.iter().map(|layer| &*layer.name)), NAME_WIDTH);
        for (layer, name) in self.layers.iter().zip(&names).filter(|(layer, _)| layer.captioned) {
            captions.write(&mut canvas, name, &frame.places(&layer.parts[0].1));
        }
        canvas.finish(&self.title, (WIDTH, bottom))
    }

    /// Draws the frame, ticks and labels, and returns the height of the lowest label.
    fn axes(&self, canvas: &mut Canvas, frame: &Frame) -> f64 {
        let (left, (across, down)) = (frame.left, frame.size);
        let (mut grid, mut free) = (String::new(), 0.0);
        let labels = canvas.shorten(frame.x.ticks.iter().map(|(_, label)| label), NAME_WIDTH);
        for ((value, _), label) in frame.x.ticks.iter().zip(labels) {
            let x = frame.place((*value, 0.0)).0;
            grid += &format!("M{x:.1} {TOP}v{down}");
            let half = width(&label) / 2.0;
            if x - half >= free && x + half <= WIDTH + 2.0 {
                canvas.text((x, TOP + down + 11.0), "middle", &label);
                free = x + half + 6.0;
            }
        }
        for (value, label) in &frame.y.ticks {
            let y = frame.place((0.0, *value)).1;
            grid += &format!("M{left} {y:.1}h{across}");
            canvas.text((left - 5.0, y), "end", label);
        }
        canvas.path(&grid, "stroke='#e8e8e8'");
        canvas.rectangle((left, TOP), frame.size, "fill='none' stroke='#999'");
        let below = TOP + down + if frame.x.ticks.is_empty() { 12.0 } else { 29.0 };
        canvas.text((left + across / 2.0, below), "middle", &clipped(&self.x.label, across));
        canvas.upright((10.0, TOP + down / 2.0), "middle", &clipped(&self.y.label, down + 20.0));
        below
    }
}

/// A layer's sign in the legend.
fn key(canvas: &mut Canvas, layer: &Layer, (x, y): Point) {
    let square =
        [(-5.0, 5.0), (-5.0, -5.0), (5.0, -5.0), (5.0, 5.0), (-5.0, 5.0)].map(|(dx, dy)| (x + dx, y + dy));
    match layer.parts[0].0 {
        mark @ (Mark::Area | Mark::Outline) => draw(canvas, mark, layer.style, &square),
        _ => draw(canvas, Mark::Markers, layer.style, &[(x, y)]),
    }
}

fn draw(canvas: &mut Canvas, mark: Mark, Style { color, shape }: Style, points: &[Point]) {
    /// More markers than this would hide their line.
    const MARKED: usize = 40;
    let markers =
        |points: &[Point]| String::from_iter(points.iter().map(|(x, y)| format!("M{x:.0} {y:.0}{shape}")));
    let line = |canvas: &mut Canvas, attributes: &str| {
        let steps = points
            .iter()
            .enumerate()
            .map(|(i, (x, y))| format!("{}{x:.1} {y:.1}", if i == 0 { 'M' } else { 'L' }));
        canvas.path(&String::from_iter(steps), attributes);
    };
    let solid = |stroke: f64| format!("fill='{color}' stroke='{color}' stroke-width='{stroke}'");
    match mark {
        Mark::Cloud => canvas.path(&markers(points), &format!("fill='{color}' fill-opacity='.6'")),
        Mark::HollowCloud => {
            canvas.path(&markers(points), &format!("fill='none' stroke='{color}' stroke-width='.8'"))
        }
        Mark::Markers => canvas.path(&markers(points), &solid(2.5)),
        Mark::Line | Mark::Curve => {
            line(canvas, &format!("fill='none' stroke='{color}' stroke-width='1.6' stroke-linejoin='round'"));
            let peak = Vec::from_iter(points.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1)));
            let marked = if mark == Mark::Line && points.len() <= MARKED { points } else { &peak };
            canvas.path(&markers(marked), &solid(0.5));
        }
        Mark::Area => line(canvas, &format!("fill='{color}' fill-opacity='.45'")),
        Mark::Outline => line(canvas, "fill='none' stroke='#555' stroke-dasharray='3 2'"),
    }
}
