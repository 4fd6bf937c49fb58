//! Each method against its paper's equations, written plainly with n × n matrices.

use ndarray::{Axis, s};
use proptest::prelude::*;
use transom_core::{Context, Domain, Domains, Fitted, Method, Principal};
use transom_eval::nearest_labels;
use transom_graph::{Graph, Search};
use transom_linalg::{Eigen, Matrix, Svd, Vector, View, random, rows};
use transom_subspace::methods::cmms::CMMS;
use transom_subspace::methods::coral::CORAL;
use transom_subspace::methods::fimr::FIMR;
use transom_subspace::methods::gfk::GFK;
use transom_subspace::methods::jda::{JDA, TCA};
use transom_subspace::methods::meda::MEDA;
use transom_subspace::methods::pca::PCA;
use transom_subspace::methods::sa::SA;
use transom_subspace::methods::tjm::TJM;
use transom_subspace::methods::tsl::TSL;
use transom_subspace::{Lift, Projection};

const CLASSES: usize = 3;

/// Three classes of the given `rank`, with falling variances and a shifted target.
fn problem(seed: u64, per_domain: usize, features: usize, rank: usize) -> Domains {
    let mut rng = random::rng(seed, 0);
    let labels: Vec<usize> = (0..2 * per_domain).map(|i| i % per_domain % CLASSES).collect();
    let mut latent = random::normal((2 * per_domain, rank), &mut rng)
        + rows::select(random::normal((CLASSES, rank), &mut rng).view(), &labels);
    latent.slice_mut(s![per_domain.., ..]).scaled_add(0.5, &random::normal((1, rank), &mut rng));
    latent *= &Vector::from_shape_fn(rank, |j| 1.0 / (1.0 + j as f64).sqrt());
    let data = latent.dot(&random::normal((rank, features), &mut rng)) / (features as f64).sqrt();
    Domains::new(data, labels[..per_domain].to_vec()).unwrap()
}

fn fit(method: &Method, domains: &Domains, settings: &[(&str, &str)]) -> Box<dyn Fitted> {
    let model = (method.fit)(domains, &method.configure(settings).unwrap(), &Context::new(0)).unwrap();
    model.check(domains.shape().features, CLASSES).unwrap();
    model
}

fn power(symmetric: &Matrix, exponent: f64) -> Matrix {
    let Eigen { values, vectors } = Eigen::new(symmetric.view()).unwrap();
    (&vectors * &values.powf(exponent)).dot(&vectors.t())
}

/// The leading unit-length solutions of `left a = w right a`.
fn generalized(left: &Matrix, right: &Matrix, count: usize) -> Matrix {
    let half = power(right, -0.5);
    let mut vectors =
        half.dot(&Eigen::new(half.dot(left).dot(&half).view()).unwrap().truncated(count).vectors);
    rows::normalize_columns(&mut vectors);
    vectors
}

fn centering(n: usize) -> Matrix {
    Matrix::eye(n) - 1.0 / n as f64
}

fn mmd_matrix(domains: &Domains, pseudo_labels: Option<&[usize]>, marginal: f64, conditional: f64) -> Matrix {
    let (labels, n) = (domains.labels(), domains.shape().rows());
    let outer = |member: &dyn Fn(usize) -> bool| {
        let counts =
            [0..labels.len(), labels.len()..n].map(|part| part.filter(|&i| member(i)).count() as f64);
        let weight = |i| if i < labels.len() { 1.0 / counts[0] } else { -1.0 / counts[1] };
        Matrix::from_shape_fn((n, n), |(i, j)| {
            if member(i) && member(j) && counts[1] > 0.0 { weight(i) * weight(j) } else { 0.0 }
        })
    };
    let mut total = outer(&|_| true) * marginal * CLASSES as f64;
    if let Some(pseudo_labels) = pseudo_labels {
        let all = [labels, pseudo_labels].concat();
        (0..CLASSES).for_each(|class| total += &(outer(&|i| all[i] == class) * conditional));
    }
    &total / total.pow2().sum().sqrt()
}

