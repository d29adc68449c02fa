//! The recordings that a Parquet file holds as bytes.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};

use crate::formats::parquet::file::{ParquetFile, is_bytes};
use crate::formats::parquet::read::features::features;
use crate::io::error::{ReadError, Result};
use crate::io::limits::Growth;
use crate::io::spool::Spool;
use crate::schema::options::ReadOptions;
use crate::schema::table::Recordings;

/// The columns that are known to be audio, whatever they are called, and the recordings of the one that is to be heard.
pub fn read(source: &ParquetFile, options: &ReadOptions) -> Result<(Vec<String>, Option<Recordings>)> {
    let columns = source.columns();
    let leaf_of = |column: &String| {
        let mut leaves = source.leaves();
        leaves.find(|(_, leaf)| is_bytes(leaf) && leaf.path().parts().first() == Some(column)).map(|(index, _)| index)
    };
    let mut known = Vec::new();
    let named = options.audio_column_among(&columns);
    if named.is_none() && options.looks_for_audio() {
        let features = features(source).unwrap_or_default();
        for column in columns {
            let kind = features[&column]["_type"].as_str();
            if kind == Some("Audio") || leaf_of(&column).is_some_and(|leaf| begins_as_audio(source, leaf)) {
                known.push(column);
            }
        }
    }
    let column = named.or_else(|| known.first().filter(|_| known.len() == 1).cloned());
    let found = column.and_then(|column| Some((leaf_of(&column)?, column)));
    Ok((known, found.map(|(leaf, column)| copy(source, leaf, column)).transpose()?))
}

/// By the first cell of the top rows that is not empty. A data frame keeps a Hub set's bytes, but not its description.
fn begins_as_audio(source: &ParquetFile, leaf: usize) -> bool {
    let Some(Ok(batch)) = source.batches(vec![leaf]).ok().and_then(|mut batches| batches.next()) else { return false };
    cells(&batch).and_then(|mut cells| cells.find(|cell| !cell.is_empty())).is_some_and(|cell| {
        cell.get(8..12) == Some(b"WAVE")
            || [&b"fLaC"[..], b"OggS", b"ID3", b"\xFF\xFB", b"\xFF\xF3"].iter().any(|magic| cell.starts_with(magic))
    })
}

/// Of a batch with one leaf. `None` if that is in a list.
fn cells(batch: &RecordBatch) -> Option<impl Iterator<Item = &[u8]>> {
    let outer = batch.column(0);
    let cells = outer.as_struct_opt().map_or(outer, |parts| parts.column(0)).as_binary_view_opt()?;
    Some(cells.iter().enumerate().map(|(row, cell)| cell.filter(|_| outer.is_valid(row)).unwrap_or_default()))
}

fn copy(source: &ParquetFile, leaf: usize, column: String) -> Result<Recordings> {
    let (mut ends, mut end, mut growth) = (Vec::new(), 0, Growth::of(source.file.origin()));
    let bytes = Spool::write(|out| {
        for batch in source.batches(vec![leaf])? {
            let batch = batch
                .map_err(|cause| format!("its recordings cannot be read from row {} on: {cause}", ends.len() + 1))?;
            let several = || "its audio column has more than one recording in a row".to_owned();
            for recording in cells(&batch).ok_or_else(several)? {
                growth.add(recording.len())?;
                out.write_all(recording)?;
                end += recording.len();
                ends.push(end);
            }
        }
        Ok::<_, ReadError>(())
    })?;
    Ok(Recordings { column, bytes, ends })
}
