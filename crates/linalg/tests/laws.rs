use proptest::prelude::*;
use transom_linalg::{
    Cholesky, Eigen, Matrix, Numbers, Reduction, Vector, gram, matmul, orthonormalize, random, root, simd,
};

fn normal(rows: usize, columns: usize, seed: u64) -> Matrix {
    random::normal((rows, columns), &mut random::rng(seed, (rows * columns) as u64))
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[track_caller]
fn assert_close(found: &Matrix, expected: &Matrix, tolerance: f64) {
    let error = (found - expected).pow2().sum().sqrt() / expected.pow2().sum().sqrt();
    assert!(error <= tolerance, "relative error {error}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn products_match_the_plain_ones_on_any_thread_count(seed: u64, m in 1..300usize, depth in 1..1500usize, n in 1..300usize) {
        let (a, b) = (normal(depth, m, seed), normal(depth, n, seed));
        let work = || (matmul(a.t(), b.view()), gram(a.view()));
        let (product, square) = on_threads(1, work);
        assert_close(&product, &a.t().dot(&b), 1e-13);
        assert_close(&square, &a.t().dot(&a), 1e-13);
        assert_eq!((product, square), on_threads(3, work));
    }

    #[test]
    fn factors_multiply_back(seed: u64, n in 1..400usize, rank in 1..400usize) {
        let square = gram(normal(rank, n, seed).view());
        let (factor, pivots) = root(square.clone()).unwrap();
        assert_eq!(pivots.rows.len(), rank.min(n));
        assert_close(&factor.dot(&factor.t()), &square, 1e-11);
        let image = gram(normal(5, n, seed).view()).dot(&factor);
        assert_close(&pivots.symmetric_product(factor.view(), image.view()), &factor.t().dot(&image), 1e-12);
        let eigen = Eigen::new(square.view()).unwrap();
        assert_eq!(eigen.rank(), rank.min(n));
        assert_close(&(&eigen.vectors * &eigen.values).dot(&eigen.vectors.t()), &square, 1e-12);
        let (positive, right) = (square + Matrix::eye(n), normal(n, 70, seed));
        assert_close(&positive.dot(&Cholesky::new(positive.clone()).unwrap().solve(right.clone())), &right, 1e-10);
    }

    #[test]
    fn whitening_is_two_solves(seed: u64, n in 1..600usize) {
        let (square, factor) = (gram(normal(9, n, seed).view()), Cholesky::new(gram(normal(n + 9, n, seed).view())).unwrap());
        let expected = factor.solve_lower(factor.solve_lower(square.clone()).reversed_axes());
        assert_close(&factor.whiten(square), &expected, 1e-11);
    }

    #[test]
    fn the_tridiagonal_form_is_similar_on_any_thread_count(seed: u64, n in 1..600usize, rank in 1..600usize) {
        let (square, right) = (gram(normal(rank, n, seed).view()), normal(n, 40, seed));
        let work = || {
            let form = Reduction::new(square.view()).unwrap();
            (form.band.rank(), form.restore(form.band.times(form.reduce(right.clone()).view())))
        };
        let found = on_threads(1, work);
        assert_eq!(found.0, rank.min(n));
        assert_close(&found.1, &square.dot(&right), 1e-12);
        assert_eq!(found, on_threads(3, work));
    }

    #[test]
    fn the_fast_exponential_and_logarithm_are_accurate(x in -700.0..700.0f64) {
        assert!((simd::exp(x) / x.exp() - 1.0).abs() < 1e-15);
        for y in [x.exp(), 1.0 + x / 1400.0] {
            assert!((simd::ln(y) - y.ln()).abs() <= 1e-15 * y.ln().abs());
        }
    }
}

#[test]
fn leading_pairs_are_found_whatever_the_spectrum() {
    let basis = orthonormalize(normal(600, 600, 1).view());
    let spectra: [fn(usize) -> f64; 6] = [
        |i| 1.0 / (1.0 + i as f64),
        |i| 1.0 - i as f64 / 4000.0,
        |i| 0.1f64.powi(i as i32),
        |i| if i < 3 { 5.0 } else { 0.0 },
        |i| if i < 18 { 2.0 } else { 1.0 / i as f64 },
        |_| 0.0,
    ];
    for spectrum in spectra {
        let values = Vector::from_shape_fn(600, spectrum);
        let square = (&basis * &values).dot(&basis.t());
        for count in [20, 120] {
            let eigen = Eigen::leading(square.view(), count).unwrap();
            assert!(eigen.values.iter().zip(&values).all(|(found, value)| (found - value).abs() < 1e-10));
            assert!(
                (square.dot(&eigen.vectors) - &eigen.vectors * &eigen.values)
                    .iter()
                    .all(|gap| gap.abs() < 1e-8)
            );
            assert_close(&gram(eigen.vectors.view()), &Matrix::eye(count), 1e-10);
        }
    }
}

#[test]
fn a_smooth_kernel_of_repeated_rows_has_a_short_root() {
    let points = normal(300, 2, 1);
    let square = Matrix::from_shape_fn((600, 600), |(i, j)| {
        (-(&points.row(i / 2) - &points.row(j / 2)).pow2().sum() / 4.0).exp()
    });
    let (factor, pivots) = on_threads(1, || root(square.clone()).unwrap());
    assert!(pivots.rows.len() < 200, "{}", pivots.rows.len());
    assert_close(&factor.dot(&factor.t()), &square, 1e-11);
    assert_eq!(factor, on_threads(3, || root(square).unwrap().0));
}

#[test]
fn sparse_rows_behave_as_dense_ones() {
    let (dense, other) = (normal(30, 20, 1).mapv(|v| v.max(0.0)), normal(20, 4, 2));
    let empty = Numbers::Sparse(transom_linalg::Csr::new(20));
    let Numbers::Sparse(sparse) = empty.stack(&Numbers::Dense(dense.clone())) else { panic!("not sparse") };
    assert_eq!(sparse.transpose().to_dense(), dense.t());
    assert_close(&sparse.matmul(other.view()), &dense.dot(&other), 1e-14);
}

#[test]
fn a_sparse_row_may_come_in_any_order_and_a_matrix_may_be_empty() {
    let mut sparse = transom_linalg::Csr::new(0);
    assert_eq!(sparse.transpose().matmul(Matrix::zeros((0, 2)).view()).dim(), (0, 2));
    sparse.push_row([(2, 1.0), (0, 4.0), (2, 0.5)]);
    assert_eq!(sparse.transpose().to_dense(), ndarray::array![[4.0], [0.0], [1.5]]);
}