fn label(domains: &Domains, projected: View) -> Vec<usize> {
    let (source, target) = domains.split(projected);
    nearest_labels(source, domains.labels(), target, Search::Exact)
}

/// Three rounds of `Φᵀ H Φ a = w (R + weight · Φᵀ M Φ) a`.
fn align(
    domains: &Domains,
    features: &Matrix,
    regulariser: &Matrix,
    weight: f64,
    dim: usize,
    mmd: &str,
    center: bool,
) -> Matrix {
    let centered = centering(features.nrows()).dot(features);
    let mut pseudo_labels = (mmd == "conditional").then(|| label(domains, domains.rows()));
    let mut projected = Matrix::zeros((0, 0));
    for _ in 0..if mmd == "marginal" { 1 } else { 3 } {
        let matrix = mmd_matrix(domains, pseudo_labels.as_deref(), f64::from(mmd != "conditional"), 1.0);
        let right = features.t().dot(&matrix).dot(features) * weight + regulariser;
        projected = if center { &centered } else { features }.dot(&generalized(
            &centered.t().dot(&centered),
            &right,
            dim,
        ));
        rows::normalize(&mut projected);
        pseudo_labels = Some(label(domains, projected.view()));
    }
    projected
}

fn squared_length(domains: &Domains) -> f64 {
    (domains.rows().pow2().sum() / domains.shape().rows() as f64).max(1.0)
}

fn rbf(data: View, gamma: f64) -> Matrix {
    Matrix::from_shape_fn((data.nrows(), data.nrows()), |(i, j)| {
        (-gamma * (&data.row(i) - &data.row(j)).pow2().sum()).exp()
    })
}

fn stacked(model: &dyn Fitted, domains: &Domains) -> Matrix {
    ndarray::concatenate![
        Axis(0),
        model.transform(domains.source(), Domain::Source),
        model.transform(domains.target(), Domain::Target)
    ]
}

#[track_caller]
fn assert_close(found: &Matrix, expected: &Matrix) {
    let error = (found - expected).pow2().sum().sqrt() / expected.pow2().sum().sqrt();
    assert!(error < 1e-5, "relative error {error}");
}

/// Compares inner products, which the signs of eigenvectors do not change.
#[track_caller]
fn assert_same_space(model: &dyn Fitted, domains: &Domains, expected: &Matrix) {
    let found = stacked(model, domains);
    assert_close(&found.dot(&found.t()), &expected.dot(&expected.t()));
}

