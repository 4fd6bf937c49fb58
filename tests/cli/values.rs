//! Labels that are numbers to predict.

use serde_json::Value;
use transom::Accepts;

use crate::sheet::{Sheet, noise};
use crate::support::{Folder, each_accepting, each_of, shallow_methods};

/// Three features, moved by `shift`, and a `yield` that they nearly decide.
pub fn measured(rows: usize, shift: f64, seed: u64) -> Sheet {
    let (features, scatter) = (noise(rows, 3, seed) + shift, noise(rows, 1, seed + 100));
    let value = |row: usize| 50.0 + 8.0 * features[[row, 0]] - 4.0 * features[[row, 1]] + scatter[[row, 0]];
    Sheet::of(&features).without("label").with(3, "yield", value)
}

fn pair() -> Folder {
    Folder::with(&measured(300, 0.0, 1), &measured(200, 0.2, 2))
}

/// The summary, and each line's prediction, lower and upper.
fn fit(folder: &Folder, method: &str, options: &str) -> (Value, Vec<[f64; 3]>) {
    let run = folder.adapt(method, &format!("--label yield --json --out out.csv {options}")).ok();
    (serde_json::from_str(&run.stdout).unwrap(), intervals(&folder.text("out.csv")))
}

fn intervals(csv: &str) -> Vec<[f64; 3]> {
    let line =
        |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse().unwrap())).try_into().unwrap();
    csv.strip_prefix("prediction,lower,upper\n").expect("the header").lines().map(line).collect()
}

#[test]
fn values_come_with_intervals_and_scores_that_agree_with_them() {
    let folder = pair();
    let actual: Vec<f64> =
        measured(200, 0.2, 2).column("yield").iter().map(|cell| cell.parse().unwrap()).collect();
    each_accepting(Accepts::Values, |method| {
        let (summary, rows) = fit(&folder, method, "--save m");
        let figure = |name: &str| summary[name].as_f64().unwrap();
        let mean = |of: fn(f64, &[f64; 3]) -> f64| {
            actual.iter().zip(&rows).map(|(&a, row)| of(a, row)).sum::<f64>() / 200.0
        };
        assert_eq!(
            (&summary["task"], &summary["label"], rows.len()),
            (&"values".into(), &"yield".into(), 200)
        );
        assert!((figure("rmse") - mean(|actual, row| (actual - row[0]).powi(2)).sqrt()).abs() < 1e-8);
        assert!((figure("mae") - mean(|actual, row| (actual - row[0]).abs())).abs() < 1e-8);
        assert!(
            (figure("covered") - mean(|actual, row| f64::from(row[1] <= actual && actual <= row[2]))).abs()
                < 1e-8
        );
        assert!(figure("r2") > 0.5 && figure("covered") > 0.75 && figure("baseline_r2") > 0.5, "{summary}");
        assert!(summary["accuracy"].is_null());
        assert_eq!(folder.run("predict m target.csv").ok().stdout, folder.text("out.csv"));
    });
}

#[test]
fn coverage_changes_the_intervals_with_no_new_fit() {
    let folder = pair();
    let (_, usual) = fit(&folder, "1nn", "--save m");
    let half = intervals(&folder.run("predict m target.csv --coverage 0.5").ok().stdout);
    assert_eq!(fit(&folder, "1nn", "--coverage 0.5").1, half);
    for (usual, half) in usual.iter().zip(half) {
        assert!(((half[2] - half[1]) / (usual[2] - usual[1]) - 0.674490 / 1.644854).abs() < 1e-6);
    }
    for share in ["0", "1", "90", "nan"] {
        folder.run(&format!("predict m target.csv --coverage {share}")).refused(&["between 0 and 1"]);
    }
}

#[test]
fn intervals_widen_away_from_the_source() {
    let width = |shift| {
        let (_, rows) = fit(&Folder::with(&measured(300, 0.0, 1), &measured(50, shift, 2)), "1nn", "");
        rows.iter().map(|row| row[2] - row[1]).sum::<f64>()
    };
    assert!(width(3.0) > 2.0 * width(0.0));
}

