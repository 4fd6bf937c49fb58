//! Pages in headless Chromium, opened as local files.
//!
//! A page's content security policy forbids every request, and Chromium reports each attempt on the console.
//! So a silent console means no error and no request.

use std::process::Command;

use crate::any_rules::{earners, foreign_names};
use crate::reports::{
    MARKUP, demo_pair, long_names, many_classes, marked_up, report_experiment, report_long_experiment,
};
use crate::support::Folder;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --allow-file-access-from-files --enable-logging=stderr --dump-dom";

/// What is wrong with the folder's page.html: console messages, and the faults that browser.html finds.
fn faults(folder: &Folder) -> Vec<String> {
    folder.write("browser.html", include_str!("browser.html"));
    let profile = tempfile::tempdir().unwrap();
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let output = Command::new("chromium")
        .args(FLAGS.split_whitespace())
        // As root, Chromium does not start with its sandbox.
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("file://{}", folder.path("browser.html").display()))
        .output()
        .expect("chromium is on PATH");
    let [document, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let title = document.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    let (layout, _) = title.unwrap_or_else(|| panic!("the page was not checked\n{log}"));
    let console = log.lines().filter(|line| line.contains(":CONSOLE"));
    console.chain((layout != "sound").then_some(layout)).map(String::from).collect()
}

#[track_caller]
fn assert_sound(folder: &Folder) {
    let faults = faults(folder);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_check_sees_a_request_and_an_overlap() {
    let folder = Folder::new();
    folder.fit("1nn", "--report page.html");
    let crowded = folder.text("page.html").replacen("</svg>", "<text x='4' y='14'>intruder</text></svg>", 1);
    folder.write("page.html", crowded + "<link rel='stylesheet' href='other.css'>");
    let faults = faults(&folder).join("\n");
    assert!(faults.contains("other.css") && faults.contains("intruder overlaps"), "{faults}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_demo_pair() {
    let folder = demo_pair();
    folder.fit("fimr", "--save m --report page.html");
    assert_sound(&folder);
    folder.run("rules m --report page.html").ok();
    assert_sound(&folder);
    folder.fit_files("source.csv", "target.csv", "--report page.html");
    assert_sound(&folder);
}

#[test]
#[ignore = "needs Chromium"]
fn markup_in_names_and_31_classes() {
    for folder in [marked_up(), many_classes(31)] {
        for method in ["fimr", "sot"] {
            folder.fit(method, "--report page.html");
            assert_sound(&folder);
        }
    }
    let folder = Folder::new();
    report_experiment(&folder, MARKUP);
    assert_sound(&folder);
}

#[test]
#[ignore = "needs Chromium"]
fn long_names_and_more_classes_than_a_plot_can_name() {
    for folder in [long_names(), many_classes(70)] {
        for method in ["fimr", "sot"] {
            folder.fit(method, "--report page.html");
            assert_sound(&folder);
        }
    }
    assert_sound(&report_long_experiment());
}

#[test]
#[ignore = "needs Chromium"]
fn rules_with_long_names_many_classes_and_values() {
    let values = Folder::with(&earners(200, 1), &earners(200, 2));
    for (folder, label) in [(foreign_names(), "label"), (many_classes(70), "label"), (values, "pay")] {
        folder.adapt("fimr", &format!("--label {label} --save m")).ok();
        for options in ["", "--data target.csv"] {
            folder.run(&format!("rules m {options} --report page.html")).ok();
            assert_sound(&folder);
        }
    }
}

mod real_data {
    use std::path::PathBuf;

    use super::*;
    use crate::support::{Run, in_repository};

    fn data() -> PathBuf {
        std::env::var_os("TRANSOM_DATA").expect("TRANSOM_DATA names the benchmark data").into()
    }

    fn assert_sound_fit(source: &str, target: &str, options: &str) {
        let folder = Folder::new();
        let mut adapt = folder.command(&format!("adapt --report page.html {options}"));
        adapt.arg("--source").arg(data().join(source)).arg("--target").arg(data().join(target));
        Run::new(options, adapt.output().unwrap()).ok();
        assert_sound(&folder);
    }

    #[test]
    #[ignore = "needs Chromium, and the benchmark data in TRANSOM_DATA"]
    fn caltech_to_amazon_and_the_activity_task() {
        let (caltech, amazon) =
            ("office-caltech/Caltech10_SURF_L10.mat", "office-caltech/amazon_SURF_L10.mat");
        assert_sound_fit(caltech, amazon, "--method fimr");
        assert_sound_fit(
            "activity/dsads.csv",
            "activity/uci_har.csv",
            "--method sot --label activity --ignore subject",
        );
    }

    #[test]
    #[ignore = "needs Chromium, and the benchmark data in TRANSOM_DATA"]
    fn the_classic_experiment() {
        let folder = Folder::new();
        let mut run = folder.command("run --out results --methods 1nn,pca,tca,jda");
        run.arg(in_repository("experiments/classic.toml")).arg("--data").arg(data());
        Run::new("run", run.output().unwrap()).ok();
        folder.run("report results --report page.html").ok();
        assert!(folder.text("page.html").contains("published"));
        assert_sound(&folder);
    }
}
