//! `transom rules` for models of any method: rules that imitate them, and the contributions to one prediction.

use serde_json::Value;

use crate::rules::{items, json};
use crate::sheet::{Sheet, noise, pair};
use crate::support::{Folder, each_method};

const JOBS: [&str; 5] = ["clerk", "cook", "judge", "nurse", "pilot"];

/// People whose label is `yes` if they are married and over 45, or are judges. Their height says nothing.
pub fn people(rows: usize, seed: u64) -> Sheet {
    let values = noise(rows, 4, seed);
    let age = |row: usize| (40.0 + 12.0 * values[[row, 0]]).round();
    let married = |row: usize| values[[row, 1]] > 0.0;
    let job = |row: usize| JOBS[(values[[row, 2]].abs() * 1000.0) as usize % JOBS.len()];
    Sheet(vec![Vec::new(); rows + 1])
        .with(0, "age", age)
        .with(1, "married", |row| u8::from(married(row)))
        .with(2, "job", job)
        .with(3, "height", |row| format!("{:.1}", 170.0 + 8.0 * values[[row, 3]]))
        .with(
            4,
            "label",
            |row| if married(row) && age(row) > 45.0 || job(row) == "judge" { "yes" } else { "no" },
        )
}

/// The same people with a `pay` in place of the label: 20 for each year of age, and 500 more for a judge.
pub fn earners(rows: usize, seed: u64) -> Sheet {
    let sheet = people(rows, seed);
    let (ages, jobs) = (sheet.column("age"), sheet.column("job"));
    let pay =
        |row: usize| 0.5 + 20.0 * ages[row].parse::<f64>().unwrap() + 500.0 * f64::from(jobs[row] == "judge");
    sheet.without("label").with(4, "pay", pay)
}

/// A folder with the model `m` of `auto`, and its predictions for the target.
fn fitted(source: &Sheet, target: &Sheet, options: &str) -> (Folder, Vec<String>) {
    let folder = Folder::with(source, target);
    folder.adapt("auto", &format!("--save m --out out.csv {options}")).ok();
    let predicted = Sheet::parse(&folder.text("out.csv")).column("prediction");
    (folder, predicted)
}

fn figure(value: &Value, field: &str) -> f64 {
    value[field].as_f64().unwrap_or_else(|| panic!("{field} in {value}"))
}

/// A condition's membership for one row, by the formulas in docs/rules.md. With a `softening` of 0 it is 0 or 1.
fn membership(condition: &Value, sheet: &Sheet, row: usize, softening: f64) -> f64 {
    let column = sheet.0[0].iter().position(|name| condition["feature"] == **name).unwrap();
    let cell = match (sheet.0[row + 1][column].as_str(), &condition["missing"]) {
        ("", Value::String(level)) => level.clone(),
        ("", number) => number.to_string(),
        (cell, _) => cell.to_owned(),
    };
    let test = condition["test"].as_str().unwrap();
    if test.ends_with("_of") {
        return f64::from(items(condition, "values").contains(&cell.into()) == (test == "one_of"));
    }
    let value = match (&condition["word"], condition["part"].as_str()) {
        (Value::String(word), _) => cell.split(' ').filter(|own| own == word).count() as f64,
        (_, Some("hour")) => cell[11..13].parse().unwrap(),
        _ => cell.parse().unwrap(),
    };
    let beyond = (value - figure(condition, "threshold")) * if test == "above" { 1.0 } else { -1.0 };
    match softening * figure(condition, "softness") {
        0.0 => f64::from(beyond > 0.0),
        softness => 1.0 / (1.0 + 9.0_f64.powf(-beyond / softness)),
    }
}

fn holds(rule: &Value, sheet: &Sheet, row: usize, softening: f64) -> f64 {
    let conditions = rule["conditions"].as_array().into_iter().flatten();
    conditions.map(|condition| membership(condition, sheet, row, softening)).product()
}

