//! The layout of [`Samples::Photos`](crate::table::Samples::Photos).
//!
//! A row holds 224 × 224 RGB pixels in reading order, two pixels to a number. A float holds those six bytes exactly,
//! in a sixth of the memory of a number per colour value.

use transom_linalg::{Matrix, View, rows};

/// The height and width of a photo, in pixels.
pub const SIDE: usize = 224;
/// The numbers in a photo's row.
pub const WIDTH: usize = SIDE * SIDE / 2;
/// The hub name of the network that reads photos unless another is named.
pub const DEFAULT_WEIGHTS: &str = "timm/resnet50.a1_in1k";
/// The share of a photo's shorter side that those weights are meant to see.
pub const DEFAULT_CROP: f64 = 0.95;
/// The same in ImageNet's usual evaluation, for weights that do not say.
pub const IMAGENET_CROP: f64 = 0.875;

/// Fills `row` from `SIDE × SIDE × 3` colour values.
pub fn pack(colours: &[u8], row: &mut [f64]) {
    for (number, &[a, b, c, d, e, f]) in row.iter_mut().zip(colours.as_chunks().0) {
        *number = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]) as f64;
    }
}

/// The colour values of the two pixels in one number of a row.
pub fn unpack(number: f64) -> [u8; 6] {
    let [a, b, c, d, e, f, ..] = (number as u64).to_le_bytes();
    [a, b, c, d, e, f]
}

/// For each photo, the mean of each colour in the cells of a 16 × 16 grid.
pub fn thumbnails(photos: View) -> Matrix {
    const CELLS: usize = 16;
    const CELL: usize = SIDE / CELLS;
    rows::build((photos.nrows(), 3 * CELLS * CELLS), |photo, out| {
        for (pair, &number) in photos.row(photo).iter().enumerate() {
            let (y, x) = (2 * pair / SIDE, 2 * pair % SIDE);
            let cell = &mut out[3 * (y / CELL * CELLS + x / CELL)..][..3];
            for (at, value) in unpack(number).into_iter().enumerate() {
                cell[at % 3] += f64::from(value) / (CELL * CELL) as f64;
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_is_exact() {
        let colours: Vec<u8> = (0..SIDE * SIDE * 3).map(|i| (i * i / 7) as u8).collect();
        let mut rows = Matrix::zeros((1, WIDTH));

        pack(&colours, rows.as_slice_mut().unwrap());

        assert_eq!(rows.iter().flat_map(|&number| unpack(number)).collect::<Vec<_>>(), colours);
    }

    #[test]
    fn a_thumbnail_keeps_each_colour_in_its_place() {
        let colour = |i: usize| if i / 3 % SIDE < SIDE / 2 { [200, 0, 10][i % 3] } else { 50 };
        let mut rows = Matrix::zeros((1, WIDTH));
        pack(&Vec::from_iter((0..SIDE * SIDE * 3).map(colour)), rows.as_slice_mut().unwrap());
        let small = thumbnails(rows.view()).round();
        assert_eq!(small.slice(ndarray::s![0, 21..27]).to_vec(), [200.0, 0.0, 10.0, 50.0, 50.0, 50.0]);
    }
}
