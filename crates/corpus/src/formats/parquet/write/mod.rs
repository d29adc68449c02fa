//! New Parquet files. A column's type is worked out from all of its cells, so the rows wait in a temporary file.

mod batches;
mod corpus_columns;
mod seen;

use std::collections::HashMap;
use std::io::{BufRead, BufWriter, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_json::ReaderBuilder;
use arrow_json::reader::infer_json_schema_from_iterator;
use arrow_schema::{ArrowError, DataType, Field, Schema};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use parquet::errors::ParquetError;
use serde_json::Value;
use tempfile::SpooledTempFile;

use crate::formats::parquet::file::{ROWS_AT_ONCE, guarded};
use crate::formats::support::writer::TableWriter;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::fields::{Cell, Fields};
use crate::schema::layout::Layout;
use batches::BatchWriter;
use corpus_columns::CorpusColumns;
use seen::Seen;

struct Inferred {
    out: Stream,
    columns: Vec<String>,
    /// Those whose types are known. Their cells are found by each row's `position`.
    typed: Option<CorpusColumns>,
    rows: BufWriter<SpooledTempFile>,
    seen: Vec<Seen>,
    /// The rows that held something new, which between them show every type.
    examples: Vec<String>,
}

/// Starts a table of a run's takes. Those of its `columns` that come from a Parquet corpus keep their types: `own` has
/// each of the corpus's columns, and its name in the table.
pub fn write_typed(
    out: Stream,
    columns: Vec<String>,
    layout: &Layout,
    copies: &HashMap<String, Spool>,
    own: &[(&String, String)],
) -> Result<Box<dyn TableWriter>> {
    out.require_no_terminal("a Parquet file")?;
    let (typed, seen) = (CorpusColumns::of(layout, copies, own)?, vec![Seen::default(); columns.len()]);
    Ok(Box::new(Inferred { out, columns, typed, rows: Spool::writer(), seen, examples: Vec::new() }))
}

impl TableWriter for Inferred {
    fn row(&mut self, row: &Fields) -> Result<()> {
        let untyped =
            |typed: &CorpusColumns| Fields(row.0.iter().filter(|(name, _)| !typed.has(name)).cloned().collect());
        let untyped = self.typed.as_ref().map(untyped);
        let row = untyped.as_ref().unwrap_or(row);
        let (json, mut is_new) = (row.to_json(), false);
        for (column, seen) in self.columns.iter().zip(&mut self.seen) {
            is_new |= row.get(column).is_some_and(|cell| seen.add(cell.json()));
        }
        self.examples.extend(is_new.then(|| json.clone()));
        writeln!(self.rows, "{json}").cannot("write in", &std::env::temp_dir())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { mut out, columns, typed, rows, seen, examples } = *self;
        let as_text =
            Vec::from_iter(columns.iter().zip(seen).filter(|(_, seen)| seen.fits_no_type()).map(|(column, _)| column));
        if !as_text.is_empty() {
            tracing::warn!("the columns {as_text:?} hold values that no one type can, and are written as text");
        }
        let rows = Spool::of(rows).cannot("write in", &std::env::temp_dir())?;
        let name = out.name.clone();
        guarded(|| write(&mut out, &columns, typed, (&rows, examples), &as_text)).map_err(|cause| {
            Error::Input(message!("cannot write {} as Parquet: {cause}; use JSON Lines", name.display()))
        })?;
        out.finish()
    }
}

fn write(
    out: &mut Stream,
    columns: &[String],
    mut typed: Option<CorpusColumns>,
    (rows, examples): (&Spool, Vec<String>),
    as_text: &[&String],
) -> Result<(), ParquetError> {
    let with_texts = |line: String| {
        if as_text.is_empty() {
            return line;
        }
        let mut row = Fields::from_json(&line);
        for (_, cell) in row.0.iter_mut().filter(|(name, cell)| as_text.contains(&name) && !cell.is_null()) {
            *cell = Cell::new(cell.text());
        }
        row.to_json()
    };
    let value = |line| {
        serde_json::from_str::<Value>(&with_texts(line)).map_err(|cause| ArrowError::JsonError(cause.to_string()))
    };
    let inferred = infer_json_schema_from_iterator(examples.into_iter().map(value))?;
    let field = |name: &String| {
        Field::new(name, inferred.field_with_name(name).map_or(DataType::Utf8, |field| known(field.data_type())), true)
    };
    let of_json = Arc::new(Schema::new(Vec::from_iter(columns.iter().map(field))));
    let field = |name: &String| typed.as_ref().and_then(|typed| typed.field(name)).unwrap_or_else(|| field(name));
    let metadata = typed.as_ref().map(CorpusColumns::metadata).unwrap_or_default();
    let schema = Arc::new(Schema::new_with_metadata(Vec::from_iter(columns.iter().map(field)), metadata));
    let categories = typed.as_mut().map(|typed| std::mem::take(&mut typed.categories)).unwrap_or_default();
    let mut writer = BatchWriter::new(out, Arc::clone(&schema), categories)?;
    let reader = ReaderBuilder::new(of_json).with_coerce_primitive(true).with_batch_size(ROWS_AT_ONCE);
    let (mut decoder, mut lines) = (reader.build_decoder()?, rows.reader().lines());
    loop {
        for line in lines.by_ref().take(ROWS_AT_ONCE) {
            decoder.decode(with_texts(line?).as_bytes())?;
        }
        let Some(batch) = decoder.flush()? else { return writer.close() };
        let positions = batch.column_by_name("position").and_then(|column| column.as_primitive_opt::<Int64Type>());
        let taken = typed.as_mut().zip(positions).map(|(typed, positions)| typed.take(positions.values()));
        let mut taken = taken.transpose()?.unwrap_or_default();
        let arrays = columns.iter().zip(batch.columns());
        let arrays = arrays.map(|(name, decoded)| taken.remove(name.as_str()).unwrap_or_else(|| decoded.clone()));
        writer.write(&RecordBatch::try_new(Arc::clone(&schema), arrays.collect())?)?;
    }
}

/// A column or a list that is always empty is one of strings, as `voice` and `flags` are when they are not.
fn known(inferred: &DataType) -> DataType {
    match inferred {
        DataType::Null => DataType::Utf8,
        DataType::List(item) => DataType::new_list(known(item.data_type()), true),
        DataType::Struct(members) => DataType::Struct(
            members.iter().map(|member| Field::new(member.name(), known(member.data_type()), true)).collect(),
        ),
        other => other.clone(),
    }
}
