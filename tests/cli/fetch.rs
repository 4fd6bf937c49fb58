//! `data`, with a manifest that points at a server of the test's own on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::Folder;

/// Of the three bytes `abc`.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const FETCH: &str = "data fetch toy --manifest manifest.toml --data store";
const WHOLE: &str = "200 OK\r\nContent-Length: 3\r\n\r\nabc";

/// A folder whose manifest names one file on a server that gives each of `answers` once, and then closes.
fn served(answers: &'static [&str]) -> Folder {
    let (folder, server) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("address = 'http://{}/pinned'", server.local_addr().unwrap());
    let files = format!("files = [{{ name = 'a@1.txt', bytes = 3, sha256 = '{SHA256}' }}]");
    folder.write(
        "manifest.toml",
        format!("[[set]]\nname = 'toy'\nsummary = ''\ncredit = 'Its authors'\n{address}\n{files}"),
    );
    std::thread::spawn(move || {
        for answer in answers {
            let (mut stream, _) = server.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            assert_eq!(request[0], "GET /pinned/a@1.txt HTTP/1.1");
            write!(stream, "HTTP/1.1 {answer}").unwrap();
        }
    });
    folder
}

#[test]
fn a_file_is_fetched_once_and_never_replaced() {
    let folder = served(&[WHOLE]);
    let list = || folder.run("data list --manifest manifest.toml --data store").ok().stdout;
    assert!(list().contains("toy (missing)"));
    let fetched = folder.run(FETCH).ok().stdout;
    assert!(fetched.contains("1 of 1 files") && fetched.contains("Its authors"), "{fetched}");
    assert_eq!(folder.text("store/toy/a@1.txt"), "abc");
    assert!(list().contains("toy (ready)") && folder.run(FETCH).ok().stdout.contains("0 of 1 files"));

    folder.write("store/toy/a@1.txt", "mine");
    folder.run(FETCH).refused(&["a@1.txt is not the published file"]);
    assert!(list().contains("changed") && folder.text("store/toy/a@1.txt") == "mine");
}

#[test]
fn a_bad_download_leaves_nothing_and_can_be_repeated() {
    let folder = served(&[
        "200 OK\r\nContent-Length: 3\r\n\r\nabd",
        "200 OK\r\nContent-Length: 6\r\n\r\nabcabc",
        "200 OK\r\nContent-Length: 3\r\n\r\na",
        "404 Not Found\r\nContent-Length: 0\r\n\r\n",
        WHOLE,
    ]);
    for cause in ["SHA-256", "SHA-256", "cannot fetch", "404"] {
        let run = folder.run(FETCH);
        assert!(run.status == Some(1) && run.stderr.contains(cause), "{cause} in {}", run.stderr);
        assert_eq!(std::fs::read_dir(folder.path("store/toy")).unwrap().count(), 0);
    }
    folder.run(FETCH).ok();
}

#[test]
fn a_name_that_cannot_be_fetched_is_refused() {
    let folder = served(&[]);
    folder.run(&FETCH.replace("toy", "toys")).refused(&["did you mean 'toy'"]);
    let manifest = folder.text("manifest.toml");
    folder.write("manifest.toml", manifest.replace("a@1.txt", "../a.txt"));
    folder.run(FETCH).refused(&["not a plain file name"]);
    folder.write("manifest.toml", manifest + "\nmanual = 'Write to them.'");
    folder.run(FETCH).refused(&["cannot be fetched. Write to them."]);
}

#[test]
fn the_list_gives_each_sets_credit_and_how_to_get_it() {
    let list = Folder::new().run("data list --data store").ok().stdout;
    assert!(list.contains("transom data fetch coil20") && list.contains("Nene, Nayar and Murase"), "{list}");
    assert!(list.contains("office31 (missing)") && list.contains("Cannot be fetched"), "{list}");
}
