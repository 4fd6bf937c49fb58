//! Data that is degenerate, badly scaled or large.

use transom::ndarray::Axis;
use transom::{Matrix, Method};

use crate::sheet::{Sheet, blobs, noise, pair};
use crate::support::{Fit, Folder, each_method, each_method_with, each_of, has_setting, plain_methods};

fn folder_of(source: &Matrix, target: &Matrix) -> Folder {
    Folder::with(&Sheet::of(source), &Sheet::of(target))
}

/// With no labels in the target, so that no baseline is fitted.
fn unscored(source: &Matrix, target: &Matrix) -> Folder {
    Folder::with(&Sheet::of(source), &Sheet::of(target).without("label"))
}

/// A fit whose transformed rows must be finite too.
fn finite_fit(folder: &Folder, method: &str, options: &str) -> Fit {
    let fit = folder.fit(method, &format!("--save m {options}"));
    for domain in ["source", "target"] {
        let rows = folder.run(&format!("transform m {domain}.csv --domain {domain} --out -")).ok().stdout;
        let rows = Sheet::parse(&rows).headless().0.concat();
        assert!(
            !rows.is_empty() && rows.iter().all(|cell| cell.parse().is_ok_and(f64::is_finite)),
            "{method}"
        );
    }
    fit
}

#[test]
fn rank_three_in_ten_columns() {
    let mixing = noise(3, 10, 0);
    let folder = folder_of(&blobs(40, 3, 1).dot(&mixing), &(blobs(40, 3, 2) + 0.5).dot(&mixing));
    each_method(|method| assert!(finite_fit(&folder, method, "").accuracy() > 0.7, "{method}"));
    each_method_with("dim", |method| {
        let fit = finite_fit(&folder, method, "--set dim=8 --preprocess zscore-source");
        let kept = Sheet::parse(&folder.run("transform m target.csv --out -").ok().stdout).0[0].len();
        // A fuzzy or kernel feature map has a rank of its own.
        if kept < 8 {
            fit.noted(&["dim"]);
        }
    });
}

#[test]
fn duplicate_rows_and_a_constant_column() {
    let (source, target) = pair();
    let repeated = |sheet: &Sheet| sheet.rows((0..90).map(|row| row % 30)).with(1, "constant", |_| 7);
    let folder = Folder::with(&repeated(&source), &repeated(&target));
    each_method(|method| assert!(finite_fit(&folder, method, "").accuracy() > 0.7, "{method}"));
}

#[test]
fn more_features_than_rows() {
    let folder = folder_of(&blobs(15, 120, 1), &(blobs(12, 120, 2) + 0.5));
    each_method(|method| assert!(finite_fit(&folder, method, "").accuracy() > 0.7, "{method}"));
}

#[test]
fn a_row_of_zeros() {
    let [source, target] = [1, 2].map(|seed| {
        let mut rows = blobs(45, 40, seed).mapv(f64::abs);
        rows.row_mut(4).fill(0.0);
        rows
    });
    let folder = folder_of(&source, &target);
    each_method(|method| {
        for options in ["", "--preprocess l2", "--preprocess l1,sqrt"] {
            assert!(finite_fit(&folder, method, options).accuracy() > 0.7, "{method} {options}");
        }
    });
}

#[test]
fn a_target_of_one_class_or_one_row() {
    let (source, target) = (Sheet::of(&blobs(60, 6, 1)), Sheet::of(&blobs(90, 6, 2)));
    for target in [target.rows((0..90).step_by(3)), target.rows([0])] {
        let folder = Folder::with(&source, &target);
        each_method(|method| drop(finite_fit(&folder, method, "")));
    }
}

#[test]
fn classes_of_one_source_row() {
    let (source, target) = (Sheet::of(&blobs(60, 6, 1)), Sheet::of(&blobs(45, 6, 2)));
    for source in [source.rows((0..60).filter(|row| row % 3 != 2 || *row == 2)), source.rows(0..3)] {
        let folder = Folder::with(&source, &target);
        each_method(|method| drop(finite_fit(&folder, method, "")));
    }
}

#[test]
fn rows_that_are_all_the_same() {
    for features in [4, 20] {
        let folder = folder_of(&Matrix::ones((9, features)), &Matrix::ones((6, features)));
        each_method(|method| {
            let run = folder.adapt(method, "");
            assert!(matches!(run.status, Some(0 | 2)), "{method}: {}", run.stderr);
        });
    }
}

