//! Which recipe `auto` takes for each kind of shift, and what comes of it.

use ndarray::s;
use transom_auto::{AUTO, Auto, Predicted, Recipe, UNADAPTED};
use transom_core::assessment::{Assessment, Verdict};
use transom_core::{Context, Domain, Domains, Fitted, Response, Supervision};
use transom_eval::metrics::{Errors, accuracy};
use transom_linalg::{Matrix, random, rows};

type Labelled = (Matrix, Vec<usize>);

fn normal(shape: (usize, usize), seed: u64) -> Matrix {
    random::normal(shape, &mut random::rng(seed, 0))
}

/// Class centres about `distance` apart.
fn centers(classes: usize, features: usize, distance: f64, seed: u64) -> Matrix {
    let mut centers = normal((classes, features), 1000 + seed);
    centers -= &rows::mean(centers.view());
    rows::normalize(&mut centers);
    centers * (distance * ((classes - 1) as f64 / (2 * classes) as f64).sqrt())
}

/// So many rows of each class, with unit noise.
fn draw(centers: &Matrix, counts: &[usize], seed: u64) -> Labelled {
    let labels: Vec<usize> =
        counts.iter().enumerate().flat_map(|(class, &count)| vec![class; count]).collect();
    (rows::select(centers.view(), &labels) + normal((labels.len(), centers.ncols()), seed), labels)
}

struct Fit {
    domains: Domains,
    model: Box<dyn Fitted>,
    /// For the target, of `auto` and of the model that it started from.
    outputs: Matrix,
    unadapted: Matrix,
    notices: Vec<String>,
}

impl Fit {
    fn new(labelled: &Matrix, supervision: impl Into<Supervision>, target: &Matrix, seed: u64) -> Self {
        let (domains, context) =
            (Domains::from_parts(labelled.view(), supervision, target.view()).unwrap(), Context::new(seed));
        let model = (AUTO.fit)(&domains, &AUTO.configure(&[]).unwrap(), &context).unwrap();
        let unadapted =
            model.downcast::<Auto>().unwrap().unadapted().unwrap().outputs(target.view(), Domain::Target);
        let outputs = model.outputs(target.view(), Domain::Target);
        Self { domains, model, outputs, unadapted, notices: context.take_notices() }
    }

    fn of(source: &Labelled, target: &Labelled) -> Self {
        Self::new(&source.0, source.1.clone(), &target.0, 0)
    }

    fn recipe(&self) -> Recipe {
        self.model.downcast::<Auto>().unwrap().recipe().unwrap()
    }

    /// Of `auto`, and of no adaptation.
    fn accuracies(&self, truth: &[usize]) -> [f64; 2] {
        [&self.outputs, &self.unadapted].map(|outputs| accuracy(truth, &rows::argmax(outputs.view())))
    }

    fn errors(&self, truth: &[f64]) -> [f64; 2] {
        [&self.outputs, &self.unadapted].map(|outputs| Errors::of(truth, &outputs.column(0).to_vec()).rmse)
    }

    fn coverage(&self, truth: &[f64]) -> f64 {
        let held = self
            .outputs
            .rows()
            .into_iter()
            .zip(truth)
            .filter(|(own, value)| (own[0] - **value).abs() <= 1.645 * own[1]);
        held.count() as f64 / truth.len() as f64
    }

    fn assess(&self, classes: &[usize]) -> (Assessment, Vec<String>) {
        let (names, context) =
            (Vec::from_iter((0..self.domains.classes()).map(|class| class.to_string())), Context::default());
        let predicted = Predicted::Classes { given: classes, likeliest: classes };
        let assessment =
            self.model.downcast::<Auto>().unwrap().assess(&self.domains, predicted, &names, &context);
        (assessment.unwrap(), context.take_notices())
    }

    fn own_assessment(&self) -> Assessment {
        self.assess(&rows::argmax(self.outputs.view())).0
    }
}

#[test]
fn without_a_shift_nothing_changes_and_the_estimate_is_right() {
    for (seed, features) in [(0, 2), (1, 10), (2, 100)] {
        let centers = centers(3, features, 3.5, seed);
        let (source, target) = (draw(&centers, &[200; 3], seed), draw(&centers, &[200; 3], seed + 50));
        let fit = Fit::new(&source.0, source.1.clone(), &target.0, seed);
        let (assessment, [own, _]) = (fit.own_assessment(), fit.accuracies(&target.1));
        assert_eq!(
            (fit.recipe(), assessment.verdict, assessment.changed),
            (Recipe::Unadapted, Verdict::Good, 0.0)
        );
        assert!((assessment.expected.value - own).abs() < 0.05 && own > 0.8, "{own} {assessment:?}");
        assert!(fit.notices.is_empty());
    }
}

