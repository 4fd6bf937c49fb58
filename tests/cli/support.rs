//! Running the program.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;
use transom::{Accepts, Method};

use crate::sheet::Sheet;

/// A path from the repository's root.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn shallow_methods() -> impl Iterator<Item = &'static Method> {
    transom::methods().filter(|method| !transom::is_deep(method.name))
}

/// The shallow methods that take classes, and need no labelled target rows.
pub fn plain_methods() -> impl Iterator<Item = &'static Method> {
    shallow_methods().filter(|method| method.suits(&[Accepts::Classes]))
}

/// Runs `check` on the name of each of the [`plain_methods`], and fails with the names of all that it panics on.
pub fn each_method(check: impl Fn(&str)) {
    each_of(plain_methods(), check);
}

/// As [`each_method`], for those that suit values, or classes with this.
pub fn each_accepting(need: Accepts, check: impl Fn(&str)) {
    let task = if need == Accepts::Values { need } else { Accepts::Classes };
    each_of(shallow_methods().filter(|method| method.suits(&[task, need])), check);
}

/// As [`each_method`], for those that have a setting of that name.
pub fn each_method_with(setting: &str, check: impl Fn(&str)) {
    each_of(plain_methods().filter(|method| has_setting(method, setting)), check);
}

pub fn has_setting(method: &Method, name: &str) -> bool {
    method.settings.iter().any(|setting| setting.name == name)
}

pub fn each_of(methods: impl Iterator<Item = &'static Method>, check: impl Fn(&str)) {
    let names: Vec<&str> = methods.map(|method| method.name).collect();
    assert!(!names.is_empty(), "the test applies to no method");
    let fails = |name: &&str| catch_unwind(AssertUnwindSafe(|| check(name))).is_err();
    let failed: Vec<&str> = names.into_iter().filter(fails).collect();
    assert!(failed.is_empty(), "failed for {failed:?}");
}

/// A temporary working folder.
pub struct Folder(TempDir);

impl Folder {
    /// It starts with a copy of tests/files.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for file in fs::read_dir(in_repository("tests/files")).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
        }
        folder
    }

    /// With these as source.csv and target.csv.
    pub fn with(source: &Sheet, target: &Sheet) -> Self {
        let folder = Self::new();
        folder.write("source.csv", source.csv());
        folder.write("target.csv", target.csv());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The number of files in it, hidden ones included.
    pub fn count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// The program with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_transom"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("TRANSOM_MEMORY_GIB");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::new(arguments, self.command(arguments).output().unwrap())
    }

    /// `adapt` on source.csv and target.csv, without the assessment, which takes longer than most fits.
    pub fn adapt(&self, method: &str, options: &str) -> Run {
        self.assess(method, &format!("--no-assessment {options}"))
    }

    /// As [`Self::adapt`], with the assessment.
    pub fn assess(&self, method: &str, options: &str) -> Run {
        self.run(&format!("adapt --source source.csv --target target.csv --method {method} {options}"))
    }

    /// A fit to source.csv and target.csv that must succeed.
    pub fn fit(&self, method: &str, options: &str) -> Fit {
        self.fit_files("source.csv", "target.csv", &format!("--method {method} {options}"))
    }

    pub fn fit_files(&self, source: &str, target: &str, options: &str) -> Fit {
        let options = format!("--no-assessment --json --out out.csv {options}");
        let run = self.run(&format!("adapt --source {source} --target {target} {options}"));
        let fit = Fit { summary: serde_json::from_str(&run.ok().stdout).unwrap(), csv: self.text("out.csv") };
        let rows = predictions(&fit.csv);
        assert_eq!(rows.len() as u64, fit.summary["target_rows"]);
        assert!(rows.iter().all(|(_, confidence)| (0.0..=1.0).contains(confidence)), "{}", fit.csv);
        fit
    }
}

pub struct Run {
    arguments: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn new(arguments: &str, output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { arguments: arguments.to_owned(), status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "transom {}\n{}", self.arguments, self.stderr);
        self
    }

    /// It must be refused as bad input, with no result, and with each of `causes` in the message.
    #[track_caller]
    pub fn refused(self, causes: &[&str]) {
        let Self { arguments, status, stdout, stderr } = self;
        assert_eq!((status, stdout.as_str()), (Some(2), ""), "transom {arguments}\n{stderr}");
        assert!(
            causes.iter().all(|cause| stderr.contains(cause)),
            "transom {arguments}\n{causes:?} in {stderr}"
        );
    }
}

/// What a successful `adapt` gave.
pub struct Fit {
    pub summary: Value,
    /// The predictions file.
    pub csv: String,
}

impl Fit {
    pub fn accuracy(&self) -> f64 {
        self.summary["accuracy"].as_f64().unwrap()
    }

    pub fn labels(&self) -> Vec<String> {
        predictions(&self.csv).into_iter().map(|(label, _)| label).collect()
    }

    /// One notice must hold all of `parts`.
    #[track_caller]
    pub fn noted(&self, parts: &[&str]) -> &Self {
        let mut notices = self.summary["warnings"].as_array().unwrap().iter().filter_map(Value::as_str);
        let found = notices.any(|notice| parts.iter().all(|part| notice.contains(part)));
        assert!(found, "{}: {parts:?} in {}", self.summary["method"], self.summary["warnings"]);
        self
    }
}

/// The label and confidence on each line of a predictions file.
pub fn predictions(csv: &str) -> Vec<(String, f64)> {
    let lines = csv.strip_prefix("prediction,confidence\n").expect("the header").lines();
    lines
        .map(|line| line.rsplit_once(',').unwrap())
        .map(|(label, score)| (label.into(), score.parse().unwrap()))
        .collect()
}