#[test]
fn the_targets_values_change_no_prediction() {
    let (source, target) = (measured(300, 0.0, 1), measured(200, 0.2, 2));
    each_accepting(Accepts::Values, |method| {
        let others = [target.without("yield"), target.edit("yield", |row, _| row).set(3, "yield", "n.d.")];
        let expected = fit(&pair(), method, "").1;
        assert!(others.iter().all(|target| fit(&Folder::with(&source, target), method, "").1 == expected));
    });
}

#[test]
fn a_method_for_classes_names_those_that_take_values() {
    let folder = pair();
    each_of(shallow_methods().filter(|method| !method.accepts(Accepts::Values)), |method| {
        folder.adapt(method, "--label yield").refused(&["cannot take values", "1nn", "--task classes"]);
    });
}

#[test]
fn the_output_says_what_the_label_was_taken_for() {
    let folder = Folder::new();
    assert!(folder.adapt("1nn", "").ok().stdout.contains("column 'label', taken as classes"));
    let text = folder.adapt("1nn", "--task values --report page.html").ok().stdout;
    assert!(text.contains("column 'label', taken as values") && text.contains("RMSE"), "{text}");
    assert!(folder.text("page.html").contains("Predicted against actual"));
    folder.adapt("1nn", "--task value").refused(&["did you mean 'values'"]);

    let counts = Sheet::of(&noise(900, 3, 1)).edit("label", |row, _| row % 300);
    let folder = Folder::with(&counts, &counts.without("label"));
    assert!(folder.adapt("1nn", "--report page.html").ok().stdout.contains("taken as values"));
    assert_eq!(folder.fit("1nn", "--task classes").summary["task"], "classes");
}

#[test]
fn a_source_value_that_is_no_number_is_named() {
    for cell in ["<0.5", "inf", "1e200"] {
        let folder = Folder::with(&measured(90, 0.0, 1).set(6, "yield", cell), &measured(30, 0.0, 2));
        folder.adapt("1nn", "--label yield").refused(&["source.csv", "'yield'", "row 7"]);
    }
}

#[test]
fn an_experiment_ranks_values_by_their_error() {
    let folder = pair();
    folder.write("few.csv", measured(150, 0.2, 3).csv());
    folder.write("classes.csv", Sheet::of(&noise(30, 3, 1)).csv());
    let experiment = r#"
        baseline = "1nn"
        [data.plant]
        label = "yield"
        task = "values"
        domains = { s = "source.csv", t = "target.csv", few = "few.csv" }
        tasks = ["s-t", { name = "taught", source = "s", target = "t", target_train = "few" }]
        [[method]]
        name = "1nn"
        [[method]]
        name = "1nn"
        label = "blurred"
        preprocess = "pca:1"
        grid = { search = ["auto", "exact"] }
        select = ["circular", "importance-weighted", "oracle"]
    "#;
    folder.write("e.toml", experiment);
    assert!(folder.run("run e.toml --out r").ok().stdout.contains("lower is better"));
    let rows = Sheet::parse(&folder.text("r/results.csv"));
    for (row, options) in [(0, ""), (4, "--target-train few.csv")] {
        assert_eq!(rows.column("rmse")[row].parse().ok(), fit(&folder, "1nn", options).0["rmse"].as_f64());
    }
    let table = Sheet::parse(&folder.run("report r --format csv --report page.html").ok().stdout);
    assert_eq!([&table.column("mean_rank")[2], &table.column("mean_rank")[5]], ["1", "2.5"]);
    assert!(folder.text("page.html").contains("RMSE against time"));

    let mixed = "[data.other]\ndomains = { a = 'classes.csv', b = 'classes.csv' }";
    folder.write("e.toml", format!("{experiment}\n{mixed}"));
    folder.run("run e.toml --out mixed").refused(&["classes and others values"]);
}
