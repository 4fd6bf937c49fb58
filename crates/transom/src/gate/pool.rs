//! Several source tables as one.

use transom_core::table::{Column, Labels, Levels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Csr, Numbers};

use super::cells;

/// The rows of all `tables`, in order. Named columns are matched by name.
pub fn all(tables: Vec<Table>) -> Result<Table> {
    let pooled = tables.into_iter().map(Ok).reduce(|top, below| pool(top?, below?));
    pooled.unwrap_or_else(|| Err(Error::input("there is no source")))
}

fn pool(mut top: Table, mut below: Table) -> Result<Table> {
    let clash =
        |why: String| Error::input(format!("cannot pool {} with {}: {why}", top.origin, below.origin));
    let (wide, other) = (top.numbers.ncols(), below.numbers.ncols());
    let fits = |table: &Table| table.open_ended || table.numbers.ncols() == wide.max(other);
    if !fits(&top) || !fits(&below) {
        let (longer, shorter) = if wide > other { (&top, &below) } else { (&below, &top) };
        let lacked = cells::names(longer)
            .filter(|name| cells::has_header(shorter) && cells::find(shorter, name).is_none());
        return Err(clash(match cells::list(lacked.map(|name| format!("'{name}'"))) {
            list if list.is_empty() => format!("one has {wide} columns and the other {other}"),
            list => format!("{} lacks the column {list}", shorter.origin),
        }));
    }
    if top.labels.is_some() != below.labels.is_some() || top.columns.len() != below.columns.len() {
        return Err(clash("they keep their labels or column names in different ways".to_owned()));
    }
    let order = match_columns(&top.columns, &below.columns).map_err(clash)?;
    if !order.is_empty() {
        let mut cells = below.numbers.into_dense().select(ndarray::Axis(1), &order);
        for ((column, &from), mut cells) in top.columns.iter_mut().zip(&order).zip(cells.columns_mut()) {
            if let Some(codes) = adopt(column, std::mem::take(&mut below.columns[from])) {
                cells.mapv_inplace(|cell| if cell.is_nan() { cell } else { codes[cell as usize] });
            }
        }
        below.numbers = Numbers::Dense(cells);
    }
    if other > wide {
        top.numbers = Numbers::Sparse(Csr::new(other)).stack(&top.numbers);
    }
    let labels = top.labels.zip(below.labels).map(|(top, below)| {
        Labels::from_text(
            [&top, &below]
                .into_iter()
                .flat_map(|own| own.codes.iter().map(|code| code.map(|code| &own.names[code]))),
        )
    });
    Ok(Table {
        origin: format!("{} + {}", top.origin, below.origin),
        numbers: top.numbers.stack(&below.numbers),
        labels,
        open_ended: top.open_ended && below.open_ended,
        notices: [top.notices, below.notices].concat(),
        ..top
    })
}

/// For each column of `top`, its position in `below`. Columns of one name keep their order.
fn match_columns(top: &[Column], below: &[Column]) -> std::result::Result<Vec<usize>, String> {
    let key = |column: &Column| column.name.as_deref().map(Labels::loose_key);
    let mut unused: std::collections::VecDeque<usize> = (0..below.len()).collect();
    let find = |(index, column): (usize, &Column)| {
        let name = column.name.clone().unwrap_or_else(|| (index + 1).to_string());
        let found = unused
            .iter()
            .position(|&other| below[other].name == column.name)
            .or_else(|| unused.iter().position(|&other| key(&below[other]) == key(column)))
            .and_then(|at| unused.remove(at));
        match found {
            Some(other) if below[other].levels.is_some() == column.levels.is_some() => Ok(other),
            Some(_) => Err(format!("column '{name}' holds text in one and numbers in the other")),
            None => Err(format!("the second lacks the column '{name}'")),
        }
    };
    top.iter().enumerate().map(find).collect()
}

/// Adds the levels and spellings of `other` to `column`. For text, returns where each of its levels now is.
fn adopt(column: &mut Column, other: Column) -> Option<Vec<f64>> {
    for (number, spelling) in other.spellings {
        if column.spellings.iter().all(|(known, _)| *known != number) {
            column.spellings.push((number, spelling));
        }
    }
    let mut levels = Levels::default();
    column.levels.as_ref()?.iter().for_each(|level| _ = levels.code(level));
    let codes = other.levels?.iter().map(|level| levels.code(level) as f64).collect();
    column.levels = Some(levels.names);
    Some(codes)
}
