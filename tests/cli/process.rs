//! Pipes and Ctrl-C.
#![cfg(unix)]

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::sheet::pair;
use crate::support::{Folder, Run};

/// A folder with a model `m`, and more rows for it than a pipe holds.
fn long_input() -> (Folder, String) {
    let folder = Folder::new();
    folder.fit("1nn", "--save m");
    (folder, pair().1.rows((0..200_000).map(|row| row % 45)).csv())
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (folder, rows) = long_input();
    folder.write("long.csv", rows);
    let adapt = "adapt --source source.csv --target long.csv --method 1nn --out -";
    for arguments in ["predict m long.csv", "transform m long.csv --out -", adapt] {
        let mut child =
            folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let run = Run::new(arguments, child.wait_with_output().unwrap()).ok();
        assert!(!run.stderr.contains("error"), "{}", run.stderr);
    }
}

#[test]
fn ctrl_c_ends_a_waiting_command_and_leaves_no_file() {
    let (folder, rows) = long_input();
    let files = folder.count();
    let mut child =
        folder.command("predict m /dev/stdin --out new.csv").stdin(Stdio::piped()).spawn().unwrap();
    // Once this is written, the program is reading. The pipe stays open, so it then waits for more.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&rows.as_bytes()[..1 << 18]).unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!((child.wait().unwrap().code(), folder.count()), (Some(130), files));
}
