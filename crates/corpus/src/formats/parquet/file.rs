//! Opening a Parquet file that is in a spool.

use std::io::BufReader;
use std::sync::Arc;

use arrow_array::RecordBatch;
use bytes::Bytes;
use mishear_base::threads::catch_quietly;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::{ArrowBinaryType, ArrowStringType, ProjectionMask};
use parquet::basic::{ConvertedType, Encoding, Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::int96;
use crate::io::spool::Spool;

/// Few, because a row may hold a recording.
pub const ROWS_AT_ONCE: usize = 128;

type Builder = ParquetRecordBatchReaderBuilder<Spool>;

/// They follow Parquet's own schema, and not the Arrow one that some writers add, so they are written back the same.
pub fn stored_types(file: &Spool) -> Result<ArrowReaderMetadata, ParquetError> {
    types(file, metadata(file)?, ArrowReaderOptions::new().with_skip_arrow_metadata(true))
}

/// Types follow the file's Arrow schema, if it has one.
pub fn open_typed(file: &Spool) -> Result<Builder, ParquetError> {
    Ok(open(file, types(file, metadata(file)?, ArrowReaderOptions::new())?))
}

pub fn open(file: &Spool, types: ArrowReaderMetadata) -> Builder {
    Builder::new_with_metadata(file.clone(), types).with_batch_size(ROWS_AT_ONCE)
}

pub fn metadata(file: &Spool) -> Result<Arc<ParquetMetaData>, ParquetError> {
    ParquetMetaDataReader::new().parse_and_finish(file).map(Arc::new)
}

fn types(
    file: &Spool,
    metadata: Arc<ParquetMetaData>,
    options: ArrowReaderOptions,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let usual = ArrowReaderMetadata::try_new(Arc::clone(&metadata), options)?;
    match int96::exact_schema(file, &usual)? {
        Some(schema) => ArrowReaderMetadata::try_new(metadata, ArrowReaderOptions::new().with_schema(schema.into())),
        None => Ok(usual),
    }
}

/// The library panics on some damaged files.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    catch_quietly(work)?.map_err(|cause| cause.to_string())
}

/// A file whose strings and bytes are read as views, so that a dictionary's entry is not copied for each use.
pub struct ParquetFile<'a> {
    pub file: &'a Spool,
    types: ArrowReaderMetadata,
}

impl<'a> ParquetFile<'a> {
    pub fn new(file: &'a Spool, metadata: Arc<ParquetMetaData>) -> Result<Self, ParquetError> {
        let options = ArrowReaderOptions::new()
            .with_skip_arrow_metadata(true)
            .with_arrow_string_type(Some(ArrowStringType::Utf8View))
            .with_arrow_binary_type(Some(ArrowBinaryType::BinaryView));
        Ok(Self { file, types: types(file, metadata, options)? })
    }

    pub fn metadata(&self) -> &ParquetMetaData {
        self.types.metadata()
    }

    pub fn columns(&self) -> Vec<String> {
        self.types.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    pub fn leaves(&self) -> impl Iterator<Item = (usize, &ColumnDescPtr)> {
        self.types.parquet_schema().columns().iter().enumerate()
    }

    pub fn batches(&self, leaves: Vec<usize>) -> Result<impl Iterator<Item = Result<RecordBatch, String>>, String> {
        let mut reader = guarded(|| {
            let leaves = ProjectionMask::leaves(self.types.parquet_schema(), leaves);
            let builder = Builder::new_with_metadata(self.file.clone(), self.types.clone());
            builder.with_batch_size(self.rows_at_once()).with_projection(leaves).build()
        })?;
        Ok(std::iter::from_fn(move || guarded(|| Ok(reader.next().transpose()?)).transpose()))
    }

    /// A string that is stored as a change to the one before is copied after all, and may be as long as its chunk.
    fn rows_at_once(&self) -> usize {
        const MOST_BYTES: i64 = 256 << 20;
        let chunks = self.metadata().row_groups().iter().flat_map(|group| group.columns());
        let copied = chunks.filter(|chunk| chunk.encodings().any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY));
        let longest = copied.map(|chunk| chunk.uncompressed_size()).fold(1, i64::max);
        ((MOST_BYTES / longest) as usize).clamp(1, ROWS_AT_ONCE)
    }
}

pub fn is_bytes(leaf: &ColumnDescriptor) -> bool {
    let is_plain = leaf.logical_type_ref().is_none() && leaf.converted_type() == ConvertedType::NONE;
    // A map cannot be read without its keys or its values.
    leaf.physical_type() == Type::BYTE_ARRAY && is_plain && !leaf.path().parts().iter().any(|name| name == "key_value")
}

impl Length for Spool {
    fn len(&self) -> u64 {
        Spool::len(self) as u64
    }
}

impl ChunkReader for Spool {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(self.after(start as usize).reader())
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = Some(self.after(start as usize).head(length)?).filter(|bytes| bytes.len() == length);
        Ok(bytes.ok_or_else(|| ParquetError::EOF(format!("it has no {length} bytes at {start}")))?.into())
    }
}
