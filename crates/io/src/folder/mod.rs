//! Many files as one table: folders of photos, and recordings cut into windows.

mod listing;
#[cfg(feature = "photos")]
mod photos;
mod recordings;

use std::path::{Path, PathBuf};

use transom_core::table::{Labels, Table};
use transom_core::{Error, Result, did_you_mean};

use self::listing::{Kind, Member};
use crate::Hint;

const OPTIONS: [&str; 4] = ["first", "skip", "window", "step"];

/// `FOLDER`, `FOLDER/prefix*suffix` or one recording, and what follows a colon.
pub struct Selection {
    path: PathBuf,
    /// The ends of the names of a recording's arrays or columns.
    names: Vec<String>,
    options: Vec<(String, usize)>,
}

impl Selection {
    /// `None` if `spec` stands for an ordinary file.
    pub fn parse(spec: &str) -> Option<Result<Self>> {
        let split = spec.rsplit_once(':').filter(|(path, parts)| {
            !Path::new(spec).exists()
                && (is_many(path) || Path::new(path).is_file() && parts.contains("window="))
        });
        let (path, parts) = split.or(is_many(spec).then_some((spec, "")))?;
        let parts = parts.split(',').map(str::trim).filter(|part| !part.is_empty());
        let names = parts.clone().filter(|part| !part.contains('=')).map(Into::into).collect();
        let options: Result<_> = parts.filter_map(|part| part.split_once('=')).map(option).collect();
        Some(
            options.map(|options| Self { path: path.into(), names, options }).map_err(|error| error.at(path)),
        )
    }

    fn option(&self, name: &str) -> Option<usize> {
        self.options.iter().rfind(|(given, _)| given == name).map(|&(_, value)| value)
    }

    /// Hands the rows to `each`. Photos come in runs of about `chunk_cells`, and windows all at once.
    pub fn read(
        &self,
        hint: &Hint,
        chunk_cells: usize,
        each: &mut dyn FnMut(Table) -> Result<()>,
    ) -> Result<()> {
        let origin = self.path.display().to_string();
        let (kind, members, mut notices) = listing::list(&self.path).map_err(|error| error.at(&origin))?;
        let members = self.per_class(members).map_err(|error| error.at(&origin))?;
        let mut deliver = |mut table: Table| {
            table.notices.append(&mut notices);
            each(Table { origin: origin.clone(), ..table })
        };
        match kind {
            Kind::Recordings => deliver(recordings::read(&members, self, hint)?),
            Kind::Photos
                if !self.names.is_empty() || self.option("window").or(self.option("step")).is_some() =>
            {
                Err(Error::input("photos have no named parts or windows; only first=N and skip=N apply")
                    .at(&origin))
            }
            Kind::Photos => {
                let run = (chunk_cells / transom_core::photo::WIDTH).max(256);
                members.chunks(run).try_for_each(|members| deliver(photos::read(members)?))
            }
        }
    }

    /// The files that would be read; none if they cannot be listed.
    pub fn files(&self) -> Vec<PathBuf> {
        let members = listing::list(&self.path).and_then(|(_, members, _)| self.per_class(members));
        members.unwrap_or_default().into_iter().map(|member| member.path).collect()
    }

    /// Applies `skip` and then `first` to the files of each class.
    fn per_class(&self, mut members: Vec<Member>) -> Result<Vec<Member>> {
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
pub fn is_many(path: &str) -> bool {
    Path::new(path).is_dir() || !Path::new(path).exists() && listing::is_pattern(Path::new(path))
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

/// The labels of rows that came from these files, unless none has one.
fn labels<'a>(rows: impl Iterator<Item = &'a Member>) -> Option<Labels> {
    Some(Labels::from_text(rows.map(|member| member.label.as_ref())))
        .filter(|labels| !labels.names.is_empty())
}

#[cfg(not(feature = "photos"))]
mod photos {
    use super::{Error, Member, Result, Table};

    pub fn read(members: &[Member]) -> Result<Table> {
        Err(Error::input("photos need the deep feature; build transom with `--features deep`")
            .at(members[0].path.display()))
    }
}
