//! The model file. docs/model-file.md describes it.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use transom_core::{Accepts, Error, Result, Stored, require};

use super::parts::{Model, Record};

const MAGIC: &[u8; 8] = b"\x89TRANSOM";
/// Raised by any change that an earlier release would misread.
const VERSION: u32 = 2;

impl Model {
    /// The model file's contents.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (record, fitted) = (self.record.to_bytes()?, self.fitted().to_bytes()?);
        let lengths = [record.len(), fitted.len()].map(|length| (length as u64).to_le_bytes());
        let mut bytes =
            [MAGIC, &VERSION.to_le_bytes()[..], lengths.as_flattened(), &record, &fitted, &[0; 4]].concat();
        let end = bytes.len() - 4;
        let checksum = crc32fast::hash(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// Reads a model file's contents, and checks its parts against each other.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, record, fitted) = sections(bytes)?;
        let mut record: Record = rmp_serde::from_slice(record)
            .map_err(|error| Error::input(format!("the model is damaged: {error}")))?;
        if version == 1 {
            Arc::make_mut(&mut record.schema).upgrade_version_1();
        }
        let method = crate::methods::method(&record.method)
            .map_err(|error| error.at("this build cannot use the model"))?;
        let fitted = (method.load)(fitted)?;
        record.schema.check()?;
        require(method.accepts(Accepts::task(record.schema.task())), "the task")?;
        fitted.check(record.preprocessor.check(record.schema.features())?, record.schema.classes().len())?;
        let (classes, shares) = (record.schema.classes().len(), &record.source_shares);
        let sound = [0, classes].contains(&shares.len()) && shares.iter().all(|share| *share >= 0.0);
        require(sound, "the list of class shares")?;
        record.rule.check(classes)?;
        record.portrait.check(record.schema.features())?;
        Ok(Self::new(method, record, fitted))
    }

    /// Writes the model file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        transom_io::write_atomic(path.as_ref(), &self.to_bytes()?)
    }

    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let read = || {
            let (mut file, mut bytes) = (std::fs::File::open(&path)?, Vec::new());
            // A large file of another kind is refused by its first bytes.
            file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().map_err(|error: std::io::Error| Error::input(error.to_string()));
        bytes.and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| error.at(path.as_ref().display()))
    }
}

/// The version and the two sections of a whole and unchanged file.
fn sections(bytes: &[u8]) -> Result<(u32, &[u8], &[u8])> {
    let cut_off = || Error::input("the model is cut off");
    let rest = match bytes.strip_prefix(MAGIC) {
        Some(rest) => rest,
        None if MAGIC.starts_with(bytes) => return Err(cut_off()),
        None => return Err(Error::input("this is not a transom model; `transom adapt --save` writes one")),
    };
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        return Err(Error::input(format!(
            "the model has format version {version}, and this release reads up to {VERSION}; use a newer transom"
        )));
    }
    let (record_length, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
    let (fitted_length, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
    let length = |bytes: &[u8; 8]| usize::try_from(u64::from_le_bytes(*bytes)).unwrap_or(usize::MAX);
    let (record, rest) = rest.split_at_checked(length(record_length)).ok_or_else(cut_off)?;
    let (fitted, checksum) = rest.split_at_checked(length(fitted_length)).ok_or_else(cut_off)?;
    if checksum.len() < 4 {
        return Err(cut_off());
    }
    if checksum != crc32fast::hash(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() {
        return Err(Error::input("the model is damaged: its checksum does not match"));
    }
    Ok((version, record, fitted))
}
