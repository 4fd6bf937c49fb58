//! `transom rules`: the words, the JSON and the explanations.

use serde_json::Value;

use crate::sheet::{Sheet, noise, pair};
use crate::support::{Folder, in_repository, predictions};

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn items<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    value[field].as_array().unwrap()
}

pub fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("rules m --json {arguments}")).ok().stdout).unwrap()
}

/// The rows of `transom transform` for a domain's own file.
fn transformed(folder: &Folder, domain: &str) -> Vec<Vec<f64>> {
    let csv = folder.run(&format!("transform m {domain}.csv --domain {domain} --out -")).ok().stdout;
    Sheet::parse(&csv).0[1..]
        .iter()
        .map(|row| row.iter().map(|cell| cell.parse().unwrap()).collect())
        .collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// The sum of `weight · row`.
fn combination(terms: impl IntoIterator<Item = (f64, Vec<f64>)>) -> Vec<f64> {
    let scaled =
        terms.into_iter().map(|(weight, row)| Vec::from_iter(row.iter().map(|value| weight * value)));
    scaled.reduce(|sum, row| sum.iter().zip(row).map(|(a, b)| a + b).collect()).unwrap()
}

fn divided(row: Vec<f64>, by: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    combination([(1.0 / by(&row), row)])
}

fn length(row: &[f64]) -> f64 {
    row.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// The features of a row's cells, by the JSON's `columns`.
fn encode(base: &Value, cells: &[String]) -> Vec<f64> {
    let features = |(column, cell): (&Value, &String)| match (
        column["role"].get("number"),
        column["role"].get("category"),
    ) {
        (Some(median), _) => vec![cell.parse().unwrap_or(median.as_f64().unwrap())],
        (_, Some(category)) => {
            items(category, "levels").iter().map(|level| f64::from(level == cell)).collect()
        }
        _ => Vec::new(),
    };
    items(base, "columns").iter().zip(cells).flat_map(features).collect()
}

fn preprocess(x: Vec<f64>, stage: &Value, domain: &str) -> Vec<f64> {
    match stage["step"].as_str().unwrap() {
        "l1" => divided(x, |x| x.iter().map(|value| value.abs()).sum()),
        "l2" => divided(x, length),
        "sqrt" => x.iter().map(|value| value.abs().sqrt().copysign(*value)).collect(),
        step if step.starts_with("pca") => {
            let centered = combination([(1.0, x), (-1.0, numbers(&stage["mean"]))]);
            combination(centered.into_iter().zip(items(stage, "basis").iter().map(numbers)))
        }
        _ => {
            let (center, scale) = (numbers(&stage[domain]["center"]), numbers(&stage[domain]["scale"]));
            (0..x.len()).map(|j| (x[j] - center[j]) / scale[j]).collect()
        }
    }
}

/// A row's preprocessed features, and the strength of each rule.
fn strengths(base: &Value, cells: &[String], domain: &str) -> (Vec<f64>, Vec<f64>) {
    let x =
        items(base, "preprocess").iter().fold(encode(base, cells), |x, stage| preprocess(x, stage, domain));
    let power = if base["conjunction"] == "geometric" { 1.0 / x.len() as f64 } else { 1.0 };
    let strength = |rule: &Value| {
        let (center, width) = (numbers(&rule["center"]), numbers(&rule["width"]));
        (0..x.len())
            .map(|j| (-((x[j] - center[j]) / width[j]).powi(2) / 2.0).exp())
            .product::<f64>()
            .powf(power)
    };
    let strengths = divided(items(base, "rules").iter().map(strength).collect(), |all| all.iter().sum());
    (x, strengths)
}

/// The model's output, by the formulas in docs/fimr-rules.md.
fn recompute(base: &Value, cells: &[String], domain: &str) -> Vec<f64> {
    let (x, strengths) = strengths(base, cells, domain);
    let output = |rule| {
        combination([1.0].iter().chain(&x).copied().zip(items(rule, "consequent").iter().map(numbers)))
    };
    let outputs = strengths.into_iter().zip(items(base, "rules").iter().map(output));
    let z = combination(outputs.chain([(-1.0, numbers(&base["offset"]))]));
    if base["unit"] == true { divided(z, length) } else { z }
}

/// The small pair with a category, a missing cell, and source rows that have no label.
fn untidy_pair() -> (Sheet, Sheet) {
    let (source, target) = pair();
    let with_sex = |sheet: &Sheet| sheet.with(2, "sex", |row| ["f", "m"][row % 2]);
    let source = source.edit("label", |row, label| if row % 7 < 2 { "" } else { label }.to_owned());
    (with_sex(&source), with_sex(&target).set(1, "mass", ""))
}

const VARIANTS: [&str; 4] = [
    "",
    "--set conjunction=product --set unit=no",
    "--set rules=1 --set dim=1 --preprocess none",
    "--set unit=yes --preprocess l1,sqrt,damp,pca:4,zscore-source,l2",
];

#[test]
fn the_json_alone_gives_the_transform() {
    let (source, target) = untidy_pair();
    let folder = Folder::with(&source, &target);
    for options in VARIANTS {
        folder.fit("fimr", &format!("--save m {options}"));
        let base = json(&folder, "");
        for (domain, sheet) in [("source", &source), ("target", &target)] {
            let rows = transformed(&folder, domain);
            assert_eq!(rows.len(), sheet.0.len() - 1);
            rows.iter()
                .zip(&sheet.0[1..])
                .for_each(|(z, cells)| assert_close(&recompute(&base, cells, domain), z));
        }
    }
}

#[test]
fn an_explanation_adds_up_and_names_the_deciding_row_of_the_file() {
    let (source, target) = untidy_pair();
    let (folder, labels) = (Folder::with(&source, &target), source.column("label"));
    for options in VARIANTS {
        let predicted = predictions(&folder.fit("fimr", &format!("--save m {options}")).csv);
        let (source_rows, target_rows) = (transformed(&folder, "source"), transformed(&folder, "target"));
        for row in [0, 1, 20, 44] {
            let (why, z) =
                (json(&folder, &format!("--explain target.csv --row {}", row + 1)), &target_rows[row]);
            assert_close(&numbers(&why["projection"]), z);
            for (parts, rest) in [("rules", "offset"), ("features", "constant")] {
                let parts = items(&why, parts).iter().map(|part| &part["contribution"]).chain([&why[rest]]);
                assert_close(&combination(parts.map(|part| (1.0, numbers(part)))), z);
            }
            let strengths = items(&why, "rules").iter().map(|rule| rule["strength"].as_f64().unwrap());
            assert_close(&[strengths.sum()], &[1.0]);

            let distance =
                |&at: &usize| length(&combination([(1.0, source_rows[at].clone()), (-1.0, z.clone())]));
            let labelled = (0..labels.len()).filter(|&at| !labels[at].is_empty());
            let nearest = labelled.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(why["source_row"], nearest + 1);
            assert!(why["prediction"] == labels[nearest] && why["prediction"] == predicted[row].0);
            assert!((why["confidence"].as_f64().unwrap() - predicted[row].1).abs() < 1e-4);
            let text = folder.run(&format!("rules m --explain target.csv --row {}", row + 1)).ok().stdout;
            assert!(text.contains(&format!("source row {},", nearest + 1)), "{text}");
        }
    }
}

#[test]
fn a_row_deep_in_a_long_file_is_explained() {
    let ((_, target), folder) = (pair(), Folder::new());
    folder.fit("fimr", "--save m");
    folder.write("long.csv", target.rows((0..45 * 5000).map(|row| row % 45)).csv());
    let projection = |place: &str| numbers(&json(&folder, &format!("--explain {place}"))["projection"]);
    assert_close(&projection("long.csv --row 224957"), &projection("target.csv --row 2"));
    for row in ["0", "225001"] {
        folder.run(&format!("rules m --explain long.csv --row {row}")).refused(&["long.csv", row, "225000"]);
    }
}

/// Rows of `features` noise columns, in the regimes that `regime` gives. Regime 0 is hot and regime 1 is pressed.
fn regimes(features: usize, seed: u64, regime: impl Fn(usize) -> usize) -> Sheet {
    let values = noise(600, features, seed);
    let high = |row, own| if regime(row) == own { 10.0 } else { 0.0 };
    Sheet::of(&values)
        .edit("f3", |row, _| 20.0 + 2.0 * (values[[row, 3]] + high(row, 0)))
        .edit("f7", |row, _| 1000.0 + 5.0 * (values[[row, 7]] + high(row, 1)))
        .renamed("f3", "temperature")
        .renamed("f7", "pressure")
        .edit("label", |row, _| ["hot", "pressed", "idle"][regime(row)])
}

/// The text of the one rule whose main class is `class`.
#[track_caller]
fn rule_of<'a>(listing: &'a str, class: &str) -> &'a str {
    let found = Vec::from_iter(
        listing.split("\n\n").filter(|rule| rule.contains(&format!("Main classes: {class} ("))),
    );
    assert_eq!(found.len(), 1, "{class} in {listing}");
    found[0]
}