/// Rows per domain, features and rank: tall, rank-deficient, wide, and large enough for the iterative solvers.
fn problems() -> impl Strategy<Value = Domains> {
    let shapes =
        prop::sample::select(vec![(40, 9, 9), (20, 10, 3), (15, 70, 70), (15, 70, 5), (110, 130, 130)]);
    (any::<u64>(), shapes).prop_map(|(seed, (n, features, rank))| problem(seed, n, features, rank))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, max_shrink_iters: 0, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tca_and_jda_in_every_form(domains in problems()) {
        let data = domains.rows();
        for (kernel, features, degree) in [("primal", data.to_owned(), 1), ("linear", data.dot(&data.t()), 2), ("rbf", rbf(data, 0.2), 0)] {
            let weight = 10.0 / squared_length(&domains).powi(degree);
            let (identity, settings) = (Matrix::eye(features.ncols()), [("dim", "3"), ("kernel", kernel), ("gamma", "0.2"), ("rounds", "3")]);
            assert_same_space(&*fit(&TCA, &domains, &settings[..3]), &domains, &align(&domains, &features, &identity, weight, 3, "marginal", false));
            assert_same_space(&*fit(&JDA, &domains, &settings), &domains, &align(&domains, &features, &identity, weight, 3, "joint", false));
        }
    }

    #[test]
    fn fimr_in_every_variant(domains in problems(), mmd in prop::sample::select(vec!["joint", "marginal", "conditional"])) {
        let model = fit(&FIMR, &domains, &[("rules", "2"), ("dim", "3"), ("mmd", mmd), ("rounds", "3")]);
        let Lift::Rules(rules) = &model.downcast::<Projection>().unwrap().lift else { panic!("no rules") };
        let n = domains.shape().rows();
        let features = rules.features(domains.rows()) / (rules.firing(domains.rows()).pow2().sum() / n as f64).sqrt();
        let laplacian = Graph::within(&[domains.source(), domains.target()], 5, Search::Exact).laplacian_rows(Matrix::eye(n).view(), 0..n);
        let regulariser = features.t().dot(&laplacian).dot(&features) / squared_length(&domains) + Matrix::eye(features.ncols());
        assert_same_space(&*model, &domains, &align(&domains, &features, &regulariser, 10.0 / squared_length(&domains), 3, mmd, true));
    }

    #[test]
    fn tjm(domains in problems()) {
        let (n, kernel) = (domains.shape().rows(), domains.rows().dot(&domains.rows().t()));
        let (left, gaps) = (kernel.dot(&centering(n)).dot(&kernel), kernel.dot(&mmd_matrix(&domains, None, 1.0, 0.0)).dot(&kernel));
        let (mut penalty, mut solution) = (Matrix::eye(n), Matrix::zeros((0, 0)));
        for _ in 0..3 {
            solution = generalized(&left, &(&gaps + &penalty), 3);
            (0..n / 2).for_each(|i| penalty[[i, i]] = 1.0 / solution.row(i).pow2().sum().sqrt());
        }
        let model = fit(&TJM, &domains, &[("dim", "3"), ("rounds", "3"), ("unit", "no")]);
        assert_same_space(&*model, &domains, &kernel.dot(&solution));
    }

    #[test]
    fn meda(domains in problems()) {
        let (n, embedded) = (domains.shape().rows(), stacked(&*fit(&GFK, &domains, &[("dim", "3")]), &domains));
        let embedded = embedded.as_standard_layout();
        let (kernel, laplacian) = (rbf(embedded.view(), 0.5), Graph::nearest(embedded.view(), 10, Search::Exact).laplacian_rows(Matrix::eye(n).view(), 0..n));
        let labelled = Matrix::from_diag(&Vector::from_shape_fn(n, |i| f64::from(i < n / 2)));
        let truth = labelled.dot(&rows::one_hot(&domains.labels().repeat(2), CLASSES));
        let (mut pseudo_labels, mut scores) = (label(&domains, embedded.view()), Matrix::zeros((0, 0)));
        for _ in 0..3 {
            let penalty = mmd_matrix(&domains, Some(&pseudo_labels), 0.5, 0.5) * 10.0 + &labelled + &laplacian;
            let Svd { u, values, v } = Svd::new((penalty.dot(&kernel) + Matrix::eye(n) * 0.1).view()).unwrap();
            scores = kernel.dot(&(v / values).dot(&u.t()).dot(&truth));
            pseudo_labels = rows::argmax(scores.slice(s![n / 2.., ..]));
        }
        assert_close(&stacked(&*fit(&MEDA, &domains, &[("dim", "3"), ("rounds", "3"), ("gamma", "0.5")]), &domains), &scores);
    }

    #[test]
    fn pca_sa_and_coral(domains in problems()) {
        let center = |data: View| centering(data.nrows()).dot(&data);
        let covariance = |data: &Matrix| data.t().dot(data) / (data.nrows() - 1) as f64;
        let basis = |data: &Matrix| Eigen::new(covariance(data).view()).unwrap().truncated(2).vectors;
        let (all, source, target) = (center(domains.rows()), center(domains.source()), center(domains.target()));
        let settings = [("dim", "2"), ("unit", "no")];
        assert_same_space(&*fit(&PCA, &domains, &settings), &domains, &all.dot(&basis(&all)));
        let aligned = ndarray::concatenate![Axis(0), source.dot(&basis(&source)).dot(&basis(&source).t()), target].dot(&basis(&target));
        assert_same_space(&*fit(&SA, &domains, &settings), &domains, &aligned);

        let ridge = Matrix::eye(all.ncols()) * (covariance(&source) + covariance(&target)).diag().mean().unwrap() / 2.0;
        let colored = source.dot(&power(&(covariance(&source) + &ridge), -0.5)).dot(&power(&(covariance(&target) + &ridge), 0.5));
        assert_close(&fit(&CORAL, &domains, &[]).transform(domains.source(), Domain::Source), &(colored + rows::mean(domains.target())));
    }
}

