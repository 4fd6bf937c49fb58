//! Reading experiment files.

use transom_lab::{Experiment, Plan, Results, Shard, Summary};

use crate::support::{Bench, PAIR, in_repository};

#[test]
fn a_mistake_in_a_method_is_reported_with_its_line() {
    let bench = Bench::new();
    let thousand = format!("{:?}", (1..=1000).collect::<Vec<_>>());
    for (line, cause) in [
        ("set = { lamda = 1 }", "did you mean 'lambda'"),
        ("set.dim = 0", "must be a whole number"),
        ("set.dim = [1, 2]", "belongs in 'grid'"),
        ("grid.kernel = ['primal', 'rfb']", "not 'rfb'"),
        ("grid.dim = []", "one or more"),
        ("grid.dim = [2, 2]", "different values"),
        (&format!("grid = {{ dim = {thousand}, lambda = {thousand} }}"), "at most 10000 points"),
        ("select = 'best'", "unknown selection"),
        ("select = 'oracle'", "needs a 'grid'"),
        ("preprocess = 'zscor'", "did you mean 'zscore'"),
        ("on.toys.preprocess = 'l2'", "did you mean 'toy'"),
        ("on.toy = { set = { dim = -1 } }", "must be a whole number"),
        ("seeds = []", "one or more"),
        ("seeds = 5", "expected a sequence"),
        ("published = 'JDA'", "no [published.JDA]"),
        ("label = 'unadapted'", "listed twice"),
        ("gird = {}", "unknown field 'gird'"),
        ("set = {dim = }", ""),
    ] {
        bench.refuses(&format!("{PAIR}[[method]]\nname = 'jda'\n{line}\n"), &["trial.toml, line 5", cause]);
    }
    bench.refuses(&format!("{PAIR}[[method]]\nname = 'jdaa'"), &["line 4", "did you mean 'jda'"]);
    bench.refuses(
        &format!("{PAIR}[[method]]\nname = 'jda'\nset.dim = 1\ngrid.dim = [2]"),
        &["line 5", "both"],
    );
    bench.refuses(&format!("against = 'jda'\n{PAIR}"), &["line 1", "choose from unadapted"]);
}

