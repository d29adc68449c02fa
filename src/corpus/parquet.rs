//! Parquet files, read a few rows at a time.

use std::io::{BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_json::WriterBuilder;
use arrow_json::writer::LineDelimited;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{ConvertedType, Type};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescriptor;

use super::compression::check_growth;
use super::error::{ReadError, Result};
use super::fields::Fields;
use super::options::ReadOptions;
use super::rows::{Row, Rows};
use super::spool::Spool;
use super::table::{Format, Recordings, Table};
use crate::util::threads::panic_message;

/// The most that a writer holds in memory.
pub const ROW_GROUP_BYTES: usize = 32 << 20;
/// Few, because a row may hold a recording.
pub const ROWS_AT_ONCE: usize = 128;

/// Types follow Parquet's own schema, and not the Arrow one that some writers add, so they are written back the same.
pub fn open(file: &Spool) -> Result<ParquetRecordBatchReaderBuilder<Spool>, ParquetError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    Ok(ParquetRecordBatchReaderBuilder::try_new_with_options(file.clone(), options)?.with_batch_size(ROWS_AT_ONCE))
}

/// Each row as a JSON object.
pub fn to_json(batch: &RecordBatch) -> Result<Vec<String>, ParquetError> {
    let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, LineDelimited>(Vec::new());
    writer.write(batch)?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).lines().map(String::from).collect())
}

/// The library panics on some damaged files.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic_message(&*panic).to_owned())?;
    outcome.map_err(|cause| cause.to_string())
}

/// Columns of bytes are left out of the rows. Those of the audio column are its recordings.
pub fn read(file: &Spool, options: &ReadOptions) -> Result<Table> {
    let whole = guarded(|| open(file)).map_err(|cause| format!("it is not a readable Parquet file: {cause}"))?;
    let sizes =
        whole.metadata().row_groups().iter().flat_map(|group| group.columns()).map(|chunk| chunk.uncompressed_size());
    check_growth(file.len(), sizes.fold(0, i64::saturating_add).max(0) as usize)?;
    let columns = Vec::from_iter(whole.schema().fields().iter().map(|field| field.name().clone()));
    if let Some((_, name)) = columns.iter().enumerate().find(|(index, name)| columns[..*index].contains(name)) {
        return Err(format!("two columns are named {name:?}; rename one").into());
    }
    let leaves = || whole.parquet_schema().columns().iter().enumerate();
    let mut unpacked = 0;
    let to_rows = |batch: Result<RecordBatch, String>| {
        let rows = batch.and_then(|batch| guarded(|| to_json(&batch)))?;
        unpacked += rows.iter().map(String::len).sum::<usize>();
        // Its dictionaries make real data far smaller than gzip does.
        check_growth(file.len(), unpacked / 8).map(|()| rows)
    };
    let rows = batches(file, leaves().filter(|(_, leaf)| !is_bytes(leaf)).map(|(index, _)| index).collect())?
        .map(to_rows)
        .flat_map(|rows| rows.map_or_else(|cause| vec![Err(cause)], |rows| rows.into_iter().map(Ok).collect()));
    let rows = Rows::collect((1..).zip(rows).map(|(number, json)| match json {
        Ok(json) => Ok(Row { json, ..Row::new(number, &Fields::default()) }),
        Err(cause) => Err(format!("it cannot be read from row {number} on: {cause}")),
    }))?;
    if rows.len() as i64 != whole.metadata().file_metadata().num_rows() {
        return Err(format!("it is damaged: only {} of its rows can be read", rows.len()).into());
    }

    let audio = options.audio_column_among(&columns);
    let leaf = leaves().find(|(_, leaf)| is_bytes(leaf) && leaf.path().parts().first() == audio.as_ref());
    let recordings = leaf.map(|(leaf, _)| recordings(file, leaf)).transpose()?;
    let table = Table::new(Format::Parquet { copy: file.sha256()? }, columns, rows);
    Ok(Table { recordings, copy: Some(file.clone()), ..table })
}

fn is_bytes(leaf: &ColumnDescriptor) -> bool {
    let is_plain = leaf.logical_type_ref().is_none() && leaf.converted_type() == ConvertedType::NONE;
    // A map cannot be read without its keys or its values.
    leaf.physical_type() == Type::BYTE_ARRAY && is_plain && !leaf.path().parts().iter().any(|name| name == "key_value")
}

fn batches(file: &Spool, leaves: Vec<usize>) -> Result<impl Iterator<Item = Result<RecordBatch, String>>, String> {
    let mut reader = guarded(|| {
        let builder = open(file)?;
        let leaves = ProjectionMask::leaves(builder.parquet_schema(), leaves);
        builder.with_projection(leaves).build()
    })?;
    Ok(std::iter::from_fn(move || guarded(|| Ok(reader.next().transpose()?)).transpose()))
}

fn recordings(file: &Spool, leaf: usize) -> Result<Recordings> {
    let (mut ends, mut end) = (Vec::new(), 0);
    let bytes = Spool::write(|out| {
        for batch in batches(file, vec![leaf])? {
            let batch = batch
                .map_err(|cause| format!("its recordings cannot be read from row {} on: {cause}", ends.len() + 1))?;
            let outer = batch.column(0);
            let cells = outer.as_struct_opt().map_or(outer, |parts| parts.column(0)).as_binary_opt::<i32>();
            for (row, cell) in cells
                .ok_or_else(|| "its audio column has more than one recording in a row".to_owned())?
                .iter()
                .enumerate()
            {
                let recording = cell.filter(|_| outer.is_valid(row)).unwrap_or_default();
                out.write_all(recording)?;
                end += recording.len();
                ends.push(end);
            }
            check_growth(file.len(), end)?;
        }
        Ok::<_, ReadError>(())
    })?;
    Ok(Recordings { bytes, ends })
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
