//! Parquet files.

mod checked;
mod leaf;

use bytes::Bytes;
use rayon::prelude::*;
use serde::Deserialize;
use transom_core::Result;
use transom_core::table::{Column, Declared, Table};
use transom_linalg::{Matrix, Numbers};

use crate::fault::{damaged, no_rows};
use crate::guard::guarded;
use crate::{limits, memory};
use checked::File;
use leaf::Leaf;

pub const MAGIC: &[u8] = b"PAR1";
/// The matrix is filled in bands of rows that stay in cache.
const BAND_ROWS: usize = 128;

pub fn read(bytes: Vec<u8>) -> Result<Table> {
    let file = guarded(|| File::open(Bytes::from(bytes)))?;
    let rows = file.rows()?;
    limits::cells(&[rows, file.columns().len()])?;
    if rows == 0 || file.columns().is_empty() {
        return Err(no_rows());
    }
    let read_leaf = |(index, descriptor)| guarded(|| Leaf::read(&file, index, descriptor, rows));
    let leaves: Vec<_> = file.columns().par_iter().enumerate().map(read_leaf).collect();
    let leaves = leaves.into_iter().collect::<Result<Vec<_>>>()?;
    let index = pandas_index(&file);
    drop(file);

    let mut columns: Vec<Column> = leaves.iter().flat_map(Leaf::columns).collect();
    let in_index =
        columns.iter_mut().filter(|column| column.name.as_ref().is_some_and(|name| index.contains(name)));
    in_index.for_each(|column| column.declared = Declared::Annotation);
    let width = columns.len();
    let mut values = memory::zeros(limits::cells(&[rows, width])?);
    values.par_chunks_mut(BAND_ROWS * width).enumerate().for_each(|(band, out)| {
        let mut first = 0;
        for leaf in &leaves {
            let cells = &leaf.cells[band * BAND_ROWS * leaf.width..];
            if leaf.width == 1 {
                out.chunks_exact_mut(width).zip(cells).for_each(|(row, cell)| row[first] = *cell);
            } else {
                for (row, list) in out.chunks_exact_mut(width).zip(cells.chunks_exact(leaf.width)) {
                    row[first..first + leaf.width].copy_from_slice(list);
                }
            }
            first += leaf.width;
        }
    });
    let matrix = Matrix::from_shape_vec((rows, width), values).map_err(damaged)?;
    Ok(Table { columns, ..Table::new("", Numbers::Dense(matrix)) })
}

/// The columns in which pandas has saved a frame's index.
fn pandas_index(file: &File) -> Vec<String> {
    #[derive(Deserialize)]
    struct Record {
        index_columns: Vec<serde_json::Value>,
    }
    let record = file.note("pandas").and_then(|text| serde_json::from_str::<Record>(text).ok());
    let columns = record.map_or(Vec::new(), |record| record.index_columns);
    columns.iter().filter_map(|column| column.as_str().map(str::to_owned)).collect()
}
