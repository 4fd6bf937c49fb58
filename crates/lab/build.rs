//! Fingerprints the source that a result depends on, so that a changed method never reuses an old result.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Crates that only present results.
const FRONTS: [&str; 3] = ["cli", "python", "report"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for member in sorted(Path::new(".."))? {
        let source = member.join("src");
        if source.is_dir() && !FRONTS.iter().any(|front| member.ends_with(front)) {
            println!("cargo::rerun-if-changed={}", source.display());
            add(&source, &mut hasher)?;
        }
    }
    println!("cargo::rustc-env=TRANSOM_SOURCE={:08x}", hasher.finish() >> 32);
    Ok(())
}

fn add(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    for path in sorted(folder)? {
        if path.is_dir() {
            add(&path, hasher)?;
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
            fs::read_to_string(path)?.lines().for_each(|line| hasher.write(line.as_bytes()));
        }
    }
    Ok(())
}

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