#[test]
fn columns_in_very_different_units() {
    // The classes show only in the small columns.
    let units = [0.001, 0.01, 0.1, 0.001, 0.01, 0.1, 1000.0, 100_000.0];
    let rows = |seed| {
        let columns = transom::ndarray::concatenate![Axis(1), blobs(90, 6, seed), noise(90, 2, seed + 10)];
        (columns + 10.0) * transom::ndarray::aview1(&units)
    };
    let folder = folder_of(&rows(1), &rows(2));
    each_method(|method| assert!(folder.fit(method, "").accuracy() > 0.9, "{method}"));
}

#[test]
fn values_near_the_ends_of_the_number_range() {
    for scale in [1e-300, 1e-30, 1e30, 1e300] {
        let folder = folder_of(&(blobs(30, 4, 1) * scale), &(blobs(30, 4, 2) * scale));
        each_method(|method| {
            for options in ["", "--preprocess none"] {
                let run = folder.adapt(method, &format!("--out - {options}"));
                let sound = run.status == Some(2) || (run.status == Some(0) && !run.stdout.contains("NaN"));
                assert!(sound, "{method} {scale:e} {options}: {}", run.stderr);
            }
        });
    }
}

#[test]
fn ten_dimensions_of_sixteen_features() {
    let folder = folder_of(&blobs(60, 16, 1), &(blobs(60, 16, 2) + 0.5));
    each_method_with("dim", |method| {
        assert!(finite_fit(&folder, method, "--set dim=10").accuracy() > 0.7, "{method}")
    });
}

#[test]
fn three_distinct_rows_and_five_rules_or_clusters() {
    let rows = Sheet::of(&blobs(3, 4, 1)).rows((0..30).map(|row| row % 3));
    let folder = Folder::with(&rows, &rows);
    each_method(|method| assert_eq!(finite_fit(&folder, method, "").accuracy(), 1.0, "{method}"));
    each_method_with("rules", |method| {
        finite_fit(&folder, method, "--set rules=5").noted(&["rules"]);
    });
    each_method_with("target_clusters", |method| {
        finite_fit(&folder, method, "--set target_clusters=5").noted(&["5"]);
    });
}

#[test]
fn transport_between_distant_domains_at_a_small_lambda() {
    for distance in [100.0, 1000.0] {
        let folder = folder_of(&blobs(60, 3, 1), &(blobs(60, 3, 2) + distance));
        each_of(["sot", "otda"].into_iter().map(|name| transom::method(name).unwrap()), |method| {
            let fit = finite_fit(&folder, method, "--preprocess none --set lambda=1e-3");
            assert!(fit.accuracy() > 0.9, "{method} at {distance}: {}", fit.accuracy());
        });
    }
}

#[test]
fn a_tall_problem_with_an_rbf_kernel_names_its_approximation() {
    let folder = unscored(&blobs(185_000, 2, 1), &(blobs(185_000, 2, 2) + 0.5));
    each_method_with("landmarks", |name| {
        // Further rounds only take time.
        let wanted = [("kernel", "rbf"), ("rounds", "2")].into_iter();
        let own = wanted.filter(|(setting, _)| has_setting(transom::method(name).unwrap(), setting));
        let fit = folder
            .fit(name, &own.map(|(setting, value)| format!(" --set {setting}={value}")).collect::<String>());
        let labels = fit.noted(&["kernel", "approx"]).labels();
        let right = labels.iter().enumerate().filter(|(row, label)| **label == (row % 3).to_string()).count();
        assert!(10 * right > 9 * labels.len(), "{name}: {right}");
    });
}

#[cfg(target_os = "linux")]
#[test]
fn fifty_thousand_rows_with_no_kernel_need_little_memory() {
    let folder = unscored(&blobs(25_000, 10, 1), &(blobs(25_000, 10, 2) + 0.5));
    // A method with landmarks and no choice of kernel always has one.
    let linear = |method: &&Method| has_setting(method, "kernel") || !has_setting(method, "landmarks");
    each_of(plain_methods().filter(linear), |method| {
        let arguments = format!(
            "adapt --source source.csv --target target.csv --method {method} --no-assessment --out out.csv"
        );
        let mut child = folder
            .command(&arguments)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let mut peak_kib = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
            peak_kib = peak.map_or(peak_kib, |kib| kib.parse().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(child.wait().unwrap().success(), "{method}");
        assert!((1..400 << 10).contains(&peak_kib), "{method} peaked at {peak_kib} KiB");
    });
}
