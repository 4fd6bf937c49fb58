//! The manual's shell examples work as written. docs/testing.md says how a block is marked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Folder, Run, in_repository};

fn pages() -> Vec<PathBuf> {
    let files = ["docs", "docs/methods"].into_iter().flat_map(|folder| files_in(&in_repository(folder)));
    let pages = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([in_repository("README.md")]).collect()
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The bodies of a page's fenced blocks of one kind.
fn blocks(page: &Path, kind: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|block| block.0 == kind).map(|block| block.1.to_owned()).collect()
}

/// The arguments of a page's `transom` commands in blocks of one kind.
fn commands(page: &Path, kind: &str) -> Vec<String> {
    let arguments = |line: &str| {
        let rest =
            ["transom ", "cargo run --release -- "].iter().find_map(|start| line.strip_prefix(start))?;
        Some(rest.split(" #").next()?.to_owned())
    };
    blocks(page, kind).iter().flat_map(|block| block.lines().filter_map(arguments)).collect()
}

fn shell(folder: &Folder, arguments: &str) -> Run {
    let script = ["-c", &format!("\"$0\" {arguments}"), env!("CARGO_BIN_EXE_transom")];
    Run::new(arguments, Command::new("sh").args(script).current_dir(folder.path("")).output().unwrap()).ok()
}

/// What the examples need of a clone, and the files that they make up.
fn clone() -> Folder {
    let folder = Folder::new();
    for name in ["data", "examples"] {
        fs::create_dir(folder.path(name)).unwrap();
        for file in files_in(&in_repository(name)).filter(|path| path.is_file()) {
            fs::copy(&file, folder.path(name).join(file.file_name().unwrap())).unwrap();
        }
    }
    for (demo, names) in [("uci", "labelled lab"), ("mnist", "shifted field new")] {
        let rows = folder.bytes(&format!("data/{demo}-digits.csv"));
        names.split(' ').for_each(|name| folder.write(&format!("{name}.csv"), &rows));
    }
    folder
}

/// Runs each page's commands of one kind in a folder of its own, with `suffix` after them.
fn run_all(kind: &str, suffix: &str, folder: impl Fn() -> Folder) {
    let pages: Vec<_> = pages().iter().map(|page| commands(page, kind)).collect();
    assert!(pages.iter().flatten().count() >= 2, "no block is marked {kind}");
    for commands in pages {
        let folder = folder();
        commands.iter().for_each(|arguments| drop(shell(&folder, &format!("{arguments}{suffix}"))));
    }
}

#[test]
fn the_examples_run() {
    run_all("sh", "", clone);
}

#[test]
fn the_long_examples_have_known_options() {
    run_all("sh long", " --help", Folder::new);
}

#[test]
fn the_whole_experiment_runs() {
    let folder = clone();
    folder.write("sensors.toml", &blocks(&in_repository("docs/experiments.md"), "toml")[0]);
    assert!(folder.run("run sensors.toml").ok().stdout.contains("lab-field"));
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    let (readme, folder) = (in_repository("README.md"), clone());
    let (commands, shown) = (commands(&readme, "sh"), blocks(&readme, "text"));
    assert_eq!((commands.len(), shown.len()), (2, 2));
    for (arguments, shown) in commands.iter().zip(shown) {
        let printed = shell(&folder, arguments).stdout;
        assert!(printed.contains(&shown), "{printed}");
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches(['#', ' ']).split("](").next().unwrap().to_lowercase();
        title.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has =
                |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            let found = fs::read_to_string(path).is_ok_and(|text| heading.is_empty() || has(text));
            assert!(found, "{} links to {link}", page.display());
        }
    }
}

#[cfg(unix)]
mod real_data {
    use super::*;

    #[test]
    #[ignore = "needs the benchmark data in TRANSOM_DATA"]
    fn the_examples_run() {
        let data = PathBuf::from(std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA is not set"));
        run_all("sh data", "", || {
            let folder = Folder::new();
            for set in files_in(&data) {
                std::os::unix::fs::symlink(&set, folder.path("").join(set.file_name().unwrap())).unwrap();
            }
            folder
        });
    }
}
