//! One column of a Parquet file. A column of equally long lists, such as an embedding, becomes that many.

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type as physical;
use parquet::errors::Result as ParquetResult;
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use transom_core::Result;
use transom_core::table::{Column, Levels};

use super::checked::File;
use crate::fault::damaged;
use crate::limits;

const BATCH_ROWS: usize = 1 << 13;

/// One of the file's columns, with `width` cells a row.
#[derive(Default)]
pub struct Leaf {
    name: String,
    pub width: usize,
    pub cells: Vec<f64>,
    levels: Levels,
    /// Whole numbers are read as text, since some are too long for floats.
    is_spelled: bool,
    has_long_number: bool,
    /// What the column holds, if that can be no feature. It does no harm unless it is used.
    unusable: Option<&'static str>,
}

impl Leaf {
    pub fn read(file: &File, index: usize, descriptor: &ColumnDescPtr, rows: usize) -> Result<Self> {
        let is_list = descriptor.max_rep_level() > 0;
        let name =
            if is_list { descriptor.path().parts()[0].clone() } else { descriptor.path().parts().join(".") };
        let read = |is_spelled| -> Result<_> {
            let (mut leaf, mut repeats) =
                (Self { name: name.clone(), width: 1, is_spelled, ..Self::default() }, Vec::new());
            for group in 0..file.groups() {
                leaf.read_group(file, group, index, &mut repeats)
                    .map_err(|error| file.explain(error, group, index))?;
            }
            Ok((leaf, repeats))
        };
        let (mut leaf, repeats) = match read(false)? {
            (leaf, _) if leaf.has_long_number && !is_list => read(true)?,
            first => first,
        };
        let found =
            if is_list { repeats.iter().filter(|&&level| level == 0).count() } else { leaf.cells.len() };
        if found != rows || is_list && repeats.len() != leaf.cells.len() {
            return Err(damaged(format_args!("column '{name}' does not have the promised {rows} rows")));
        }
        if is_list {
            leaf.spread_lists(&repeats, rows)?;
        }
        if leaf.unusable.is_some() {
            (leaf.width, leaf.cells, leaf.levels) = (1, vec![0.0; rows], Levels::default());
            leaf.levels.code("...");
        }
        Ok(leaf)
    }

    /// Gives every row as many cells as the lists are long. A row with no list has only missing ones.
    fn spread_lists(&mut self, repeats: &[i16], rows: usize) -> Result<()> {
        let lengths = || repeats.chunk_by(|_, &level| level != 0).map(<[i16]>::len);
        self.width = lengths().max().unwrap_or(1);
        if self.cells.len() == rows * self.width {
            return Ok(());
        }
        let (mut lists, mut rest) = (Vec::with_capacity(rows), &self.cells[..]);
        lists.extend(lengths().filter_map(|length| rest.split_off(..length)));
        let is_whole = |list: &&[f64]| list.len() == self.width;
        if !lists.iter().all(|list| is_whole(list) || list.len() == 1 && list[0].is_nan()) {
            self.unusable = Some("lists of different lengths");
            return Ok(());
        }
        let mut cells = vec![f64::NAN; limits::cells(&[rows, self.width])?];
        let filled = cells.chunks_exact_mut(self.width).zip(lists).filter(|(_, list)| is_whole(list));
        filled.for_each(|(out, list)| out.copy_from_slice(list));
        self.cells = cells;
        Ok(())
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
                read!(physical::ByteArrayType, |leaf, value| match str::from_utf8(value.data()) {
                    Ok(text) => leaf.code(text),
                    Err(_) => leaf.give_up("binary data"),
                })
            }
            Type::FIXED_LEN_BYTE_ARRAY if column.converted_type() == ConvertedType::INTERVAL => {
                read!(physical::FixedLenByteArrayType, |leaf, _value| leaf.give_up("intervals"))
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
            Field::Long(number) => self.whole(number.into()),
            Field::UByte(number) => number.into(),
            Field::UShort(number) => number.into(),
            Field::UInt(number) => number.into(),
            Field::ULong(number) => self.whole(number.into()),
            Field::Float16(number) => number.into(),
            Field::Decimal(_) => field.to_string().parse().unwrap_or(f64::NAN),
            _ => self.code(&field.to_string()),
        }
    }

    #[inline]
    fn whole(&mut self, number: i128) -> f64 {
        match i64::try_from(number) {
            _ if self.is_spelled => self.code(&number.to_string()),
            Ok(number) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => number as f64,
            _ => {
                self.has_long_number = true;
                number as f64
            }
        }
    }

    fn give_up(&mut self, what: &'static str) -> f64 {
        self.unusable = Some(what);
        0.0
    }

    /// The format has nulls of its own, so text such as `NA` is a value.
    fn code(&mut self, text: &str) -> f64 {
        match text.trim() {
            "" => f64::NAN,
            text => self.levels.code(text) as f64,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> {
        (0..self.width).map(|at| Column {
            name: Some(if self.width == 1 { self.name.clone() } else { format!("{}[{at}]", self.name) }),
            levels: Some(self.levels.names.clone()).filter(|names| !names.is_empty()),
            fault: self.unusable.map(|what| format!("column '{}' holds {what}", self.name)),
            ..Column::default()
        })
    }
}
