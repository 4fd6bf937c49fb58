//! Names written beside their points, so that a reader need not match colours to a legend.

use super::canvas::{Canvas, Point};
use super::text::width;

const HEIGHT: f64 = 13.0;
/// Half a marker's width.
const MARKER: f64 = 5.0;
/// The size of a caption's letters, relative to other text.
const SIZE: f64 = 0.9;

/// The room for captions, and what is taken of it.
pub struct Captions {
    corner: Point,
    size: Point,
    /// The middle of each caption or marker, and half its width.
    taken: Vec<(Point, f64)>,
}

impl Captions {
    pub fn within(corner: Point, size: Point) -> Self {
        Self { corner, size, taken: Vec::new() }
    }

    /// Keeps captions off markers at these points.
    pub fn avoid(&mut self, points: Vec<Point>) {
        self.taken.extend(points.into_iter().map(|point| (point, MARKER)));
    }

    /// Writes `name` next to the most central of `points`, unless other captions are in the way on every side.
    pub fn write(&mut self, canvas: &mut Canvas, name: &str, points: &[Point]) {
        let remoteness = |a: &Point| points.iter().map(|b| (a.0 - b.0).hypot(a.1 - b.1)).sum::<f64>();
        let ranked = points.iter().map(|point| (remoteness(point), point));
        let Some((_, &(x, y))) = ranked.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let half = SIZE * width(name) / 2.0 + 1.0;
        let (across, down) = (half + MARKER + 0.5, HEIGHT + 0.5);
        let sides = [(x, y - down), (x, y + down), (x + across, y), (x - across, y)];
        if let Some(place) = sides.into_iter().find(|&place| self.is_free(place, half)) {
            let look = format!(
                " font-size='{:.1}' stroke='#fff' stroke-width='3' paint-order='stroke'",
                12.0 * SIZE
            );
            canvas.styled(place, "middle", name, &look);
            self.taken.push((place, half));
        }
    }

    fn is_free(&self, (x, y): Point, half: f64) -> bool {
        let (across, down) = (x - self.corner.0, y - self.corner.1);
        let apart = |&(other, its_half): &(Point, f64)| {
            (x - other.0).abs() >= half + its_half || (y - other.1).abs() >= HEIGHT
        };
        (half..=self.size.0 - half).contains(&across)
            && (HEIGHT / 2.0..=self.size.1 - HEIGHT / 2.0).contains(&down)
            && self.taken.iter().all(apart)
    }
}
