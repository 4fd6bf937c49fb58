//! The MATLAB 7.3 format: HDF5 behind a MATLAB header, with axes reversed and classes in attributes.

use std::collections::HashMap;

use hdf5_reader::group::Group;
use hdf5_reader::{Attribute, Dataset, Datatype};
use transom_core::Result;

use super::array::Entry;
use super::hdf5::{self, Budget, last_part};
use super::matlab::Value;
use crate::fault::damaged;
use crate::limits;

const NUMERIC_CLASSES: [&str; 11] =
    ["double", "single", "logical", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"];
/// The group that holds the items of every cell array.
const ITEMS: &str = "#refs#";

pub fn has_header(bytes: &[u8]) -> bool {
    matches!(bytes.get(124..128), Some(b"\x00\x02IM" | b"\x02\x00MI"))
}

/// Marks data layout messages of version 2 as version 1. Only MATLAB 7.3 and 7.4, of 2006 and 2007, wrote them.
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
    // The library steps over MATLAB's header itself. Files of schema 1, which is all later ones, are read as they are.
    if memchr::memmem::find(&bytes[..bytes.len().min(128)], b"HDF5 schema 0.").is_some() {
        relabel_old_layouts(&mut bytes);
    }
    let (root, budget) = hdf5::open(bytes)?;
    let items = root.group(ITEMS).and_then(|group| group.datasets()).unwrap_or_default();
    let mut reader = Reader { items: items.into_iter().map(|item| (item.address(), item)).collect(), budget };
    let mut entries = Vec::new();
    for (name, value) in reader.members(&root, 0)? {
        value.flatten(name, &mut entries)?;
    }
    Ok(entries)
}

struct Reader {
    /// By address.
    items: HashMap<u64, Dataset>,
    budget: Budget,
}

fn class_of<E>(attribute: std::result::Result<Attribute, E>) -> Option<String> {
    attribute.ok()?.read_string().ok()
}

impl Reader {
    fn members(&mut self, group: &Group, depth: usize) -> Result<Vec<(String, Value)>> {
        let (groups, datasets) = self.budget.members(group)?;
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
            Some("struct") | None => match self.struct_array(group)? {
                Some(structs) => structs,
                None => Value::Parts(self.members(group, depth)?),
            },
            Some(class) => Value::object(class),
        })
    }

    /// In an array of structs, each field is a list of references with no class.
    fn struct_array(&mut self, group: &Group) -> Result<Option<Value>> {
        let mut fields = self.budget.members(group)?.1;
        fields.retain(|field| {
            matches!(field.dtype(), Datatype::Reference { .. }) && field.attribute("MATLAB_class").is_err()
        });
        let fields: Vec<_> = fields
            .iter()
            .map(|field| Ok((last_part(field.name()), self.items(field)?)))
            .collect::<Result<_>>()?;
        (!fields.is_empty()).then(|| Value::structs(fields)).transpose()
    }

    fn sparse(&mut self, group: &Group, height: usize) -> Result<Value> {
        // A matrix of zeros has only `jc`.
        let mut part =
            |name| group.dataset(name).map_or(Ok(Some(Vec::new())), |dataset| self.budget.numbers(&dataset));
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
        if let Some(excess) = self.budget.excess(dataset) {
            return Ok(Value::Unsupported(excess));
        }
        let class = class_of(dataset.attribute("MATLAB_class"));
        match (class.as_deref(), dataset.dtype()) {
            (Some("cell"), _) if is_item => Ok(Value::unsupported("a cell array inside a cell array")),
            (Some("cell"), _) => Value::cells(&shape, self.items(dataset)?),
            (_, Datatype::Reference { .. }) => Ok(Value::unsupported("a list of references")),
            (Some("char"), _) => {
                let units = self.budget.numbers(dataset)?.unwrap_or_default();
                Value::characters(&shape, units.into_iter().map(|unit| unit as u16).collect())
            }
            (Some(class), _) if !NUMERIC_CLASSES.contains(&class) => Ok(Value::object(class)),
            _ => Ok(self.budget.array(dataset, true)?.map_or(Value::complex(), Value::Array)),
        }
    }

    /// What a list of references points to.
    fn items(&mut self, dataset: &Dataset) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        for &address in self.budget.bytes(dataset)?.as_chunks().0 {
            items.push(match self.items.get(&u64::from_le_bytes(address)).cloned() {
                Some(item) => self.dataset(&item, true)?,
                None => Value::unsupported("a struct or sparse matrix inside a cell array"),
            });
        }
        Ok(items)
    }
}
