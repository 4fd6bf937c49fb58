//! Text files: delimited tables and svmlight. Both are cut into blocks of whole lines and parsed in parallel.

mod blocks;
mod cell;
mod column;
mod delimited;
mod dialect;
mod fields;
mod header;
mod layout;
mod parser;
mod sample;
mod svmlight;

use std::io::Read;

use transom_core::table::Table;
use transom_core::{Error, Result};

use crate::fault::no_rows;
use crate::hint::Hint;
use crate::limits;
use blocks::{Block, Blocks};
pub use cell::is_missing;
pub use fields::Delimiter;
use parser::Parser;

pub struct Reader<'a> {
    blocks: Blocks<'a>,
    parser: Box<dyn Parser>,
    /// The batch that was read while the one before it was parsed.
    ahead: Result<Vec<Block>>,
    rows_before: usize,
}

impl<'a> Reader<'a> {
    /// Without a `delimiter`, the text decides what it is.
    pub fn new(input: Box<dyn Read + Send + 'a>, delimiter: Option<Delimiter>, hint: &Hint) -> Result<Self> {
        let mut blocks = Blocks::new(input)?;
        let parser: Box<dyn Parser> = if delimiter.is_none() && svmlight::recognise(blocks.head()) {
            Box::new(svmlight::Svmlight::new())
        } else {
            let layout = layout::Layout::detect(blocks.head(), delimiter, hint)?;
            blocks.start_at(layout.body_start, layout.delimiter);
            Box::new(delimited::Delimited::new(layout, hint))
        };
        Ok(Self { ahead: blocks.next_batch(), blocks, parser, rows_before: 0 })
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
        Ok((table.numbers.nrows() > 0).then_some(table))
    }
}
