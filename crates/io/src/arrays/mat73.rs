//! The MATLAB 7.3 format: HDF5 behind a MATLAB header, with axes reversed and classes in attributes.

use std::collections::HashMap;

use hdf5_reader::group::Group;
use hdf5_reader::{Attribute, ByteOrder, Dataset, Datatype, Hdf5File};
use transom_core::Result;

use super::array::Entry;
use super::element::{Element, Kind};
use super::matlab::Value;
use crate::fault::{damaged, shape_text};
use crate::limits;

const NUMERIC_CLASSES: [&str; 11] =
    ["double", "single", "logical", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"];
/// Deflate packs at most this many bytes into one.
const DEFLATE_RATIO: usize = 1032;
/// The group that holds the items of every cell array.
const ITEMS: &str = "#refs#";

pub fn has_header(bytes: &[u8]) -> bool {
    matches!(bytes.get(124..128), Some(b"\x00\x02IM" | b"\x02\x00MI"))
}

/// Marks data layout messages of version 2, which MATLAB 7.3 and 7.4 wrote, as version 1.
///
/// The two versions have the same fields, but hdf5-reader 0.13 misplaces those of version 2. A message is
/// recognised by its type, its reserved zeros, and a length that agrees with its rank.
fn relabel_old_layouts(bytes: &mut [u8]) {
    let words = bytes.as_chunks_mut::<8>().0;
    for at in 1..words.len() {
        if let ([8, 0, length, 0, _, 0, 0, 0], [2, rank, 1 | 2, 0, 0, 0, 0, 0]) = (words[at - 1], words[at])
            && usize::from(length) == (16 + 4 * usize::from(rank)).next_multiple_of(8)
        {
            words[at][0] = 1;
        }
    }
}

pub fn read(mut bytes: Vec<u8>) -> Result<Vec<Entry>> {
    relabel_old_layouts(&mut bytes);
    let length = bytes.len();
    let file = Hdf5File::from_vec(bytes).map_err(damaged)?;
    if file.superblock().eof_address > length as u64 {
        return Err(damaged(format_args!(
            "{} bytes are promised and {length} are there",
            file.superblock().eof_address
        )));
    }
    let root = file.root_group().map_err(damaged)?;
    let items = root.group(ITEMS).and_then(|group| group.datasets()).unwrap_or_default();
    let mut reader = Reader {
        items: items.into_iter().map(|item| (item.address(), item)).collect(),
        bytes_left: length.saturating_mul(DEFLATE_RATIO),
        groups_left: limits::ARRAYS,
    };
    let mut entries = Vec::new();
    for (name, value) in reader.members(&root, 0)? {
        value.flatten(name, &mut entries)?;
    }
    Ok(entries)
}

struct Reader {
    /// By address.
    items: HashMap<u64, Dataset>,
    /// How much more data a file of this size can hold. HDF5 lets a header declare any amount.
    bytes_left: usize,
    /// Groups may link to one another in circles.
    groups_left: usize,
}

fn class_of<E>(attribute: std::result::Result<Attribute, E>) -> Option<String> {
    attribute.ok()?.read_string().ok()
}

fn last_part(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).into()
}

impl Reader {
    fn members(&mut self, group: &Group, depth: usize) -> Result<Vec<(String, Value)>> {
        self.groups_left =
            self.groups_left.checked_sub(1).ok_or_else(|| damaged("structs contain themselves"))?;
        let (groups, datasets) = group.members().map_err(damaged)?;
        let mut members = Vec::new();
        for dataset in datasets {
            members.push((last_part(dataset.name()), self.dataset(&dataset, false)?));
        }
        for group in groups.iter().filter(|group| !last_part(group.name()).starts_with('#')) {
            members.push((last_part(group.name()), self.group(group, depth + 1)?));
        }
        Ok(members)
    }

