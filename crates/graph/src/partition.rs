//! The cells of an approximate search.

use transom_linalg::{Matrix, View, random, rows, simd};

/// About √n cells by a few rounds of k-means on a sample: their centres and their rows. None is empty.
/// `nearest` finds, for each of its second rows, the nearest of its first.
pub(super) fn partition(reference: View, nearest: fn(View, View) -> Vec<usize>) -> (Matrix, Vec<Vec<u32>>) {
    let group = |data: View, centers: &Matrix| {
        let nearest = nearest(centers.view(), data);
        let mut members = vec![Vec::new(); centers.nrows()];
        nearest.iter().enumerate().for_each(|(row, &cell)| members[cell].push(row as u32));
        members.retain(|members| !members.is_empty());
        let centers = rows::build((members.len(), data.ncols()), |cell, center| {
            let share = 1.0 / members[cell].len() as f64;
            members[cell]
                .iter()
                .for_each(|&row| simd::add_scaled(center, share, rows::row(data, row as usize)));
        });
        (centers, members)
    };
    let (cells, mut rng) = (reference.nrows().isqrt(), random::rng(0, 0));
    let sample = rows::select(reference, &random::sample(reference.nrows(), 48 * cells, &mut rng));
    let mut centers = rows::select(sample.view(), &random::sample(sample.nrows(), cells, &mut rng));
    for _ in 0..6 {
        centers = group(sample.view(), &centers).0;
    }
    group(reference, &centers)
}
