//! `--report` and `--svg`.

use std::fs;

use crate::sheet::{Sheet, blobs, noise, pair};
use crate::support::{Folder, each_method, in_repository};

/// Markup that would run, load a file or close an element if it were not kept as text.
pub const MARKUP: &str = "</title></svg><script>alert(1)</script><img src=x>'&%23#";

/// The small pair, with [`MARKUP`] in the name of every feature and class.
pub fn marked_up() -> Folder {
    let mark = |sheet: Sheet| {
        let mut sheet = sheet.edit("label", |_, label| format!("{label}{MARKUP}"));
        sheet.0[0]
            .iter_mut()
            .filter(|name| *name != "label")
            .for_each(|name| *name = format!("<b>{name}{MARKUP}"));
        sheet
    };
    let (source, target) = pair();
    Folder::with(&mark(source), &mark(target))
}

/// Runs an experiment with a grid on source.csv and target.csv, and writes page.html.
pub fn report_experiment(folder: &Folder, title: &str) {
    let file = format!(
        r#"title = "{title}"
        data.pair.domains = {{ S = "source.csv", T = "target.csv" }}
        method = [
            {{ name = "1nn" }},
            {{ name = "jda", label = "{title}", grid = {{ lambda = [0.01, 0.1, 10], kernel = ["primal", "rbf"] }} }},
        ]"#
    );
    folder.write("grid.toml", file);
    folder.run("run grid.toml --data . --out results").ok();
    folder.run("report results --report page.html --svg plots").ok();
}

pub fn demo_pair() -> Folder {
    let read = |name| Sheet::parse(&fs::read_to_string(in_repository(name)).unwrap());
    Folder::with(&read("data/uci-digits.csv"), &read("data/mnist-digits.csv"))
}

/// Rows of `count` classes with long names.
pub fn many_classes(count: usize) -> Folder {
    let centers = noise(count, 9, 0) * 3.0;
    let sheet = |seed| {
        let mut rows = noise(8 * count, 9, seed);
        rows.indexed_iter_mut().for_each(|((row, column), value)| *value += centers[[row % count, column]]);
        Sheet::of(&rows).edit("label", |row, _| format!("desktop_computer_of_model_{}", row % count))
    };
    Folder::with(&sheet(1), &sheet(2))
}

/// A long name that differs from the others only in its middle.
fn long(part: impl std::fmt::Display) -> String {
    format!("reading_of_the_main_coolant_loop_at_station_{part}_averaged_over_the_whole_of_the_night_shift")
}

/// The small pair, with a [`long`] name for every feature and class.
pub fn long_names() -> Folder {
    let lengthen = |sheet: Sheet| {
        let mut sheet = sheet.edit("label", |_, label| long(label));
        sheet.0[0].iter_mut().filter(|name| *name != "label").for_each(|name| *name = long(&name));
        sheet
    };
    let (source, target) = pair();
    Folder::with(&lengthen(source), &lengthen(target))
}

/// A folder with the page.html of six tasks and four methods that have long names.
pub fn report_long_experiment() -> Folder {
    let (folder, mut file) = (Folder::new(), String::new());
    for index in 0..3 {
        folder.write(
            &format!("{index}.csv"),
            Sheet::of(&(blobs(60, 4, index) + 2.0 * noise(60, 4, index))).csv(),
        );
        file += &format!("data.plant.domains.{} = '{index}.csv'\n", long(index));
    }
    for method in ["pca", "sa", "coral"] {
        file += &format!("[[method]]\nname = '{method}'\nlabel = '{}'\n", long(method));
    }
    folder.write("long.toml", file);
    folder.run("run long.toml --out results").ok();
    folder.run("report results --report page.html --svg plots").ok();
    folder
}

