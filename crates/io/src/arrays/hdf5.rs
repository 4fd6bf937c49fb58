//! HDF5, as far as MATLAB 7.3, AnnData and plain files of arrays share it.

use hdf5_reader::error::Error as Fault;
use hdf5_reader::group::Group;
use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File};
use transom_core::{Error, Result};

use super::array::{Array, Entry, shaped};
use super::element::{Element, Kind};
use crate::fault::{damaged, shape_text};
use crate::limits;

pub const MAGIC: &[u8] = b"\x89HDF";
/// Deflate packs at most this many bytes into one.
const DEFLATE_RATIO: usize = 1032;

/// How much more a file of its size can hold. HDF5 lets a header declare any amount, and groups may link in circles.
pub struct Budget {
    bytes: usize,
    groups: usize,
}

/// The file's top group.
pub fn open(bytes: Vec<u8>) -> Result<(Group, Budget)> {
    let length = bytes.len();
    let file = Hdf5File::from_vec(bytes).map_err(damaged)?;
    let promised = file.superblock().eof_address;
    if promised > length as u64 {
        return Err(damaged(format_args!("{promised} bytes are promised and {length} are there")));
    }
    let budget = Budget { bytes: length.saturating_mul(DEFLATE_RATIO), groups: limits::ARRAYS };
    Ok((file.root_group().map_err(damaged)?, budget))
}

pub fn last_part(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).into()
}

pub fn shape(dataset: &Dataset) -> Vec<usize> {
    dataset.shape().iter().map(|&length| length as usize).collect()
}

/// `None` unless the values are plain numbers. Truth values are an enumeration of numbers.
pub fn element(datatype: &Datatype) -> Option<Element> {
    let (kind, size, order) = match datatype {
        Datatype::FixedPoint { size, signed: true, byte_order } => (Kind::Signed, size, byte_order),
        Datatype::FixedPoint { size, signed: false, byte_order } => (Kind::Unsigned, size, byte_order),
        Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
        Datatype::Enum { base, .. } => return element(base),
        _ => return None,
    };
    Some(Element { kind, bytes: usize::from(*size), big_endian: *order == ByteOrder::BigEndian })
}

fn explain(error: Fault) -> Error {
    match error {
        Fault::Context { source, .. } if matches!(*source, Fault::UnsupportedFilter(_)) => explain(*source),
        Fault::UnsupportedFilter(filter) => Error::input(format!(
            "its compression ({filter}) is not supported; save it with gzip or with none"
        )),
        error => damaged(error),
    }
}

impl Budget {
    pub fn members(&mut self, group: &Group) -> Result<(Vec<Group>, Vec<Dataset>)> {
        self.groups = self.groups.checked_sub(1).ok_or_else(|| damaged("groups contain themselves"))?;
        group.members().map_err(damaged)
    }

    /// What to call a dataset that cannot be in this file.
    pub fn excess(&self, dataset: &Dataset) -> Option<String> {
        let is_too_large = dataset.raw_byte_len().map_or(true, |bytes| bytes > self.bytes);
        is_too_large
            .then(|| format!("declared as {}, more than the file can hold", shape_text(&shape(dataset))))
    }

    fn spend(&mut self, dataset: &Dataset) -> Result<()> {
        limits::cells(&shape(dataset))?;
        let left = self.bytes.checked_sub(dataset.raw_byte_len().map_err(damaged)?);
        self.bytes = left.ok_or_else(|| damaged("arrays are declared larger than the file can hold"))?;
        Ok(())
    }

    pub fn bytes(&mut self, dataset: &Dataset) -> Result<Vec<u8>> {
        self.spend(dataset)?;
        dataset.read_raw_bytes().map_err(explain)
    }

    /// `None` unless the values are plain numbers.
    pub fn numbers(&mut self, dataset: &Dataset) -> Result<Option<Vec<f64>>> {
        let Some(element) = element(dataset.dtype()) else { return Ok(None) };
        element.decode(&self.bytes(dataset)?).map(Some).ok_or_else(|| damaged("unknown type of number"))
    }

    /// `None` unless the values are numbers or strings. MATLAB's files hold their axes `reversed`.
    pub fn array(&mut self, dataset: &Dataset, reversed: bool) -> Result<Option<Array>> {
        let mut shape = shape(dataset);
        if reversed {
            shape.reverse();
        }
        match (element(dataset.dtype()), dataset.dtype()) {
            (Some(element), _) => element.array(&shape, reversed, &self.bytes(dataset)?).map(Some),
            (None, Datatype::String { .. } | Datatype::VarLen { .. }) => {
                self.spend(dataset)?;
                let strings = dataset.read_strings().ok();
                strings.map(|strings| shaped(&shape, reversed, strings).map(Array::Text)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// Appends every array below `group`, under names such as `train.X`.
    pub fn entries(&mut self, group: &Group, prefix: &str, entries: &mut Vec<Entry>) -> Result<()> {
        let (groups, datasets) = self.members(group)?;
        for dataset in datasets {
            let array = match self.excess(&dataset) {
                Some(excess) => Err(excess),
                None => self.array(&dataset, false)?.ok_or_else(|| "an array of records".to_owned()),
            };
            entries.push(Entry { name: format!("{prefix}{}", last_part(dataset.name())), array });
        }
        let inner = groups.iter().filter(|_| prefix.matches('.').count() < limits::NESTING);
        inner.into_iter().try_for_each(|group| {
            self.entries(group, &format!("{prefix}{}.", last_part(group.name())), entries)
        })
    }
}
