//! What a run gives besides scores: assessments, and a prediction for each row.

use transom::{Context, Options};
use transom_io::{Hint, read_table};
use transom_lab::table::{Format, render};
use transom_lab::{Results, Row, Selection, Summary};

use crate::support::{Bench, PAIR, class, domain};

const JDA: &str = "tasks = ['a-b']\n[[method]]\nname = 'jda'\n";

fn assessments(results: &Results) -> Vec<String> {
    let own =
        |row: &Row| format!("{:?}", (row.verdict.unwrap(), row.expected, row.expected_low, row.changed));
    results.rows().iter().map(own).collect()
}

#[test]
fn an_assessment_is_that_of_adapt_with_or_without_the_targets_labels() {
    let bench = Bench::new();
    assert!(bench.run(&format!("{PAIR}{JDA}")).0.rows().iter().all(|row| row.verdict.is_none()));
    let (asked, _) = bench.run(&format!("assess = true\n{PAIR}{JDA}"));
    let read = |name| read_table(bench.path(name).to_str().unwrap(), &Hint::default()).unwrap();
    let options = Options { assess: true, ..Options::new(transom::method("jda").unwrap(), &[]).unwrap() };
    let alone = transom::adapt(read("a.csv"), read("b.csv"), &options, &Context::new(0)).unwrap();
    let (row, expected) = (&asked.rows()[1], alone.model.assessment().unwrap());
    assert_eq!((row.verdict, row.expected), (Some(expected.verdict), Some(expected.expected.value)));
    let table = render(&Summary::new(&asked, None).unwrap(), Format::Terminal).unwrap();
    assert!(row.accuracy.is_some() && table.contains("macro-F1") && table.contains("a-b: jda"), "{table}");

    bench.write("b.csv", &domain(1, |_| String::new()));
    let (bare, _) = bench.run(&format!("{PAIR}{JDA}"));
    assert_eq!(assessments(&bare), assessments(&asked));
    let table = render(&Summary::new(&bare, None).unwrap(), Format::Terminal).unwrap();
    assert!(table.starts_with("trial: assessments") && !table.contains("macro-F1"), "{table}");
    assert!(
        bench
            .text("out/results.csv")
            .contains("fit_seconds,verdict,expected,expected_low,expected_high,changed\n")
    );
}

#[test]
fn a_target_with_no_labels_takes_no_part_in_scores_and_has_no_oracle() {
    let bench = Bench::new();
    bench.write("c.csv", &domain(2, |_| String::new()));
    bench.write("a-b.csv", &"x\n".repeat(60));
    bench.write("a-c.csv", &"x\n".repeat(60));
    let (results, _) = bench.run(
        "[data.toy]\ndomains = { a = 'a.csv', b = 'b.csv', c = 'c.csv' }\ntasks = ['a-c', 'a-b']\n\
         [[method]]\nname = 'pca'\ngrid.dim = [1, 3]\nselect = ['circular', 'oracle']\n\
         [[method]]\nname = 'constant'\npredictions = '{task}.csv'",
    );
    let oracles = results.rows().into_iter().filter(|row| row.selection == Selection::Oracle);
    assert_eq!(Vec::from_iter(oracles.map(|row| row.task)), ["a-b"]);
    let summary = Summary::new(&results, None).unwrap();
    assert_eq!((summary.tasks.len(), &*summary.tasks[0].name, &*summary.assessed[0].name), (1, "a-b", "a-c"));
    let [baseline, constant] = [0, 3].map(|index| summary.series[index].assessment(0).unwrap());
    assert!(
        constant.expected[0] < baseline.expected[0] && constant.changed > 0.5,
        "{constant:?} {baseline:?}"
    );
    let csv = render(&summary, Format::Csv).unwrap();
    assert!(
        csv.lines().any(|line| line.starts_with("a-c,constant,,fixed,,") && !line.ends_with(',')),
        "{csv}"
    );
}

#[test]
fn saved_predictions_have_a_line_for_each_row_and_give_the_accuracy() {
    let (bench, text) = (Bench::new(), format!("{PAIR}{JDA}grid.dim = [1, 3]\nselect = 'circular'"));
    bench.write("b.csv", &domain(1, class).replacen('\n', "\n,,,,,,\n", 1));
    assert!(bench.run(&text).0.rows()[0].predictions.is_none());
    let text = format!("save_predictions = true\n{text}");
    let (results, fits) = bench.run(&text);
    for row in results.rows() {
        let saved = bench.text(&format!("out/{}", row.predictions.unwrap()));
        let lines = saved.strip_prefix("row,prediction,confidence,actual\n1,,,\n").unwrap().lines();
        let cells: Vec<Vec<&str>> = lines.map(|line| line.split(',').collect()).collect();
        assert_eq!((cells.len(), cells[59][0]), (60, "61"));
        assert_eq!(row.accuracy, Some(cells.iter().filter(|own| own[1] == own[3]).count() as f64 / 60.0));
    }
    assert!(!bench.text("out/cells.jsonl").contains("confidence"));

    assert_eq!((fits, bench.run(&text).1), (3, 0));
    std::fs::remove_file(bench.path("out").join(results.rows()[1].predictions.as_ref().unwrap())).unwrap();
    assert_eq!(bench.run(&text).1, 1);
}