    fn group(&mut self, group: &Group, depth: usize) -> Result<Value> {
        if let Ok(height) = group.attribute("MATLAB_sparse") {
            return self.sparse(group, height.read_as_f64().map_err(damaged)? as usize);
        }
        Ok(match class_of(group.attribute("MATLAB_class")).as_deref() {
            _ if depth > limits::NESTING => Value::unsupported("nested too deeply"),
            Some("struct") | None => Value::Parts(self.members(group, depth)?),
            Some(class) => Value::object(class),
        })
    }

    fn sparse(&mut self, group: &Group, height: usize) -> Result<Value> {
        // A matrix of zeros has only `jc`.
        let mut part =
            |name| group.dataset(name).map_or(Ok(Some(Vec::new())), |dataset| self.numbers(&dataset));
        match (part("jc")?, part("ir")?, part("data")?) {
            (Some(starts), Some(rows), Some(values)) => {
                Value::sparse(&[height, starts.len().saturating_sub(1)], &starts, &rows, &values)
            }
            _ => Ok(Value::complex()),
        }
    }

    fn dataset(&mut self, dataset: &Dataset, is_item: bool) -> Result<Value> {
        let shape: Vec<usize> = dataset.shape().iter().rev().map(|&length| length as usize).collect();
        if dataset.attribute("MATLAB_empty").is_ok() {
            return Value::numbers(&[0, 0], Vec::new());
        }
        if dataset.raw_byte_len().map_or(true, |bytes| bytes > self.bytes_left) {
            return Ok(Value::Unsupported(format!(
                "declared as {}, more than the file can hold",
                shape_text(&shape)
            )));
        }
        let class = class_of(dataset.attribute("MATLAB_class"));
        match (class.as_deref(), dataset.dtype()) {
            (Some("cell"), _) if is_item => Ok(Value::unsupported("a cell array inside a cell array")),
            (Some("cell"), _) => self.cells(dataset, &shape),
            (_, Datatype::Reference { .. }) => Ok(Value::unsupported("an array of structs")),
            (Some("char"), _) => {
                let units = self.numbers(dataset)?.unwrap_or_default();
                Value::characters(&shape, units.into_iter().map(|unit| unit as u16).collect())
            }
            (Some(class), _) if !NUMERIC_CLASSES.contains(&class) => Ok(Value::object(class)),
            _ => self.numbers(dataset)?.map_or(Ok(Value::complex()), |values| Value::numbers(&shape, values)),
        }
    }

    fn cells(&mut self, dataset: &Dataset, shape: &[usize]) -> Result<Value> {
        let mut items = Vec::new();
        for &address in self.bytes(dataset)?.as_chunks().0 {
            items.push(match self.items.get(&u64::from_le_bytes(address)).cloned() {
                Some(item) => self.dataset(&item, true)?,
                None => Value::unsupported("a struct or sparse matrix inside a cell array"),
            });
        }
        Value::cells(shape, items)
    }

    /// `None` unless the values are plain numbers. MATLAB stores complex ones as pairs.
    fn numbers(&mut self, dataset: &Dataset) -> Result<Option<Vec<f64>>> {
        let (kind, size, order) = match dataset.dtype() {
            Datatype::FixedPoint { size, signed: true, byte_order } => (Kind::Signed, size, byte_order),
            Datatype::FixedPoint { size, signed: false, byte_order } => (Kind::Unsigned, size, byte_order),
            Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
            _ => return Ok(None),
        };
        let element = Element { kind, bytes: usize::from(*size), big_endian: *order == ByteOrder::BigEndian };
        element.decode(&self.bytes(dataset)?).map(Some).ok_or_else(|| damaged("unknown type of number"))
    }

    fn bytes(&mut self, dataset: &Dataset) -> Result<Vec<u8>> {
        limits::cells(&[dataset.num_elements().map_err(damaged)? as usize])?;
        let left = self.bytes_left.checked_sub(dataset.raw_byte_len().map_err(damaged)?);
        self.bytes_left = left.ok_or_else(|| damaged("arrays are declared larger than the file can hold"))?;
        dataset.read_raw_bytes().map_err(damaged)
    }
}
