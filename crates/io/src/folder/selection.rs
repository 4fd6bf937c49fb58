//! Which files a folder or a pattern stands for, and the options that follow it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use transom_core::{Error, Result, did_you_mean};

use super::listing::{self, Member};
use crate::sound;

const OPTIONS: [&str; 4] = ["first", "skip", "window", "step"];

/// `FOLDER`, `FOLDER/prefix*suffix` or one recording, and what follows a colon.
pub struct Selection {
    pub path: PathBuf,
    /// The ends of the names of a recording's arrays or columns.
    pub names: Vec<String>,
    options: Vec<(String, usize)>,
}

impl Selection {
    /// From a path and what follows its colon. `None` if they stand for an ordinary file.
    pub fn new(path: &Path, parts: &[String]) -> Option<Result<Self>> {
        let is_cut = || parts.iter().any(|part| part.starts_with("window=")) || is_sound(path);
        (is_many(path) || path.is_file() && is_cut()).then(|| {
            let names = parts.iter().filter(|part| !part.contains('=')).cloned().collect();
            let options: Result<_> =
                parts.iter().filter_map(|part| part.split_once('=')).map(option).collect();
            options
                .map(|options| Self { path: path.into(), names, options })
                .map_err(|error| error.at(path.display()))
        })
    }

    pub fn option(&self, name: &str) -> Option<usize> {
        self.options.iter().rfind(|(given, _)| given == name).map(|&(_, value)| value)
    }

    /// The files that would be read; none if they cannot be listed.
    pub fn files(&self) -> Vec<PathBuf> {
        let members = listing::list(&self.path).and_then(|(_, members, _)| self.per_class(members));
        members.unwrap_or_default().into_iter().map(|member| member.path).collect()
    }

    /// Applies `skip` and then `first` to the files of each class.
    pub fn per_class(&self, mut members: Vec<Member>) -> Result<Vec<Member>> {
        let (skip, first) = (self.option("skip").unwrap_or(0), self.option("first").unwrap_or(usize::MAX));
        let mut seen = std::collections::HashMap::new();
        members.retain(|member| {
            let position =
                *seen.entry(member.label.clone()).and_modify(|position| *position += 1).or_insert(0);
            (skip..skip.saturating_add(first)).contains(&position)
        });
        if members.is_empty() {
            Err(Error::input(format!("skip={skip} leaves no file")))
        } else {
            Ok(members)
        }
    }
}

/// Whether `path` is a folder or a pattern.
pub fn is_many(path: &Path) -> bool {
    path.is_dir() || !path.exists() && listing::is_pattern(path)
}

fn is_sound(path: &Path) -> bool {
    let mut head = [0; 12];
    File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && sound::has_header(&head)
}

fn option((name, value): (&str, &str)) -> Result<(String, usize)> {
    if !OPTIONS.contains(&name) {
        return Err(Error::input(format!("unknown option '{name}'; {}", did_you_mean(name, OPTIONS))));
    }
    let number = value.parse().ok().filter(|&number| number > 0 || name == "skip");
    let number = number
        .ok_or_else(|| Error::input(format!("'{name}' must be a positive whole number, not '{value}'")))?;
    Ok((name.to_owned(), number))
}
