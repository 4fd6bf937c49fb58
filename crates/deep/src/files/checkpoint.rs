//! Saves a fit's state between epochs, so that the same command can take it up again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use transom_core::{Context, Domains, Error, Result, Stored};

/// Saving takes at most about one part in this many of the time.
const PATIENCE: u32 = 20;
const CHECKSUM_BYTES: usize = 4;

pub struct Checkpoint {
    path: PathBuf,
    next: Instant,
}

impl Checkpoint {
    /// The checkpoint in `folder` of this very fit. Other data, settings, seeds or releases have other files.
    pub fn new(folder: &Path, method: &str, domains: &Domains, settings: &str, seed: u64) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), settings, seed, domains.labels(), domains.rows().dim()).hash(&mut hasher);
        domains.rows().iter().for_each(|value| hasher.write_u64(value.to_bits()));
        fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("cannot make the folder for checkpoints: {error}")).at(folder.display())
        })?;
        Ok(Self {
            path: folder.join(format!("{method}-{:016x}.checkpoint", hasher.finish())),
            next: Instant::now(),
        })
    }

    /// The saved state, if there is one. A damaged one only costs time, so it is passed over with a notice.
    pub fn load<T: DeserializeOwned>(&self, context: &Context) -> Option<T> {
        let bytes = fs::read(&self.path).ok()?;
        let whole = bytes.split_last_chunk::<CHECKSUM_BYTES>().filter(|(body, sum)| checksum(body) == **sum);
        let state = whole.and_then(|(body, _)| rmp_serde::from_slice(body).ok());
        if state.is_none() {
            context.notice(format!("{} is damaged, so training started afresh", self.path.display()));
        }
        state
    }

    /// Saves `state`, unless the last save was too recent to be worth another.
    pub fn offer(&mut self, state: &impl Serialize) -> Result<()> {
        let start = Instant::now();
        if start >= self.next {
            let mut bytes = state.to_bytes()?;
            bytes.extend(checksum(&bytes));
            transom_io::write_atomic(&self.path, bytes)?;
            self.next = start + PATIENCE * start.elapsed();
        }
        Ok(())
    }

    /// Removes the file of a fit that has ended. One left behind would do no harm.
    pub fn discard(self) {
        fs::remove_file(self.path).ok();
    }
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    crc32fast::hash(bytes).to_le_bytes()
}
