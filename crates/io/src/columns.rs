//! Whole columns of a table: reading one as text, and adding more.

use std::collections::HashMap;

use transom_core::table::{Column, Labels, Levels, Table};
use transom_linalg::{Csr, Numbers, rows};

/// A column on its own, with a cell for each row.
pub type Loose = (Column, Vec<f64>);

/// A column's numbers, or its indices into its levels. Missing cells are NaN.
pub fn column_values(table: &Table, column: usize) -> Box<dyn Iterator<Item = f64> + '_> {
    match &table.numbers {
        Numbers::Dense(matrix) => Box::new(matrix.column(column).into_iter().copied()),
        Numbers::Sparse(matrix) => Box::new((0..matrix.nrows()).map(move |row| {
            let mut entries = matrix.row(row).take_while(|&(index, _)| index <= column);
            entries.find(|&(index, _)| index == column).map_or(0.0, |(_, value)| value)
        })),
    }
}

/// A column's cells as labels, spelled as in the file.
pub fn column_labels(table: &Table, column: usize) -> Labels {
    let (about, values) = (table.columns.get(column), column_values(table, column));
    if let Some(levels) = about.and_then(|column| column.levels.as_ref()) {
        return Labels::from_text(values.map(|code| (!code.is_nan()).then(|| &levels[code as usize])));
    }
    let mut labels = Labels::from_numbers(values);
    let spellings = about.map_or(&[][..], |column| &column.spellings);
    let spelled: HashMap<String, &String> =
        spellings.iter().map(|(value, text)| ((value + 0.0).to_string(), text)).collect();
    for name in &mut labels.names {
        if let Some(text) = spelled.get(name) {
            name.clone_from(text);
        }
    }
    labels
}

/// A column of these texts, where an empty one is missing.
pub fn text_column(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Loose {
    let mut levels = Levels::default();
    let mut code = |cell: &str| if cell.is_empty() { f64::NAN } else { levels.code(cell) as f64 };
    let codes = cells.into_iter().map(|cell| code(cell.as_ref().trim())).collect();
    let levels = Some(levels.names).filter(|levels| !levels.is_empty());
    (Column { levels, ..named(name) }, codes)
}

pub fn named(name: &str) -> Column {
    Column { name: Some(name.to_owned()), ..Column::default() }
}

/// Puts `more` at the right of a table.
pub fn append(table: &mut Table, more: Vec<Loose>) {
    if more.is_empty() {
        return;
    }
    let (height, width) = (table.numbers.nrows(), table.numbers.ncols());
    let cells = |row: usize| more.iter().map(move |(_, cells)| cells[row]);
    table.numbers = match &table.numbers {
        Numbers::Dense(matrix) => Numbers::Dense(rows::build((height, width + more.len()), |row, out| {
            let all = matrix.row(row).into_iter().copied().chain(cells(row));
            out.iter_mut().zip(all).for_each(|(out, cell)| *out = cell);
        })),
        Numbers::Sparse(matrix) => {
            let mut wider = Csr::new(width + more.len());
            for row in 0..height {
                wider.push_row(
                    matrix.row(row).chain((width..).zip(cells(row))).map(|(j, cell)| (j as u32, cell)),
                );
            }
            Numbers::Sparse(wider)
        }
    };
    table.columns.resize(width, Column::default());
    table.columns.extend(more.into_iter().map(|(column, _)| column));
}
