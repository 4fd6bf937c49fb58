//! Several tables as one.

use std::collections::{HashMap, VecDeque};

use transom_core::table::{Column, Labels, Levels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Csr, Matrix, Numbers};

use crate::cell::truth;
use crate::columns::column_labels;
use crate::fault::{damaged, no_rows};
use crate::{limits, memory};

/// The rows of each table in turn. Named columns are matched by name, and stand in the order of the first table.
pub fn stack(mut tables: Vec<Table>) -> Result<Table> {
    if tables.len() == 1 {
        return Ok(tables.remove(0));
    }
    let first = tables.first().ok_or_else(no_rows)?;
    let width = tables.iter().map(|table| table.numbers.ncols()).max().unwrap_or(0);
    let places = |table: &Table| {
        places(first, table, width)
            .map_err(|why| Error::input(format!("cannot pool {} with {}: {why}", first.origin, table.origin)))
    };
    let mut parts: Vec<Part> = tables
        .iter()
        .map(|table| Ok(Part { table, places: places(table)?, text: Vec::new() }))
        .collect::<Result<_>>()?;
    let columns =
        (0..first.columns.len()).map(|place| join_column(&mut parts, place)).collect::<Result<_>>()?;
    let is_sparse = tables.iter().any(|table| matches!(table.numbers, Numbers::Sparse(_)));
    let numbers = if is_sparse { sparse(&parts, width) } else { dense(&parts, width)? };

    let labels = tables.iter().any(|table| table.labels.is_some()).then(|| {
        Labels::from_text(tables.iter().flat_map(|table| {
            (0..table.numbers.nrows()).map(|row| table.labels.as_ref().and_then(|labels| labels.get(row)))
        }))
    });
    let origins: Vec<&str> = tables.iter().map(|table| table.origin.as_str()).collect();
    Ok(Table {
        columns,
        labels,
        open_ended: tables.iter().all(|table| table.open_ended),
        samples: first.samples,
        crop: first.crop,
        rate: first.rate,
        decimal_comma: first.decimal_comma,
        notices: tables.iter().flat_map(|table| table.notices.clone()).collect(),
        ..Table::new(origins.join(" + "), numbers)
    })
}

struct Part<'a> {
    table: &'a Table,
    /// For each column of the whole, where this table has it. Empty for a bare array.
    places: Vec<usize>,
    /// The text columns of the whole, with this table's cells as indices into their levels.
    text: Vec<(usize, Vec<f64>)>,
}

/// Where `table` has each column of `first`. Columns of one name keep their order.
fn places(first: &Table, table: &Table, width: usize) -> std::result::Result<Vec<usize>, String> {
    if table.columns.is_empty() != first.columns.is_empty() {
        return Err("they keep their labels or column names in different ways".to_owned());
    }
    let mut by_name: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (place, column) in table.columns.iter().enumerate() {
        by_name.entry(column.name.as_deref().map(Labels::loose_key)).or_default().push_back(place);
    }
    let lacks = |table: &Table, name: &str| format!("{} lacks the column '{name}'", table.origin);
    let find = |column: &Column| {
        let own = by_name.get_mut(&column.name.as_deref().map(Labels::loose_key));
        own.and_then(VecDeque::pop_front).ok_or_else(|| match &column.name {
            Some(name) => lacks(table, name),
            None => "their columns differ in number, or only one has a header".to_owned(),
        })
    };
    let places = first.columns.iter().map(find).collect::<std::result::Result<_, _>>()?;
    if let Some(name) =
        by_name.into_values().flatten().min().and_then(|spare| table.columns[spare].name.as_ref())
    {
        return Err(lacks(first, name));
    }
    let (wide, other) = (first.numbers.ncols(), table.numbers.ncols());
    if !table.open_ended && other != if first.open_ended { width } else { wide }
        || !first.open_ended && other > wide
    {
        return Err(format!("one has {wide} columns and the other {other}"));
    }
    Ok(places)
}