/// Each rule, and `otherwise`, with its strength for a row.
fn strengths<'a>(found: &'a Value, sheet: &Sheet, row: usize) -> Vec<(&'a Value, f64)> {
    let rules = items(found, "rules").iter().chain([&found["otherwise"]]);
    rules.map(|rule| (rule, figure(rule, "weight") * holds(rule, sheet, row, 1.0))).collect()
}

/// Checks the limits, and recomputes every figure from the conditions, the cells and the model's predictions.
#[track_caller]
fn assert_true_of(found: &Value, sheet: &Sheet, predicted: &[String]) {
    let (rules, all) = (items(found, "rules"), Vec::from_iter(0..predicted.len()));
    assert!(rules.len() <= 12 && rules.iter().all(|rule| items(rule, "conditions").len() <= 4), "{found}");
    let share = |rows: &[usize], test: &dyn Fn(usize) -> bool| {
        rows.iter().filter(|&&row| test(row)).count() as f64 / rows.len() as f64
    };
    let answer = |row: usize| {
        let strengths = strengths(found, sheet, row);
        let votes = |class: &Value| {
            strengths.iter().filter(|own| own.0["class"] == *class).map(|own| own.1).sum::<f64>()
        };
        items(found, "classes").iter().rev().max_by(|a, b| votes(a).total_cmp(&votes(b))).unwrap()
    };
    assert_eq!(figure(found, "fidelity"), share(&all, &|row| *answer(row) == predicted[row]), "{found}");
    for rule in rules {
        let covered = Vec::from_iter(all.iter().copied().filter(|&row| holds(rule, sheet, row, 0.0) == 1.0));
        let rates = [&covered, &all].map(|rows| share(rows, &|row| rule["class"] == predicted[row]));
        assert_eq!(["rate", "overall_rate"].map(|field| figure(rule, field)), rates, "{rule}");
        assert_eq!(figure(rule, "coverage"), covered.len() as f64 / all.len() as f64);
    }
}

/// The words of all conditions of the rules that end in `class`.
fn claims(found: &Value, class: &str) -> String {
    let rules = items(found, "rules").iter().filter(|rule| rule["class"] == class);
    String::from_iter(
        rules.flat_map(|rule| items(rule, "conditions")).map(|own| format!("{}\n", own["text"])),
    )
}

#[test]
fn known_rules_are_found_in_words_and_the_json_alone_gives_their_figures() {
    let target = people(400, 2).set(3, "age", "").set(4, "job", "").set(5, "job", "diver");
    let (folder, predicted) = fitted(&people(600, 1), &target, "");
    let found = json(&folder, "--data target.csv");
    assert_true_of(&found, &target, &predicted);
    assert!(
        figure(&found, "held_out_fidelity") >= 0.95
            && (98..=100).contains(&found["held_out_rows"].as_u64().unwrap())
    );
    let (claims, listing) = (claims(&found, "yes"), folder.run("rules m --data target.csv").ok().stdout);
    for words in ["job is judge", "married is yes", "age is above 4"] {
        assert!(claims.contains(words) && listing.contains(words), "{words} in {listing}");
    }
    assert!(!claims.contains("height") && listing.contains("The rules are fuzzy"), "{listing}");

    let mut alone = folder.command("rules m --data target.csv");
    assert_eq!(alone.env("RAYON_NUM_THREADS", "1").output().unwrap().stdout, listing.as_bytes());
    folder.write("unlabelled.csv", target.without("label").csv());
    assert_eq!(json(&folder, "--data unlabelled.csv"), found);
}

#[test]
fn every_method_has_rules_and_explanations() {
    each_method(|method| {
        let (folder, (_, target)) = (Folder::new(), pair());
        let fit = folder.fit(method, "--save m");
        assert_true_of(&json(&folder, "--data target.csv"), &target, &fit.labels());
        let why = json(&folder, "--explain target.csv --row 7");
        assert_eq!(why["prediction"], fit.labels()[6]);
        assert!((total(&why) - figure(&why, "confidence")).abs() < 1e-9, "{why}");
    });
}

