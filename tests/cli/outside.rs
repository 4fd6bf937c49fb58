//! A user's own method, from `export` to `report`.

use crate::support::Folder;

#[test]
fn a_method_that_reads_the_export_scores_as_it_does_inside() {
    let folder = Folder::new();
    folder.write("trial.toml", "data.toy.domains = { s = 'source.csv', t = 'target.csv' }");
    folder.run("export trial.toml --out inputs --tasks s-t").ok();
    let files = "--source inputs/s-t/source.csv --source-labels inputs/s-t/source_labels.csv --target inputs/s-t/target.csv";
    folder.run(&format!("adapt {files} --method jda --out s-t.csv")).ok();

    let run = "run trial.toml --tasks s-t --methods jda --out out --save-predictions --assess --outside";
    folder.run(&format!("{run} mine={{task}}.csv")).ok();
    let rows = folder.text("out/results.csv");
    let cells = |method: &str| {
        rows.lines().find(|line| line.starts_with(method)).unwrap().rsplit(',').collect::<Vec<_>>()
    };
    let (inside, outside) = (cells("s-t,jda"), cells("s-t,mine"));
    // From the end: the file, the assessment, the time and the accuracy.
    assert_eq!((&inside[1..6], inside[7], ""), (&outside[1..6], outside[7], outside[6]));
    assert!(folder.text(&format!("out/{}", outside[0])).starts_with("row,prediction,actual\n1,"));

    folder.run("report out --report page.html --svg plots").ok();
    assert!(
        folder.text("plots/ranks.svg").contains(">mine<") && folder.text("page.html").contains("s-t: mine")
    );
    folder.run(&format!("{run} mine")).refused(&["NAME=PATH"]);
    folder.run(&format!("{run} unadapted=s-t.csv")).refused(&["cannot name another method"]);
    folder.run("export trial.toml --out .").refused(&["no export wrote"]);
}
