//! A Parquet column of categories. Their order is that of the column's dictionary, which pandas reads as their ranking.
//! The library's writer would order them as they first appear, and leave out the unused ones.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Schema};
use bytes::{Buf, Bytes};
use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageReader, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;
use serde_json::Value;

use crate::io::spool::Spool;

#[derive(Default)]
pub struct Categories {
    /// As a dictionary page holds them: each after its length.
    dictionary: Vec<u8>,
    codes: HashMap<Vec<u8>, u32>,
    /// Those of the row group that is being written.
    cells: Vec<Option<u32>>,
}

impl Categories {
    /// Readers restore only categories that are strings. fastparquet names them only in what it records for pandas.
    pub fn columns_of(schema: &Schema) -> HashSet<&str> {
        let pandas = schema.metadata().get("pandas").and_then(|json| serde_json::from_str::<Value>(json).ok());
        let recorded = pandas.iter().filter_map(|pandas| pandas["columns"].as_array()).flatten();
        let recorded = recorded.filter(|column| column["pandas_type"] == "categorical");
        let recorded = HashSet::<_>::from_iter(recorded.filter_map(|column| column["field_name"].as_str()));
        let is_text = |kind: &DataType| matches!(kind, DataType::Utf8 | DataType::LargeUtf8);
        let fields = schema.fields().iter().filter(|field| match field.data_type() {
            DataType::Dictionary(_, values) => is_text(values),
            plain => is_text(plain) && recorded.contains(field.name().as_str()),
        });
        fields.map(|field| field.name().as_str()).collect()
    }

    /// Adds those of a file's column.
    pub fn learn(&mut self, file: &Spool, metadata: &ParquetMetaData, column: &str) -> Result<(), ParquetError> {
        let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
        for chunk in chunks.filter(|chunk| chunk.column_path().parts() == [column] && chunk.num_values() > 0) {
            let mut pages =
                SerializedPageReader::new(Arc::new(file.clone()), chunk, chunk.num_values() as usize, None)?;
            let Some(Page::DictionaryPage { mut buf, .. }) = pages.get_next_page()? else { continue };
            while let Ok(length) = buf.try_get_u32_le() {
                self.code(&buf.split_to(buf.len().min(length as usize)));
            }
        }
        Ok(())
    }

    fn code(&mut self, name: &[u8]) -> u32 {
        if let Some(&code) = self.codes.get(name) {
            return code;
        }
        self.dictionary.extend((name.len() as u32).to_le_bytes().iter().chain(name));
        self.codes.insert(name.into(), self.codes.len() as u32);
        self.codes.len() as u32 - 1
    }

    pub fn push(&mut self, cells: &ArrayRef) -> Result<(), ParquetError> {
        for cell in arrow_cast::cast(cells, &DataType::Utf8)?.as_string::<i32>() {
            let code = cell.map(|name| self.code(name.as_bytes()));
            self.cells.push(code);
        }
        Ok(())
    }

    /// Writes the cells that were pushed, as the row group's next column.
    pub fn append_to<W: Write + Send>(
        &mut self,
        group: &mut SerializedRowGroupWriter<W>,
        column: ColumnDescPtr,
    ) -> Result<(), ParquetError> {
        let (cells, mut data) = (std::mem::take(&mut self.cells), Vec::new());
        if column.max_def_level() > 0 {
            let levels = runs(&Vec::from_iter(cells.iter().map(|cell| u32::from(cell.is_some()))), 1);
            data.extend((levels.len() as u32).to_le_bytes().iter().chain(&levels));
        }
        let width = (self.codes.len() as u32).max(1).ilog2() as usize / 8 + 1;
        data.push(8 * width as u8);
        data.extend(runs(&Vec::from_iter(cells.iter().flatten().copied()), width));

        let mut bytes = TrackedWrite::new(Vec::new());
        let mut put = |page: Page| {
            let size = page.buffer().len();
            SerializedPageWriter::new(&mut bytes).write_page(CompressedPage::new(page, size))
        };
        let (buf, num_values) = (self.dictionary.clone().into(), self.codes.len() as u32);
        put(Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN, is_sorted: false })?;
        let data = put(Page::DataPage {
            buf: data.into(),
            num_values: cells.len() as u32,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
        let bytes = Bytes::from(bytes.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(column)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(cells.len() as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(bytes.len() as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(data.offset as i64);
        group.append_column(&bytes, finished(metadata.build()?, cells.len()))
    }
}

/// What a row group must be told of a column chunk that is already encoded.
pub fn finished(metadata: ColumnChunkMetaData, rows: usize) -> ColumnCloseResult {
    let (bytes_written, rows_written) = (metadata.compressed_size() as u64, rows as u64);
    ColumnCloseResult {
        bytes_written,
        rows_written,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

/// Parquet's run-length encoding, with this many bytes to a value.
fn runs(values: &[u32], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for run in values.chunk_by(u32::eq) {
        prost::encoding::encode_varint(2 * run.len() as u64, &mut bytes);
        bytes.extend(&run[0].to_le_bytes()[..width]);
    }
    bytes
}
