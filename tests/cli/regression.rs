//! What every method for values must do under a shift, with weights, with labelled target rows, and on hard data.

use serde_json::Value;
use transom::{Accepts, Method};

use crate::sheet::{Sheet, noise};
use crate::support::{Folder, each_of, shallow_methods};
use crate::values::measured;

/// The methods that end in a learner, and accept this.
fn learning(also: Accepts) -> impl Iterator<Item = &'static Method> {
    let own = |method: &&Method| !["auto", "unadapted", "1nn"].contains(&method.name);
    shallow_methods()
        .filter(own)
        .filter(move |method| method.accepts(Accepts::Values) && method.accepts(also))
}

/// The summary, with the intervals' mean `width` added. few.csv is learned from if `few`, or if the method must.
fn fit(folder: &Folder, method: &str, few: bool, options: &str) -> Value {
    let few = if few || transom::method(method).unwrap().needs_labelled_target {
        "--target-train few.csv"
    } else {
        ""
    };
    let run = folder
        .adapt(method, &format!("--label yield --task values --json --out out.csv --save m {few} {options}"));
    let mut summary: Value = serde_json::from_str(&run.ok().stdout).unwrap();
    let sheet = Sheet::parse(&folder.text("out.csv"));
    let [lower, upper] = ["lower", "upper"]
        .map(|end| sheet.column(end).iter().map(|cell| cell.parse::<f64>().unwrap()).sum::<f64>());
    assert!(lower.is_finite() && lower <= upper, "{method}");
    summary["width"] = ((upper - lower) / (sheet.0.len() - 1) as f64).into();
    summary
}

fn figure(summary: &Value, name: &str) -> f64 {
    summary[name].as_f64().unwrap()
}

fn folder(source: &Sheet, few: &Sheet, target: &Sheet) -> Folder {
    let folder = Folder::with(source, target);
    folder.write("few.csv", few.csv());
    folder
}

#[test]
fn an_instruments_offset_widens_the_intervals_and_labelled_rows_tighten_them() {
    let offset = |sheet: Sheet| sheet.edit("f0", |_, cell| cell.parse::<f64>().unwrap() + 1.5);
    let source = measured(300, 0.0, 1);
    let same = folder(&source, &measured(20, 0.0, 3), &measured(200, 0.0, 2));
    let moved = folder(&source, &offset(measured(20, 0.0, 3)), &offset(measured(200, 0.0, 2)));
    each_of(learning(Accepts::LabelledTarget), |method| {
        let [same, blind, taught] = [(&same, false), (&moved, false), (&moved, true)]
            .map(|(folder, few)| fit(folder, method, few, ""));
        assert!(figure(&taught, "rmse") < 5.0 && figure(&taught, "covered") > 0.75, "{taught}");
        assert!(figure(&same, "r2") > 0.8 && figure(&same, "covered") > 0.8, "{same}");
        if !transom::method(method).unwrap().needs_labelled_target {
            assert!(figure(&blind, "width") > 1.5 * figure(&same, "width"), "{blind}");
            assert!(figure(&taught, "width") < figure(&blind, "width"), "{taught}");
        }
    });
}

#[test]
fn rows_of_little_weight_teach_little() {
    let spoiled =
        measured(300, 0.0, 1).edit("yield", |row, cell| if row % 2 == 0 { cell } else { "0" }.to_owned());
    let source = spoiled.with(0, "w", |row| if row % 2 == 0 { 1.0 } else { 1e-6 });
    let folder = folder(&source, &measured(8, 0.0, 3), &measured(100, 0.0, 2));
    each_of(learning(Accepts::WeightedValues), |method| {
        let [weighted, plain] =
            ["--weight w", "--ignore w"].map(|options| figure(&fit(&folder, method, false, options), "rmse"));
        // Labelled target rows can mend the spoiled ones without any weights.
        let mended = transom::method(method).unwrap().needs_labelled_target && plain != weighted;
        assert!(weighted < 2.0 && (mended || plain > 2.0 * weighted), "{method}: {weighted} and {plain}");
    });
}

