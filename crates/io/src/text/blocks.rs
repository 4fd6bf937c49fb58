//! Cuts a stream of text into blocks that end where a row ends.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use transom_core::{Error, Result};

use super::fields::{self, Delimiter};
use crate::fault::{at_line, unreadable};
use crate::limits;

const FIRST_BLOCK_BYTES: usize = 1 << 14;
const BLOCK_BYTES: usize = 1 << 18;
/// Fixed, so that nothing about the result depends on the number of threads.
const BATCH_BLOCKS: usize = 16;
/// The layout is judged from at least this much of the file.
const HEAD_BYTES: usize = 1 << 16;
const HEAD_LINES: usize = 16;
/// Enough rows to see that a column holds measurements, however long its lines are.
const EARLY_LINES: usize = 24;

pub struct Block {
    pub text: Vec<u8>,
    /// The number in the file of the block's first line, from 1.
    pub line: usize,
}

/// Each line's number, and its text without the blanks around it.
pub fn lines(text: &[u8], first_line: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let (mut start, unended) = (0, text.last().is_some_and(|&byte| byte != b'\n'));
    let ends = memchr_iter(b'\n', text).chain(unended.then_some(text.len()));
    (first_line..).zip(ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii()))
}

pub struct Blocks<'a> {
    input: Box<dyn Read + Send + 'a>,
    pending: Vec<u8>,
    /// Buffers of blocks that were parsed.
    spare: Vec<Vec<u8>>,
    line: usize,
    batches: usize,
    at_end: bool,
    /// Lines end in a carriage return alone, as Excel for Mac writes them.
    bare_returns: bool,
    /// Set for delimited text, where a quoted field may hold a line break.
    delimiter: Option<Delimiter>,
}

impl<'a> Blocks<'a> {
    pub fn new(input: Box<dyn Read + Send + 'a>) -> Result<Self> {
        let input =
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
        let mut blocks = Self {
            input,
            pending: Vec::new(),
            spare: Vec::new(),
            line: 1,
            batches: 0,
            at_end: false,
            bare_returns: false,
            delimiter: None,
        };
        blocks.read_more(HEAD_BYTES)?;
        if blocks.pending.contains(&0) {
            return Err(Error::input(
                "this is neither UTF-8 text nor a supported format (such as xlsx, Parquet, NumPy or MATLAB); save it as UTF-8 CSV",
            ));
        }
        while !blocks.at_end && blocks.pending.len() < limits::LINE_BYTES && blocks.line_ends() < HEAD_LINES {
            blocks.read_more(blocks.pending.len())?;
        }
        let count = |byte| memchr_iter(byte, &blocks.pending).count();
        blocks.bare_returns = count(b'\r') > 2 * count(b'\n') + 1 || memchr(b'\n', &blocks.pending).is_none();
        blocks.translate_returns(0);
        Ok(blocks)
    }

    fn line_ends(&self) -> usize {
        memchr::memchr2_iter(b'\n', b'\r', &self.pending).count()
    }

    fn read_more(&mut self, bytes: usize) -> Result<()> {
        let start = self.pending.len();
        self.pending.reserve(bytes);
        let read =
            self.input.by_ref().take(bytes as u64).read_to_end(&mut self.pending).map_err(unreadable)?;
        self.at_end = read < bytes;
        self.translate_returns(start);
        Ok(())
    }

    fn translate_returns(&mut self, start: usize) {
        if self.bare_returns {
            self.pending[start..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }

    /// The first whole lines of the text.
    pub fn head(&self) -> &[u8] {
        let end =
            memrchr(b'\n', &self.pending).filter(|_| !self.at_end).map_or(self.pending.len(), |at| at + 1);
        &self.pending[..end]
    }

    /// All of the text.
    pub fn into_text(mut self) -> Result<Vec<u8>> {
        while !self.at_end {
            self.read_more(self.pending.len())?;
        }
        Ok(self.pending)
    }

    /// Skips what stands above the first row of a delimited table.
    pub fn start_at(&mut self, offset: usize, delimiter: Delimiter) {
        self.split_off(offset);
        self.delimiter = Some(delimiter);
    }

    fn split_off(&mut self, length: usize) -> Block {
        let mut rest = self.spare.pop().unwrap_or_default();
        rest.clear();
        rest.extend_from_slice(&self.pending[length..]);
        self.pending.truncate(length);
        let block = Block { text: std::mem::replace(&mut self.pending, rest), line: self.line };
        self.line += memchr_iter(b'\n', &block.text).count();
        block
    }

    pub fn recycle(&mut self, batch: Vec<Block>) {
        self.spare.extend(batch.into_iter().map(|block| block.text));
    }

    /// Empty at the end. The first batches are small, so that the columns' kinds are known before the bulk.
    pub fn next_batch(&mut self) -> Result<Vec<Block>> {
        let (count, bytes) = match self.batches {
            0 => (1, FIRST_BLOCK_BYTES),
            1 => (4, BLOCK_BYTES / 4),
            _ if self.line < EARLY_LINES => (4, BLOCK_BYTES / 4),
            _ => (BATCH_BLOCKS, BLOCK_BYTES),
        };
        self.batches += 1;
        std::iter::from_fn(|| self.next_block(bytes).transpose()).take(count).collect()
    }

    fn next_block(&mut self, mut bytes: usize) -> Result<Option<Block>> {
        loop {
            if !self.at_end && self.pending.len() < bytes {
                self.read_more(bytes - self.pending.len())?;
            }
            if self.pending.len() < bytes {
                return Ok((!self.pending.is_empty()).then(|| self.split_off(self.pending.len())));
            }
            let window = &self.pending[..bytes];
            let last_break = match self.delimiter {
                Some(delimiter) => fields::last_row_break(window, delimiter),
                None => memrchr(b'\n', window),
            };
            if let Some(at) = last_break {
                return Ok(Some(self.split_off(at + 1)));
            }
            if bytes >= limits::LINE_BYTES {
                let limit = limits::LINE_BYTES >> 20;
                return Err(at_line(
                    self.line,
                    format_args!("the line is past the limit of {limit} MiB, or a quote is never closed"),
                ));
            }
            bytes *= 2;
        }
    }
}
