//! What only a caller in the same process can reach. The command line's tests cover the rest.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::Rng;
use transom::ndarray::{Array2, ShapeBuilder, array, s};
use transom::{
    ColumnChoices, Context, Csr, Domain, Error, Labels, Matrix, Method, Model, Numbers, Prepared, Problem,
    Role, Step, Table, admit, table,
};
use transom_linalg::random;

fn shallow_methods() -> impl Iterator<Item = &'static Method> {
    transom::methods()
        .filter(|method| !transom::is_deep(method.name) && method.suits(&[transom::Accepts::Classes]))
}

/// Whole numbers about three centres. Row `i` is of class `i % 3`.
fn blobs(rows: usize, seed: u64) -> Matrix {
    let centres = Matrix::from_shape_fn((rows, 5), |(i, j)| if i % 3 == j % 3 { 4.0 } else { 0.0 });
    (random::normal((rows, 5), &mut random::rng(seed, 0)) + centres)
        .mapv(|value| (10.0 * value).round() + 0.0)
}

fn labels(rows: usize) -> Vec<usize> {
    (0..rows).map(|row| row % 3).collect()
}

fn problem() -> Problem {
    Problem::from_arrays(blobs(30, 1).view(), &labels(30), blobs(24, 2).view()).unwrap()
}

fn prepared(steps: &str) -> Prepared {
    problem().prepare(&Step::parse_list(steps).unwrap(), &Context::new(0)).unwrap()
}

fn fit(prepared: &Prepared, method: &'static Method) -> Model {
    prepared.fit(method, &method.configure(&[]).unwrap(), &Context::new(0)).unwrap()
}

#[test]
fn arrays_of_any_type_and_layout_are_the_same_problem() {
    let (source, target) = (blobs(30, 1), blobs(24, 2));
    let fortran = |rows: &Matrix| Array2::from_shape_fn(rows.dim().f(), |place| rows[place] as f32);
    let spread = |rows: &Matrix| {
        Array2::from_shape_fn((2 * rows.nrows(), 5), |(i, j)| rows[(i / 2, 4 - j)] as i32 + (i % 2) as i32)
    };
    let strided = s![..;2, ..;-1];
    let others = [
        Problem::from_arrays(fortran(&source).view(), &labels(30), fortran(&target).view()),
        Problem::from_arrays(spread(&source).slice(strided), &labels(30), spread(&target).slice(strided)),
    ];
    others.into_iter().for_each(|other| assert_eq!(other.unwrap().rows(), problem().rows()));
}

#[test]
fn mismatched_arrays_are_refused() {
    let (rows, none) = (blobs(6, 1), Matrix::zeros((0, 5)));
    let message = |source: &Matrix, count, target| {
        Problem::from_arrays(source.view(), &labels(count), target).unwrap_err().to_string()
    };
    assert_eq!(message(&rows, 5, rows.view()), "the source: there are 6 rows but 5 labels");
    assert_eq!(message(&rows, 6, none.view()), "the target: the target has no rows");
    assert_eq!(
        message(&rows, 6, rows.slice(s![.., ..4])),
        "the target: it has 4 columns, but the source has 5 features"
    );
    assert!(message(&Matrix::zeros((6, 0)), 6, rows.slice(s![.., ..0])).contains("no column"));
}

