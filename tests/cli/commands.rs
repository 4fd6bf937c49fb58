//! What each command prints.

use serde_json::{Value, json};

use crate::sheet::{Sheet, blobs, noise, pair};
use crate::support::{Folder, each_method, in_repository, plain_methods, predictions};

#[test]
fn the_json_summary_has_the_promised_fields() {
    let folder = Folder::new();
    each_method(|method| {
        let summary = folder.fit(method, "").summary;
        assert_eq!(summary["method"], method);
        assert_eq!(
            summary["settings"].as_object().unwrap().len(),
            transom::method(method).unwrap().settings.len()
        );
        assert!(
            ["preprocess", "warnings", "description", "classes"].iter().all(|key| summary[key].is_array())
        );
        assert!(
            ["fit_seconds", "accuracy", "baseline_accuracy", "macro_f1"]
                .iter()
                .all(|key| summary[key].is_f64())
        );
    });
}

#[test]
fn the_baseline_is_unadapted_whatever_the_method_and_its_preprocessing() {
    let folder = Folder::with(
        &Sheet::of(&(blobs(90, 4, 1) / 3.0 + noise(90, 4, 3))),
        &Sheet::of(&(blobs(90, 4, 2) / 3.0 + noise(90, 4, 4))),
    );
    let unadapted = folder.fit("unadapted", "").accuracy();
    assert!((0.5..0.99).contains(&unadapted));
    for (method, options) in [("auto", ""), ("tca", ""), ("tca", "--preprocess zscore,pca:1")] {
        assert_eq!(folder.fit(method, options).summary["baseline_accuracy"], unadapted, "{method} {options}");
    }
    assert_eq!(
        folder.fit("tca", "--preprocess zscore,pca:3").summary["preprocess"],
        json!(["zscore", "pca:3"])
    );
}

#[test]
fn without_out_the_predictions_or_the_scores_are_printed() {
    let (source, target) = pair();
    let (labelled, unlabelled) = (Folder::new(), Folder::with(&source, &target.without("label")));
    let expected = labelled.fit_files("source.csv", "target.csv", "").csv;
    let plain = "adapt --source source.csv --target target.csv";
    let run = unlabelled.run(plain).ok();
    assert!(run.stdout == expected && run.stderr.contains("Preprocessing"), "{}", run.stderr);
    assert_eq!(labelled.run(&format!("{plain} --out -")).ok().stdout, expected);
    let scored = labelled.run(plain).ok().stdout;
    assert!(
        ["Preprocessing", "no adaptation", "Recall", "--out"].iter().all(|part| scored.contains(part)),
        "{scored}"
    );
}

#[test]
fn transformed_rows_can_be_fitted_again() {
    let folder = Folder::new();
    let expected = folder.fit("tca", "--save m").labels();
    folder.run("transform m source.csv --domain source --keep-labels --out a.npz").ok();
    folder.run("transform m target.csv --out b.csv").ok();
    assert_eq!(Sheet::parse(&folder.text("b.csv")).0.len(), 46);
    assert_eq!(folder.fit_files("a.npz", "b.csv", "--method 1nn --preprocess none").labels(), expected);
    folder.run("transform m target.npy --keep-labels --out c.csv").refused(&["no labels"]);
}

#[test]
fn the_demo_compares_the_methods_and_shows_a_gain() {
    let printed = Folder::new().run("demo").ok().stdout;
    let accuracy = |name: &str| {
        let line = printed.lines().find(|line| line.starts_with(&format!("{name} "))).expect(name);
        line.split_whitespace().find_map(|word| word.strip_suffix('%')?.parse::<f64>().ok()).expect(name)
    };
    let adapting = plain_methods().filter(|method| method.name != "unadapted");
    let best = adapting.map(|method| accuracy(method.name)).fold(0.0, f64::max);
    assert!(accuracy("auto") >= best - 1.0 && best > accuracy("no adaptation") + 20.0, "{printed}");
}

#[test]
fn the_demo_pair_is_written_but_replaces_nothing() {
    let folder = Folder::new();
    let suggested = folder.run("demo --write pair").ok().stdout;
    let run = folder.run(&format!("{} --method 1nn --out -", suggested.strip_prefix("transom").unwrap()));
    assert_eq!(predictions(&run.ok().stdout).len(), 1000);
    folder.run("demo --write pair").ok();
    let penguins = "--source pair/penguins-adelie.csv --target pair/penguins-gentoo.csv --label body_mass_g";
    assert!(folder.run(&format!("adapt {penguins} --method kmm")).ok().stdout.contains("taken as values"));
    folder.write("pair/uci-digits.csv", "mine");
    folder.run("demo --write pair").refused(&["uci-digits.csv"]);
    assert_eq!(folder.text("pair/uci-digits.csv"), "mine");
}

#[test]
fn methods_shows_every_method_and_setting() {
    let folder = Folder::new();
    let (list, all) = (folder.run("methods").ok().stdout, folder.run("methods --json").ok().stdout);
    let all: Vec<Value> = serde_json::from_str(&all).unwrap();
    assert_eq!(all.len(), transom::methods().count());
    for (method, entry) in transom::methods().zip(all) {
        let page = folder.run(&format!("methods {}", method.name)).ok().stdout;
        assert!(list.contains(method.summary) && entry["name"] == method.name);
        for (setting, entry) in method.settings.iter().zip(entry["settings"].as_array().unwrap()) {
            assert!(
                page.contains(setting.help) && !entry["default"].is_null(),
                "{} {}",
                method.name,
                setting.name
            );
        }
    }
}

#[test]
fn the_settings_page_is_current() {
    let page = std::fs::read_to_string(in_repository("docs/settings.md")).unwrap();
    // Only a build with the deep feature prints the page to its end.
    let printed = Folder::new().run("methods --markdown").ok().stdout;
    let current = if cfg!(feature = "deep") { page == printed } else { page.starts_with(&printed) };
    assert!(current, "docs/settings.md is stale; run tests/refresh");
}

#[test]
fn help_has_examples_and_completions_know_the_methods() {
    let folder = Folder::new();
    for command in ["", "adapt", "predict", "transform", "run", "report", "data", "methods", "completions"] {
        assert!(folder.run(&format!("{command} --help")).ok().stdout.contains("Examples:"), "{command}");
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).ok().stdout.contains("1nn"), "{shell}");
    }
}
