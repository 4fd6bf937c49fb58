//! SHA-256 as hexadecimal text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub(crate) fn of_text(text: &str) -> String {
    hexadecimal(&Sha256::digest(text))
}

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    of_stream(File::open(path)?, |_| Ok(()))
}

/// The checksum of the file at `path`. For a folder or a pattern, that of its `files`' names and checksums.
pub(crate) fn of_input(path: &Path, files: &[PathBuf]) -> io::Result<String> {
    if path.is_file() {
        return of_file(path);
    }
    let root = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let line = |file: &PathBuf| {
        Ok(format!("{} {}\n", of_file(file)?, file.strip_prefix(root).unwrap_or(file).display()))
    };
    Ok(of_text(&files.iter().map(line).collect::<io::Result<String>>()?))
}

/// Hashes `reader` to its end, and hands each piece to `also`.
pub(crate) fn of_stream(
    mut reader: impl Read,
    mut also: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(hexadecimal(&hasher.finalize())),
            Ok(count) => {
                hasher.update(&buffer[..count]);
                also(&buffer[..count])?;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