/// The number after the first `marker`.
fn number_after(text: &str, marker: &str) -> f64 {
    text.split_once(marker).unwrap().1.split([' ', ')', '\n']).next().unwrap().parse().unwrap()
}

#[test]
fn rules_name_the_features_that_define_known_regimes_in_each_domains_units() {
    let fahrenheit = |_, celsius: &str| 32.0 + 1.8 * celsius.parse::<f64>().unwrap();
    let target = regimes(10, 2, |row| row % 3).edit("temperature", fahrenheit);
    let folder = Folder::with(&regimes(10, 1, |row| row % 3), &target);
    folder.fit("fimr", "--set rules=3 --save m");
    let listing = folder.run("rules m").ok().stdout;
    for (class, temperature, pressure) in
        [("hot", "high", "low"), ("pressed", "low", "high"), ("idle", "low", "low")]
    {
        let rule = rule_of(&listing, class);
        let (_, heat) = rule.split_once(&format!("temperature is {temperature}")).expect(rule);
        assert!(
            rule.contains(&format!("pressure is {pressure}")) && rule.contains("8 of 10 features left out"),
            "{rule}"
        );
        // The regimes are at 20 and 40 °C, which is 68 and 104 °F.
        let side = if temperature == "high" { "above " } else { "below " };
        assert!((25.0..35.0).contains(&number_after(heat, side)), "{rule}");
        assert!((77.0..95.0).contains(&number_after(heat, &format!("target: {side}"))), "{rule}");
        assert!(!rule.contains("Note"), "{rule}");
    }
}

