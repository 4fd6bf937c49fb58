use ndarray::{Axis, array, s};
use transom_core::{Context, Domain, Domains, Fitted, Method};
use transom_linalg::{Matrix, View, random, rows};
use transom_transport::{OTDA, SOT, Sot};

/// The paper's toy problem: class 0 has two clusters and class 1 one, and one row in 25 is noise.
/// The target is turned and moved.
fn toy(length: usize, seed: u64, domain: Domain) -> (Matrix, Vec<usize>) {
    let centers = array![[-6.0, 0.0], [6.0, 0.0], [0.0, 5.0]];
    let mut points = random::normal((length, 2), &mut random::rng(seed, domain as u64));
    for (i, mut point) in points.rows_mut().into_iter().enumerate() {
        point *= if i % 25 == 0 { 1.2 } else { 0.7 };
        point += &centers.row(i % 3);
    }
    if domain == Domain::Target {
        points = points.dot(&array![[0.96, 0.28], [-0.28, 0.96]]) + array![2.0, 6.0];
    }
    (points, (0..length).map(|i| i % 3 / 2).collect())
}

fn toy_domains(length: usize, seed: u64) -> (Domains, Vec<usize>) {
    let ((source, labels), (target, truth)) =
        (toy(length, seed, Domain::Source), toy(length, seed, Domain::Target));
    (Domains::from_parts(source.view(), labels, target.view()).unwrap(), truth)
}

/// The model and its notices.
fn fit(method: &Method, domains: &Domains, settings: &[(&str, &str)]) -> (Box<dyn Fitted>, Vec<String>) {
    let context = Context::new(0);
    let model = (method.fit)(domains, &method.configure(settings).unwrap(), &context).unwrap();
    model.check(domains.shape().features, domains.classes()).unwrap();
    (model, context.take_notices())
}

