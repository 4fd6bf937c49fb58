//! Agreement with ADAPT, skada and diPLSlib, whose predictions tests/peers/make.py has stored.

use crate::sheet::Sheet;
use crate::support::{Folder, in_repository};

fn stored(name: &str) -> Sheet {
    Sheet::parse(&std::fs::read_to_string(in_repository(&format!("tests/peers/{name}.csv"))).unwrap())
}

/// The output's `column` under these options must be the peer's `case`.
#[track_caller]
fn assert_agrees(case: &str, column: &str, options: &str, tolerance: f64) {
    let folder = Folder::with(&stored("source"), &stored("target"));
    folder.write("few.csv", stored("few").csv());
    let label =
        if column == "confidence" { "--label label --ignore value" } else { "--label value --ignore label" };
    let run = folder.run(&format!(
        "adapt --source source.csv --target target.csv --preprocess none --out - {label} {options}"
    ));
    let [found, expected] = [Sheet::parse(&run.ok().stdout).column(column), stored("expected").column(case)]
        .map(|cells| Vec::from_iter(cells.iter().map(|cell| cell.parse::<f64>().unwrap())));
    let gap =
        found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f64::max);
    assert!(found.len() == expected.len() && gap < tolerance, "{case} differs by {gap}");
}

#[test]
fn importance_weights_give_the_peers_fit() {
    for case in ["kmm", "kmm-skada"] {
        assert_agrees(case, "prediction", "--method kmm --set gamma=0.3 --set bound=5 --set penalty=2", 1e-3);
    }
    assert_agrees(
        "ulsif",
        "prediction",
        "--method ulsif --set gamma=0.3 --set lambda=0.1 --set penalty=2",
        1e-5,
    );
}

#[test]
fn di_pls_gives_diplslibs_fit() {
    for (case, lambda) in [("pls", 0), ("di-pls", 2000)] {
        assert_agrees(
            case,
            "prediction",
            &format!("--method di-pls --set components=2 --set lambda={lambda}"),
            1e-5,
        );
    }
}

#[test]
fn methods_that_learn_from_target_rows_give_adapts_fit() {
    for (method, values) in [("tradaboost", "tradaboost-r2"), ("augment", "augment-values")] {
        let options = format!("--method {method} --target-train few.csv --set penalty=2");
        assert_agrees(values, "prediction", &options, 1e-5);
        // Logistic regression stops short of the optimum.
        assert_agrees(method, "confidence", &options, 0.01);
    }
}