#[test]
fn auto_starts_from_what_unadapted_gives() {
    let centers = centers(3, 5, 3.0, 0);
    let fit = Fit::of(&draw(&centers, &[50; 3], 1), &draw(&(&centers + 4.0), &[50; 3], 2));
    let alone = (UNADAPTED.fit)(&fit.domains, &UNADAPTED.configure(&[]).unwrap(), &Context::new(0)).unwrap();
    assert_eq!(alone.outputs(fit.domains.target(), Domain::Target), fit.unadapted);
}

#[test]
fn other_class_shares_are_estimated_where_the_classes_are_distinct_and_only_there() {
    let distinct = centers(2, 10, 3.0, 1);
    let target = draw(&distinct, &[380, 20], 51);
    let fit = Fit::of(&draw(&distinct, &[200, 200], 1), &target);
    let ([own, unadapted], share) = (fit.accuracies(&target.1), fit.own_assessment().class_shares[0].target);
    assert!(
        fit.recipe() == Recipe::NewShares && own > unadapted + 0.02 && share.low < 0.95 && 0.95 < share.high
    );

    let blurred = centers(2, 8, 0.35, 2);
    for seed in 0..4 {
        let target = draw(&blurred, &[255, 45], seed + 60);
        assert!(Fit::of(&draw(&blurred, &[425, 75], seed), &target).accuracies(&target.1)[0] > 0.83);
    }
}

#[test]
fn a_drift_is_corrected_for_any_seed_even_with_other_class_shares() {
    let centers = centers(3, 6, 5.0, 4);
    let (source, mut target) = (draw(&centers, &[150; 3], 6), draw(&centers, &[300, 100, 40], 5));
    target.0 += &((&centers.row(1) - &centers.row(0)) * 0.6);
    target.0.column_mut(2).mapv_inplace(|value| 1.5 * value + 20.0);
    for seed in 0..3 {
        let fit = Fit::new(&source.0, source.1.clone(), &target.0, seed);
        let [own, unadapted] = fit.accuracies(&target.1);
        assert!(
            fit.recipe() == Recipe::Rescale && own > 0.93 && unadapted < 0.85,
            "{own} against {unadapted}"
        );
    }
}

#[test]
fn a_biased_sample_and_a_target_of_one_class_are_not_rescaled() {
    let sample = |seed, offset: f64| {
        let mut data = normal((500, 4), seed);
        data.column_mut(0).mapv_inplace(|value| value + offset);
        let labels = data.rows().into_iter().map(|row| usize::from(row[0] + row[1] > 0.0)).collect();
        (data, labels)
    };
    let target = sample(2, 0.6);
    let fit = Fit::of(&sample(1, -0.6), &target);
    assert!(fit.recipe() == Recipe::Unadapted && fit.accuracies(&target.1)[0] > 0.95);

    for features in [8, 80] {
        let centers = centers(4, features, 6.0, 3);
        let target = draw(&(&centers + &(normal((1, features), 4) * 0.4)), &[300], 5);
        let [own, unadapted] = Fit::of(&draw(&centers, &[150; 4], 6), &target).accuracies(&target.1);
        assert!(own >= unadapted - 0.01 && own > 0.9, "{features}: {own} against {unadapted}");
    }
}

/// Five classes that each move their own way.
fn moved_classes(features: usize, distance: f64, moved: f64) -> [Labelled; 2] {
    let start = centers(5, features, distance, 7);
    [draw(&start, &[80; 5], 8), draw(&(&start + &centers(5, features, moved, 9)), &[80; 5], 10)]
}

