//! The benchmark data: where it is kept, where it comes from, and fetching it.

use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use transom_core::{Context, Error, Result, did_you_mean};
use transom_io::AtomicFile;
use ureq::http::Uri;

use crate::checksum;
use crate::document::Document;

/// The time allowed to connect, and again for the server to answer.
const ANSWER: Duration = Duration::from_secs(30);
/// A download slower than this many bytes a second is given up.
const SLOWEST: u64 = 10_000;

/// The `given` folder, else `TRANSOM_DATA`, else `transom` in the user's cache folder.
pub fn data_folder(given: Option<&Path>) -> Result<PathBuf> {
    let variable = || std::env::var_os("TRANSOM_DATA").filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = || dirs::cache_dir().map(|cache| cache.join("transom"));
    let folder = given.map(Path::to_owned).or_else(variable).or_else(cache);
    folder.ok_or_else(|| Error::input("there is no cache folder; name one with --data or TRANSOM_DATA"))
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    #[serde(rename = "set")]
    pub sets: Vec<Set>,
}

/// A data set, kept in the folder of its name.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    pub name: String,
    pub summary: String,
    pub credit: String,
    /// The address of the folder that holds the files.
    #[serde(default)]
    pub address: String,
    #[serde(default)]
    pub files: Vec<Pinned>,
    /// How to get a set that cannot be pinned.
    pub manual: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pinned {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Every file has its checksum.
    Ready,
    /// The folder of a set with no checksums exists.
    Present,
    /// Some files are absent or differ.
    Incomplete,
    Missing,
}

impl Catalog {
    /// The manifest at `path`, or else the one that is built in.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let built_in =
            || Ok(Document::new("data/manifest.toml", include_str!("../../../data/manifest.toml")));
        let catalog: Self = path.map_or_else(built_in, Document::read)?.parse()?;
        let plain = |name: &&String| {
            matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)])
        };
        let names =
            catalog.sets.iter().flat_map(|set| set.files.iter().map(|file| &file.name).chain([&set.name]));
        if let Some(name) = names.into_iter().find(|name| !plain(name)) {
            return Err(Error::input(format!("'{name}' in the manifest is not a plain file name")));
        }
        Ok(catalog)
    }

    pub fn find(&self, name: &str) -> Result<&Set> {
        self.sets.iter().find(|set| set.name == name).ok_or_else(|| {
            let hint = did_you_mean(name, self.sets.iter().map(|set| set.name.as_str()));
            Error::input(format!("unknown data set '{name}'; {hint}"))
        })
    }
}

impl Set {
    pub fn bytes(&self) -> u64 {
        self.files.iter().fold(0, |total, file| total.saturating_add(file.bytes))
    }

    pub fn status(&self, data: &Path) -> Status {
        let folder = data.join(&self.name);
        match &self.files[..] {
            [] if folder.is_dir() => Status::Present,
            files if files.iter().all(|file| !folder.join(&file.name).exists()) => Status::Missing,
            files if files.iter().all(|file| file.is_at(&folder.join(&file.name))) => Status::Ready,
            _ => Status::Incomplete,
        }
    }

    /// Downloads the files that `data` lacks, and returns how many. Progress is in bytes.
    /// A file appears only once its checksum is right, and none is ever replaced.
    pub fn fetch(&self, data: &Path, context: &Context) -> Result<usize> {
        if let Some(manual) = &self.manual {
            return Err(Error::input(format!("'{}' cannot be fetched. {manual}", self.name)));
        }
        let folder = data.join(&self.name);
        let (present, wanted): (Vec<&Pinned>, Vec<&Pinned>) =
            self.files.iter().partition(|file| folder.join(&file.name).exists());
        if let Some(file) = present.iter().find(|file| !file.is_at(&folder.join(&file.name))) {
            let path = folder.join(&file.name);
            return Err(Error::input(format!(
                "{} is not the published file; move or delete it, and fetch again",
                path.display()
            )));
        }
        transom_io::make_folder(&folder)?;
        let mut done = present.iter().map(|file| file.bytes as usize).sum();
        for file in &wanted {
            let address = format!("{}/{}", self.address.trim_end_matches('/'), file.name);
            let advance = |bytes| {
                done += bytes;
                context.progress(&self.name, done, self.bytes() as usize)
            };
            file.download(&address, &folder.join(&file.name), advance)
                .map_err(|error| error.at(format!("cannot fetch {address}")))?;
        }
        Ok(wanted.len())
    }
}

impl Pinned {
    fn is_at(&self, path: &Path) -> bool {
        checksum::of_file(path).is_ok_and(|found| found.eq_ignore_ascii_case(&self.sha256))
    }

    fn download(
        &self,
        address: &str,
        path: &Path,
        mut advance: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let uri: Uri = address.parse().map_err(|error| Error::input(format!("{error}")))?;
        let mut config = ureq::Agent::config_builder()
            .timeout_connect(Some(ANSWER))
            .timeout_recv_response(Some(ANSWER))
            .timeout_recv_body(Some(ANSWER + Duration::from_secs(self.bytes / SLOWEST)));
        if matches!(uri.host(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            config = config.proxy(None);
        }
        let response =
            config.build().new_agent().get(uri).call().map_err(|error| Error::failed(error.to_string()))?;
        // One byte past the pinned size is enough to spoil the checksum.
        let body = response.into_body().into_reader().take(self.bytes.saturating_add(1));
        let mut file = AtomicFile::create(path)?;
        let found = checksum::of_stream(body, |piece| {
            advance(piece.len()).map_err(io::Error::other)?;
            file.write_all(piece)
        });
        let found = found
            .map_err(|error| error.downcast().unwrap_or_else(|error| Error::failed(error.to_string())))?;
        if !found.eq_ignore_ascii_case(&self.sha256) {
            return Err(Error::failed(format!(
                "its SHA-256 is {found}, not {}; nothing was kept",
                self.sha256
            )));
        }
        file.commit()
    }
}
