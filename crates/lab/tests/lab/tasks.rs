//! Pairs, pooled sources, row filters and domains left out. Each must equal the same rows written out as plain files.

use transom_lab::{Plan, Results, Shard};

use crate::support::{Bench, class, domain, in_repository, predictions};

const POOLED: &str = "tasks = [{ source = ['a', 'b'], target = 'c' }]\n[[method]]\nname = 'jda'";

/// The predictions for one source file and one target file.
fn plainly(bench: &Bench, source: &str, target: &str) -> Vec<String> {
    let domains = format!("domains = {{ s = '{source}', t = '{target}' }}");
    predictions(&bench.run(&format!("[data.plain]\n{domains}\ntasks = ['s-t']\n[[method]]\nname = 'jda'")).0)
}

#[test]
fn tasks_are_named_in_the_order_of_the_file() {
    let bench = Bench::new();
    let names = |more: &str| {
        let text = format!("[data.toy]\ndomains = {{ c = 'c.csv', a-1 = 'a.csv', b = 'b.csv' }}\n{more}");
        let results = Results::planned(&bench.plan(&text).unwrap(), Shard::ALL);
        results.design().tasks.iter().map(|task| task.name.as_str()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(""), "c-a-1 c-b a-1-c a-1-b b-c b-a-1");
    assert_eq!(names("pairs = ['b', 'c']\ntasks = ['a-1-b']"), "b-c c-b a-1-b");
    assert_eq!(names("tasks = [{ source = ['b', 'c'], target = 'a-1' }]"), "b+c-a-1");
}

#[test]
fn pooled_sources_are_matched_by_column_name_and_label_text() {
    let bench = Bench::new();
    // Its labels first appear in another order than those of a.csv.
    let second: Vec<String> =
        domain(1, class).lines().enumerate().filter(|(i, _)| *i != 1).map(|(_, line)| line.into()).collect();
    let reversed = |line: &String| line.split(',').rev().collect::<Vec<_>>().join(",") + "\n";
    bench.write("b.csv", &second.iter().map(reversed).collect::<String>());
    bench.write("both.csv", &(bench.text("a.csv") + &second[1..].join("\n")));
    let text = format!("[data.toy]\ndomains = {{ a = 'a.csv', b = 'b.csv', c = 'c.csv' }}\n{POOLED}");
    assert_eq!(predictions(&bench.run(&text).0), plainly(&bench, "both.csv", "c.csv"));

    bench.write("b.csv", &domain(1, class).replace("f3", "other"));
    bench.refuses(&text, &["line 3", "cannot pool", "lacks the column 'f3'"]);
}

#[test]
fn pooled_svmlight_files_may_end_at_different_columns() {
    let bench = Bench::new();
    let file = |last: usize| -> String {
        (0..20)
            .map(|row| format!("{} 1:{} 2:{} {last}:{}\n", row % 2, row % 2 + 1, row % 7 + last, row % 3 + 1))
            .collect()
    };
    [("a.txt", 3), ("b.txt", 5), ("c.txt", 4)]
        .into_iter()
        .for_each(|(name, last)| bench.write(name, &file(last)));
    bench.write("both.txt", &(file(3) + &file(5)));
    let text = format!("[data.toy]\ndomains = {{ a = 'a.txt', b = 'b.txt', c = 'c.txt' }}\n{POOLED}");
    assert_eq!(predictions(&bench.run(&text).0), plainly(&bench, "both.txt", "c.txt"));
}

#[test]
fn a_filter_picks_rows_and_its_column_is_no_feature() {
    let bench = Bench::new();
    let numbered = |name: &str, first: usize| -> String {
        bench
            .text(name)
            .lines()
            .skip(1)
            .enumerate()
            .map(|(row, line)| format!("{},{line}\n", first + row / 30))
            .collect()
    };
    let header = "subject,f0,f1,f2,f3,f4,f5,label\n";
    bench.write(
        "all.csv",
        &[header, &numbered("a.csv", 1), &numbered("c.csv", 3), &numbered("b.csv", 5)].concat(),
    );
    let text = "[data.toy]\ndomains.a = { file = 'all.csv', rows.subject = [1, 2] }\n\
                domains.b = { file = 'all.csv', rows.subject = [5, 6.0] }\ntasks = ['a-b']\n[[method]]\nname = 'jda'";
    assert_eq!(predictions(&bench.run(text).0), plainly(&bench, "a.csv", "b.csv"));
}

#[test]
fn a_filter_may_name_an_array() {
    let (bench, file) = (Bench::new(), in_repository("tests/files/f32.npz"));
    std::fs::copy(file, bench.path("arrays.npz")).unwrap();
    let text = "baseline = '1nn'\n[data.toy]\ndomains.some = { file = 'arrays.npz', rows.y = [1, 2] }\ndomains.all = 'arrays.npz'";
    let accuracies: Vec<_> = bench.run(text).0.rows().iter().map(|row| row.accuracy.unwrap()).collect();
    assert_eq!(accuracies, [2.0 / 3.0, 1.0]);
}

const SITES: &str = "[data.sites]\nleave_one_out = 'all.csv'\ndomain = 'site'\n";

/// With all.csv, in which the rows of a.csv, b.csv and c.csv are those of three sites.
fn sites() -> Bench {
    let bench = Bench::new();
    let rows = |site: &str| {
        String::from_iter(
            bench.text(&format!("{site}.csv")).lines().skip(1).map(|line| format!("{site},{line}\n")),
        )
    };
    bench.write("all.csv", &format!("site,f0,f1,f2,f3,f4,f5,label\n{}", ["a", "b", "c"].map(rows).concat()));
    bench
}

#[test]
fn leaving_one_domain_out_equals_the_others_as_separate_sources() {
    let (bench, method) = (sites(), "[[method]]\nname = 'auto'");
    let (results, _) = bench.run(&format!("save_predictions = true\n{SITES}{method}"));
    let names = Vec::from_iter(results.design().tasks.iter().map(|task| task.name.as_str()));
    assert_eq!(names, ["sites-a", "sites-b", "sites-c"]);
    let saved = bench.text(&format!("out/{}", results.rows()[2].predictions.as_ref().unwrap()));
    assert!(
        saved.lines().nth(1).unwrap().starts_with("61,"),
        "rows keep their numbers in the table: {saved}"
    );

    let apart = "[data.toy]\ndomains = { a = 'a.csv', b = 'b.csv', c = 'c.csv' }\n\
                 tasks = [{ source = ['a', 'c'], target = 'b' }]\n";
    assert_eq!(predictions(&results)[2..4], predictions(&bench.run(&format!("{apart}{method}")).0));
}

#[test]
fn domains_to_leave_out_are_chosen_by_their_tasks_names() {
    let bench = sites();
    let names = |text: &str, wanted: &[&str]| {
        let wanted = Vec::from_iter(wanted.iter().map(|&name| name.to_owned()));
        let plan = Plan::new(bench.experiment(text)?.with_tasks(&wanted)?, &bench.path("data"))?;
        let tasks = Results::planned(&plan, Shard::ALL).design().tasks.clone();
        transom::Result::Ok(Vec::from_iter(tasks.into_iter().map(|task| task.name)).join(" "))
    };
    assert_eq!(names(SITES, &["sites-c", "sites-a"]).unwrap(), "sites-a sites-c");
    let two = format!("tasks = ['sites-a', 'sites-b']\n{SITES}");
    assert_eq!(
        [&["sites"], &["sites-b"]].map(|wanted| names(&two, wanted).unwrap()),
        ["sites-a sites-b", "sites-b"]
    );
    for (text, wanted) in [(SITES, "sites-d"), (&two, "sites-c")] {
        assert!(
            names(text, &[wanted]).unwrap_err().to_string().contains(&format!("unknown task '{wanted}'"))
        );
    }
    bench.refuses(&SITES.replace("'site'", "'sites'"), &["line 2", "did you mean 'site'"]);
    bench.refuses(&SITES.replace("domain = 'site'", ""), &["line 2", "needs 'domain'"]);
    bench.refuses(
        &SITES.replace("'all.csv'", "{ file = 'all.csv', rows.site = 'a' }"),
        &["line 2", "'site' has 1"],
    );
    bench.refuses(&format!("{SITES}domains.a = 'a.csv'"), &["line 2", "takes the place of"]);
}
