//! Matrices as coloured cells.

use std::collections::BTreeMap;

use transom_linalg::{Matrix, View};

use super::Plot;
use super::canvas::{Canvas, LINE, Point, TOP, WIDTH};
use super::style::{LEVELS, shade};
use super::text::{NAME_WIDTH, widest, width};

/// The least height or width of a band that has room for its name.
const NAMED_BAND: f64 = 11.0;

/// A named run of rows or columns.
#[derive(Debug, Clone)]
pub struct Band {
    pub name: String,
    pub length: usize,
}

pub struct Heatmap {
    pub title: String,
    /// What the rows are, and their bands. Likewise the columns.
    pub rows: (&'static str, Vec<Band>),
    pub columns: (&'static str, Vec<Band>),
    /// From 0 to 1.
    pub shares: Matrix,
    /// What the shares are of.
    pub measure: &'static str,
    /// Numbers to write in the cells.
    pub counts: Option<Matrix>,
}

impl Heatmap {
    pub fn draw(self) -> Plot {
        let ((row_label, rows), (column_label, columns)) = (&self.rows, &self.columns);
        let names = |bands: &[Band]| widest(bands.iter().map(|band| &band.name));
        let (left, (height, length)) = (28.0 + names(rows), self.shares.dim());
        let widest_count =
            self.counts.iter().flatten().fold(0.0, |most, count| width(&count.to_string()).max(most));
        let pitch = (0.85 * widest_count + 4.0).max(21.0);
        let side = (pitch * rows.len().max(columns.len()) as f64)
            .max((WIDTH - left - 8.0).min(70.0 * length as f64));
        let cell = (side / length as f64, side / height as f64);

        let mut canvas = Canvas::default();
        cells(&mut canvas, self.shares.view(), (left, TOP), cell);
        for ((row, column), &count) in
            self.counts.iter().flat_map(Matrix::indexed_iter).filter(|(_, c)| **c > 0.0)
        {
            let at = (left + (column as f64 + 0.5) * cell.0, TOP + (row as f64 + 0.5) * cell.1);
            let dark = self.shares[[row, column]] > 0.6;
            canvas.styled(
                at,
                "middle",
                &count.to_string(),
                if dark { " font-size='10' fill='#fff'" } else { " font-size='10'" },
            );
        }
        let mut grid = String::new();
        for (start, middle, name) in spans(&mut canvas, rows, cell.1) {
            grid += &format!("M{left} {:.1}h{side:.1}", TOP + start);
            name.inspect(|name| canvas.text((left - 5.0, TOP + middle), "end", name));
        }
        let narrowest = columns.iter().map(|band| band.length as f64 * cell.0).fold(side, f64::min);
        let level = names(columns) + 4.0 <= narrowest.max(NAMED_BAND + 4.0);
        for (start, middle, name) in spans(&mut canvas, columns, cell.0) {
            grid += &format!("M{:.1} {TOP}v{side:.1}", left + start);
            match name {
                Some(name) if level => canvas.text((left + middle, TOP + side + 11.0), "middle", &name),
                Some(name) => canvas.upright((left + middle, TOP + side + 5.0), "end", &name),
                None => {}
            }
        }
        canvas.path(&grid, "stroke='#ddd' stroke-width='.6'");
        canvas.rectangle((left, TOP), (side, side), "fill='none' stroke='#999'");
        canvas.upright((10.0, TOP + side / 2.0), "middle", row_label);
        let below = TOP + side + 17.0 + if level { 12.0 } else { names(columns) };
        canvas.text((left + side / 2.0, below), "middle", column_label);
        color_key(&mut canvas, below + 22.0, 0, ["0", &format!("100% of {}", self.measure)]);
        canvas.finish(&self.title, (left + side + 8.0, below + 30.0))
    }
}

/// Where each band starts and has its middle, and its name unless the one before is in the way.
fn spans(canvas: &mut Canvas, bands: &[Band], cell: f64) -> Vec<(f64, f64, Option<String>)> {
    let (mut spans, mut start, mut free) = (Vec::new(), 0.0, 0.0);
    for (band, label) in bands.iter().zip(canvas.shorten(bands.iter().map(|band| &band.name), NAME_WIDTH)) {
        let middle = start + cell * band.length as f64 / 2.0;
        let named = middle >= free;
        spans.push((start, middle, named.then_some(label)));
        free = if named { middle + NAMED_BAND } else { free };
        start += cell * band.length as f64;
    }
    spans
}

/// A table of square images.
pub struct Images {
    pub title: String,
    pub columns: Vec<String>,
    /// Each row's name and an image per column. Values run from −1 to 1.
    pub rows: Vec<(String, Vec<Matrix>)>,
}

impl Images {
    pub fn draw(self) -> Plot {
        let left = widest(self.rows.iter().map(|(name, _)| name)) + 12.0;
        let pitch = ((WIDTH - left) / self.columns.len() as f64).min(90.0);
        let (side, mut canvas) = (pitch - 6.0, Canvas::default());
        let corner =
            |row: usize, column: usize| (left + pitch * column as f64, TOP + LINE + pitch * row as f64);
        for (column, name) in canvas.shorten(&self.columns, pitch).iter().enumerate() {
            canvas.text((corner(0, column).0 + side / 2.0, TOP + 5.0), "middle", name);
        }
        for (row, (name, images)) in self.rows.iter().enumerate() {
            canvas.text((left - 6.0, corner(row, 0).1 + side / 2.0), "end", name);
            for (column, image) in images.iter().enumerate() {
                let pixel = side / image.nrows() as f64;
                cells(&mut canvas, image.view(), corner(row, column), (pixel, pixel));
                canvas.rectangle(corner(row, column), (side, side), "fill='none' stroke='#999'");
            }
        }
        let below = corner(self.rows.len(), 0).1 + 10.0;
        color_key(&mut canvas, below, -LEVELS, ["negative", "positive"]);
        canvas.finish(&self.title, (WIDTH, below + 8.0))
    }
}

/// Shades values from −1 to 1, with one path for all the cells of a shade.
fn cells(canvas: &mut Canvas, values: View, (x, y): Point, (across, down): Point) {
    let mut by_level: BTreeMap<i32, String> = BTreeMap::new();
    for ((row, column), value) in values.indexed_iter() {
        let level = (value.clamp(-1.0, 1.0) * f64::from(LEVELS)).round() as i32;
        if level != 0 {
            *by_level.entry(level).or_default() += &format!("M{column} {row}h1");
        }
    }
    let place = format!("matrix({across:.4} 0 0 {down:.4} {x:.1} {:.1})", y + down / 2.0);
    for (level, outline) in by_level {
        canvas.path(
            &outline,
            &format!("stroke='{}' transform='{place}' shape-rendering='crispEdges'", shade(level)),
        );
    }
}

/// The colour scale from the level `lowest` up, between the names of its ends.
fn color_key(canvas: &mut Canvas, y: f64, lowest: i32, [low, high]: [&str; 2]) {
    const LENGTH: f64 = 100.0;
    let (left, count) = (width(low) + 18.0, (LEVELS - lowest + 1) as usize);
    let scale = Matrix::from_shape_fn((1, count), |(_, index)| {
        (f64::from(lowest) + index as f64) / f64::from(LEVELS)
    });
    cells(canvas, scale.view(), (left, y - 5.0), (LENGTH / count as f64, 10.0));
    canvas.rectangle((left, y - 5.0), (LENGTH, 10.0), "fill='none' stroke='#999'");
    canvas.text((left - 6.0, y), "end", low);
    canvas.text((left + LENGTH + 6.0, y), "start", high);
}
