//! Parquet files, read a few rows at a time.

mod features;
mod recordings;

use arrow_array::RecordBatch;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use crate::formats::parquet::file::{self, ParquetFile, ROWS_AT_ONCE, guarded, is_bytes};
use crate::formats::parquet::json::{self, to_json};
use crate::io::error::Result;
use crate::io::limits::{self, Growth, LONGEST_ROW, MOST_COLUMNS, MOST_TEXTS};
use crate::io::spool::Spool;
use crate::row::fields::Fields;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

/// Columns of bytes are left out of the rows. Those of the audio column are its recordings.
pub fn read(file: &Spool, options: &ReadOptions) -> Result<Table> {
    let unreadable = |cause| format!("it is not a readable Parquet file: {cause}");
    let metadata = guarded(|| file::metadata(file)).map_err(unreadable)?;
    check_size(file, &metadata)?;
    let source = guarded(|| ParquetFile::new(file, metadata)).map_err(unreadable)?;
    check_bytes(&source)?;
    let columns = source.columns();
    if let Some((_, name)) = columns.iter().enumerate().find(|(index, name)| columns[..*index].contains(name)) {
        return Err(format!("two columns are named {name:?}; rename one").into());
    }
    let leaves = source.leaves().filter(|(_, leaf)| !is_bytes(leaf)).map(|(index, _)| index).collect();
    let mut growth = Growth::of(file.origin());
    let mut to_rows = |batch: Result<RecordBatch, String>| {
        let batch = batch?;
        if json::text_bytes(&batch) > LONGEST_ROW {
            return Err(limits::too_long());
        }
        let rows = guarded(|| to_json(&batch))?;
        rows.iter().try_for_each(|row| growth.add_row(row.len())).map(|()| rows)
    };
    let rows = (source.batches(leaves)?.flat_map(|batch| split(batch, file.origin())).map(&mut to_rows))
        .flat_map(|rows| rows.map_or_else(|cause| vec![Err(cause)], |rows| rows.into_iter().map(Ok).collect()));
    let rows = RowStore::collect((1..).zip(rows).map(|(number, json)| match json {
        Ok(json) => Ok(Row { json, ..Row::new(number, &Fields::default()) }),
        Err(cause) => Err(format!("it cannot be read from row {number} on: {cause}")),
    }))?;
    if rows.len() as i64 != source.metadata().file_metadata().num_rows() {
        return Err(format!("it is damaged: only {} of its rows can be read", rows.len()).into());
    }
    let (audio_columns, recordings) = recordings::read(&source, options)?;
    let table = Table::new(Dialect::Parquet { copy: file.sha256()? }, columns, rows);
    Ok(Table { audio_columns, recordings, classes: features::classes(&source), copy: Some(file.clone()), ..table })
}

/// A run of equal values takes a few bytes in the file, and its full size in memory.
fn check_size(file: &Spool, metadata: &ParquetMetaData) -> Result<(), String> {
    let size = |chunk: &ColumnChunkMetaData| {
        let width = i64::from(chunk.column_descr().type_length()).max(8);
        // Only a list, or a wide value, can make the few rows that are in hand large.
        let is_large = chunk.column_descr().max_rep_level() > 0 || width > 64;
        chunk.uncompressed_size().max(if is_large { chunk.num_values().saturating_mul(width) } else { 0 }).max(0)
    };
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    Growth::of(file.origin()).add(chunks.map(size).fold(0, i64::saturating_add) as usize)?;
    if metadata.file_metadata().num_rows() > MOST_TEXTS as i64 {
        return Err(limits::too_many("rows"));
    } else if metadata.file_metadata().schema_descr().num_columns() > MOST_COLUMNS {
        return Err(limits::too_wide());
    }
    Ok(())
}

/// An export holds a batch of the columns of bytes, in which a dictionary may repeat one long value.
fn check_bytes(source: &ParquetFile) -> Result<(), String> {
    let fits = |bytes: usize| Growth::of(source.file.origin()).add(bytes);
    let at_most = |chunk: &ColumnChunkMetaData| {
        let values = if chunk.column_descr().max_rep_level() > 0 { chunk.num_values() } else { ROWS_AT_ONCE as i64 };
        chunk.uncompressed_size().saturating_mul(values).max(0)
    };
    let chunks = source.metadata().row_groups().iter().flat_map(|group| group.columns());
    let chunks = chunks.filter(|chunk| is_bytes(chunk.column_descr()));
    if fits(chunks.map(at_most).fold(0, i64::saturating_add) as usize).is_ok() {
        return Ok(());
    }
    let leaves = source.leaves().filter(|(_, leaf)| is_bytes(leaf)).map(|(index, _)| index).collect();
    source.batches(leaves)?.map_while(Result::ok).try_for_each(|batch| fits(json::text_bytes(&batch)))
}

/// Rows with much text are taken one at a time. `stored` is the size of their file.
fn split(batch: Result<RecordBatch, String>, stored: usize) -> Vec<Result<RecordBatch, String>> {
    let bytes = batch.as_ref().map_or(0, json::text_bytes);
    match Growth::of(stored).add(bytes).and(batch) {
        Ok(batch) if bytes > LONGEST_ROW / 8 => (0..batch.num_rows()).map(|row| Ok(batch.slice(row, 1))).collect(),
        batch => vec![batch],
    }
}
