//! `auto` on generated shifts whose right treatment is known.

use transom_auto::{AUTO, Auto, Verdict};
use transom_core::{Context, Domain, Domains, Fitted};
use transom_eval::NEAREST;
use transom_eval::metrics::accuracy;
use transom_linalg::{Matrix, random, rows};

/// Rows about each class's centre, `counts` of each, with unit noise.
fn draw(centers: &Matrix, counts: &[usize], seed: u64) -> (Matrix, Vec<usize>) {
    let labels: Vec<usize> =
        counts.iter().enumerate().flat_map(|(class, &count)| vec![class; count]).collect();
    let noise = random::normal((labels.len(), centers.ncols()), &mut random::rng(seed, 1));
    (rows::select(centers.view(), &labels) + noise, labels)
}

/// Centres about `apart` from each other.
fn centers(classes: usize, features: usize, apart: f64, seed: u64) -> Matrix {
    let mut centers = random::normal((classes, features), &mut random::rng(seed, 2));
    rows::normalize(&mut centers);
    centers * apart / 2f64.sqrt()
}

struct Outcome {
    model: Box<dyn Fitted>,
    probabilities: Matrix,
    accuracy: f64,
    unadapted: f64,
    notices: Vec<String>,
}

impl Outcome {
    fn of(source: &(Matrix, Vec<usize>), target: &(Matrix, Vec<usize>)) -> Self {
        let (domains, context) = (
            Domains::from_parts(source.0.view(), source.1.clone(), target.0.view()).unwrap(),
            Context::new(0),
        );
        let [model, nearest] = [&AUTO, &NEAREST]
            .map(|method| (method.fit)(&domains, &method.configure(&[]).unwrap(), &context).unwrap());
        model.check(source.0.ncols(), domains.classes()).unwrap();
        let [probabilities, unadapted] =
            [&model, &nearest].map(|model| model.outputs(target.0.view(), Domain::Target));
        let score = |probabilities: &Matrix| accuracy(&target.1, &rows::argmax(probabilities.view()));
        Self {
            accuracy: score(&probabilities),
            unadapted: score(&unadapted),
            model,
            probabilities,
            notices: context.take_notices(),
        }
    }

    fn diagnosis(&self) -> &transom_auto::Diagnosis {
        &self.model.downcast::<Auto>().unwrap().diagnosis
    }
}

#[test]
fn one_distribution_is_little_shift_and_no_worse_than_no_adaptation() {
    for (seed, features) in [(0, 2), (1, 10), (2, 30), (3, 100)] {
        let centers = centers(3, features, 3.5, seed);
        let outcome = Outcome::of(&draw(&centers, &[100; 3], seed), &draw(&centers, &[100; 3], seed + 50));
        assert_eq!(outcome.diagnosis().verdict, Verdict::LittleShift);
        assert!(outcome.notices[0].contains("little shift"));
        assert!(outcome.accuracy >= outcome.unadapted, "{} against {}", outcome.accuracy, outcome.unadapted);
    }
}

#[test]
fn a_change_of_class_shares_alone_is_estimated_and_not_undone() {
    for (seed, features) in [(0, 3), (1, 10), (2, 30), (3, 100)] {
        let centers = centers(2, features, 4.0, seed);
        let outcome = Outcome::of(&draw(&centers, &[200, 200], seed), &draw(&centers, &[360, 40], seed + 50));
        assert_eq!(outcome.diagnosis().verdict, Verdict::LittleShift);
        assert!(outcome.accuracy >= outcome.unadapted - 0.02);
        assert!((outcome.diagnosis().target_shares[0] - 0.9).abs() < 0.08);
    }
}

#[test]
fn a_drift_is_corrected_even_with_other_class_shares_and_its_feature_is_named() {
    let centers = centers(3, 6, 5.0, 4);
    let mut target = draw(&centers, &[300, 100, 40], 5);
    target.0 += &((&centers.row(1) - &centers.row(0)) * 0.6);
    target.0.column_mut(2).mapv_inplace(|value| 1.5 * value + 20.0);
    let outcome = Outcome::of(&draw(&centers, &[150; 3], 6), &target);
    assert_eq!((outcome.diagnosis().verdict, outcome.diagnosis().moved[0].0), (Verdict::Drift, 2));
    assert!(
        outcome.accuracy > 0.93 && outcome.unadapted < 0.8,
        "{} against {}",
        outcome.accuracy,
        outcome.unadapted
    );
}

#[test]
fn a_biased_sample_is_left_alone() {
    let sample = |seed, offset: f64| {
        let mut data = random::normal((500, 4), &mut random::rng(seed, 0));
        data.column_mut(0).mapv_inplace(|value| value + offset);
        let labels = data.rows().into_iter().map(|row| usize::from(row[0] + row[1] > 0.0)).collect();
        (data, labels)
    };
    let outcome = Outcome::of(&sample(1, -0.6), &sample(2, 0.6));
    assert_eq!(outcome.diagnosis().verdict, Verdict::Overlap);
    assert!(outcome.accuracy > 0.95);
}

/// Five classes that each move their own way.
fn moved_classes() -> [(Matrix, Vec<usize>); 2] {
    let start = centers(5, 80, 4.5, 7);
    [draw(&start, &[80; 5], 8), draw(&(&start + &centers(5, 80, 5.0, 9)), &[80; 5], 10)]
}

#[test]
fn the_consensus_follows_moved_classes_and_its_confidence_ranks() {
    let [source, target] = moved_classes();
    let outcome = Outcome::of(&source, &target);
    assert_eq!(outcome.diagnosis().verdict, Verdict::Shifted);
    assert!(
        outcome.accuracy > outcome.unadapted + 0.15,
        "{} against {}",
        outcome.accuracy,
        outcome.unadapted
    );
    let predicted = rows::argmax(outcome.probabilities.view());
    let mut order: Vec<usize> = (0..400).collect();
    order.sort_by(|&a, &b| {
        outcome.probabilities[[a, predicted[a]]].total_cmp(&outcome.probabilities[[b, predicted[b]]])
    });
    let wrong = |part: &[usize]| part.iter().filter(|&&row| predicted[row] != target.1[row]).count();
    assert!(wrong(&order[..100]) > 2 * wrong(&order[100..]));
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let [source, target] = moved_classes();
    let reversed = |(data, labels): &(Matrix, Vec<usize>)| {
        (
            data.slice(ndarray::s![..;-1, ..]).as_standard_layout().into_owned(),
            labels.iter().rev().copied().collect(),
        )
    };
    let other = Outcome::of(&reversed(&source), &reversed(&target));
    assert_eq!(
        other.model.outputs(target.0.view(), Domain::Target),
        Outcome::of(&source, &target).probabilities
    );
}