/// The names of the files in `plots`, each of which must be in page.html too.
fn plots(folder: &Folder) -> Vec<String> {
    let page = folder.text("page.html");
    let files = fs::read_dir(folder.path("plots"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = files.collect();
    assert!(names.iter().all(|name| page.contains(&folder.text(&format!("plots/{name}")))));
    assert_eq!(page.matches("Save as SVG").count(), names.len());
    assert!(!page.contains("NaN"));
    names
}

#[track_caller]
fn assert_plots(folder: &Folder, expected: &[&str]) {
    let names = plots(folder);
    assert!(
        expected.iter().all(|start| names.iter().any(|name| name.starts_with(start))),
        "{expected:?} in {names:?}"
    );
    fs::remove_dir_all(folder.path("plots")).unwrap();
}

const BOTH: &str = "--report page.html --svg plots";

#[test]
fn every_method_has_a_page_in_which_names_stay_text() {
    each_method(|method| {
        let folder = marked_up();
        folder.fit(method, BOTH);
        let page = folder.text("page.html");
        assert!(
            page.contains("&lt;script&gt;")
                && !["<script", "<img", "<b>"].iter().any(|tag| page.contains(tag))
        );
        assert_plots(&folder, &["before-by-domain-pca", "after-by-class-t-sne", "confusion-matrix"]);
    });
}

#[test]
fn pages_show_what_their_method_found() {
    let folder = demo_pair();
    folder.fit("fimr", &format!("--save m {BOTH}"));
    assert_plots(&folder, &["shift-per-round", "changed-labels-per-round", "coverage-per-domain"]);
    folder.run(&format!("rules m {BOTH}")).ok();
    assert_plots(&folder, &["coverage-per-domain", "centres-and-consequents", "membership-in-r"]);

    let (source, target) = pair();
    let folder = Folder::with(&source, &target.without("label"));
    folder.fit("sot", BOTH);
    assert_plots(
        &folder,
        &["bic-in-each-source", "bic-in-the-target", "centres-of", "the-transport-plan", "class-shares"],
    );
}

#[test]
fn a_square_number_of_features_is_not_taken_for_pixels() {
    let folder = Folder::with(&Sheet::of(&blobs(90, 64, 1)), &Sheet::of(&blobs(90, 64, 2)));
    folder.fit("fimr", BOTH);
    assert!(!plots(&folder).contains(&"centres-and-consequents.svg".to_owned()));
}

#[test]
fn an_experiment_has_its_table_ranks_times_and_curves() {
    let folder = Folder::new();
    report_experiment(&folder, "<script>");
    let page = folder.text("page.html");
    assert!(
        page.contains("<h1>&lt;script&gt;</h1>") && page.contains("mean rank") && !page.contains("<script")
    );
    assert_plots(
        &folder,
        &[
            "ranks",
            "accuracy-against-time",
            "sensitivity-of-script-to-lambda",
            "sensitivity-of-script-to-kernel",
        ],
    );
}

#[test]
fn a_page_for_200_000_rows_is_sampled_and_small() {
    let folder = Folder::with(&Sheet::of(&blobs(100_000, 3, 1)), &Sheet::of(&blobs(100_000, 3, 2)));
    folder.fit("fimr", "--set rounds=2 --report page.html");
    let page = folder.text("page.html");
    assert!(
        page.contains("sample of 600 of the 100000 source rows") && page.contains("sample of 5000 source")
    );
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
}

#[test]
fn a_page_for_many_classes_and_rules_is_small() {
    let folder = many_classes(300);
    for (method, options) in [("fimr", "--set rules=60 --set rounds=1"), ("sot", "")] {
        folder.fit(method, &format!("{options} --report page.html"));
        let page = folder.text("page.html");
        assert!(
            page.contains("35 largest of the 300 classes") && page.len() < 5_000_000,
            "{} bytes",
            page.len()
        );
    }
}

#[test]
fn tiny_and_flat_data_have_pages() {
    let (source, target) = pair();
    let one_column = Sheet::of(&blobs(30, 1, 1));
    for (source, target) in [
        (&source, &target.rows([0])),
        (&one_column, &one_column),
        (&one_column.rows(0..3), &one_column.rows(0..2)),
    ] {
        for method in ["1nn", "fimr", "sot"] {
            let folder = Folder::with(source, target);
            folder.fit(method, BOTH);
            assert_plots(&folder, &["after-by-class-pca"]);
        }
    }
}

#[test]
fn threads_change_no_plot() {
    let folder = Folder::with(&Sheet::of(&blobs(300, 9, 1)), &Sheet::of(&blobs(300, 9, 2)));
    let on = |threads| {
        folder.fit("jda", &format!("--svg plots --threads {threads}"));
        folder.text("plots/after-by-class-t-sne.svg")
    };
    assert!(on(1) == on(3));
}

#[test]
fn a_report_replaces_no_input() {
    let folder = Folder::new();
    folder.adapt("fimr", "--report source.csv").refused(&["source.csv", "an input"]);
    folder.adapt("fimr", "--svg source.csv/plots").refused(&["source.csv", "folder"]);
    folder.adapt("fimr", "--report same --save same").refused(&["another output"]);
    folder.fit("fimr", "--save m");
    folder.run("rules m --report m").refused(&["an input"]);
}

#[test]
fn every_row_counts_in_a_confusion_matrix_of_many_classes() {
    for classes in [51, 90] {
        let folder = many_classes(classes);
        let shuffled = |row: usize, label: &str| match row % 3 {
            0 => format!("desktop_computer_of_model_{}", (7 * row + 1) % classes),
            _ => label.to_owned(),
        };
        folder.write("target.csv", Sheet::parse(&folder.text("target.csv")).edit("label", shuffled).csv());
        let wrong = ((1.0 - folder.fit("1nn", BOTH).accuracy()) * 8.0 * classes as f64).round();
        let plot = folder.text("plots/confusion-matrix.svg");
        let cells = plot.split("font-size='10'").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap());
        assert_eq!(cells.map(|count| count.parse::<usize>().unwrap()).sum::<usize>(), 8 * classes);
        let page = folder.text("page.html");
        assert!(
            page.contains(&format!("the {wrong} off it are wrong")) && page.contains("Commonest mistakes")
        );
        assert_eq!(plot.contains("other, wrong"), classes == 90);
    }
}

#[test]
fn plots_of_columns_in_any_script_are_saved_under_their_names() {
    let rename = |mut sheet: Sheet| {
        sheet.0[0].iter_mut().zip(["温度", "Длина", "μήκος"]).for_each(|(own, name)| *own = name.into());
        sheet
    };
    let folder = Folder::with(&rename(Sheet::of(&blobs(90, 3, 1))), &rename(Sheet::of(&blobs(90, 3, 2))));
    folder.fit("fimr", BOTH);
    assert_plots(&folder, &["membership-in-温度.svg", "membership-in-длина.svg", "membership-in-μήκος.svg"]);
}

#[test]
fn a_page_names_its_files_and_explains_its_marks() {
    let folder = long_names();
    folder.fit("1nn", BOTH);
    let page = folder.text("page.html");
    assert!(page.contains("<dt>Source</dt><dd>source.csv</dd><dt>Target</dt><dd>target.csv</dd>"));
    assert!(page.contains("Names with … are shortened"));

    let folder = report_long_experiment();
    let page = folder.text("page.html");
    for part in
        ["<dd>0.csv, 1.csv, 2.csv</dd>", "<dd>results</dd>", "Bold marks", "Friedman", "A thick bar joins"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert_plots(&folder, &["critical-differences"]);
}

#[test]
fn a_path_that_cannot_be_written_gets_a_plain_message() {
    let folder = Folder::new();
    fs::create_dir(folder.path("pages")).unwrap();
    folder.write("trial.toml", "data.toy.domains = { s = 'source.csv', t = 'target.csv' }");
    for (run, cause) in [
        (folder.adapt("1nn", "--report absent/page.html"), "the folder absent does not exist"),
        (folder.adapt("1nn", "--report pages"), "it is a folder"),
        (folder.adapt("1nn", "--report source.csv/page.html"), "source.csv is a file, not a folder"),
        (folder.adapt("1nn", &format!("--report {}", "n".repeat(300))), "the name is too long"),
        (folder.run("run trial.toml --out source.csv/out"), "source.csv is a file, not a folder"),
    ] {
        assert!(!run.stderr.contains("os error"), "{}", run.stderr);
        run.refused(&[cause]);
    }
}