/// One column of the whole. It is text if it is text in any part.
fn join_column(parts: &mut [Part], place: usize) -> Result<Column> {
    let own = |part: &Part<'_>| part.table.columns[part.places[place]].clone();
    let mut pieces: Vec<Column> = parts.iter().map(own).collect();
    let mut column = Column { spellings: Vec::new(), ..pieces[0].clone() };
    let located =
        |(part, piece): (&Part, &Column)| Some(format!("{}: {}", part.table.origin, piece.fault.as_ref()?));
    column.fault = parts.iter().zip(&pieces).find_map(located);
    if pieces.iter().all(|piece| piece.levels.is_none()) {
        column.unit = pieces.iter().find_map(|piece| piece.unit.clone());
        if let Some(other) = pieces.iter().position(|piece| piece.unit.is_some() && piece.unit != column.unit)
        {
            let (name, unit) = (column.name.unwrap_or_default(), column.unit.unwrap_or_default());
            let fault = format!("column '{name}' is not in {unit}, as it is in an earlier file");
            return Err(Error::input(fault).at(&parts[other].table.origin));
        }
        // Later spellings come first, so that a search from the end finds the earliest.
        column.spellings = pieces.iter_mut().rev().flat_map(|piece| piece.spellings.drain(..)).collect();
        return Ok(column);
    }
    let all: Vec<Labels> = parts.iter().map(|part| column_labels(part.table, part.places[place])).collect();
    let are_truths = all
        .iter()
        .all(|cells| cells.names.len() <= 2 && cells.names.iter().all(|name| truth(name).is_some()));
    // `True` in one part and `1` in another are one value, which keeps its first spelling.
    let first_alike =
        |name: &str| all.iter().flat_map(|cells| &cells.names).find(|first| truth(first) == truth(name));
    let mut levels = Levels::default();
    for (part, cells) in parts.iter_mut().zip(&all) {
        let code = |name: &String| {
            levels.code(are_truths.then(|| first_alike(name)).flatten().unwrap_or(name)) as f64
        };
        let codes: Vec<f64> = cells.names.iter().map(code).collect();
        part.text.push((
            place,
            cells.codes.iter().map(|code| code.map_or(f64::NAN, |code| codes[code])).collect(),
        ));
    }
    Ok(Column { levels: Some(levels.names), unit: None, ..column })
}

fn dense(parts: &[Part], width: usize) -> Result<Numbers> {
    let height = parts.iter().map(|part| part.table.numbers.nrows()).sum();
    let cells = memory::zeros(limits::cells(&[height, width])?);
    let (mut whole, mut start) = (Matrix::from_shape_vec((height, width), cells).map_err(damaged)?, 0);
    for part in parts {
        let Numbers::Dense(matrix) = &part.table.numbers else { continue };
        let mut band = whole.slice_mut(ndarray::s![start..start + matrix.nrows(), ..]);
        if part.places.is_sorted() {
            band.assign(matrix);
        } else {
            band.assign(&matrix.select(ndarray::Axis(1), &part.places));
        }
        part.text.iter().for_each(|(place, codes)| band.column_mut(*place).assign(&ndarray::aview1(codes)));
        start += matrix.nrows();
    }
    Ok(Numbers::Dense(whole))
}

fn sparse(parts: &[Part], width: usize) -> Numbers {
    let (mut whole, mut entries) = (Csr::new(width), Vec::new());
    for part in parts {
        let mut place_of: Vec<Option<u32>> = (0..width as u32).map(Some).collect();
        part.places.iter().zip(0..).for_each(|(&own, place)| place_of[own] = Some(place));
        part.text.iter().for_each(|(place, _)| place_of[part.places[*place]] = None);
        for row in 0..part.table.numbers.nrows() {
            let numbers = &part.table.numbers;
            numbers.for_each_nonzero(row, |own, value| {
                entries.extend(place_of[own].map(|place| (place, value)))
            });
            entries.extend(part.text.iter().map(|(place, codes)| (*place as u32, codes[row])));
            entries.sort_unstable_by_key(|entry| entry.0);
            whole.push_row(entries.drain(..));
        }
    }
    Numbers::Sparse(whole)
}