#[test]
fn gfk_is_the_integral_over_the_geodesic() {
    // Subspaces of 10 in 16 dimensions must intersect, so some angles are zero.
    let domains = problem(1, 60, 16, 16);
    let [source, target] =
        [domains.source(), domains.target()].map(|data| Principal::fit(data, 10).unwrap().basis);
    let angles = Svd::new(source.t().dot(&target).view()).unwrap();
    let (starts, ends, theta) =
        (source.dot(&angles.u), target.dot(&angles.v), angles.values.mapv(|c| c.min(1.0).acos().max(1e-6)));
    let mut kernel = Matrix::zeros((16, 16));
    for t in (0..1000).map(|step| (f64::from(step) + 0.5) / 1000.0) {
        let path = (&starts * &(&theta * (1.0 - t)).sin() + &ends * &(&theta * t).sin()) / theta.sin();
        kernel += &(path.dot(&path.t()) / 1000.0);
    }
    let (found, data) = (
        stacked(&*fit(&GFK, &domains, &[("dim", "10"), ("unit", "no")]), &domains),
        centering(120).dot(&domains.rows()),
    );
    assert_close(&found.dot(&found.t()), &data.dot(&kernel).dot(&data.t()));
}

#[test]
fn tsl_lowers_the_divergence_and_keeps_its_basis_orthonormal() {
    let (domains, context) = (problem(2, 90, 20, 20), Context::new(0));
    let model =
        (TSL.fit)(&domains, &TSL.configure(&[("dim", "4"), ("lambda", "10")]).unwrap(), &context).unwrap();
    let (basis, shift) =
        (&model.downcast::<Projection>().unwrap().map.weights, &context.take_curves()[0].values);
    assert_close(&basis.t().dot(basis), &Matrix::eye(4));
    assert!(shift[shift.len() - 1] < shift[0] / 2.0, "{shift:?}");
}

#[test]
fn cmms_and_a_nystrom_kernel_label_shifted_classes() {
    let domains = problem(3, 150, 40, 40);
    for model in [fit(&CMMS, &domains, &[]), fit(&JDA, &domains, &[("kernel", "rbf"), ("landmarks", "60")])] {
        let found = rows::argmax(model.outputs(domains.target(), Domain::Target).view());
        assert!(found.iter().zip(domains.labels()).filter(|(a, b)| a == b).count() >= 135);
    }
}

#[test]
fn default_weights_suit_long_rows() {
    // Many clusters, with a class to every third, under noise.
    let (mut rng, clusters) = (random::rng(3, 0), Vec::from_iter((0..300).map(|row| row % 30)));
    let latent = rows::select(random::normal((30, 24), &mut rng).view(), &clusters) * 1.2
        + random::normal((300, 24), &mut rng);
    let data = latent.dot(&random::normal((24, 1000), &mut rng)) * 0.15
        + random::normal((300, 1000), &mut rng) * 0.3;
    let long =
        Domains::new(data, clusters[..150].iter().map(|cluster| cluster % CLASSES).collect::<Vec<_>>())
            .unwrap();
    let right = |rows: View| label(&long, rows).iter().zip(long.labels()).filter(|(a, b)| a == b).count();
    let adapted = |settings| right(stacked(&*fit(&FIMR, &long, settings), &long).view());
    let (unadapted, by_default, fixed) =
        (right(long.rows()), adapted(&[]), adapted(&[("alpha", "10"), ("beta", "1")]));
    assert!(by_default >= unadapted && fixed + 20 < by_default, "{unadapted}, {by_default}, {fixed}");
}
