//! A Parquet file whose page headers are checked before the library sets memory aside on their word.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;
use transom_core::{Error, Result};

use crate::fault::damaged;

pub struct File {
    bytes: Bytes,
    footer: ParquetMetaData,
}

impl File {
    pub fn open(bytes: Bytes) -> Result<Self> {
        Ok(Self { footer: ParquetMetaDataReader::new().parse_and_finish(&bytes).map_err(damaged)?, bytes })
    }

    pub fn columns(&self) -> &[ColumnDescPtr] {
        self.footer.file_metadata().schema_descr().columns()
    }

    /// What the file's writer has noted under `key`.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.footer
            .file_metadata()
            .key_value_metadata()?
            .iter()
            .find(|pair| pair.key == key)?
            .value
            .as_deref()
    }

    pub fn groups(&self) -> usize {
        self.footer.num_row_groups()
    }

    pub fn rows(&self) -> Result<usize> {
        usize::try_from(self.footer.file_metadata().num_rows()).map_err(damaged)
    }

    pub fn pages(&self, group: usize, column: usize) -> ParquetResult<Box<dyn PageReader>> {
        let group = self.footer.row_group(group);
        let chunk = group.column(column);
        let bytes = Arc::new(Chunk { file: self.bytes.clone(), unpacked: chunk.uncompressed_size() });
        let pages = SerializedPageReader::new(bytes, chunk, group.num_rows() as usize, None)?;
        Ok(Box::new(Pages { pages, values: chunk.num_values() }))
    }

    pub fn explain(&self, error: ParquetError, group: usize, column: usize) -> Error {
        match self.footer.row_group(group).columns().get(column).map(|chunk| chunk.compression()) {
            Some(Compression::BROTLI(_) | Compression::LZO) => {
                Error::input("Brotli and LZO compression are not supported; save it with Snappy or Zstandard")
            }
            _ => damaged(error),
        }
    }
}

fn too_large() -> ParquetError {
    ParquetError::General("a page promises more than its column holds".into())
}

/// The file, as seen by the reader of one column chunk of `unpacked` bytes.
struct Chunk {
    file: Bytes,
    unpacked: i64,
}

impl Length for Chunk {
    fn len(&self) -> u64 {
        self.file.len() as u64
    }
}

impl ChunkReader for Chunk {
    type T = <Bytes as ChunkReader>::T;

    /// Called at the start of each page header: two Thrift integers, the page's type and its unpacked size.
    fn get_read(&self, start: u64) -> ParquetResult<Self::T> {
        const NEXT_INTEGER: u8 = 0x15;
        if let Some([NEXT_INTEGER, _, NEXT_INTEGER, size @ ..]) = self.file.get(start as usize..) {
            let length = size.iter().take(8).position(|byte| byte & 0x80 == 0).ok_or_else(too_large)?;
            let zigzag = size[..=length].iter().rfold(0, |value, byte| value << 7 | i64::from(byte & 0x7f));
            if zigzag / 2 > self.unpacked {
                return Err(too_large());
            }
        }
        self.file.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// The pages of a column chunk of `values` cells.
struct Pages {
    pages: SerializedPageReader<Chunk>,
    values: i64,
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        let most = if page.is_dictionary_page() { 8 * page.buffer().len() as i64 } else { self.values };
        if i64::from(page.num_values()) > most { Err(too_large()) } else { Ok(Some(page)) }
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