#[test]
fn among_800_features_only_the_defining_ones_are_named() {
    let folder = Folder::with(&regimes(800, 1, |row| row % 3), &regimes(800, 2, |row| row % 3));
    folder.fit("fimr", "--set rules=3 --set rounds=1 --preprocess none --save m");
    let listing = folder.run("rules m").ok().stdout;
    for (class, condition) in [("hot", "temperature is high"), ("pressed", "pressure is high")] {
        let rule = rule_of(&listing, class);
        assert!(rule.contains(condition) && rule.contains("798 of 800 features left out"), "{rule}");
    }
}

#[test]
fn a_rule_of_one_domain_is_pointed_out() {
    let folder = Folder::with(&regimes(10, 1, |row| row % 3), &regimes(10, 2, |row| 1 + row % 2));
    folder.fit("fimr", "--set rules=3 --preprocess none --save m");
    let listing = folder.run("rules m").ok().stdout;
    let hot = rule_of(&listing, "hot");
    assert!(hot.contains(", 0.0% of the target") && hot.contains("covers only the source"), "{hot}");
    assert_eq!(listing.matches("Note").count(), 1);
}

#[test]
fn a_category_is_named_by_its_level() {
    let sheet = |seed| regimes(8, seed, |row| 2 * (row % 2)).with(0, "oven", |row| ["on", "off"][row % 2]);
    let folder = Folder::with(&sheet(1), &sheet(2));
    folder.fit("fimr", "--set rules=2 --preprocess none --save m");
    let listing = folder.run("rules m").ok().stdout;
    let hot = rule_of(&listing, "hot");
    assert!(hot.contains("oven is on ") && !hot.contains("off"), "{hot}");
}

