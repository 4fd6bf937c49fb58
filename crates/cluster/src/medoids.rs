//! Rows that stand for the others: the greedy start of k-medoids (Kaufman and Rousseeuw's BUILD).

use transom_linalg::{View, rows, simd};

/// Up to `count` rows, each of which most shortens the weighted distances from all rows to their nearest chosen one.
///
/// The rows of `settled` count as chosen already. Memory grows with the square of the rows.
pub fn greedy(points: View, weights: &[f64], settled: View, count: usize) -> Vec<usize> {
    let distances = |to: View| rows::squared_distances(points, to).mapv_into(|square| square.max(0.0).sqrt());
    let mut gaps = vec![f64::INFINITY; points.nrows()];
    if settled.nrows() > 0 {
        let nearest = |row: ndarray::ArrayView1<f64>| row.fold(f64::INFINITY, |least, &own| least.min(own));
        gaps = distances(settled).outer_iter().map(nearest).collect();
    }
    let between = distances(points);
    let widest = rows::largest(between.view());
    gaps.iter_mut().for_each(|gap| *gap = gap.min(widest));

    // A row's gain only falls as others are chosen, so its last gain bounds it, and few need to be measured again.
    let (mut bounds, mut chosen) = (vec![f64::MAX; points.nrows()], Vec::new());
    while chosen.len() < count.min(points.nrows()) {
        let best = simd::argmax(&bounds);
        let own = rows::row(between.view(), best);
        bounds[best] = own
            .iter()
            .zip(&gaps)
            .zip(weights)
            .map(|((own, gap), weight)| weight * (gap - own).max(0.0))
            .sum();
        if simd::argmax(&bounds) == best {
            gaps.iter_mut().zip(own).for_each(|(gap, own)| *gap = gap.min(*own));
            bounds[best] = -1.0;
            chosen.push(best);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    #[test]
    fn each_row_is_the_best_that_a_full_search_finds() {
        let all = random::normal((63, 4), &mut random::rng(0, 0));
        let (points, settled) = all.view().split_at(ndarray::Axis(0), 60);
        let weights = Vec::from_iter((0..60).map(|row| 1.0 + (row % 7) as f64));
        let distance =
            |a, b| simd::squared_distance(rows::row(all.view(), a), rows::row(all.view(), b)).sqrt();
        let mut expected = vec![60, 61, 62];
        for _ in 0..10 {
            let gap =
                |row, new| expected.iter().fold(distance(row, new), |gap, &old| gap.min(distance(row, old)));
            let merit = |new| -(0..60).map(|row| weights[row] * gap(row, new)).sum::<f64>();
            expected.push(simd::argmax(&Vec::from_iter((0..60).map(merit))));
        }
        assert_eq!(greedy(points, &weights, settled, 10), expected[3..]);
    }
}
