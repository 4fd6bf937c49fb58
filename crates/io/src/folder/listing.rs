//! Finds the files of a folder or a pattern, in the order of their paths, and the label of each.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use transom_core::table::Labels;
use transom_core::{Error, Result};

use crate::limits::NESTING;

/// Formats that cannot be decoded are listed too, so that such a photo is reported and not left out.
const PHOTOS: [&str; 12] =
    ["jpg", "jpeg", "jfif", "png", "bmp", "gif", "webp", "tif", "tiff", "heic", "avif", "ppm"];
const DATA: [&str; 23] = [
    "mat", "npy", "npz", "csv", "tsv", "txt", "dat", "gz", "parquet", "pq", "xlsx", "xlsm", "xlsb", "xls",
    "ods", "arff", "svm", "svmlight", "libsvm", "mtx", "h5", "h5ad", "wav",
];

/// By file managers, and by Spark and pyarrow beside the parts of a table.
const LEFT_BEHIND: [&str; 7] =
    ["Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata", "_temporary"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Photos,
    /// Tables or recordings.
    Data,
}

pub struct Member {
    pub path: PathBuf,
    pub label: Option<String>,
}

/// The labels of rows that came from these files, unless none has one.
pub fn labels<'a>(rows: impl Iterator<Item = &'a Member>) -> Option<Labels> {
    Some(Labels::from_text(rows.map(|member| member.label.as_ref())))
        .filter(|labels| !labels.names.is_empty())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_pattern(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

/// The name and the value of a folder such as `year=2024`, in which Hive keeps the rows that have that value.
pub fn partition_of(folder: &OsStr) -> Option<(&str, &str)> {
    folder.to_str()?.split_once('=').filter(|(name, _)| !name.is_empty())
}

/// What the files at `path` are, the files, and a notice about any that are something else.
pub fn list(path: &Path) -> Result<(Kind, Vec<Member>, Vec<String>)> {
    let found = if path.is_dir() {
        in_folder(path)?
    } else if path.is_file() {
        return Ok((Kind::Data, vec![Member { path: path.to_owned(), label: None }], Vec::new()));
    } else {
        // `?` and `[` stand for themselves in a name that has them.
        match matching(path) {
            Ok(found) if !found.is_empty() => found,
            _ if path.to_string_lossy().contains(['?', '[']) => globbed(&path.to_string_lossy())?,
            found => found?,
        }
    };
    let has = |member: &Member, endings: &[&str]| {
        let ending = member.path.extension().unwrap_or_default();
        endings.iter().any(|known| ending.eq_ignore_ascii_case(known))
            && !name(&member.path).to_lowercase().starts_with("readme.")
    };
    let (kind, endings) = if found.iter().any(|member| has(member, &PHOTOS)) {
        (Kind::Photos, &PHOTOS[..])
    } else {
        (Kind::Data, &DATA[..])
    };
    let holds = |start: &str| found.iter().any(|member| name(&member.path).starts_with(start));
    if holds("matrix.mtx") && holds("barcodes.tsv") {
        return Err(Error::input(
            "these are the files of 10x Genomics; name the matrix.mtx among them, and give --transpose",
        ));
    }
    // A pattern may name files with any ending, and Hive gives its parts none.
    let is_open = kind == Kind::Data && !found.iter().any(|member| has(member, endings));
    let is_part = |path: &Path| {
        path.extension().is_none()
            && name(path).contains(|c: char| c.is_ascii_digit())
            && !name(path).starts_with('_')
    };
    let (members, others): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|member| has(member, endings) || is_open && (!path.is_dir() || is_part(&member.path)));
    if members.is_empty() {
        return Err(Error::input("no table, photo or recording is there"));
    }
    let what = if kind == Kind::Photos { "photos" } else { "tables or recordings" };
    let notice = |first: &Member| {
        format!(
            "left out {} of the files, such as {}, for not being {what}",
            others.len(),
            first.path.display()
        )
    };
    Ok((kind, members, others.first().map(notice).into_iter().collect()))
}

/// A folder's entries by name, without hidden ones and those that file managers leave behind.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        listed.map_err(|error| Error::input(format!("cannot list {}: {error}", folder.display())))?;
    paths.retain(|path| {
        let name = name(path);
        !name.starts_with('.') && !name.starts_with("~$") && !LEFT_BEHIND.contains(&name.as_str())
    });
    if paths.iter().any(|path| name(path) == "_delta_log") {
        return Err(Error::input(
            "this is a Delta table, whose files also hold deleted rows; export it as Parquet",
        ));
    }
    paths.sort();
    Ok(paths)
}

/// Each subfolder is a class, and files beside them have no label.
fn in_folder(folder: &Path) -> Result<Vec<Member>> {
    let mut top = entries(folder)?;
    // A lone folder around the classes, such as `images`, is not itself a class.
    if let [only] = &top[..]
        && only.is_dir()
    {
        let inner = entries(only)?;
        top = if inner.iter().all(|path| path.is_dir()) { inner } else { top };
    }
    let mut members = Vec::new();
    for path in top {
        let label = path.is_dir().then(|| name(&path));
        collect(path, &label, NESTING, &mut members)?;
    }
    Ok(members)
}

fn collect(
    path: PathBuf,
    label: &Option<String>,
    depth_left: usize,
    members: &mut Vec<Member>,
) -> Result<()> {
    if !path.is_dir() {
        members.push(Member { path, label: label.clone() });
        return Ok(());
    }
    if depth_left == 0 {
        return Err(Error::input(format!("{} is more than {NESTING} folders deep", path.display())));
    }
    entries(&path)?.into_iter().try_for_each(|inner| collect(inner, label, depth_left - 1, members))
}

fn globbed(pattern: &str) -> Result<Vec<Member>> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(pattern, options).map_err(|error| Error::input(error.msg))?;
    let paths: Vec<PathBuf> =
        paths.collect::<std::result::Result<_, _>>().map_err(|error| Error::input(error.to_string()))?;
    let files = paths.into_iter().filter(|path| path.is_file() && !LEFT_BEHIND.contains(&&*name(path)));
    Ok(files.map(|path| Member { path, label: None }).collect())
}

/// The files that match a pattern. If it has one `*`, in the file's name, what that stands for is the label.
fn matching(pattern: &Path) -> Result<Vec<Member>> {
    let (whole, text) = (name(pattern), pattern.to_string_lossy());
    let Some((prefix, suffix)) = whole.split_once('*').filter(|_| text.matches('*').count() == 1) else {
        let escaped: Vec<String> = text.split('*').map(glob::Pattern::escape).collect();
        return globbed(&escaped.join("*"));
    };
    let folder = pattern.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let member = |path: PathBuf| {
        let label = name(&path).strip_prefix(prefix)?.strip_suffix(suffix)?.to_owned();
        path.is_file().then_some(Member { path, label: Some(label).filter(|label| !label.is_empty()) })
    };
    Ok(entries(folder)?.into_iter().filter_map(member).collect())
}
