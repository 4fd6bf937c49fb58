//! Tables, mostly of results in the stored formats, which every release must read. The figures of format 1 are made up.

use std::path::PathBuf;

use transom_eval::comparisons::{friedman, holm};
use transom_eval::stats::ranks;
use transom_lab::table::{Format, render};
use transom_lab::{Results, Summary};

use crate::support::{Bench, PAIR, in_repository};

fn stored() -> PathBuf {
    in_repository("crates/lab/tests/format-1")
}

fn table(format: Format, against: Option<&str>) -> String {
    render(&Summary::new(&Results::read(&[stored()]).unwrap(), against).unwrap(), format).unwrap()
}

#[test]
fn figures_are_means_ranks_and_tests_and_the_oracle_stands_apart() {
    let expected = "\
**Example**

|  | 1nn | 1nn (published) | fimr (circular) |
|---|--:|--:|--:|
| north | 50.00 | 51.00 | **65.00 ± 7.07** |
| south | **60.00** | 62.00 | **60.00 ± 0.00** |
| west | **70.00** |  | 65.00 ± 7.07 |
| mean one | 55.00 | 56.50 | **62.50 ± 3.54** |
| mean | 60.00 |  | **63.33 ± 0.00** |
| macro-F1 | 30.00 |  | 31.67 |
| mean rank | 1.50 |  | 1.50 |
| p |  |  | 1.000 |
| seconds | 1.000 |  | 3.000 |
";
    let markdown = table(Format::Markdown, None);
    assert_eq!(&markdown[..expected.len()], expected);
    let (fair, oracle) = markdown.split_once("**Example: oracle").unwrap();
    assert!(fair.contains("against 1nn") && !fair.contains("oracle"));
    assert!(oracle.contains("|  | 1nn | 1nn (published) | fimr (oracle) | fimr (published) |"), "{oracle}");
    assert!(
        oracle.contains("| mean | 60.00 |  | 75.00 ± 2.36 | 77.70 |") && !oracle.contains("rank"),
        "{oracle}"
    );
}

#[test]
fn every_format_has_the_same_figures() {
    assert!(table(Format::Terminal, Some("fimr")).contains("against fimr (circular)"));
    assert!(table(Format::Terminal, None).contains("mean one   55.00      56.50  62.50 ± 3.54"));
    assert!(table(Format::Latex, None).contains(r"mean one & 55.00 & 56.50 & \textbf{62.50 $\pm$ 3.54} \\"));
    assert!(table(Format::Csv, None).contains("\nmean one,1nn,,fixed,0.55,,0.275,1,0.565,,\n"));
    let results = Results::read(&[stored()]).unwrap();
    assert!(Summary::new(&results, Some("fimr (oracle)")).is_err());
}

#[test]
fn a_large_grid_runs_down_the_page() {
    let text = format!("{PAIR}[[method]]\nname = 'tca'\ngrid = {{ dim = [1, 2, 3], lambda = [0.1, 1, 10] }}");
    let table = render(&Summary::new(&Bench::new().run(&text).0, None).unwrap(), Format::Markdown).unwrap();
    assert!(
        table.contains("|  | a-b | b-a | mean |") && table.contains("\n| tca (dim=3 lambda=0.1) |"),
        "{table}"
    );
}

#[test]
fn names_stay_text() {
    let bench = Bench::new();
    let (results, _) = bench.run(&format!("{PAIR}[[method]]\nname = 'pca'\nlabel = '=<b>|a_1 & \\x,y'"));
    let text = |format| render(&Summary::new(&results, None).unwrap(), format).unwrap();
    assert!(text(Format::Markdown).contains(r"=&lt;b&gt;\|a\_1 &amp; \\x,y"));
    assert!(
        text(Format::Latex).contains(r"=\textless{}b\textgreater{}\textbar{}a\_1 \& \textbackslash{}x,y")
    );
    for csv in [text(Format::Csv), bench.text("out/results.csv")] {
        assert!(csv.contains(r#""'=<b>|a_1 & \x,y""#), "{csv}");
    }
}

#[test]
fn a_later_or_damaged_design_is_refused() {
    let (bench, design) = (Bench::new(), std::fs::read_to_string(stored().join("run.json")).unwrap());
    let later = design.replace("\"format\":1", "\"format\":3");
    for (text, cause) in [(&later[..], "upgrade transom"), (&design[..100], "run.json is damaged")] {
        bench.write("run.json", text);
        assert!(Results::read(&[bench.path(".")]).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn three_methods_get_friedmans_test_and_corrected_p_values() {
    let methods = "[[method]]\nname = 'pca'\nset.dim = 1\n[[method]]\nname = 'jda'";
    let text = format!("data.toy.domains = {{ a = 'a.csv', b = 'b.csv', c = 'c.csv' }}\n{methods}");
    let summary = Summary::new(&Bench::new().run(&text).0, None).unwrap();
    let merits = |task| Vec::from_iter(summary.series.iter().map(|own| -own.score(&[task]).unwrap().main));
    let by_task = Vec::from_iter((0..6).map(|task| ranks(&merits(task))));
    assert_eq!(summary.friedman.unwrap().p_value, friedman(&by_task).p_value);
    let tested = &summary.series[1..];
    let corrected = holm(&Vec::from_iter(tested.iter().map(|own| own.p_value.unwrap())));
    assert_eq!(Vec::from_iter(tested.iter().map(|own| own.holm_p_value.unwrap())), corrected);

    let table = render(&summary, Format::Terminal).unwrap();
    for part in
        ["\np (Holm) ", "Friedman's test of 3 methods on 6 tasks", "Too few tasks: on 6", "That takes 7."]
    {
        assert!(table.contains(part), "{part} in {table}");
    }
    assert!(render(&summary, Format::Csv).unwrap().contains(",p_value,p_holm,p_friedman\n"));
}

#[test]
fn too_few_tasks_are_noted() {
    assert!(table(Format::Terminal, None).contains("on 3, not even winning them all brings p below 0.05"));
    let (results, _) = Bench::new().run(&format!("{PAIR}tasks = ['a-b']\n[[method]]\nname = 'pca'"));
    let table = render(&Summary::new(&results, None).unwrap(), Format::Terminal).unwrap();
    assert!(table.contains("Too few tasks for any test") && !table.contains("Wilcoxon"), "{table}");
}

/// The folder is what `transom run` wrote. `tables.md` is what `transom report --format markdown` printed of it.
#[test]
fn a_run_in_format_2_reports_as_it_did() {
    let (folder, bench) = (in_repository("crates/lab/tests/format-2"), Bench::new());
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let results = Results::read(std::slice::from_ref(&folder)).unwrap();
    assert_eq!(render(&Summary::new(&results, None).unwrap(), Format::Markdown).unwrap(), text("tables.md"));
    results.write_rows(&bench.path("results.csv")).unwrap();
    assert_eq!(bench.text("results.csv"), text("results.csv"));
}
