//! Sharing, choosing, resuming and sharding.

use transom::{Context, Options};
use transom_io::{Hint, read_table};
use transom_lab::{Group, Record, Results, Row, Selection, Shard, Store};

use crate::support::{Bench, PAIR, class, complete, domain, predictions};

const SEARCH: &str = "[[method]]\nname = 'fimr'\nseeds = [0, 1]\ngrid = { rules = [1, 3], dim = [1, 2, 4] }\n\
                      select = ['fixed', 'circular', 'importance-weighted', 'oracle']\n";

fn timeless(results: &Results) -> Vec<Row> {
    results.rows().into_iter().map(|row| Row { fit_seconds: None, ..row }).collect()
}

fn scores(results: &Results) -> Vec<f64> {
    let validations =
        results.records().flat_map(|(_, record)| record.measures().unwrap().validations.values());
    validations.map(|validation| validation.score).collect()
}

#[test]
fn a_cell_equals_a_single_adapt() {
    let bench = Bench::new();
    let (results, _) = bench.run(&format!("{PAIR}{SEARCH}"));
    let read = |name| read_table(bench.path(name).to_str().unwrap(), &Hint::default()).unwrap();
    let options = Options::new(transom::method("fimr").unwrap(), &[("rules", "3"), ("dim", "4")]).unwrap();
    let alone =
        transom::adapt(read("b.csv"), read("a.csv"), &options, &Context::new(1)).unwrap().scores.unwrap();
    let row =
        results.rows().into_iter().find(|row| (&*row.task, row.point, row.seed) == ("b-a", 5, 1)).unwrap();
    assert_eq!((row.accuracy, row.macro_f1), (Some(alone.accuracy), Some(alone.macro_f1)));
}

#[test]
fn sharing_work_changes_no_prediction_and_no_score_of_any_method() {
    let mut methods = SEARCH.replace("name = 'fimr'", "name = 'fimr'\nlabel = 'search'");
    let suiting = transom::methods().filter(|method| method.suits(&[transom::Accepts::Classes]));
    for method in suiting.filter(|method| !transom::is_deep(method.name)) {
        methods += &format!("[[method]]\nname = '{}'\nseeds = [0, 1]\n", method.name);
        if method.settings.iter().any(|setting| setting.name == "dim") {
            methods += "grid.dim = [1, 3]\nselect = ['circular', 'importance-weighted']\n";
        }
    }
    let run = |share: bool| Bench::new().run(&format!("share = {share}\n{PAIR}tasks = ['a-b']\n{methods}")).0;
    let (shared, apart) = (run(true), run(false));
    assert_eq!((predictions(&shared), scores(&shared)), (predictions(&apart), scores(&apart)));
}

#[test]
fn fits_that_run_side_by_side_give_what_they_give_alone() {
    let grid = "grid = { rules = [1, 2], dim = [1, 2, 3], alpha = [0.1, 1, 10, 100] }";
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Bench::new().run(&format!("seeds = [0, 1]\n{PAIR}[[method]]\nname = 'fimr'\n{grid}")).0
        })
    };
    let (alone, overlapping) = (run(1), run(3));
    assert_eq!((predictions(&alone).len(), predictions(&alone)), (100, predictions(&overlapping)));
}

#[test]
fn shuffling_the_targets_labels_changes_no_prediction_and_no_label_free_choice() {
    let (bench, text) = (Bench::new(), format!("{PAIR}tasks = ['a-b']\n{SEARCH}"));
    let (honest, _) = bench.run(&text);
    bench.write("b.csv", &domain(1, |row| class((row * 37 + 11) % 61 % 60)));
    let (shuffled, refitted) = bench.run(&text);
    assert_eq!(refitted, honest.design().cells.len());
    assert_eq!((predictions(&honest), scores(&honest)), (predictions(&shuffled), scores(&shuffled)));

    let choices = |results: &Results| -> Vec<_> {
        results
            .rows()
            .into_iter()
            .filter(|row| row.selection.is_label_free_score())
            .map(|row| row.settings)
            .collect()
    };
    assert_eq!((choices(&honest).len(), choices(&honest)), (4, choices(&shuffled)));
    assert!(honest.rows()[0].accuracy > shuffled.rows()[0].accuracy);
}

#[test]
fn each_selection_takes_the_point_that_its_score_puts_first() {
    let (results, _) = Bench::new().run(&format!("{PAIR}tasks = ['a-b']\n{SEARCH}"));
    let merit = |point: usize, row: &Row| -> f64 {
        let cells = results.records().filter(|(cell, _)| cell.label == "fimr" && cell.point == point);
        let merit = |seed: u64, record: &Record| match (row.selection, record.measures().unwrap()) {
            (Selection::Oracle, measures) => measures.figures.unwrap().main(),
            (score, measures) if seed == row.seed => measures.validations[&score].score,
            _ => 0.0,
        };
        cells.map(|(cell, record)| merit(cell.seed, record)).sum()
    };
    let chosen: Vec<Row> =
        results.rows().into_iter().filter(|row| row.selection != Selection::Fixed).collect();
    assert_eq!(chosen.len(), 6);
    for row in &chosen {
        assert!((0..6).all(|point| merit(point, row) <= merit(row.point, row)), "{row:?}");
        assert!((0..6).any(|point| merit(point, row) < merit(row.point, row)), "{row:?}");
    }
}

