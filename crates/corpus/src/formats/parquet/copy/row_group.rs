//! The ways in which a column of one Parquet row group reaches a noisy copy.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_json::ReaderBuilder;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReader, RowSelection};
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use crate::formats::parquet::categories::{Categories, finished};
use crate::formats::parquet::file::{ROWS_AT_ONCE, open};
use crate::formats::parquet::json::to_json;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::row::location::Step;

type Out<'a> = SerializedRowGroupWriter<'a, Stream>;

/// In each method, `root` is the index of a column, which has one leaf unless it is nested.
pub struct RowGroup<'a> {
    pub copy: &'a Spool,
    pub input: &'a ArrowReaderMetadata,
    pub index: usize,
    /// The rows to write, by their indices in the group.
    pub rows: &'a [(usize, Vec<Edit>)],
}

impl RowGroup<'_> {
    fn length(&self) -> usize {
        self.input.metadata().row_group(self.index).num_rows() as usize
    }

    pub fn is_whole(&self) -> bool {
        self.rows.len() == self.length()
    }

    fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.rows.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| run[0].0..run[0].0 + run.len())
    }

    fn leaves(&self, root: usize) -> impl Iterator<Item = &ColumnChunkMetaData> {
        let group = self.input.metadata().row_group(self.index);
        let is_inside = move |(leaf, _): &(usize, _)| group.schema_descr().get_column_root_idx(*leaf) == root;
        group.columns().iter().enumerate().filter(is_inside).map(|(_, chunk)| chunk)
    }

    fn read(&self, root: usize) -> Result<ParquetRecordBatchReader> {
        let reader = open(self.copy, self.input.clone());
        let column = ProjectionMask::roots(reader.parquet_schema(), [root]);
        let rows = RowSelection::from_consecutive_ranges(self.ranges(), self.length());
        reader.with_row_groups(vec![self.index]).with_projection(column).with_row_selection(rows).build()
    }

    /// Byte for byte, or where rows are left out, value for value.
    pub fn copy(&self, root: usize, out: &mut Out) -> Result<()> {
        for chunk in self.leaves(root) {
            if self.is_whole() {
                out.append_column(self.copy, finished(chunk.clone(), self.length()))?;
                continue;
            }
            let pages = SerializedPageReader::new(Arc::new(self.copy.clone()), chunk, self.length(), None)?;
            let mut column =
                out.next_column()?.ok_or_else(|| ParquetError::General("it has too few columns".into()))?;
            match get_column_reader(chunk.column_descr_ptr(), Box::new(pages)) {
                ColumnReader::BoolColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::Int32ColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::Int64ColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::Int96ColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::FloatColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::DoubleColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::ByteArrayColumnReader(values) => self.copy_values(values, &mut column),
                ColumnReader::FixedLenByteArrayColumnReader(values) => self.copy_values(values, &mut column),
            }?;
            column.close()?;
        }
        Ok(())
    }

    fn copy_values<T: DataType>(&self, mut from: ColumnReaderImpl<T>, to: &mut SerializedColumnWriter) -> Result<()> {
        let mut next = 0;
        for range in self.ranges() {
            from.skip_records(range.start - next)?;
            next = range.end;
            for start in range.step_by(ROWS_AT_ONCE) {
                let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
                from.read_records(
                    ROWS_AT_ONCE.min(next - start),
                    Some(&mut defined),
                    Some(&mut repeated),
                    &mut values,
                )?;
                let [defined, repeated] =
                    [&defined, &repeated].map(|levels| Some(&levels[..]).filter(|all| !all.is_empty()));
                to.typed::<T>().write_batch(&values, defined, repeated)?;
            }
        }
        Ok(())
    }

    pub fn copy_categories(&self, root: usize, categories: &mut Categories, out: &mut Out) -> Result<()> {
        self.read(root)?.try_for_each(|batch| categories.push(batch?.column(0)))?;
        self.leaves(root).try_for_each(|chunk| categories.append_to(out, chunk.column_descr_ptr()))
    }

    pub fn edit(&self, root: usize, out: &mut Out, properties: &WriterPropertiesPtr) -> Result<()> {
        let (column, batches) = (&self.input.parquet_schema().root_schema().get_fields()[root], self.read(root)?);
        let schema = arrow_array::RecordBatchReader::schema(&batches);
        let alone = Type::group_type_builder("schema").with_fields(vec![Arc::clone(column)]).build()?;
        let alone = SerializedFileWriter::new(std::io::sink(), alone.into(), Arc::clone(properties))?;
        let mut writers = ArrowRowGroupWriterFactory::try_new(&alone, Arc::clone(&schema))?.create_column_writers(0)?;
        let (mut rows, key) = (self.rows.iter(), Step::Key(column.name().into()));
        for before in batches {
            let (json, before) = before.map(|before| (to_json(&before), before))?;
            let json = json?;
            if before.column(0).data_type().is_nested() && from_json(&schema, &json)? != before {
                return Err(ParquetError::General(format!(
                    "the nested column {:?} has texts, and also values that JSON cannot hold, such as NaN",
                    column.name()
                )));
            }
            let after = json.iter().zip(&mut rows).map(|(json, (_, edits))| {
                let own = Vec::from_iter(edits.iter().filter(|Edit(at, _)| at.0.first() == Some(&key)).cloned());
                Edit::apply(&own, json).map_err(|cause| ParquetError::External(cause.into()))
            });
            let after = from_json(&schema, &after.collect::<Result<Vec<_>>>()?)?;
            for (leaf, writer) in compute_leaves(schema.field(0), after.column(0))?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        writers.into_iter().try_for_each(|writer| writer.close()?.append_to_row_group(out))
    }
}

fn from_json(schema: &SchemaRef, rows: &[String]) -> Result<RecordBatch> {
    let builder = ReaderBuilder::new(Arc::clone(schema)).with_batch_size(rows.len()).with_strict_mode(true);
    let mut decoder = builder.build_decoder()?;
    decoder.decode((rows.join("\n") + "\n").as_bytes())?;
    decoder.flush()?.ok_or_else(|| ParquetError::General("there is no row".into()))
}