#[test]
fn moved_classes_are_followed_and_the_confidence_ranks() {
    for (features, distance, moved, recipe) in
        [(12, 7.0, 15.0, Recipe::BalancedClusters), (80, 4.5, 5.0, Recipe::Consensus)]
    {
        let [source, target] = moved_classes(features, distance, moved);
        let fit = Fit::of(&source, &target);
        let ([own, unadapted], predicted) = (fit.accuracies(&target.1), rows::argmax(fit.outputs.view()));
        assert!(
            fit.recipe() == recipe && own > unadapted + 0.05,
            "{:?}: {own} against {unadapted}",
            fit.recipe()
        );
        assert_ne!(fit.own_assessment().verdict, Verdict::Good);
        let mut order: Vec<usize> = (0..400).collect();
        order.sort_by(|&a, &b| fit.outputs[[a, predicted[a]]].total_cmp(&fit.outputs[[b, predicted[b]]]));
        let wrong = |part: &[usize]| part.iter().filter(|&&row| predicted[row] != target.1[row]).count();
        assert!(wrong(&order[..100]) >= 2 * wrong(&order[100..]));
    }
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let [source, target] = moved_classes(80, 4.5, 5.0);
    let reversed = |(data, labels): &Labelled| {
        (rows::copy(data.slice(s![..;-1, ..])), labels.iter().rev().copied().collect())
    };
    let other = Fit::of(&reversed(&source), &reversed(&target));
    assert_eq!(other.model.outputs(target.0.view(), Domain::Target), Fit::of(&source, &target).outputs);
}

/// Five sites of two overlapping classes. Each site's first column is off by its own amount: through its instrument, or
/// because its population is, in which case the class follows.
fn sites(by_instrument: bool) -> (Matrix, Supervision, Labelled) {
    let (mut data, noise) = (normal((1000, 3), 11), normal((1000, 1), 12));
    let offset = |row: usize| [-1.5, 0.0, 1.0, -0.7, 1.3][row / 200];
    let label = |row: usize| {
        usize::from(
            data[[row, 0]] + 0.5 * noise[[row, 0]] + if by_instrument { 0.0 } else { offset(row) } > 0.0,
        )
    };
    let labels: Vec<usize> = (0..1000).map(label).collect();
    data.column_mut(0).indexed_iter_mut().for_each(|(row, cell)| *cell += offset(row));
    let source = Supervision {
        source_domains: (0..800).map(|row| row / 200).collect(),
        ..labels[..800].to_vec().into()
    };
    (
        data.slice(s![..800, ..]).to_owned(),
        source,
        (data.slice(s![800.., ..]).to_owned(), labels[800..].to_vec()),
    )
}

#[test]
fn rehearsal_tells_an_instruments_offset_from_another_population() {
    for by_instrument in [true, false] {
        let (source, supervision, target) = sites(by_instrument);
        let fit = Fit::new(&source, supervision, &target.0, 0);
        let [own, unadapted] = fit.accuracies(&target.1);
        assert!(
            own > 0.8 && (own > unadapted + 0.1) == by_instrument,
            "{:?}: {own} against {unadapted}",
            fit.recipe()
        );
        assert_eq!(fit.recipe() == Recipe::Unadapted, !by_instrument);
    }
}

#[test]
fn labelled_target_rows_correct_the_model_and_may_bring_a_class() {
    let (source, supervision, (target, mut truth)) = sites(true);
    let mut target = target;
    // A third class, far from the others.
    for row in (0..200).step_by(5) {
        (target[[row, 2]], truth[row]) = (target[[row, 2]] + 9.0, 2);
    }
    let labels = [supervision.response.labels(), &truth[..30]].concat();
    let supervision = Supervision { source_domains: vec![0; 800], ..labels.into() };
    let fit = Fit::new(
        &rows::stack(source.view(), target.slice(s![..30, ..])),
        supervision,
        &target.slice(s![30.., ..]).to_owned(),
        0,
    );
    assert!(fit.accuracies(&truth[30..])[0] > 0.8, "{:?}", fit.accuracies(&truth[30..]));
}

#[test]
fn weights_say_which_rows_to_believe() {
    let (data, target) = (normal((400, 3), 13), normal((200, 3), 14));
    let labels: Vec<usize> =
        (0..400).map(|row| usize::from((data[[row, 0]] > 0.0) == (row % 2 == 0))).collect();
    let weights = Some((0..400).map(|row| [1.99, 0.01][row % 2]).collect());
    let fit = Fit::new(&data, Supervision { weights, ..labels.into() }, &target, 0);
    assert!(
        fit.accuracies(&Vec::from_iter(target.column(0).iter().map(|&cell| usize::from(cell > 0.0))))[0]
            > 0.93
    );
}