#[test]
fn sparse_tables_stay_sparse_and_agree_with_dense_ones() {
    let sparse = |dense: &Matrix| {
        let mut rows = Csr::new(dense.ncols());
        for row in dense.rows() {
            rows.push_row((0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
        }
        Numbers::Sparse(rows)
    };
    for seed in 0..50 {
        let mut rng = random::rng(seed, 0);
        let (rows, filled) = (rng.gen_range(4..12), rng.gen_range(0.1..0.9));
        let mut cell = |(row, _)| match rng.gen_range(0.0..1.0) {
            draw if draw > filled => 0.0,
            draw if draw < 0.1 && row > 0 => f64::NAN,
            _ => rng.gen_range(-3.0..5.0),
        };
        let [source, target] = [rows, 5].map(|rows| Matrix::from_shape_fn((rows, 6), &mut cell));
        let admitted = |form: &dyn Fn(&Matrix) -> Numbers| {
            let labels = Labels::from_numbers((0..rows).map(|row| (row % 2) as f64));
            let source = Table::new("a", form(&source)).with_labels(labels);
            admit(source, Table::new("b", form(&target)), &ColumnChoices::default()).unwrap().0
        };
        let (thin, full) = (admitted(&sparse), admitted(&|dense| Numbers::Dense(dense.clone())));
        assert!(matches!(thin.rows(), Numbers::Sparse(_)));
        assert_eq!(Numbers::Dense(thin.rows().clone().into_dense()), *full.rows());
        assert_eq!((thin.schema(), thin.notices()), (full.schema(), full.notices()));
        for (field, column) in full.schema().fields().iter().zip(source.columns()) {
            let mut sorted: Vec<f64> = column.iter().copied().filter(|value| !value.is_nan()).collect();
            sorted.sort_by(f64::total_cmp);
            let median = (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0;
            assert_eq!(field.role, Role::Number(median));
        }
    }
}

#[test]
fn earlier_fits_to_the_same_data_change_nothing() {
    let shared = prepared("zscore");
    let models: Vec<Model> = shallow_methods().map(|method| fit(&shared, method)).collect();
    for model in models {
        let alone = fit(&prepared("zscore"), model.method());
        assert!(model.to_bytes().unwrap() == alone.to_bytes().unwrap(), "{}", model.method().name);
    }
}

#[test]
fn a_reloaded_model_scores_each_row_alone_as_in_a_batch() {
    let (prepared, target, context) = (prepared("zscore,pca:4"), blobs(24, 2), Context::new(0));
    for method in shallow_methods() {
        let fitted = fit(&prepared, method);
        let model = Model::from_bytes(&fitted.to_bytes().unwrap()).unwrap();
        let whole = table("rows", &target);
        assert_eq!(
            model.predict(&whole, &context),
            prepared.predict_target(&fitted, &context),
            "{}",
            method.name
        );
        let classes = model.predict(&whole, &context).unwrap().classes;
        assert_eq!(model.feed(&context).classes(whole.clone()).unwrap(), classes, "{}", method.name);
        assert_eq!(prepared.classify_target(&fitted, &context).unwrap(), classes, "{}", method.name);
        let results = |rows: &Table| {
            [
                model.probabilities(rows, &context).unwrap(),
                model.transform(rows, Domain::Target, &context).unwrap(),
            ]
        };
        let batch = results(&whole);
        assert!(
            batch[0].rows().into_iter().all(|scores| (scores.sum() - 1.0).abs() < 1e-9),
            "{}",
            method.name
        );
        for row in 0..target.nrows() {
            for (alone, batch) in results(&table("row", target.slice(s![row..=row, ..]))).iter().zip(&batch) {
                let gap = (&alone.row(0) - &batch.row(row)).fold(0.0, |gap, value| value.abs().max(gap));
                assert!(gap < 1e-9, "{} differs by {gap}", method.name);
            }
        }
    }
}

#[test]
fn a_long_prediction_can_be_cancelled() {
    let model = fit(&prepared("none"), transom::baseline());
    let flag = Arc::new(AtomicBool::new(false));
    let context = Context::new(0).with_cancel(flag.clone());
    let context = context.with_progress(move |progress| flag.store(progress.done > 0, Ordering::Relaxed));
    assert_eq!(model.predict(&table("rows", &blobs(30_000, 3)), &context), Err(Error::Cancelled));
}

#[test]
fn an_altered_model_with_a_valid_checksum_never_panics() {
    let (prepared, rows, context) = (prepared("zscore,pca:4"), table("rows", &blobs(4, 3)), Context::new(0));
    for method in shallow_methods() {
        let (whole, mut rng) = (fit(&prepared, method).to_bytes().unwrap(), random::rng(0, 0));
        let (end, mut refused) = (whole.len() - 4, 0);
        for _ in 0..1000 {
            let mut bytes = whole.clone();
            bytes[rng.gen_range(28..end)] = if rng.gen_bool(0.5) { rng.gen_range(0..8) } else { rng.r#gen() };
            let checksum = crc32fast::hash(&bytes[..end]);
            bytes[end..].copy_from_slice(&checksum.to_le_bytes());
            let used = Model::from_bytes(&bytes).and_then(|model| {
                model.describe();
                model.transform(&rows, Domain::Source, &context)?;
                model.predict(&rows, &context)
            });
            match used {
                Ok(predictions) => assert!(predictions.confidence.iter().all(|score| score.is_finite())),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 0, "{}", method.name);
    }
}

#[test]
fn a_fit_sees_each_row_with_its_weight_and_domain() {
    let rows = |first: usize, count: usize| {
        let rows = transom::Matrix::from_shape_fn((count, 1), |(row, _)| (first + row) as f64);
        let labels = transom::Labels::from_numbers(rows.iter().map(|value| value + 0.5));
        transom::table("rows", &rows).with_labels(labels)
    };
    let training = transom::Training {
        target: Some(rows(10, 1)),
        weights: Some(vec![2.0, 0.0, 6.0, 4.0]),
        ..vec![rows(0, 2), rows(2, 2)].into()
    };
    let choices = transom::ColumnChoices { task: Some(transom::Task::Values), ..Default::default() };
    let (problem, _) = transom::admit(training, rows(20, 2), &choices).unwrap();
    let prepared = problem.prepare(&[], &Context::default()).unwrap();
    let domains = prepared.domains();
    assert_eq!(domains.rows().column(0).to_vec(), [0.0, 2.0, 3.0, 10.0, 20.0, 21.0]);
    assert_eq!((domains.values(), domains.source_domains()), (&[0.5, 2.5, 3.5, 10.5][..], &[0, 1, 1][..]));
    let weights = domains.weights().unwrap().iter().zip([0.5, 1.5, 1.0, 1.0]);
    assert!(weights.map(|(own, expected)| (own - expected).abs()).sum::<f64>() < 1e-12);
    assert_eq!(domains.features().unwrap()[0].name, "x1");
}

#[test]
fn a_fit_is_told_what_fills_the_sources_gaps() {
    let source = array![[1.0, 5.0], [2.0, f64::NAN], [3.0, 6.0], [4.0, 9.0]];
    let target = array![[f64::NAN, 1.0], [2.0, 2.0]];
    let problem = transom::Problem::from_arrays(source.view(), &[0, 0, 1, 1], target.view()).unwrap();
    let prepared = problem.prepare(&[], &Context::default()).unwrap();
    let filled = prepared.domains().features().unwrap().iter().map(|feature| feature.filled);
    assert_eq!(Vec::from_iter(filled), [None, Some(6.0)]);
}

#[test]
fn held_out_source_rows_take_the_sources_own_map() {
    let labels: Vec<usize> = (0..60).map(|row| row % 2).collect();
    let cell = |(row, column)| 10.0 * (row % 2) as f64 + ((7 * row + 3 * column) as f64).sin();
    let source = transom::Matrix::from_shape_fn((60, 3), cell);
    let (target, context) = (&source + 100.0, Context::new(0));
    let domains = transom_core::Domains::from_parts(source.view(), labels, target.view()).unwrap();
    let holdout = transom_eval::validation::Holdout::new(&domains, &context).unwrap();
    for method in ["sa", "coral"].map(|name| transom::method(name).unwrap()) {
        let model = (method.fit)(holdout.domains(), &method.configure(&[]).unwrap(), &context).unwrap();
        assert_eq!(holdout.score(&*model), 1.0, "{}", method.name);
    }
}