#[test]
fn degenerate_data_gives_intervals_or_a_refusal() {
    let (source, target) = (measured(40, 0.0, 1), measured(20, 0.0, 2));
    let wide = |rows, seed| {
        Sheet::of(&noise(rows, 300, seed)).without("label").with(0, "yield", |row| row as f64 / 7.0)
    };
    let constant = |sheet: &Sheet| sheet.edit("f1", |_, _| 7).rows((0..60).map(|row| row % 10));
    for (source, target) in [
        (wide(30, 1), wide(12, 2)),
        (constant(&source), constant(&target)),
        (source.clone(), target.rows([0])),
    ] {
        let folder = folder(&source, &target.rows([0]), &target);
        each_of(learning(Accepts::Values), |method| {
            fit(&folder, method, false, "");
            assert_eq!(folder.run("predict m target.csv").ok().stdout, folder.text("out.csv"));
        });
    }
    let huge = source.edit("f0", |_, cell| cell.parse::<f64>().unwrap() * 1e200);
    for source in
        [source.rows(0..2), source.edit("yield", |_, _| 3.5), source.rows([0; 9]).set(0, "yield", "1"), huge]
    {
        let folder = folder(&source, &target.rows([0]), &target);
        each_of(learning(Accepts::Values), |method| {
            let run = folder.adapt(
                method,
                "--label yield --task values --target-train few.csv --preprocess none --out -",
            );
            assert!(
                matches!(run.status, Some(0 | 2)) && !run.stdout.contains("NaN"),
                "{method}: {}",
                run.stderr
            );
        });
    }
}

#[test]
fn one_source_row_is_refused() {
    let folder = Folder::with(&measured(1, 0.0, 1), &measured(20, 0.0, 2));
    folder.adapt("coral", "--label yield --task values").refused(&["source.csv", "only one sample"]);
}

#[test]
fn threads_change_no_value() {
    let folder = folder(&measured(1200, 0.0, 1), &measured(20, 0.3, 3), &measured(600, 0.3, 2));
    each_of(learning(Accepts::Values), |method| {
        let [one, three] = [1, 3].map(|threads| {
            fit(&folder, method, true, &format!("--threads {threads}"));
            (folder.text("out.csv"), folder.bytes("m"))
        });
        assert!(one == three, "{method}");
    });
}

#[test]
fn a_method_that_needs_labelled_target_rows_says_so() {
    each_of(shallow_methods().filter(|method| method.needs_labelled_target), |method| {
        Folder::new().adapt(method, "").refused(&["needs labelled target rows", "--target-train", "jda"]);
    });
}

#[test]
fn importance_weights_mend_a_linear_model_of_a_curve() {
    let curve = |rows, shift: f64, spread: f64, seed| {
        let features = noise(rows, 1, seed) * spread + shift;
        Sheet::of(&features).without("label").with(1, "yield", |row| features[[row, 0]].powi(2))
    };
    let folder = Folder::with(&curve(1200, 0.0, 1.0, 1), &curve(300, 1.0, 0.4, 2));
    let plain = figure(&fit(&folder, "kmm", false, "--set bound=1.01 --set gamma=1e-12"), "rmse");
    for options in ["", "--set learner=ensemble"] {
        for method in ["kmm", "ulsif"] {
            let own = figure(&fit(&folder, method, false, options), "rmse");
            assert!(own < 0.5 * plain, "{method} {options}: {own} and {plain}");
        }
    }
}

#[test]
fn rules_for_values_add_up_to_the_prediction() {
    let folder = folder(&measured(300, 0.0, 1), &measured(20, 0.3, 3), &measured(50, 0.3, 2));
    fit(&folder, "fimr", true, "--report page.html");
    let listing = folder.run("rules m --report page.html").ok().stdout;
    assert!(listing.contains("THEN yield = ") && !listing.contains("classes"), "{listing}");
    assert!(folder.run("rules m --explain target.csv --row 4").ok().stdout.contains("= prediction"));
    let why: Value =
        serde_json::from_str(&folder.run("rules m --explain target.csv --row 4 --json").ok().stdout).unwrap();
    let sum: f64 =
        why["rules"].as_array().unwrap().iter().map(|rule| rule["contribution"][0].as_f64().unwrap()).sum();
    let predicted: f64 = Sheet::parse(&folder.text("out.csv")).column("prediction")[3].parse().unwrap();
    assert!((sum - predicted).abs() < 1e-6 && (figure(&why, "prediction") - predicted).abs() < 1e-6, "{why}");
    folder.adapt("fimr", "--label yield --set mmd=joint").refused(&["mmd=marginal"]);
    folder.adapt("fimr", "--label yield --set unit=yes").refused(&["unit=no"]);
}
