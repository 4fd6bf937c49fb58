//! Probabilities, costs and thresholds, and what the target's labels show.

use serde_json::Value;

use crate::sheet::{Sheet, noise};
use crate::support::{Folder, each_method};
use crate::values::measured;

/// One row in twenty is a `fault`, and differs a little from the `sound` ones.
fn faults(rows: usize, seed: u64) -> Sheet {
    let mut features = noise(rows, 4, seed);
    features.outer_iter_mut().skip(3).step_by(20).for_each(|mut row| row += 0.7);
    Sheet::of(&features).edit("label", |row, _| if row % 20 == 3 { "fault" } else { "sound" })
}

fn rare() -> Folder {
    Folder::with(&faults(800, 1), &faults(600, 2))
}

fn summary(folder: &Folder, method: &str, options: &str) -> Value {
    let run = folder.adapt(method, &format!("--json --out out.csv {options}")).ok();
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn probabilities_sum_to_one_and_hold_the_confidence() {
    let folder = Folder::new();
    each_method(|method| {
        summary(&folder, method, "--probabilities --costs 2=3 --save m");
        let written = Sheet::parse(&folder.text("out.csv"));
        assert_eq!(written.0[0], ["prediction", "confidence", "p_1", "p_2", "p_3"]);
        for row in &written.0[1..] {
            let numbers = Vec::from_iter(row.iter().map(|cell| cell.parse::<f64>().unwrap()));
            assert!((numbers[2..].iter().sum::<f64>() - 1.0).abs() < 1e-6, "{row:?}");
            assert!((numbers[1] - numbers[1 + numbers[0] as usize]).abs() < 6e-5, "{row:?}");
        }
        assert_eq!(folder.run("predict m target.csv --probabilities").ok().stdout, folder.text("out.csv"));
    });
}

#[test]
fn balanced_costs_bring_back_a_rare_class_and_are_saved() {
    let folder = rare();
    let plain = summary(&folder, "auto", "--save plain");
    let unweighed = folder.text("out.csv");
    let balanced = summary(&folder, "auto", "--costs balanced --save balanced");
    let figure = |summary: &Value, name: &str| summary[name].as_f64().unwrap();
    for name in ["balanced_accuracy", "baseline_balanced_accuracy"] {
        assert!(figure(&balanced, name) > figure(&plain, name) + 0.1, "{plain}\n{balanced}");
    }
    assert!(
        figure(&plain, "auc") > 0.75 && plain["auc"] == balanced["auc"] && plain["baseline_auc"].is_f64()
    );
    assert!((figure(&balanced["costs"], "fault") - 19.0).abs() < 1e-9 && plain["costs"].is_null());
    for arguments in [
        "balanced",
        "plain --costs balanced",
        "plain --costs fault=38,sound=2",
        "plain --threshold fault=0.05",
    ] {
        let (model, options) = arguments.split_once(' ').unwrap_or((arguments, ""));
        assert_eq!(
            folder.run(&format!("predict {model} target.csv {options}")).ok().stdout,
            folder.text("out.csv")
        );
    }
    assert_eq!(folder.run("predict balanced target.csv --costs equal").ok().stdout, unweighed);
}

#[test]
fn a_label_in_a_decision_may_hold_a_sign_or_a_comma() {
    let renamed =
        |sheet: Sheet| sheet.edit("label", |_, old| if old == "fault" { "\"a,b=c\"" } else { "-1" });
    let folder = Folder::with(&renamed(faults(100, 1)), &renamed(faults(100, 2)));
    let costs = &summary(&folder, "1nn", "--costs -1=2,a,b=c=5")["costs"];
    assert_eq!([&costs["-1"], &costs["a,b=c"]], [2.0, 5.0]);
    assert_eq!(summary(&folder, "1nn", "--threshold -1=0")["balanced_accuracy"], 0.5);
}

#[test]
fn a_decision_that_cannot_be_made_is_refused() {
    let folder = rare();
    for (options, cause) in [
        ("--costs falt=2", "did you mean 'fault'"),
        ("--costs fault", "LABEL=COST"),
        ("--costs fault=0", "above 0"),
        ("--costs fault=nan", "above 0"),
        ("--costs fault=2,fault=3", "two costs"),
        ("--threshold 0.2", "LABEL=PROBABILITY"),
        ("--threshold fault=20", "from 0 to 1"),
        ("--threshold fault=0.2 --costs balanced", "cannot be used with"),
    ] {
        folder.adapt("1nn", options).refused(&[cause]);
    }
    let folder = Folder::with(&measured(60, 0.0, 1), &measured(60, 0.0, 2));
    summary(&folder, "1nn", "--label yield --save m");
    for options in ["--probabilities", "--costs balanced"] {
        folder.adapt("1nn", &format!("--label yield {options}")).refused(&["classes", "values"]);
        folder.run(&format!("predict m target.csv {options}")).refused(&["classes", "values"]);
    }
}

#[test]
fn a_difference_is_real_only_with_enough_labels() {
    let (folder, mut target) = (Folder::new(), Sheet::parse(&Folder::new().text("target.csv")));
    let source = measured(300, 0.0, 1);
    let holds = |summary: &Value, name: &str| {
        let [low, high] = [0, 1].map(|end| summary[format!("{name}_interval")][end].as_f64().unwrap());
        assert!((low..=high).contains(&summary[name].as_f64().unwrap()), "{summary}");
        high - low
    };
    let all = summary(&folder, "jda", "");
    target = target.edit("label", |row, old| if row < 5 { old } else { "" }.to_owned());
    folder.write("target.csv", target.csv());
    let few = summary(&folder, "jda", "");
    assert!(holds(&few, "accuracy") > holds(&all, "accuracy") && holds(&few, "baseline_accuracy") > 0.3);
    assert!(few["difference_is_real"] == false && few["p_value"].as_f64().unwrap() > 0.06, "{few}");
    let text = folder.adapt("jda", "").ok().stdout;
    assert!(text.contains("on the 5 labelled rows") && text.contains("may be chance"), "{text}");

    // The values are nearly linear in the features, so the nearest row is a poor guide.
    let folder = Folder::with(&source, &measured(300, 1.0, 2));
    let values = summary(&folder, "1nn", "--label yield --report page.html");
    assert!(holds(&values, "rmse") > holds(&values, "baseline_rmse") && values["difference_is_real"] == true);
    assert!(folder.text("page.html").contains("real: adaptation did harm"));
}
