//! Writes Arrow batches as Parquet, with each column of categories in its given order.

use std::collections::HashMap;
use std::io::Write;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::formats::parquet::categories::Categories;

/// The most that a writer holds in memory.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct BatchWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    /// By the names of their columns.
    categories: HashMap<String, Categories>,
    /// One for each leaf of the schema. Empty between row groups.
    leaves: Vec<ArrowColumnWriter>,
}

impl<W: Write + Send> BatchWriter<W> {
    pub fn new(out: W, schema: SchemaRef, categories: HashMap<String, Categories>) -> Result<Self, ParquetError> {
        let mut metadata =
            Vec::from_iter(schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone())));
        metadata.sort_by(|a, b| a.key.cmp(&b.key));
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(Some(metadata));
        let (file, factory) = ArrowWriter::try_new(out, schema, Some(properties.build()))?.into_serialized_writer()?;
        Ok(Self { file, factory, categories, leaves: Vec::new() })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), ParquetError> {
        if self.leaves.is_empty() {
            self.leaves = self.factory.create_column_writers(self.file.flushed_row_groups().len())?;
        }
        let mut writers = self.leaves.iter_mut();
        for (field, cells) in batch.schema().fields().iter().zip(batch.columns()) {
            for (leaf, writer) in compute_leaves(field, cells)?.iter().zip(&mut writers) {
                match self.categories.get_mut(field.name()) {
                    Some(categories) => categories.push(cells)?,
                    None => writer.write(leaf)?,
                }
            }
        }
        let size: usize = self.leaves.iter().map(ArrowColumnWriter::get_estimated_total_bytes).sum();
        if size > ROW_GROUP_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), ParquetError> {
        if self.leaves.is_empty() {
            return Ok(());
        }
        let columns = self.file.schema_descr().columns().to_vec();
        let mut group = self.file.next_row_group()?;
        for (writer, column) in self.leaves.drain(..).zip(columns) {
            match self.categories.get_mut(&column.path().parts()[0]) {
                Some(categories) => categories.append_to(&mut group, column)?,
                None => writer.close()?.append_to_row_group(&mut group)?,
            }
        }
        group.close().map(drop)
    }

    pub fn close(mut self) -> Result<(), ParquetError> {
        self.flush()?;
        self.file.close().map(drop)
    }
}
