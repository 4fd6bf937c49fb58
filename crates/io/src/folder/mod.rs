//! Many files as one table: the parts of a table, folders of photos, and recordings cut into windows.

mod listing;
mod parts;
#[cfg(feature = "photos")]
mod photos;
mod recordings;
mod selection;

use transom_core::table::Table;
use transom_core::{Error, Result};

use self::listing::Kind;
pub use self::selection::{Selection, is_many};
use crate::file::Receiver;
use crate::hint::Hint;

impl Selection {
    pub fn holds_photos(&self) -> bool {
        listing::list(&self.path).is_ok_and(|(kind, ..)| kind == Kind::Photos)
    }

    /// Hands the rows to `each`. Photos come in runs of about `chunk_cells`, and windows all at once.
    pub fn read(&self, hint: &Hint, chunk_cells: usize, each: Receiver) -> Result<()> {
        let origin = self.path.display().to_string();
        let (kind, members, mut notices) = listing::list(&self.path).map_err(|error| error.at(&origin))?;
        let members = self.per_class(members).map_err(|error| error.at(&origin))?;
        let mut deliver = |mut table: Table| {
            table.notices.append(&mut notices);
            each(Table { origin: origin.clone(), ..table })
        };
        match kind {
            Kind::Data if !self.path.is_file() && parts::are_tables(&members, self, hint) => {
                parts::read(&members, self, hint, chunk_cells, &mut deliver)
            }
            Kind::Data => deliver(recordings::read(&members, self, hint)?),
            Kind::Photos
                if !self.names.is_empty() || self.option("window").or(self.option("step")).is_some() =>
            {
                Err(Error::input("photos have no named parts or windows; only first=N and skip=N apply")
                    .at(&origin))
            }
            Kind::Photos => {
                let run = (chunk_cells / transom_core::photo::WIDTH).max(256);
                let crop = hint.crop.unwrap_or(transom_core::photo::DEFAULT_CROP);
                members.chunks(run).try_for_each(|members| deliver(photos::read(members, crop)?))
            }
        }
    }
}

#[cfg(not(feature = "photos"))]
mod photos {
    use transom_core::table::Table;
    use transom_core::{Error, Result};

    use crate::folder::listing::Member;

    pub fn read(members: &[Member], _crop: f64) -> Result<Table> {
        Err(Error::input("photos need the deep feature; build transom with `--features deep`")
            .at(members[0].path.display()))
    }
}
