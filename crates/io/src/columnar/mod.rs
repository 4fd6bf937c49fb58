//! Parquet files. A column of equally long lists, such as an embedding, becomes that many columns.

mod checked;

use bytes::Bytes;
use parquet::basic::{LogicalType, Type};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type as physical;
use parquet::errors::Result as ParquetResult;
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;
use transom_core::table::{Column, Levels, Table};
use transom_core::{Error, Result};
use transom_linalg::{Matrix, Numbers};

use crate::fault::{damaged, no_rows};
use crate::guard::guarded;
use crate::{limits, memory, text};
use checked::File;

pub const MAGIC: &[u8] = b"PAR1";
const BATCH_ROWS: usize = 1 << 13;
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
    Ok(Table { columns, ..Table::new("", Numbers::Dense(matrix)) })
}

/// One of the file's columns, with `width` cells a row.
#[derive(Default)]
struct Leaf {
    name: String,
    width: usize,
    cells: Vec<f64>,
    levels: Levels,
}

impl Leaf {
    fn read(file: &File, index: usize, descriptor: &ColumnDescPtr, rows: usize) -> Result<Self> {
        let is_list = descriptor.max_rep_level() > 0;
        let name = if is_list { descriptor.path().parts()[0].clone() } else { descriptor.path().string() };
        let mut leaf = Self { name, ..Self::default() };
        let mut repeats = Vec::new();
        for group in 0..file.groups() {
            leaf.read_group(file, group, index, &mut repeats)
                .map_err(|error| file.explain(error, group, index))?;
        }
        leaf.width = if is_list { (leaf.cells.len() / rows).max(1) } else { 1 };
        if repeats.iter().enumerate().any(|(at, &level)| (level == 0) != (at % leaf.width == 0)) {
            return Err(Error::input(format!("column '{}' holds lists of different lengths", leaf.name)));
        }
        if leaf.cells.len() != rows * leaf.width {
            return Err(damaged(format_args!(
                "column '{}' does not have the promised {rows} rows",
                leaf.name
            )));
        }
        Ok(leaf)
    }

    fn read_group(
        &mut self,
        file: &File,
        group: usize,
        index: usize,
        repeats: &mut Vec<i16>,
    ) -> ParquetResult<()> {
        let column = &file.columns()[index];
        // The library leaves nanoseconds as plain integers.
        let in_nanoseconds = matches!(column.logical_type_ref(), Some(LogicalType::Timestamp(_)));
        let long = |value: &i64| match Field::convert_int64(column, *value) {
            Field::Long(nanoseconds) if in_nanoseconds => Field::TimestampMicros(nanoseconds / 1000),
            field => field,
        };
        macro_rules! read {
            ($type:ty, |$leaf:ident, $value:ident| $cell:expr) => {{
                let reader = ColumnReaderImpl::<$type>::new(column.clone(), file.pages(group, index)?);
                self.append(reader, column.max_def_level(), repeats, |$leaf, $value| Ok($cell))
            }};
        }
        match column.physical_type() {
            Type::DOUBLE => read!(physical::DoubleType, |_leaf, value| *value),
            Type::FLOAT => read!(physical::FloatType, |_leaf, value| f64::from(*value)),
            Type::BOOLEAN => {
                read!(physical::BoolType, |leaf, value| leaf.code(if *value { "True" } else { "False" }))
            }
            Type::INT32 => {
                read!(physical::Int32Type, |leaf, value| leaf.cell(Field::convert_int32(column, *value)))
            }
            Type::INT64 => read!(physical::Int64Type, |leaf, value| leaf.cell(long(value))),
            Type::INT96 => {
                read!(physical::Int96Type, |leaf, value| leaf.cell(Field::convert_int96(column, *value)))
            }
            Type::BYTE_ARRAY if column.type_precision() <= 0 => {
                read!(physical::ByteArrayType, |leaf, value| leaf
                    .code(&String::from_utf8_lossy(value.data())))
            }
            Type::BYTE_ARRAY => read!(physical::ByteArrayType, |leaf, value| leaf
                .cell(Field::convert_byte_array(column, value.clone())?)),
            Type::FIXED_LEN_BYTE_ARRAY => read!(physical::FixedLenByteArrayType, |leaf, value| leaf
                .cell(Field::convert_byte_array(column, value.clone().into())?)),
        }
    }

    /// Appends a column chunk. A cell is present where its definition level is `present`.
    fn append<T: physical::DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        present: i16,
        repeats: &mut Vec<i16>,
        cell: impl Fn(&mut Self, &T::T) -> ParquetResult<f64>,
    ) -> ParquetResult<()> {
        let (mut definitions, mut values) = (Vec::new(), Vec::new());
        while reader.read_records(BATCH_ROWS, Some(&mut definitions), Some(repeats), &mut values)?.0 > 0 {
            // A column that allows no nulls has no definition levels.
            definitions.resize(definitions.len().max(values.len()), present);
            let mut cells = std::mem::take(&mut self.cells);
            let first = cells.len();
            cells.resize(first + definitions.len(), f64::NAN);
            if definitions.len() == values.len() {
                for (out, value) in cells[first..].iter_mut().zip(&values) {
                    *out = cell(self, value)?;
                }
            } else {
                let filled =
                    cells[first..].iter_mut().zip(&definitions).filter(|(_, level)| **level == present);
                for ((out, _), value) in filled.zip(&values) {
                    *out = cell(self, value)?;
                }
            }
            self.cells = cells;
            definitions.clear();
            values.clear();
        }
        Ok(())
    }

    fn cell(&mut self, field: Field) -> f64 {
        match field {
            Field::Byte(number) => number.into(),
            Field::Short(number) => number.into(),
            Field::Int(number) => number.into(),
            Field::Long(number) => number as f64,
            Field::UByte(number) => number.into(),
            Field::UShort(number) => number.into(),
            Field::UInt(number) => number.into(),
            Field::ULong(number) => number as f64,
            Field::Float16(number) => number.into(),
            Field::Decimal(_) => field.to_string().parse().unwrap_or(f64::NAN),
            _ => self.code(&field.to_string()),
        }
    }

    fn code(&mut self, text: &str) -> f64 {
        let text = text.trim();
        if text::is_missing(text.as_bytes()) {
            return f64::NAN;
        }
        self.levels.code(text) as f64
    }

    fn columns(&self) -> impl Iterator<Item = Column> {
        (0..self.width).map(|at| Column {
            name: Some(if self.width == 1 { self.name.clone() } else { format!("{}[{at}]", self.name) }),
            levels: Some(self.levels.names.clone()).filter(|names| !names.is_empty()),
            ..Column::default()
        })
    }
}
