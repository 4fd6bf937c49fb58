//! `run` and `report`.

use std::process::Stdio;
use std::time::Duration;

use crate::sheet::{Sheet, noise};
use crate::support::Folder;

const PAIR: &str = "[data.toy]\ndomains = { s = 'source.csv', t = 'target.csv' }\n";

/// The lines of a CSV file or table without their times, which come last.
fn timeless(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.starts_with("seconds"));
    lines.map(|line| line.rsplit_once(',').map_or(line, |(rest, _)| rest)).collect()
}

#[test]
fn a_killed_run_resumes_without_losing_or_redoing_a_fit() {
    let folder = Folder::with(&Sheet::of(&noise(200, 12, 1)), &Sheet::of(&noise(200, 12, 2)));
    let seeds: Vec<usize> = (0..30).collect();
    let grid = "grid.dim = [2, 4]\nselect = ['fixed', 'circular', 'oracle']";
    folder.write(
        "long.toml",
        format!("baseline = '1nn'\nseeds = {seeds:?}\n{PAIR}[[method]]\nname = 'fimr'\n{grid}"),
    );
    let log = || std::fs::read_to_string(folder.path("killed/cells.jsonl")).unwrap_or_default();

    let mut child = folder.command("run long.toml --out killed").stdout(Stdio::null()).spawn().unwrap();
    while log().lines().count() < 6 {
        assert_eq!(child.try_wait().unwrap(), None, "the run ended before it could be killed");
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    let kept = log();
    folder.run("report killed").refused(&["unfinished", "of 122 fits"]);

    let (resumed, straight) =
        (folder.run("run long.toml --out killed").ok(), folder.run("run long.toml").ok());
    assert!(log().starts_with(&kept[..kept.rfind('\n').unwrap()]) && log().lines().count() == 122);
    assert_eq!(timeless(&resumed.stdout), timeless(&straight.stdout));
    assert_eq!(
        timeless(&folder.text("killed/results.csv")),
        timeless(&folder.text("results/long/results.csv"))
    );
}

#[test]
fn merged_shards_give_the_whole_table_and_a_missing_one_is_named() {
    let folder = Folder::new();
    folder
        .write("trial.toml", format!("{PAIR}[[method]]\nname = 'jda'\npreprocess = 'l2'\ngrid.dim = [1, 2]"));
    let whole = folder.run("run trial.toml --out whole").ok();
    for shard in 1..=3 {
        assert_eq!(
            folder.run(&format!("run trial.toml --shard {shard}/3 --out part{shard}")).ok().stdout,
            ""
        );
    }
    let merged = folder.run("report part3 part1 part2 --results merged.csv").ok();
    assert_eq!(timeless(&merged.stdout), timeless(&whole.stdout));
    let rows = folder.text("merged.csv");
    assert!(
        rows.starts_with("task,method,seed,settings,selection,accuracy,fit_seconds\ns-t,unadapted,0,"),
        "{rows}"
    );
    assert_eq!(timeless(&rows), timeless(&folder.text("whole/results.csv")));

    folder.run("report part1 part3").refused(&["shard 2/3 is missing"]);
    assert!(folder.run("report part1 part3 --partial").ok().stdout.contains("missing"));
}

#[test]
fn a_failing_fit_is_recorded_and_the_rest_go_on() {
    // With two rows of each class, none can be held out.
    let folder = Folder::with(&Sheet::of(&noise(6, 4, 1)), &Sheet::of(&noise(30, 4, 2)));
    let failing = "[[method]]\nname = 'pca'\ngrid.dim = [1, 2]\nselect = 'importance-weighted'";
    folder.write("trial.toml", format!("{PAIR}{failing}\n[[method]]\nname = 'tca'"));
    let run = folder.run("run trial.toml --out out");
    assert!(run.status == Some(1) && run.stderr.contains("failed: pca on s-t: importance"), "{}", run.stderr);
    assert!(run.stdout.contains("failed"));
    let rows = folder.text("out/results.csv");
    let measured: Vec<bool> = rows.lines().skip(1).map(|line| !line.ends_with(",,")).collect();
    assert_eq!(measured, [true, false, true, true, true, true]);
    assert!(folder.run("run trial.toml --out out").stderr.contains("2 are left"));
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let folder = Folder::new();
    folder.write("trial.toml", PAIR);
    folder.write("label.toml", format!("{PAIR}label = 'lable'"));
    for (arguments, cause) in [
        ("run absent.toml", "absent.toml"),
        ("run label.toml", "did you mean 'label'"),
        ("run trial.toml --methods jdaa", "did you mean 'jda'"),
        ("run trial.toml --tasks s-x", "unknown task 's-x'"),
        ("run trial.toml --against jda", "choose from unadapted"),
        ("run trial.toml --shard 0/3", "from 1 to N"),
        ("run trial.toml --format word", "unknown format"),
        ("report .", "no run.json"),
    ] {
        folder.run(arguments).refused(&[cause]);
    }
    assert!(!folder.path("results").exists());
}
