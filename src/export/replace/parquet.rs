//! Parquet, copied a few rows at a time. Only the columns that have edits pass through JSON.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, UInt32Array};
use arrow_json::ReaderBuilder;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use arrow_select::take::take_record_batch;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::file_writer::FileWriter;
use crate::corpus::parquet::{ROW_GROUP_BYTES, guarded, open, to_json};
use crate::corpus::{Edit, LOST_SPANS, Spool, Step};
use crate::export::stream::Stream;
use crate::util::error::{Error, Result};

pub struct Parquet {
    name: String,
    reader: ParquetRecordBatchReader,
    writer: ArrowWriter<Stream>,
    /// The input's, with the column of marks if there is one.
    schema: SchemaRef,
    /// The rows in hand, and the index of the first.
    batch: RecordBatch,
    start: usize,
    /// Those of them that are to be written.
    rows: Vec<(u32, Vec<Edit>)>,
}

impl Parquet {
    pub fn new(out: Stream, copy: &Spool, marks: bool) -> Result<Self> {
        out.require_no_terminal("a Parquet file")?;
        let name = out.name.display().to_string();
        let start = || {
            let input = open(copy)?;
            let (file, first_group) = (input.metadata().file_metadata(), input.metadata().row_groups().first());
            let mut metadata = file.key_value_metadata().cloned();
            // It would no longer name every column.
            metadata
                .iter_mut()
                .for_each(|entries| entries.retain(|entry| !marks || entry.key != ARROW_SCHEMA_META_KEY));
            let mut properties = WriterProperties::builder()
                .set_key_value_metadata(metadata)
                .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
                .set_max_row_group_row_count(first_group.map(|group| group.num_rows().max(1) as usize));
            for chunk in first_group.into_iter().flat_map(|group| group.columns()) {
                properties = properties.set_compression(chunk.compression());
            }
            let mark = marks.then(|| Arc::new(Field::new(LOST_SPANS, DataType::Int64, false)));
            let schema = Arc::new(Schema::new(Vec::from_iter(input.schema().fields().iter().cloned().chain(mark))));
            let options = ArrowWriterOptions::new()
                .with_properties(properties.build())
                .with_skip_arrow_metadata(true)
                .with_schema_root(input.parquet_schema().name().into());
            let writer = ArrowWriter::try_new_with_options(out, Arc::clone(&schema), options)?;
            let batch = RecordBatch::new_empty(Arc::clone(input.schema()));
            Ok(Self { name: name.clone(), reader: input.build()?, writer, schema, batch, start: 0, rows: Vec::new() })
        };
        guarded(start).map_err(|cause| Error::Input(format!("cannot write {name}: {cause}")))
    }

    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, ParquetError>) -> Result<T> {
        guarded(|| work(self)).map_err(|cause| {
            Error::Input(format!("cannot write {}, from row {} on: {cause}", self.name, self.start + 1))
        })
    }

    fn write_batch(&mut self) -> Result<(), ParquetError> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() {
            return Ok(());
        }
        let mut columns =
            take_record_batch(&self.batch, &UInt32Array::from_iter_values(rows.iter().map(|(row, _)| *row)))?
                .columns()
                .to_vec();
        columns.resize_with(self.schema.fields().len(), || Arc::new(Int64Array::from_value(0, rows.len())) as ArrayRef);
        let batch = RecordBatch::try_new(Arc::clone(&self.schema), columns.clone())?;
        let is_edited = |name: &String| {
            rows.iter()
                .flat_map(|(_, edits)| edits)
                .any(|Edit(at, _)| matches!(at.0.first(), Some(Step::Key(key)) if key == name))
        };
        let edited = Vec::from_iter((0..columns.len()).filter(|&index| is_edited(self.schema.field(index).name())));
        if !edited.is_empty() {
            let before = batch.project(&edited)?;
            let json = to_json(&before)?;
            if before.columns().iter().any(|column| column.data_type().is_nested())
                && from_json(before.schema(), &json)? != before
            {
                return Err(ParquetError::General(
                    "a nested column with texts also has values that JSON cannot hold, such as NaN".into(),
                ));
            }
            let after = json.iter().zip(&rows).map(|(json, (_, edits))| Edit::apply(edits, json));
            let after = after.collect::<Result<Vec<_>, _>>().map_err(|cause| ParquetError::External(cause.into()))?;
            for (index, column) in edited.into_iter().zip(from_json(before.schema(), &after)?.columns()) {
                columns[index] = Arc::clone(column);
            }
        }
        self.writer.write(&RecordBatch::try_new(Arc::clone(&self.schema), columns)?)
    }
}

fn from_json(schema: SchemaRef, rows: &[String]) -> Result<RecordBatch, ParquetError> {
    let mut decoder = ReaderBuilder::new(schema).with_batch_size(rows.len()).with_strict_mode(true).build_decoder()?;
    decoder.decode((rows.join("\n") + "\n").as_bytes())?;
    decoder.flush()?.ok_or_else(|| ParquetError::General("there is no row".into()))
}

impl FileWriter for Parquet {
    fn row(&mut self, index: usize, _: &str, edits: Vec<Edit>) -> Result<()> {
        self.step(|file| {
            while index >= file.start + file.batch.num_rows() {
                file.write_batch()?;
                file.start += file.batch.num_rows();
                file.batch =
                    file.reader.next().ok_or_else(|| ParquetError::EOF("the run's copy has too few rows".into()))??;
            }
            file.rows.push(((index - file.start) as u32, edits));
            Ok(())
        })
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.step(Self::write_batch)?;
        let name = self.name;
        self.writer.into_inner().map_err(|cause| Error::Input(format!("cannot write {name}: {cause}")))?.finish()
    }
}