#[test]
fn only_what_has_changed_is_fitted_again() {
    let bench = Bench::new();
    let fits = |more: &str| bench.run(&format!("{PAIR}tasks = ['a-b']\n[[method]]\nname = 'jda'\n{more}")).1;
    assert_eq!(
        [fits("grid.dim = [1, 2]"), fits("grid.dim = [1, 2]"), fits("grid.dim = [3, 2, 1]")],
        [3, 0, 1]
    );
    assert_eq!(fits("set.dim = 2\nlabel = 'renamed'"), 0);
    for change in ["set.lambda = 7", "preprocess = 'l2'", "seeds = [9]"] {
        assert_eq!(fits(&format!("set.dim = 2\n{change}")), 1, "{change}");
    }
    bench.write("a.csv", &domain(5, class));
    assert_eq!(fits("set.dim = 2"), 2);
    for change in ["ignore = ['f0']", "domains.a.rows.label = ['x', 'y']"] {
        let text =
            format!("[data.toy]\ntasks = ['a-b']\ndomains.a.file = 'a.csv'\ndomains.b = 'b.csv'\n{change}");
        assert_eq!(bench.run(&text).1, 1, "{change}");
    }
}

#[test]
fn a_line_cut_off_anywhere_costs_one_fit() {
    let (bench, text) = (Bench::new(), format!("{PAIR}[[method]]\nname = 'jda'"));
    let expected = timeless(&bench.run(&text).0);
    for lost in [1, 2, 100] {
        let log = bench.text("out/cells.jsonl");
        bench.write("out/cells.jsonl", &log[..log.len() - lost]);
        let (results, fits) = bench.run(&text);
        assert_eq!((timeless(&results), fits, bench.run(&text).1), (expected.clone(), 1, 0));
    }
}

#[test]
fn groups_travel_as_plain_data_to_another_plan() {
    let (bench, text) = (Bench::new(), format!("{PAIR}{SEARCH}"));
    let (parent, worker) = (bench.plan(&text).unwrap(), Bench::new());
    let mut store = Store::open(&bench.path("gathered"), &parent, Shard::ALL).unwrap();
    for group in store.pending(&parent).iter().rev() {
        let sent: Group = serde_json::from_str(&serde_json::to_string(group).unwrap()).unwrap();
        let receive =
            |record| store.append(serde_json::from_value(serde_json::to_value(record).unwrap()).unwrap());
        worker.plan(&text).unwrap().run(&sent, &Context::default(), receive).unwrap();
    }
    assert_eq!(timeless(&store.finish().unwrap()), timeless(&bench.run(&text).0));

    let foreign = Group { task: "a-b".to_owned(), cells: vec![999] };
    assert!(parent.run(&foreign, &Context::default(), |_| Ok(())).is_err());
}

#[test]
fn shards_in_one_folder_do_each_fit_once() {
    let (bench, text) = (Bench::new(), format!("{PAIR}{SEARCH}preprocess = 'l2'"));
    let plan = bench.plan(&text).unwrap();
    let shard = |name: &str| complete(&plan, &bench.path("parts"), name.parse().unwrap()).unwrap();
    let (first, third) = (shard("1/3"), shard("3/3"));
    assert_eq!(third.0.missing().unwrap(), "shard 2/3 is missing");
    let (second, whole) = (shard("2/3"), bench.run(&text));
    assert_eq!((timeless(&second.0), first.1 + second.1 + third.1), (timeless(&whole.0), whole.1));
    assert_eq!(bench.text("parts/results.csv").lines().count(), 1 + whole.0.rows().len());
}

#[test]
fn runs_merge_only_if_they_agree() {
    let bench = Bench::new();
    let into = |name: &str, method: &str| {
        complete(&bench.plan(&format!("{PAIR}[[method]]\n{method}")).unwrap(), &bench.path(name), Shard::ALL)
            .unwrap();
        bench.path(name)
    };
    let (jda, pca) = (into("jda", "name = 'jda'"), into("pca", "name = 'pca'"));
    assert_eq!(Results::read(&[jda.clone(), pca]).unwrap().rows().len(), 6);
    let clash = |other| Results::read(&[jda.clone(), other]).unwrap_err().to_string();
    assert!(
        clash(into("narrow", "name = 'jda'\nset.dim = 1")).contains("jda on a-b has other data or settings")
    );
    bench.write("a.csv", &domain(5, class));
    assert!(clash(into("edited", "name = 'pca'")).contains("a.csv has other contents"));
}

#[test]
fn a_folder_that_is_in_use_or_not_ours_is_left_alone() {
    let bench = Bench::new();
    let plan = bench.plan(PAIR).unwrap();
    let open = |name| Store::open(&bench.path(name), &plan, Shard::ALL);
    let _running = open("out").unwrap();
    assert!(open("out").unwrap_err().to_string().contains("another run"));
    bench.write("results.csv", "mine");
    assert!(open(".").unwrap_err().to_string().contains("no run wrote"));
    assert_eq!(bench.text("results.csv"), "mine");
}
