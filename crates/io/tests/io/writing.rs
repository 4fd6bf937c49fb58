//! Files written whole, and text that stays text.

use std::fs;
use std::io::Write;

use transom_io::{AtomicFile, csv_line, write_atomic, write_matrix};

use crate::*;

#[test]
fn a_file_changes_only_on_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write_atomic(&path, "old").unwrap();
    for (commits, expected) in [(false, "old"), (true, "new")] {
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        if commits {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
    assert_refused(write_atomic(folder.path().join("absent/out.csv"), ""), "absent/out.csv: cannot write");
}

#[cfg(unix)]
#[test]
fn permissions_links_and_pipes_are_kept() {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [plain, atomic, link] = ["plain", "atomic", "link"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    write_atomic(&atomic, "").unwrap();
    assert_eq!(mode(&atomic), mode(&plain));

    fs::set_permissions(&atomic, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&atomic, &link).unwrap();
    write_atomic(&link, "through").unwrap();
    assert_eq!((fs::read_to_string(&atomic).unwrap().as_str(), mode(&atomic)), ("through", 0o640));

    let (mut reader, writer) = std::io::pipe().unwrap();
    write_atomic(format!("/dev/fd/{}", writer.as_raw_fd()), "piped").unwrap();
    let mut received = [0; 5];
    reader.read_exact(&mut received).unwrap();
    assert_eq!(&received, b"piped");
}

#[test]
fn formulas_get_an_apostrophe_and_numbers_do_not() {
    for text in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-inf"] {
        assert_eq!(csv_line([text]), format!("'{text}\n"));
    }
    for text in ["-1", "+1", "-0.5e3", "<script>", "a=b", ""] {
        assert_eq!(csv_line([text]), format!("{text}\n"));
    }
}

#[test]
fn cells_are_quoted_where_needed() {
    assert_eq!(csv_line(["+", "-", "-a"]), "+,-,'-a\n");
    assert_eq!(csv_line(["-1", "a, \"b\"", "=1+1"]), "-1,\"a, \"\"b\"\"\",'=1+1\n");
}

#[test]
fn a_written_matrix_reads_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let (matrix, labels) = (features() / 3e-200, Labels::from_text(WORDS.map(Some)));
    let round_trip = |name: &str, labels| {
        let path = folder.path().join(name);
        write_matrix(&path, matrix.view(), None, labels)?;
        read_table(path.to_str().unwrap(), &Hint::source())
    };
    for name in ["out.csv", "out.npy", "out.npz"] {
        assert_eq!(dense(&round_trip(name, None).unwrap()), matrix, "{name}");
    }
    assert_eq!(round_trip("out.npz", Some(&labels)).unwrap().labels.as_ref(), Some(&labels));
    assert_eq!(names(&round_trip("out.csv", Some(&labels)).unwrap()), ["x1", "x2", "x3", "label"]);
    assert_refused(round_trip("out.npy", Some(&labels)), "no place for labels");
    assert_refused(round_trip("out.xlsx", None), ".csv, .npy or .npz");
}
