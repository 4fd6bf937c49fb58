//! A folder with three small domains, and running an experiment in it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use transom::{Context, Result};
use transom_lab::{Experiment, Plan, Results, Shard, Store};
use transom_linalg::random;

/// Two lines that give the tasks a-b and b-a.
pub const PAIR: &str = "[data.toy]\ndomains = { a = 'a.csv', b = 'b.csv' }\n";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// 60 rows of three overlapping classes, as CSV. `label` is given each row's index.
pub fn domain(seed: u64, label: impl Fn(usize) -> String) -> String {
    let noise = random::normal((60, 6), &mut random::rng(seed, 0));
    let line = |row: usize| {
        let cell = |j: usize| noise[(row, j)] + if j % 3 == row % 3 { 1.5 } else { 0.3 * seed as f64 };
        format!(
            "{},{}\n",
            (0..6).map(|j| format!("{:.4}", cell(j))).collect::<Vec<_>>().join(","),
            label(row)
        )
    };
    "f0,f1,f2,f3,f4,f5,label\n".to_owned() + &(0..60).map(line).collect::<String>()
}

pub fn class(row: usize) -> String {
    ["x", "y", "z"][row % 3].to_owned()
}

/// Runs what is left of a shard, and returns the results and how many fits that took.
pub fn complete(plan: &Plan, out: &Path, shard: Shard) -> Result<(Results, usize)> {
    plan.check(shard)?;
    let (mut store, mut fits) = (Store::open(out, plan, shard)?, 0);
    for group in store.pending(plan) {
        fits += group.cells.len();
        plan.run(&group, &Context::default(), |record| store.append(record))?;
    }
    Ok((store.finish()?, fits))
}

/// The checksum of each fit's predictions.
pub fn predictions(results: &Results) -> Vec<String> {
    results.records().map(|(_, record)| record.measures().unwrap().predictions.clone()).collect()
}

pub struct Bench(TempDir);

impl Bench {
    /// With a.csv, b.csv and c.csv.
    pub fn new() -> Self {
        let bench = Self(TempDir::new().unwrap());
        (0..)
            .zip(["a.csv", "b.csv", "c.csv"])
            .for_each(|(seed, name)| bench.write(name, &domain(seed, class)));
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn experiment(&self, text: &str) -> Result<Experiment> {
        self.write("trial.toml", text);
        Experiment::read(&self.path("trial.toml"))
    }

    pub fn plan(&self, text: &str) -> Result<Plan> {
        Plan::new(self.experiment(text)?, &self.path("data"))
    }

    /// Runs an experiment into the folder `out`.
    pub fn run(&self, text: &str) -> (Results, usize) {
        complete(&self.plan(text).unwrap(), &self.path("out"), Shard::ALL).unwrap()
    }

    /// The experiment must be refused before any work, with each of `causes` in the message.
    #[track_caller]
    pub fn refuses(&self, text: &str, causes: &[&str]) {
        let error = self.plan(text).and_then(|plan| plan.check(Shard::ALL)).expect_err(text);
        assert!(matches!(error, transom::Error::Input(_)), "{error}");
        assert!(causes.iter().all(|cause| error.to_string().contains(cause)), "{causes:?} in {error}");
    }
}