#[test]
fn dates_words_and_text_with_many_values_are_read_as_such() {
    let sheet = |seed| {
        let values = noise(900, 3, seed).mapv(|own| (own.abs() * 1e4) as usize);
        let (hour, shop, urgent) = (
            |row| values[[row, 0]] % 24,
            |row| values[[row, 1]] % 120,
            |row| values[[row, 2]].is_multiple_of(5),
        );
        Sheet(vec![Vec::new(); 901])
            .with(0, "when", |row| format!("2024-03-{:02} {:02}:00", 1 + row % 3, hour(row)))
            .with(1, "shop", |row| format!("s{}", shop(row)))
            .with(2, "note", |row| {
                format!("order {} n{row} w{}", ["soon", "urgent"][usize::from(urgent(row))], row % 7)
            })
            .with(3, "label", |row| match () {
                () if urgent(row) => "rush",
                () if shop(row) < 30 => "local",
                () if hour(row) >= 18 => "late",
                () => "plain",
            })
    };
    let (folder, predicted) = fitted(&sheet(1), &sheet(2), "");
    let found = json(&folder, "--data target.csv");
    assert_true_of(&found, &sheet(2), &predicted);
    for (class, words) in [
        ("rush", "note "),
        ("rush", " the word '"),
        ("local", "shop is "),
        ("late", "the hour of when is above 1"),
    ] {
        assert!(claims(&found, class).contains(words), "{words} in {}", claims(&found, class));
    }
}

#[test]
fn weekdays_percentages_and_money_keep_their_own_spelling() {
    // 1 January 2024 was a Monday.
    let (day, rate, price) = (|row| 1 + row % 28, |row| row * 7 % 50, |row| row * 13 % 900);
    let sheet = Sheet(vec![Vec::new(); 421])
        .with(0, "day", |row| format!("2024-01-{:02}", day(row)))
        .with(1, "rate", |row| format!("{}%", rate(row)))
        .with(2, "price", |row| format!("${}", price(row)))
        .with(3, "label", |row| match () {
            () if row % 7 >= 5 => "weekend",
            () if rate(row) > 24 && price(row) > 350 => "high",
            () => "low",
        });
    let found = json(&fitted(&sheet, &sheet, "").0, "--data target.csv");
    let (weekend, high) = (claims(&found, "weekend"), claims(&found, "high"));
    assert!(
        ["the weekday of day is S", "Saturday", "Sunday"].iter().all(|own| weekend.contains(own)),
        "{weekend}"
    );
    assert!(["rate is above 2", "% ± ", "price is above $3"].iter().all(|own| high.contains(own)), "{high}");
}

#[test]
fn windows_are_read_by_their_statistics_and_channels() {
    let windows = |seed| {
        let mut values = noise(90, 128, seed);
        for ((row, at), value) in values.indexed_iter_mut().filter(|((_, at), _)| at % 2 == 1) {
            *value = 0.1 * *value + (0.2 * ((1 + row % 3) * at) as f64).sin();
        }
        Sheet::of(&values)
    };
    let folder = Folder::with(&windows(1), &windows(2));
    folder.fit("1nn", "--preprocess signal:2 --save m");
    let found = json(&folder, "--data target.csv");
    assert!(figure(&found, "fidelity") > 0.95 && claims(&found, "1").contains("channel2_"), "{found}");
    let why = json(&folder, "--explain target.csv --row 1");
    assert_eq!(
        Vec::from_iter(items(&why, "contributions").iter().map(|own| &own["name"])),
        ["channel2", "channel1"]
    );
}

#[test]
fn a_class_of_one_row_in_a_long_file_gets_a_rule() {
    let source = people(600, 1).edit("label", |row, label| if row < 30 { "giant" } else { label }.to_owned());
    let source =
        source.edit("height", |row, height| if row < 30 { (240 + row).to_string() } else { height.into() });
    let (folder, _) = fitted(&source, &source, "");
    let long = people(20_000, 3).set(12_345, "height", "255");
    folder.write("long.csv", long.csv());
    let found = json(&folder, "--data long.csv");
    let rule = &items(&found, "rules")[0];
    assert!(
        rule["class"] == "giant"
            && rule["rate"] == 1.0
            && claims(&found, "giant").contains("height is above"),
        "{rule}"
    );
    assert_eq!(found["rows"], 20_000);
}