fn accuracy(model: &dyn Fitted, rows: View, truth: &[usize]) -> f64 {
    let predictions = rows::argmax(model.outputs(rows, Domain::Target).view());
    predictions.iter().zip(truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
}

fn assert_close(a: &Matrix, b: &Matrix, tolerance: f64) {
    assert!((a - b).iter().all(|gap| gap.abs() <= tolerance), "{a} is not {b}");
}

#[test]
fn bic_finds_the_toy_problems_three_clusters_and_sot_labels_them() {
    for seed in 0..5 {
        let (domains, truth) = toy_domains(300, seed);
        let (model, notices) = fit(&SOT, &domains, &[]);
        assert_eq!(notices, [""; 0]);
        let sot = model.downcast::<Sot>().unwrap();
        for domain in [Domain::Source, Domain::Target] {
            let parts = sot.substructures(domain);
            let mut classes: Vec<usize> = parts.iter().map(|part| part.class).collect();
            classes.sort_unstable();
            assert_eq!(classes, [0, 0, 1], "seed {seed}, {domain:?}");
            assert!(parts.iter().all(|part| (part.size - 100.0).abs() < 2.0));
            assert!((parts.iter().map(|part| part.weight).sum::<f64>() - 1.0).abs() < 1e-9);
        }
        assert!(accuracy(&*model, domains.target(), &truth) > 0.99);
        let baseline = fit(&transom_eval::NEAREST, &domains, &[]).0;
        assert!(accuracy(&*baseline, domains.target(), &truth) < 0.9);
    }
}

#[test]
fn a_small_target_of_many_clusters_is_not_merged() {
    let centers = random::normal((30, 12), &mut random::rng(1, 0)) * 1.5;
    let clusters: Vec<usize> = (0..480).map(|row| row % 30).collect();
    let data =
        rows::select(centers.view(), &clusters) + random::normal((480, 12), &mut random::rng(1, 1)) * 0.8;
    let labels: Vec<usize> = clusters[..240].iter().map(|cluster| cluster / 3).collect();
    let domains = Domains::new(data, labels.clone()).unwrap();
    let found = accuracy(&*fit(&SOT, &domains, &[]).0, domains.target(), &labels);
    assert!(found > 0.85, "{found}");
}

#[test]
fn every_variant_labels_new_rows() {
    let (domains, (new, truth)) = (toy_domains(150, 0).0, toy(300, 9, Domain::Target));
    let variants: [(&Method, &[(&str, &str)]); 7] = [
        (&SOT, &[("representation", "gaussians")]),
        (&SOT, &[("clustering", "kmeans")]),
        (&SOT, &[("clustering", "full"), ("target_clusters", "3")]),
        (&SOT, &[("target_weights", "uniform"), ("anchor", "0")]),
        (&SOT, &[("eta", "0")]),
        (&OTDA, &[]),
        (&OTDA, &[("eta", "0")]),
    ];
    for (method, settings) in variants {
        let (model, notices) = fit(method, &domains, settings);
        assert_eq!(notices, [""; 0], "{settings:?}");
        assert!(accuracy(&*model, new.view(), &truth) > 0.97, "{} {settings:?}", method.name);

        let loaded = (method.load)(&model.to_bytes().unwrap()).unwrap();
        let (scores, moved) =
            (model.outputs(new.view(), Domain::Target), model.transform(new.view(), Domain::Source));
        for one in [s![0..1, ..], s![299..300, ..]] {
            assert_close(
                &loaded.outputs(new.slice(one), Domain::Target),
                &scores.slice(one).to_owned(),
                1e-9,
            );
            assert_close(
                &loaded.transform(new.slice(one), Domain::Source),
                &moved.slice(one).to_owned(),
                1e-9,
            );
        }
        assert!(loaded.check(3, 2).is_err() && loaded.check(2, 3).is_err());
    }
}

#[test]
fn new_source_rows_are_moved_onto_the_target() {
    let (domains, (new, _)) = (toy_domains(300, 0).0, toy(300, 9, Domain::Source));
    let cluster_means = |rows: View| {
        Matrix::from_shape_fn((3, 2), |(cluster, j)| rows.slice(s![cluster..; 3, j]).mean().unwrap())
    };
    for method in [&SOT, &OTDA] {
        let (model, _) = fit(method, &domains, &[("lambda1", "100")][..usize::from(method.name == "sot")]);
        let moved = model.transform(new.view(), Domain::Source);
        assert_close(&cluster_means(moved.view()), &cluster_means(domains.target()), 0.5);
        assert_eq!(model.transform(new.view(), Domain::Target), new);
    }
}

#[test]
fn a_row_between_classes_is_less_sure_than_one_inside_its_class() {
    let (domains, _) = toy_domains(300, 0);
    let mean = |cluster: usize| domains.target().slice(s![cluster..; 3, ..]).mean_axis(Axis(0)).unwrap();
    let probes =
        ndarray::stack![Axis(0), mean(2), 0.55 * mean(2) + 0.45 * mean(1), 0.55 * mean(2) + 0.45 * mean(0)];
    let scores = fit(&SOT, &domains, &[]).0.outputs(probes.view(), Domain::Target);
    let [inside, between @ ..] = [0, 1, 2].map(|probe| scores[[probe, 1]]);
    assert!(between.iter().all(|&score| 0.5 < score && score < inside), "{scores}");
    assert!(between[0].min(between[1]) < inside - 0.05, "{scores}");
}

#[test]
fn a_target_near_one_class_gets_that_class() {
    let (source, labels) = toy(300, 0, Domain::Source);
    for length in [1, 5, 100] {
        let target = toy(3 * length, 1, Domain::Source).0.slice(s![2..; 3, ..]).to_owned();
        let domains = Domains::from_parts(source.view(), labels.clone(), target.view()).unwrap();
        assert_eq!(accuracy(&*fit(&SOT, &domains, &[]).0, target.view(), &vec![1; length]), 1.0);
    }
}

#[test]
fn degenerate_data_gives_finite_models() {
    let noise = |shape| random::normal(shape, &mut random::rng(0, 0));
    let mut with_zeros = noise((40, 3)).dot(&noise((3, 10)));
    with_zeros.column_mut(4).fill(7.0);
    with_zeros.row_mut(30).fill(0.0);
    let cases = [
        (with_zeros, (0..20).map(|i| usize::from(i == 0)).collect()),
        (Matrix::ones((10, 3)), vec![0, 1, 0, 1, 2]),
        (noise((12, 800)), vec![0, 1, 2, 0, 1, 2]),
        (noise((2, 1)), vec![0]),
        (noise((40, 2)), (0..31).collect()),
        (noise((40, 2)) * 1e100, vec![0, 1, 0, 1]),
        (noise((40, 2)) * 1e-200, vec![0, 1, 0, 1]),
    ];
    for (data, labels) in cases {
        let domains = Domains::new(data, labels).unwrap();
        for method in [&SOT, &OTDA] {
            let (model, notices) = fit(method, &domains, &[]);
            assert_eq!(notices, [""; 0], "{} {:?}", method.name, domains.shape());
            assert!(
                model
                    .outputs(domains.target(), Domain::Target)
                    .sum_axis(Axis(1))
                    .iter()
                    .all(|sum| (sum - 1.0).abs() < 1e-9)
            );
            assert!(model.transform(domains.source(), Domain::Source).iter().all(|v| v.is_finite()));
        }
    }
}

#[test]
fn fewer_clusters_than_asked_for_come_with_a_notice() {
    let domains = Domains::new(Matrix::from_shape_fn((60, 2), |(i, _)| (i % 3) as f64), vec![0; 30]).unwrap();
    let (model, notices) = fit(&SOT, &domains, &[("target_clusters", "5")]);
    assert_eq!(model.downcast::<Sot>().unwrap().substructures(Domain::Target).len(), 3);
    assert_eq!(notices, ["target_clusters is 5, but the target has rows for only 3"]);
}

#[test]
fn samples_and_unfinished_plans_are_announced() {
    let (domains, truth) = toy_domains(900, 0);
    for method in [&SOT, &OTDA] {
        let (model, notices) = fit(method, &domains, &[("sample", "150")]);
        assert!(notices[0].contains("150 of 900 target rows"), "{notices:?}");
        assert!(accuracy(&*model, domains.target(), &truth) > 0.97);
    }
    let (_, notices) = fit(&OTDA, &toy_domains(60, 0).0, &[("rounds", "1")]);
    assert!(notices[0].contains("did not converge"), "{notices:?}");
}

#[test]
fn the_description_names_each_classs_substructures() {
    let (model, _) = fit(&SOT, &toy_domains(300, 0).0, &[]);
    let lines = model.describe(&[], &["walk".into(), "sit".into()]);
    assert_eq!(
        lines[0],
        "3 source substructures were moved onto 3 target substructures (BIC tried 2 to 32)."
    );
    assert!(lines[1].starts_with("walk: substructures of 100, 100 rows (BIC tried 1 to 6)"), "{}", lines[1]);
}

#[test]
fn the_thread_count_changes_nothing() {
    for (method, length) in [(&SOT, 3000), (&OTDA, 600)] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(method, &toy_domains(length, 0).0, &[]).0.to_bytes().unwrap())
        });
        assert!(one == three, "{}", method.name);
    }
}
