//! The assessment leads the terminal and the page, and is in the JSON and the model.

use serde_json::Value;
use transom::{Decision, Model};

use crate::sheet::{Sheet, blobs};
use crate::support::Folder;
use crate::values::measured;

/// The target's `f4` is 3 higher, and one of its cells is missing.
fn shifted() -> Folder {
    let raised = |_, old: &str| old.parse::<f64>().unwrap() + 3.0;
    Folder::with(
        &Sheet::of(&blobs(150, 6, 1)),
        &Sheet::of(&blobs(120, 6, 2)).edit("f4", raised).set(3, "f5", "NA"),
    )
}

fn summary(folder: &Folder, method: &str, options: &str) -> Value {
    serde_json::from_str(&folder.assess(method, &format!("--json {options}")).ok().stdout).unwrap()
}

fn rises(object: &Value, names: [&str; 3]) -> bool {
    names.map(|name| object[name].as_f64().unwrap()).is_sorted()
}

#[test]
fn it_is_in_the_json_and_changes_no_prediction() {
    let folder = shifted();
    for method in ["auto", "unadapted", "jda"] {
        let whole = summary(&folder, method, "--out assessed.csv");
        let said = &whole["assessment"];
        assert!(["good", "check", "poor"].contains(&said["verdict"].as_str().unwrap()), "{said}");
        assert!(said["reasons"][0].is_string() && rises(said, ["expected_low", "expected", "expected_high"]));
        let shares = said["class_shares"].as_array().unwrap();
        assert!(shares.len() == 3 && shares.iter().all(|own| rises(own, ["low", "share", "high"])), "{said}");
        let moved = &said["moved"][0];
        assert!(moved["feature"] == "f4" && (moved["change"].as_f64().unwrap() - 3.0).abs() < 0.5, "{said}");
        assert!(whole["assessment_seconds"].is_f64() && (method != "unadapted" || said["changed"] == 0.0));

        let plain = folder.fit(method, "");
        assert!(plain.summary["assessment"].is_null() && plain.summary["assessment_seconds"].is_null());
        assert_eq!(plain.csv, folder.text("assessed.csv"));
    }
}

#[test]
fn it_leads_the_text_and_the_page() {
    let values = Folder::with(&measured(150, 0.0, 1), &measured(100, 0.3, 2));
    let cases = [
        (shifted(), "", "to be right", "were right"),
        (values, "--label yield", "a typical error", "error was"),
    ];
    for (folder, options, expected, found) in cases {
        let text = folder.assess("auto", &format!("--report page.html {options}")).ok().stdout;
        let (headline, page) = (text.lines().next().unwrap(), folder.text("page.html"));
        assert!(["Good: ", "Check: ", "Poor: "].iter().any(|start| headline.starts_with(start)), "{text}");
        for shown in [text.replace('\n', " "), page] {
            let places =
                [headline, expected, found, "Next:", "Preprocessing"].map(|part| shown.find(part).unwrap());
            assert!(places.is_sorted(), "{text}");
        }
    }
}

#[test]
fn the_targets_labels_do_not_reach_it() {
    let folder = shifted();
    let said = summary(&folder, "auto", "")["assessment"].take();
    folder.write("target.csv", Sheet::parse(&folder.text("target.csv")).without("label").csv());
    assert_eq!(summary(&folder, "auto", "")["assessment"], said);
}

#[test]
fn a_model_keeps_it_until_its_decision_changes() {
    let folder = shifted();
    let said = summary(&folder, "1nn", "--save m")["assessment"].take();
    let mut model = Model::load(folder.path("m")).unwrap();
    model.decide(&Decision::Likeliest).unwrap();
    assert!((model.assessment().unwrap().expected.value - said["expected"].as_f64().unwrap()).abs() < 1e-12);
    model.decide(&Decision::Threshold(model.classes()[0].clone(), 0.1)).unwrap();
    assert!(model.assessment().is_none());
}