#[test]
fn a_class_that_is_never_predicted_gets_the_rule_for_where_it_is_likeliest() {
    let source =
        people(900, 1).edit("label", |row, label| if row % 4 == 0 { label } else { "no" }.to_owned());
    let (folder, predicted) = fitted(&source, &people(400, 2), "--threshold yes=0.99");
    assert!(predicted.iter().all(|label| label == "no"));
    let found = json(&folder, "--data target.csv");
    assert_true_of(&found, &people(400, 2), &predicted);
    let [rare, usual] = items(&found, "rules") else { panic!("{found}") };
    assert!(rare["class"] == "yes" && rare["weight"] == 0.0 && usual["class"] == "no", "{found}");
    assert!(figure(rare, "chance") > 1.5 * figure(rare, "overall_chance"), "{rare}");
    let listing = folder.run("rules m --data target.csv --report page.html").ok().stdout;
    assert!(
        listing.contains("predicts no for every row") && listing.contains("yes is likelier"),
        "{listing}"
    );
}

#[test]
fn rules_for_values_end_in_numbers() {
    let target = earners(300, 2);
    let (folder, predicted) = fitted(&earners(500, 1), &target, "--label pay");
    let found = json(&folder, "--data target.csv --svg plots");
    let miss = |row: usize| {
        let strengths = strengths(&found, &target, row);
        let sum: f64 = strengths.iter().map(|(rule, strength)| strength * figure(rule, "value")).sum();
        sum / strengths.iter().map(|own| own.1).sum::<f64>() - predicted[row].parse::<f64>().unwrap()
    };
    let rmse = ((0..300).map(|row| miss(row).powi(2)).sum::<f64>() / 300.0).sqrt();
    assert!(
        (rmse - figure(&found, "rmse")).abs() < 1e-2 && figure(&found, "held_out_fidelity") > 0.9,
        "{found}"
    );
    assert!(folder.run("rules m --data target.csv").ok().stdout.contains("THEN pay = "));
    assert!(folder.path("plots/rules-against-the-model.svg").exists());
}

fn total(why: &Value) -> f64 {
    figure(why, "reference")
        + items(why, "contributions").iter().map(|own| figure(own, "contribution")).sum::<f64>()
}

#[test]
fn contributions_to_a_sum_are_each_terms_distance_from_its_mean() {
    let target = earners(100, 2).set(0, "age", "60").set(0, "job", "judge").set(0, "height", "");
    let (folder, predicted) = fitted(&earners(500, 1), &target, "--label pay");
    let why = json(&folder, "--explain target.csv --row 1");
    assert!((total(&why) - predicted[0].parse::<f64>().unwrap()).abs() < 1e-2, "{why}");
    let mean = |name: &str, term: &dyn Fn(&str) -> f64| {
        target.column(name).iter().map(|cell| term(cell)).sum::<f64>() / 100.0
    };
    let (age, judges) =
        (mean("age", &|cell| cell.parse().unwrap()), mean("job", &|cell| f64::from(cell == "judge")));
    assert_eq!(items(&why, "contributions").len(), 4);
    for (name, value, expected) in [
        ("age", Value::from(60.0), 20.0 * (60.0 - age)),
        ("job", "judge".into(), 500.0 * (1.0 - judges)),
        ("height", Value::Null, 0.0),
    ] {
        let own = items(&why, "contributions").iter().find(|own| own["name"] == name).unwrap();
        assert!(
            own["value"] == value && (figure(own, "contribution") - expected).abs() < 40.0,
            "{own}, not {expected}"
        );
    }
    let text = folder.run("rules m --explain target.csv --row 1").ok().stdout;
    assert!(text.contains("job = judge") && text.contains("pay on average"), "{text}");

    folder.write("one.csv", target.rows([0]).csv());
    assert_eq!(json(&folder, "--explain one.csv --row 1 --data target.csv"), why);
    let alone = json(&folder, "--explain one.csv --row 1");
    assert!(alone["reference_rows"].is_null() && (total(&alone) - total(&why)).abs() < 1e-6, "{alone}");
    assert!(figure(&items(&alone, "contributions")[0], "contribution") > 300.0, "{alone}");
}