#[test]
fn a_mistake_in_a_data_set_is_reported_with_its_line() {
    let bench = Bench::new();
    bench.write("cut.csv", "");
    for (line, cause) in [
        ("tasks = ['a-c']", "not a pair"),
        ("tasks = ['a-b', 'a-b']", "two tasks"),
        ("tasks = [{ source = ['a', 'b'], target = 'b' }]", "not among its sources"),
        ("tasks = [{ source = 'a' }]", "missing field 'target'"),
        ("pairs = ['a', 'q']", "unknown domain 'q'"),
        ("domains.c = 3", "a file's name"),
        ("domains.c = 'absent.csv'", "absent.csv is not in"),
        ("domains.c = 'coil20/COIL_1.mat:X_src,Y_src'", "transom data fetch coil20"),
        ("domains.c = 'cut.csv'", "cut.csv"),
        ("domains.c = { file = 'c.csv', rows = { lable = 'x' } }", "did you mean 'label'"),
        ("domains.c = { file = 'c.csv', rows = { label = ['x', 'w'] } }", "no row has label = w"),
    ] {
        bench.refuses(
            &format!("[data.toy]\ndomains.a = 'a.csv'\ndomains.b = 'b.csv'\n{line}"),
            &["line 4", cause],
        );
    }
    bench.refuses(&format!("baseline = '1n'\n{PAIR}"), &["line 1", "did you mean '1nn'"]);
    bench.refuses("[data.toy]\ndomains.a = 'a.csv'", &["line 1", "two domains"]);
    bench.refuses("\nbase = 'absent.toml'", &["line 2", "absent.toml"]);
    bench.refuses("base = 'trial.toml'", &["line 1", "a base of its own"]);
    bench.refuses("", &["no data set"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let bench = Bench::new();
    let design = |text: &str| Results::planned(&bench.plan(text).unwrap(), Shard::ALL).design().clone();
    assert_eq!(design(&format!("\u{feff}{}", PAIR.replace('\n', "\r\n"))), design(PAIR));
}

#[test]
fn the_narrowest_setting_wins() {
    let text = "[data.one]\ndomains = { a = 'a.csv', b = 'b.csv' }\ntasks = ['a-b']\npreprocess = 'l1'\n\
                [data.two]\ndomains = { a = 'a.csv', c = 'c.csv' }\ntasks = ['a-c']\npreprocess = ['l1', 'l2']\n\
                [[method]]\nname = 'pca'\nset.dim = 2\non.two = { set.dim = 3, preprocess = 'none' }\n\
                [[method]]\nname = 'pca'\nlabel = 'own'\nset.dim = 4\npreprocess = 'default'";
    let rows = Bench::new().run(text).0.rows();
    let expected = [
        ("a-b", "unadapted", "", "=l1"),
        ("a-b", "pca", "dim=2", "=l1"),
        ("a-b", "own", "dim=4", "=zscore"),
        ("a-c", "unadapted", "", "=l1,l2"),
        ("a-c", "pca", "dim=3", "=none"),
        ("a-c", "own", "dim=4", "=zscore"),
    ];
    assert_eq!(rows.len(), expected.len());
    for (row, (task, method, setting, steps)) in rows.iter().zip(expected) {
        assert_eq!((row.task.as_str(), row.method.as_str()), (task, method));
        assert!(row.settings.contains(setting) && row.settings.ends_with(steps), "{row:?}");
    }
}

#[test]
fn choosing_methods_keeps_no_adaptation_and_adds_what_the_file_lacks() {
    let bench = Bench::new();
    let text =
        format!("against = 'tca'\nseeds = [3, 4]\n{PAIR}[[method]]\nname = 'tca'\n[[method]]\nname = 'jda'");
    let chosen = bench.experiment(&text).unwrap().with_methods(&["jda".into(), "fimr".into()]).unwrap();
    let plan = Plan::new(chosen.with_tasks(&["b-a".into()]).unwrap(), &bench.path("data")).unwrap();
    let results = Results::planned(&plan, Shard::ALL);
    let cells: Vec<_> =
        results.design().cells.iter().map(|cell| (&*cell.task, &*cell.label, cell.seed)).collect();
    assert_eq!(
        cells,
        [
            ("b-a", "unadapted", 3),
            ("b-a", "unadapted", 4),
            ("b-a", "jda", 3),
            ("b-a", "fimr", 3),
            ("b-a", "fimr", 4)
        ]
    );
    assert_eq!(results.design().against, None);
}

#[test]
fn no_adaptation_is_unadapted_unless_the_file_or_its_base_names_another() {
    let bench = Bench::new();
    let entries = |text: &str| {
        let results = Results::planned(&bench.plan(text).unwrap(), Shard::ALL);
        let summary = Summary::new(&results, None).unwrap();
        format!("{} of {}", summary.series[summary.against.unwrap()].label, summary.series.len())
    };
    let listed = "[[method]]\nname = 'pca'\n[[method]]\nname = '1nn'";
    assert_eq!(entries(&format!("{PAIR}{listed}")), "unadapted of 3");
    assert_eq!(entries(&format!("baseline = '1nn'\n{PAIR}{listed}")), "1nn of 2");
    bench.write("papers.toml", &format!("baseline = '1nn'\n{PAIR}"));
    assert_eq!(entries("base = 'papers.toml'"), "1nn of 1");
}

#[test]
fn the_projects_own_experiments_are_sound() {
    for name in ["classic", "methods", "mmd", "sensitivity", "search"] {
        let experiment = Experiment::read(&in_repository(&format!("experiments/{name}.toml"))).unwrap();
        let missing = Plan::new(experiment, &Bench::new().path("data")).unwrap_err().to_string();
        assert!(missing.contains("transom data fetch office-caltech"), "{missing}");
    }
}
