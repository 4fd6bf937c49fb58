//! Horizontal bars, each with its value.

use super::canvas::{Canvas, TOP, WIDTH, flow};
use super::text::{NAME_WIDTH, widest, width};
use super::{Plot, Style};

const BAR: f64 = 15.0;
const GAP: f64 = 7.0;

pub struct Bars {
    pub title: String,
    /// What the values measure.
    pub measure: String,
    /// The name of each group of bars.
    pub groups: Vec<String>,
    /// A name and a value per group. A lone series needs no name.
    pub series: Vec<(&'static str, Vec<f64>)>,
    pub decimals: usize,
}

impl Bars {
    pub fn draw(self) -> Plot {
        let left = widest(&self.groups) + 12.0;
        let (across, pitch) = (WIDTH - left - 50.0, BAR * self.series.len() as f64 + GAP);
        let most =
            self.series.iter().flat_map(|(_, values)| values).fold(f64::MIN_POSITIVE, |most, v| v.max(most));
        let top = |group: usize| TOP + pitch * group as f64;
        let below = top(self.groups.len()) + 8.0;
        let named = self.series.iter().filter(|(name, _)| !name.is_empty());
        let (places, bottom) = flow(named.map(|(name, _)| width(name) + 28.0), below + 20.0);

        let mut canvas = Canvas::default();
        for (group, name) in canvas.shorten(&self.groups, NAME_WIDTH).iter().enumerate() {
            canvas.text((left - 6.0, top(group) + (pitch - GAP) / 2.0), "end", name);
        }
        for (index, (name, values)) in self.series.iter().enumerate() {
            let fill = format!("fill='{}'", Style::nth(index).color);
            for (group, value) in values.iter().enumerate() {
                let (y, length) = (top(group) + BAR * index as f64, across * value / most);
                canvas.rectangle((left, y), (length, BAR - 1.0), &fill);
                canvas.text(
                    (left + length + 4.0, y + BAR / 2.0),
                    "start",
                    &format!("{value:.*}", self.decimals),
                );
            }
            if let Some(&(x, y)) = places.get(index) {
                canvas.rectangle((x - 1.0, y - 5.0), (10.0, 10.0), &fill);
                canvas.text((x + 14.0, y), "start", name);
            }
        }
        canvas.path(&format!("M{left} {}V{}", TOP - 3.0, below - 12.0), "stroke='#999'");
        canvas.text((left, below), "start", &self.measure);
        canvas.finish(&self.title, (WIDTH, bottom))
    }
}
