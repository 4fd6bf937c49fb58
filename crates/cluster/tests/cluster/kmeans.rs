use ndarray::array;
use proptest::prelude::*;
use transom_cluster::kmeans::{assign, lloyd, plus_plus};
use transom_linalg::{Matrix, random, rows, simd};

use crate::blobs;

#[test]
fn separate_blobs_each_get_a_centre() {
    let rows = blobs(5, 300, 4, 0);
    let (_, members) = lloyd(rows.view(), plus_plus(rows.view(), 5, &mut random::rng(0, 0)), 20);
    assert!(members.chunks(300).all(|blob| blob.iter().all(|&member| member == blob[0])));
    assert_eq!(members.chunk_by(|a, b| a == b).count(), 5);
}

#[test]
fn three_distinct_rows_give_three_centres() {
    let rows = Matrix::from_shape_fn((30, 2), |(i, j)| 0.1 * (i % 3 + j) as f64);
    assert_eq!(plus_plus(rows.view(), 5, &mut random::rng(0, 0)).nrows(), 3);
}

#[test]
fn a_centre_without_rows_stays() {
    let (centers, members) = lloyd(array![[0.0], [2.0]].view(), array![[0.5], [50.0]], 5);
    assert_eq!((centers, members), (array![[1.0], [50.0]], vec![0, 0]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn assignment_matches_a_plain_search(seed: u64, length in 1..1200usize, width in 1..20usize, count in 1..9usize, offset in prop::sample::select(vec![0.0, 1e8])) {
        let mut rng = random::rng(seed, 0);
        let (data, centers) = (random::normal((length, width), &mut rng) + offset, random::normal((count, width), &mut rng) + offset);
        for (i, member) in assign(data.view(), centers.view()).into_iter().enumerate() {
            let distance = |k| simd::squared_distance(rows::row(data.view(), i), rows::row(centers.view(), k));
            prop_assert!((0..count).all(|k| distance(member) <= distance(k) + 1e-5));
        }
    }
}