#[test]
fn among_hundreds_of_columns_the_deciding_one_is_named() {
    let sheet = |seed| Sheet::of(&noise(150, 450, seed)).edit("f333", |row, _| 100 * (row % 3));
    let folder = Folder::with(&sheet(1), &sheet(2));
    folder.fit("1nn", "--preprocess none --save m");
    let found = json(&folder, "--data target.csv");
    assert!(found["held_out_fidelity"] == 1.0 && claims(&found, "2").contains("f333 is above"), "{found}");
}

#[test]
fn rows_that_cannot_be_explained_are_refused() {
    let ((_, target), folder) = (pair(), Folder::new());
    folder.fit("1nn", "--save m");
    folder.write("few.csv", target.rows(0..4).csv());
    folder.run("rules m --data few.csv").refused(&["few.csv", "10 rows"]);
    folder.write("narrow.csv", target.without("mass").csv());
    folder.run("rules m --data narrow.csv").refused(&["narrow.csv", "mass"]);
    folder.write("huge.csv", target.set(20, "mass", "1e200").csv());
    folder.run("rules m --data huge.csv").refused(&["huge.csv", "row 21"]);
    folder.run("rules m --data target.csv --report target.csv").refused(&["an input"]);

    let mut gap = target.clone();
    gap.0[2].fill(String::new());
    folder.write("gap.csv", gap.csv());
    folder.run("rules m --explain gap.csv --row 2").refused(&["gap.csv", "row 2 is empty"]);
    assert_eq!(json(&folder, "--data gap.csv")["rows"], 44);
    folder.write("same.csv", target.rows([0; 20]).csv());
    assert_eq!(json(&folder, "--data same.csv --report page.html")["fidelity"], 1.0);
}

/// People with long names in another script, which differ only in their middle.
pub fn foreign_names() -> Folder {
    let name = |middle: &str| format!("{0}{middle}{0}", "очень_длинное_имя_столбца_".repeat(3));
    let sheet = |seed| {
        let sheet = people(300, seed);
        let heights = sheet.column("height");
        let sheet =
            sheet.edit("label", |row, label| name(if heights[row].as_str() > "178" { "高" } else { label }));
        [("age", "年齢"), ("job", "職業"), ("height", "身長"), ("married", "<b>既婚")]
            .iter()
            .fold(sheet, |own, (old, new)| own.renamed(old, &name(new)))
    };
    Folder::with(&sheet(1), &sheet(2))
}

#[test]
fn plots_of_long_names_in_other_scripts_keep_their_names_apart() {
    let folder = foreign_names();
    folder.fit("fimr", "--save m");
    for (options, plots) in [("--data target.csv", "imitating"), ("", "own")] {
        folder.run(&format!("rules m {options} --svg {plots} --report page.html")).ok();
        let files = std::fs::read_dir(folder.path(plots))
            .unwrap()
            .map(|own| own.unwrap().file_name().into_string().unwrap());
        let files = Vec::from_iter(files.filter(|name| !name.contains("-per-")));
        assert!(!files.is_empty() && files.iter().all(|name| name.contains("очень")), "{files:?}");
        let page = folder.text("page.html");
        assert!(
            !page.contains("<b>既婚") && page.contains("職業") && page.contains("<dt>Model</dt><dd>m</dd>")
        );
        assert_eq!(page.contains("<dd>target.csv</dd>"), !options.is_empty());
    }
}
