//! Accuracy on the benchmarks, through the project's own experiment files.

use std::path::{Path, PathBuf};

use transom_lab::{Experiment, Plan, Series, Shard, Summary};

use crate::support::{complete, in_repository};

fn file(name: &str) -> PathBuf {
    in_repository(&format!("experiments/{name}.toml"))
}

fn summary(file: &Path, methods: &[&str], tasks: &[&str]) -> Summary {
    let data = std::env::var_os("TRANSOM_DATA").expect("TRANSOM_DATA must name the benchmark data");
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
    let experiment = Experiment::read(file).unwrap();
    let experiment = experiment.with_methods(&owned(methods)).unwrap().with_tasks(&owned(tasks)).unwrap();
    let (plan, out) = (Plan::new(experiment, data.as_ref()).unwrap(), tempfile::tempdir().unwrap());
    Summary::new(&complete(&plan, out.path(), Shard::ALL).unwrap().0, None).unwrap()
}

/// A method's series, and the indices of all tasks.
fn series<'a>(summary: &'a Summary, label: &str) -> (&'a Series, Vec<usize>) {
    (summary.series.iter().find(|series| series.label == label).unwrap(), (0..summary.tasks.len()).collect())
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn jda_and_nearest_neighbour_give_every_published_accuracy() {
    let summary = summary(&file("classic"), &["jda"], &[]);
    assert_eq!(summary.tasks.len(), 16);
    for (label, samples) in [("1nn", 0.0), ("jda", 1.0)] {
        let (series, tasks) = series(&summary, label);
        for (task, name) in tasks.into_iter().zip(summary.tasks.iter().map(|task| &task.name)) {
            let target_rows = match name.split_once('-').unwrap().1 {
                "A" => 958.0,
                "C" => 1123.0,
                "D" => 157.0,
                "W" => 295.0,
                "USPS" => 1800.0,
                "MNIST" => 2000.0,
                _ => 720.0,
            };
            let right = |accuracy: f64| (accuracy * target_rows).round();
            let (own, published) =
                (series.score(&[task]).unwrap().main, summary.published(series, &[task]).unwrap());
            assert!(
                (right(own) - right(published)).abs() <= samples,
                "{label} on {name}: {own}, not {published}"
            );
        }
    }
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn fimr_averages_57_over_five_seeds_with_its_defaults() {
    let summary = summary(&file("classic"), &["fimr"], &[]);
    let (series, tasks) = series(&summary, "fimr");
    let score = series.score(&tasks).unwrap();
    assert!(score.main >= 0.57 && score.deviation.is_some(), "{score:?}");
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn default_settings_come_within_a_point_of_the_published_office_caltech_means() {
    let methods = ["pca", "gfk", "tca", "tsl", "tjm", "meda", "cmms"];
    let summary = summary(&file("methods"), &methods, &["office-caltech"]);
    let shortfall = |label: &str| {
        let (series, tasks) = series(&summary, label);
        let floor = if label == "cmms" { 0.54 } else { summary.published(series, &tasks).unwrap() - 0.01 };
        let accuracy = series.score(&tasks).unwrap().main;
        (accuracy < floor).then(|| format!("{label}: {accuracy:.4} is below {floor:.4}"))
    };
    assert_eq!(methods.into_iter().filter_map(shortfall).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn auto_passes_the_tuned_papers_from_raw_features() {
    let (folder, text) = (tempfile::tempdir().unwrap(), std::fs::read_to_string(file("classic")).unwrap());
    let one_seed = folder.path().join("classic.toml");
    std::fs::write(&one_seed, text.replace("seeds = [0, 1, 2, 3, 4]", "seeds = [0]")).unwrap();
    let summary = summary(&one_seed, &["auto"], &[]);
    let (series, tasks) = series(&summary, "auto");
    let (all, office_caltech) = (series.score(&tasks).unwrap(), series.score(&tasks[..12]).unwrap());
    assert!(all.main >= 0.632 && office_caltech.main >= 0.555, "{all:?} {office_caltech:?}");
}
