//! Methods from outside: exported inputs, files of predictions, and estimators that the caller fits.

use std::fs;

use transom::{Context, Error};
use transom_core::Response;
use transom_lab::table::{Format, render};
use transom_lab::{Answer, Estimator, Outcome, Plan, Results, Shard, Store, Summary, export};

use crate::support::{Bench, PAIR, class, complete, domain};

const MINE: &str = "[[method]]\nname = 'mine'\npredictions = '{task}.txt'\n";

/// A line for each of the 60 rows, of which the first `wrong` are wrong.
fn answers(wrong: usize) -> String {
    (0..60).map(|row| class(row + usize::from(row < wrong)) + "\n").collect()
}

fn accuracies(results: &Results, label: &str) -> Vec<f64> {
    results.rows().iter().filter(|row| row.method == label).map(|row| row.accuracy.unwrap()).collect()
}

fn exported(bench: &Bench, text: &str) -> transom::Result<usize> {
    export(bench.experiment(text)?, &bench.path("data"), &bench.path("inputs"), &Context::default())
}

#[test]
fn an_export_is_the_same_whatever_the_targets_labels_are() {
    let (bench, text) = (Bench::new(), format!("{PAIR}tasks = ['a-b']\n{MINE}"));
    let files = || {
        assert_eq!(exported(&bench, &text), Ok(1));
        assert_eq!(fs::read_dir(bench.path("inputs/a-b")).unwrap().count(), 3);
        ["source", "source_labels", "target"].map(|name| bench.text(&format!("inputs/a-b/{name}.csv")))
    };
    let honest = files();
    assert!(honest[1].starts_with("label\nx\ny\nz\n") && honest[2].starts_with("f0,f1,f2,f3,f4,f5\n"));
    assert_eq!(bench.text("inputs/tasks.csv"), "task,folder,predicts\na-b,a-b,classes\n");
    bench.write("b.csv", &domain(1, |row| class(row / 7)));
    assert_eq!(files(), honest);
}

#[test]
fn an_export_has_the_sources_domains_and_the_rows_to_learn_from_and_replaces_only_its_own() {
    let bench = Bench::new();
    bench.write("d.csv", &domain(3, class));
    let text = |train: &str| {
        format!(
            "[data.toy]\ndomains = {{ a = 'a.csv', b = 'b.csv', c = 'c.csv', d = 'd.csv' }}\n\
             tasks = [{{ name = '../t', source = ['a', 'b'], target = 'c'{train} }}]"
        )
    };
    exported(&bench, &text(", target_train = 'd'")).unwrap();
    let labels = bench.text("inputs/%2E.%2Ft/source_labels.csv");
    assert!(labels.starts_with("label,domain\nx,1\n") && labels.ends_with("z,2\n"), "{labels}");
    assert_eq!(bench.text("inputs/%2E.%2Ft/target_train_labels.csv").lines().count(), 61);
    exported(&bench, &text("")).unwrap();
    assert!(!bench.path("inputs/%2E.%2Ft/target_train_labels.csv").exists());

    bench.write("inputs/tasks.csv", "mine");
    assert!(exported(&bench, PAIR).unwrap_err().to_string().contains("no export wrote"));
}

#[test]
fn files_of_predictions_are_scored_and_ranked_and_read_again_when_they_change() {
    let (bench, text) = (Bench::new(), format!("{PAIR}{MINE}"));
    bench.write("a-b.txt", &answers(0));
    let numbered: String =
        answers(3).lines().enumerate().map(|(row, own)| format!("{row},{own},0.5\n")).collect();
    bench.write("b-a.txt", &format!("id,prediction,confidence\n{numbered}"));
    let (results, _) = bench.run(&text);
    assert_eq!(accuracies(&results, "mine"), [1.0, 0.95]);
    let summary = Summary::new(&results, None).unwrap();
    let mine = &summary.series[1];
    assert_eq!(
        (mine.mean_rank, mine.p_value, mine.score(&[0]).unwrap().fit_seconds),
        (Some(1.0), Some(0.5), None)
    );
    assert!(!render(&summary, Format::Terminal).unwrap().contains("failed"));

    bench.write("a-b.txt", &answers(30));
    let (results, fits) = bench.run(&text);
    assert_eq!((accuracies(&results, "mine"), fits), (vec![0.5, 0.95], 1));
}

