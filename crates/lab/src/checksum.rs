//! SHA-256 as hexadecimal text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

pub(crate) fn of_text(text: &str) -> String {
    hexadecimal(&Sha256::digest(text))
}

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    of_stream(File::open(path)?, |_| Ok(()))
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
