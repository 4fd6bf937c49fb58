//! Parquet files.

mod checked;
mod leaf;
mod pandas;

use bytes::Bytes;
use rayon::prelude::*;
use transom_core::Result;
use transom_core::table::{Column, Table};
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
    let frame = pandas::Frame::parse(file.note("pandas"));
    drop(file);

    let columns: Vec<Column> = leaves.iter().flat_map(Leaf::columns).collect();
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
    let mut table = Table { columns, ..Table::new("", Numbers::Dense(matrix)) };
    frame.restore(&mut table);
    Ok(table)
}