#[test]
fn files_of_values_may_come_for_each_seed_and_with_or_without_the_empty_rows() {
    let bench = Bench::new();
    let value = |row: usize| format!("{}", 0.37 * row as f64);
    bench.write("a.csv", &domain(0, value));
    bench.write("b.csv", &domain(1, value).replacen('\n', "\n,,,,,,\n", 1));
    let lines = |shift: f64| String::from_iter((0..60).map(|row| format!("{}\n", 0.37 * row as f64 + shift)));
    bench.write("4.csv", &lines(2.0));
    bench.write("5.csv", &format!("prediction\n99\n{}", lines(-3.0)));
    let text = format!(
        "{PAIR}tasks = ['a-b']\n[[method]]\nname = 'mine'\npredictions = '{{seed}}.csv'\nseeds = [4, 5]"
    );
    let rows = bench.run(&text).0.rows();
    let errors = rows
        .iter()
        .filter(|row| row.method == "mine")
        .map(|row| (row.seed, (row.rmse.unwrap() * 1e6).round()));
    assert_eq!(Vec::from_iter(errors), [(4, 2e6), (5, 3e6)]);
}

#[test]
fn a_file_that_does_not_fit_its_task_is_refused_before_any_fit() {
    let (bench, text) = (Bench::new(), format!("{PAIR}tasks = ['a-b']\n{MINE}"));
    bench.refuses(&text, &["line 6", "a-b.txt", "transom export"]);
    for (file, cause) in [
        (answers(0) + "x\nx\n", "the target has 60 rows"),
        (format!("prediction\n{}", &answers(0)[2..]), "'prediction' is not one of"),
        (answers(0).replace('z', "2"), "'2' is not one of the source's classes"),
        (answers(0).replacen('y', "NA", 1), "prediction 2 is missing"),
        (String::new(), "a-b.txt"),
    ] {
        bench.write("a-b.txt", &file);
        bench.refuses(&text, &["line 6", cause]);
    }
    bench.refuses(&format!("{text}set.dim = 2"), &["line 6", "take no 'set'"]);
    bench.refuses(&format!("{text}seeds = [1, 2]"), &["line 6", "needs {seed}"]);
    bench.refuses(&format!("{PAIR}{}", MINE.replace("{task}", "a-b")), &["line 5", "needs {task}"]);
}

/// Runs the pair with an estimator that answers so, by seed.
fn run_estimator(bench: &Bench, answer: impl Fn(u64) -> transom::Result<Response>) -> Results {
    let estimator = Estimator { description: "Mine()".into(), identity: "1".into(), seeded: true };
    let experiment = bench.experiment(&format!("seeds = [0, 1, 2]\n{PAIR}")).unwrap();
    let plan = Plan::new(experiment.with_estimator("mine", estimator).unwrap(), &bench.path("data")).unwrap();
    let (mut store, context) =
        (Store::open(&bench.path("out"), &plan, Shard::ALL).unwrap(), Context::default());
    for group in store.pending(&plan) {
        let ran = plan.run(&group, &context, |record| store.append(record));
        assert_eq!(ran.is_err(), plan.estimator_of(&group) == Some("mine"));
        let Ok(trial) = plan.trial(&group, &context) else { continue };
        assert_eq!(trial.handout().domains().labels().len(), 60);
        for seed in plan.seeds(&trial) {
            let answer = answer(seed).map(|predicted| Answer { predicted, seconds: 2.0 });
            store.append(plan.record(&trial, seed, answer, &context).unwrap()).unwrap();
        }
    }
    store.finish().unwrap()
}

#[test]
fn an_estimators_error_or_unfit_answer_is_a_failed_fit() {
    let results = run_estimator(&Bench::new(), |seed| match seed {
        0 => Err(Error::failed("it broke")),
        1 => Ok(Response::of_classes(vec![0; 59])),
        _ => Ok(Response::of_classes(vec![3; 60])),
    });
    let failures = results.records().filter_map(|(_, record)| match &record.outcome {
        Outcome::Failed(message) => Some(message.as_str()),
        Outcome::Measured(_) => None,
    });
    let expected = [
        "it broke",
        "there are 59 predictions for 60 target rows",
        "prediction 1 is not one of the source's classes",
    ];
    assert_eq!(Vec::from_iter(failures), expected.repeat(2));
}

#[test]
fn a_later_run_keeps_an_added_method_while_its_task_is_the_same() {
    let bench = Bench::new();
    run_estimator(&bench, |_| Ok(Response::of_classes((0..60).map(|row| row % 3).collect())));
    let rerun = || {
        let plan = bench.plan(&format!("seeds = [0, 1, 2]\n{PAIR}[[method]]\nname = 'pca'")).unwrap();
        complete(&plan, &bench.path("out"), Shard::ALL).unwrap();
        accuracies(&Results::read(&[bench.path("out")]).unwrap(), "mine")
    };
    assert_eq!(rerun(), [1.0; 6]);
    bench.write("b.csv", &domain(7, class));
    assert_eq!(rerun(), [0.0; 0]);
}