#[test]
fn a_yes_no_column_reads_as_yes_or_no_with_its_true_share() {
    // One row in 20 goes against its regime.
    let sheet = |seed| {
        regimes(8, seed, |row| 2 * (row % 2))
            .with(0, "married", |row| u8::from((row % 2 == 0) != (row % 40 < 2)))
    };
    let folder = Folder::with(&sheet(1), &sheet(2));
    folder.fit("fimr", "--set rules=2 --set fuzzifier=1.3 --save m");
    let listing = folder.run("rules m --svg plots").ok().stdout;
    let base = json(&folder, "");
    let cells = Vec::from_iter([1, 2].into_iter().flat_map(|seed| sheet(seed).column("married")));
    let strongest = |file: &'static str| {
        let (base, sheet) = (&base, Sheet::parse(&folder.text(&format!("{file}.csv"))));
        Vec::from_iter(sheet.0[1..].iter().map(|cells| strengths(base, cells, file).1[0] > 0.5))
    };
    let under_first = [strongest("source"), strongest("target")].concat();
    for (rule, text) in listing.split("\n\n").take(2).enumerate() {
        let (cell, words) =
            if text.contains("Main classes: hot") { ("1", "married is yes") } else { ("0", "married is no") };
        let own = Vec::from_iter(cells.iter().zip(&under_first).filter(|(_, first)| **first == (rule == 0)));
        let share = 100.0 * own.iter().filter(|(own, _)| *own == cell).count() as f64 / own.len() as f64;
        assert!(
            text.contains(words) && text.contains(&format!("in {share:.1}% of its rows")),
            "{share} in {text}"
        );
    }
    assert!(
        listing.contains("The rules are fuzzy") && folder.path("plots/how-often-married-is-yes.svg").exists()
    );
    assert!(!folder.path("plots/membership-in-married.svg").exists());
}

#[test]
fn rules_say_what_they_predict_and_a_level_of_one_row_is_no_main_term() {
    let sheet = |seed| {
        regimes(8, seed, |row| row % 3)
            .with(0, "country", |row| if row < 9 { format!("rare{row}") } else { "home".into() })
    };
    let folder = Folder::with(&sheet(1), &sheet(2));
    let predicted = folder.fit("fimr", "--set rules=3 --save m").labels();
    let listing = folder.run("rules m").ok().stdout;
    assert!(
        rule_of(&listing, "pressed").contains("THEN pressed: predicted for ") && !listing.contains("rare"),
        "{listing}"
    );
    assert!(rule_of(&listing, "pressed").contains("the more so if pressure is higher"), "{listing}");
    for rule in items(&json(&folder, ""), "rules") {
        let predicts = &rule["predicts"];
        let share = predicted.iter().filter(|label| predicts["class"] == **label).count() as f64 / 600.0;
        assert_close(&[predicts["overall_rate"].as_f64().unwrap()], &[share]);
    }
}

#[test]
fn a_stored_model_has_its_rules_and_others_say_that_they_have_none() {
    let folder = Folder::new();
    folder.write("m", std::fs::read(in_repository("tests/models/fimr.model")).unwrap());
    assert!(folder.run("rules m").ok().stdout.starts_with("Rule 1: "));
    folder.run("rules m --row 1").refused(&["--explain"]);
    folder.fit("jda", "--save m");
    folder.run("rules m").refused(&["jda", "--data FILE", "--method fimr"]);
}