/// Spectra that vary in three directions, of which the first gives the value.
fn spectra(count: usize, first: f64, seed: u64) -> (Matrix, Vec<f64>) {
    let mut amounts = normal((count, 3), seed);
    amounts.column_mut(0).mapv_inplace(|amount| amount + first);
    let values = (&amounts.column(0) + &(&normal((count, 1), seed + 1).column(0) * 0.1)).to_vec();
    (amounts.dot(&normal((3, 40), 99)) + normal((count, 40), seed + 2) * 0.02, values)
}

#[test]
fn values_are_recentred_for_an_instruments_offset_and_not_for_another_population() {
    let (source, values) = spectra(200, 0.0, 20);
    let (offset, truth) = spectra(150, 0.0, 30);
    let offset = offset + &(normal((1, 40), 98) + &normal((3, 40), 99).row(0) * 2.0);
    let fit = Fit::new(&source, Response::Values(values.clone()), &offset, 0);
    let [own, unadapted] = fit.errors(&truth);
    assert!(
        fit.recipe() == Recipe::Rescale && own < 0.3 && unadapted > 1.0 && fit.coverage(&truth) > 0.85,
        "{own} {unadapted}"
    );

    let (richer, truth) = spectra(150, 1.5, 40);
    let fit = Fit::new(&source, Response::Values(values), &richer, 0);
    assert!(fit.recipe() == Recipe::Unadapted && fit.errors(&truth)[0] < 0.25 && fit.coverage(&truth) > 0.8);
}

#[test]
fn a_far_population_in_few_columns_keeps_its_own_values_and_gets_wide_intervals() {
    let (source, target) = (normal((200, 3), 70), normal((100, 3), 71) + ndarray::array![6.0, -5.0, 4.0]);
    let fit = Fit::new(
        &source,
        Response::Values((&source.column(0) + &normal((200, 1), 72).column(0)).to_vec()),
        &target,
        0,
    );
    assert_eq!(fit.recipe(), Recipe::Unadapted);
    assert!(fit.outputs.column(0).mean().unwrap() > 2.0 && fit.outputs.column(1).mean().unwrap() > 2.0);
}

#[test]
fn a_few_values_reveal_a_change_that_no_row_shows() {
    let ((source, values), (target, truth)) = (spectra(300, 0.0, 50), spectra(220, 0.0, 60));
    let truth: Vec<f64> = truth.iter().map(|value| value + 2.0).collect();
    let supervision = Supervision {
        source_domains: vec![0; 300],
        ..Response::Values([&values, &truth[..20]].concat()).into()
    };
    let fit = Fit::new(
        &rows::stack(source.view(), target.slice(s![..20, ..])),
        supervision,
        &target.slice(s![20.., ..]).to_owned(),
        0,
    );
    assert!(
        fit.errors(&truth[20..])[0] < 0.5 && fit.coverage(&truth[20..]) > 0.8,
        "{:?}",
        fit.errors(&truth[20..])
    );
}

#[test]
fn another_methods_predictions_are_judged_by_what_they_are() {
    let centers = Matrix::eye(3) * 3.5;
    let target = draw(&centers, &[100; 3], 7);
    let fit = Fit::of(&draw(&centers, &[100; 3], 6), &target);
    let (guesses, _) = fit.assess(&Vec::from_iter((0..300).map(|row| row % 3)));
    assert!(guesses.verdict == Verdict::Poor && (guesses.expected.value - 1.0 / 3.0).abs() < 0.05);

    let (merged, warnings) = fit.assess(&Vec::from_iter(target.1.iter().map(|&label| label.min(1))));
    assert!(merged.verdict == Verdict::Check && (merged.changed - 1.0 / 3.0).abs() < 0.06, "{merged:?}");
    assert!(
        warnings.len() == 2
            && warnings[0].contains("leave out class 2")
            && warnings[1].contains("no adaptation")
    );
}

#[test]
fn rows_in_both_files_are_counted_unless_repeats_are_usual() {
    let centers = centers(2, 4, 3.0, 6);
    let (source, fresh) = (draw(&centers, &[100; 2], 1), draw(&centers, &[50; 2], 2));
    let mixed = rows::stack(source.0.slice(s![70..130, ..]), fresh.0.view());
    assert!(
        Fit::new(&source.0, source.1.clone(), &mixed, 0).notices[0]
            .starts_with("60 of the target's 160 rows")
    );
    assert!(Fit::new(&source.0.signum(), source.1, &fresh.0.signum(), 0).notices.is_empty());
}
