//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;
use transom_core::{Error, Result};

/// The drafts that this process may still be writing.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the files of every [`AtomicFile`] not yet committed, for a process that ends without unwinding.
pub fn discard_drafts() {
    let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    drafts.drain(..).for_each(|draft| drop(fs::remove_file(draft)));
}

/// A file that appears under its name only on [`commit`](Self::commit). Dropped, it leaves nothing behind.
///
/// Devices and pipes, such as `/dev/stdout`, cannot be replaced and are written directly.
pub struct AtomicFile {
    out: BufWriter<File>,
    path: PathBuf,
    draft: Option<TempPath>,
}

impl AtomicFile {
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open(path).map_err(|error| Error::input(refusal("write the file", path, &error)))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            found => found.ok(),
        };
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
        if is_descriptor || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            let out = BufWriter::new(File::options().append(true).open(path)?);
            return Ok(Self { out, path: path.into(), draft: None });
        }
        // A link is written through, not replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (file, draft) = tempfile::Builder::new()
            .prefix(".transom-")
            .make_in(path.parent().unwrap_or(&path), |draft| File::create_new(draft))
            .map_err(|error| io::Error::from(error.kind()))?
            .into_parts();
        let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
        drafts.retain(|earlier| earlier.exists());
        drafts.push(draft.to_path_buf());
        if let Some(metadata) = existing {
            if metadata.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { out: BufWriter::with_capacity(1 << 16, file), path, draft: Some(draft) })
    }

    pub fn commit(mut self) -> Result<()> {
        self.publish().map_err(|error| write_failed(&self.path, error))
    }

    fn publish(&mut self) -> io::Result<()> {
        self.out.flush()?;
        if let Some(draft) = self.draft.take() {
            self.out.get_ref().sync_all()?;
            draft.persist(&self.path)?;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The error for a file that could not be written.
pub fn write_failed(path: &Path, error: io::Error) -> Error {
    Error::failed(refusal("write the file", path, &error))
}

/// Refuses a folder that could not be made or written to, and leaves nothing behind.
pub fn check_folder(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    let trial = tempfile::tempfile_in(nearest);
    trial.map(drop).map_err(|error| Error::input(refusal("write to the folder", folder, &error)))
}

/// Makes a folder, and any that it lies in.
pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| Error::input(refusal("make the folder", folder, &error)))
}

/// Why `action` cannot be done at `path`, in a user's words and not the system's.
fn refusal(action: &str, path: &Path, error: &io::Error) -> String {
    use io::ErrorKind::*;
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let in_the_way = path.ancestors().find(|part| part.is_file()).unwrap_or(path);
    let cause = match (error.kind(), parent) {
        (NotFound, Some(parent)) if !parent.exists() => {
            format!("the folder {} does not exist", parent.display())
        }
        (NotFound, _) => "nothing can be created there".to_owned(),
        (NotADirectory | AlreadyExists, _) => format!("{} is a file, not a folder", in_the_way.display()),
        (IsADirectory, _) => "it is a folder; name a file in it".to_owned(),
        (PermissionDenied, _) => "you have no permission to write there".to_owned(),
        (ReadOnlyFilesystem, _) => "the disk is read-only".to_owned(),
        (StorageFull | QuotaExceeded, _) => "the disk is full".to_owned(),
        (InvalidFilename, _) => {
            "the name is too long, or has a character that the disk does not take".to_owned()
        }
        _ => error.to_string(),
    };
    format!("{}: cannot {action}: {cause}", path.display())
}

pub(super) fn write_with(path: &Path, fill: impl FnOnce(&mut AtomicFile) -> io::Result<()>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    fill(&mut file).map_err(|error| write_failed(path, error))?;
    file.commit()
}

pub fn write_atomic(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path.as_ref(), |file| file.write_all(bytes.as_ref()))
}
