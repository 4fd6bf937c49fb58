//! Text files: delimited tables, svmlight, ARFF and Matrix Market. All are cut into blocks of whole lines and parsed in parallel.

mod arff;
mod blocks;
mod column;
mod delimited;
mod dialect;
mod fields;
mod grid;
mod header;
mod layout;
pub mod market;
mod parser;
mod sample;
mod svmlight;

use std::io::Cursor;

use transom_core::table::Table;
use transom_core::{Error, Result};

use crate::fault::no_rows;
use crate::hint::Hint;
use crate::limits;
use blocks::Block;
pub use blocks::Blocks;
pub use fields::Delimiter;
pub use grid::columns_of;
use parser::Parser;

pub struct Reader<'a> {
    blocks: Blocks<'a>,
    parser: Box<dyn Parser>,
    /// The batch that was read while the one before it was parsed.
    ahead: Result<Vec<Block>>,
    rows_before: usize,
    /// Set until the table is known not to have its samples in columns.
    may_be_turned: Option<&'a Hint>,
}

impl<'a> Reader<'a> {
    /// Without a `delimiter`, the text decides what it is.
    pub fn new(mut blocks: Blocks<'a>, mut delimiter: Option<Delimiter>, hint: &'a Hint) -> Result<Self> {
        let mut may_be_turned = None;
        let parser: Box<dyn Parser> = if delimiter.is_none() && arff::recognise(blocks.head()) {
            Box::new(arff::Arff::default())
        } else if delimiter.is_none() && svmlight::recognise(blocks.head()) {
            Box::new(svmlight::Svmlight::new(blocks.head()))
        } else {
            if hint.transpose == Some(true) {
                let (text, sign) = grid::transpose(blocks, delimiter)?;
                (blocks, delimiter) = (Blocks::new(Box::new(Cursor::new(text)))?, Some(sign));
            }
            may_be_turned = hint.transpose.is_none().then_some(hint);
            let layout = layout::Layout::detect(blocks.head(), delimiter, hint)?;
            blocks.start_at(layout.body_start, layout.delimiter);
            Box::new(delimited::Delimited::new(layout, hint))
        };
        Ok(Self { ahead: blocks.next_batch(), blocks, parser, rows_before: 0, may_be_turned })
    }

    /// The next rows: all that remain, or a little over `cells` cells of them.
    pub fn next_chunk(&mut self, cells: usize) -> Result<Option<Table>> {
        while self.parser.cells() < cells {
            let batch = std::mem::replace(&mut self.ahead, Ok(Vec::new()))?;
            if batch.is_empty() {
                break;
            }
            let pushed;
            (self.ahead, pushed) = rayon::join(|| self.blocks.next_batch(), || self.parser.push(&batch));
            pushed?;
            self.blocks.recycle(batch);
            if self.parser.cells() > limits::CELLS {
                return Err(Error::input(format!("the table is past the limit of {} cells", limits::CELLS)));
            }
        }
        let table = Table { rows_before: self.rows_before, ..self.parser.take()? };
        self.rows_before += table.numbers.nrows();
        if self.rows_before == 0 {
            return Err(no_rows());
        }
        self.may_be_turned.take().map_or(Ok(()), |hint| grid::refuse_samples_in_columns(&table, hint))?;
        Ok((table.numbers.nrows() > 0).then_some(table))
    }
}
