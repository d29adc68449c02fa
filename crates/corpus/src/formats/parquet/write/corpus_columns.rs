//! A Parquet corpus's own columns, taken from the run's copy of it so that they keep their types.

use std::collections::HashMap;

use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{ArrowError, Field, SchemaRef};
use arrow_select::concat::concat_batches;
use arrow_select::take::take_record_batch;
use mishear_base::error::Result;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::errors::ParquetError;
use serde_json::{Map, Value, json};

use crate::formats::parquet::categories::Categories;
use crate::formats::parquet::file::{ROWS_AT_ONCE, guarded, open_typed};
use crate::formats::support::writer::unreadable_copy;
use crate::io::spool::Spool;
use crate::schema::dialect::Dialect;
use crate::schema::layout::Layout;

type Reader = ParquetRecordBatchReaderBuilder<Spool>;

pub struct CorpusColumns {
    /// Each one's name in the export, and its index in the corpus.
    names: HashMap<String, usize>,
    schema: SchemaRef,
    /// Of the columns that have them, by their names in the export.
    pub categories: HashMap<String, Categories>,
    batches: Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>,
    /// The rows in hand, and the position of the last row before them.
    batch: RecordBatch,
    before: i64,
}

impl CorpusColumns {
    /// `None` unless every file is Parquet, with the same columns. `own` has each column and its name in the export.
    pub fn of(layout: &Layout, copies: &HashMap<String, Spool>, own: &[(&String, String)]) -> Result<Option<Self>> {
        let copy = |format: Dialect| if let Dialect::Parquet { copy } = format { copies.get(&copy) } else { None };
        let Some(files) = layout.each_file().into_iter().map(|file| copy(file.format)).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let open = || {
            let readers = files.iter().map(|&file| open_typed(file)).collect::<Result<Vec<_>, _>>()?;
            let schema = readers[0].schema().clone();
            if readers.iter().any(|reader| reader.schema().fields() != schema.fields()) {
                return Ok(None);
            }
            let id = layout.id.as_ref().filter(|id| *id == "id" && !layout.is_folder() && has_integer_ids(&readers[0]));
            let names = own.iter().cloned().chain(id.map(|id| (id, id.clone())));
            let names: HashMap<_, _> =
                names.filter_map(|(column, name)| Some((name, schema.index_of(column).ok()?))).collect();
            let mut categories = HashMap::<_, Categories>::new();
            let categorical = Categories::columns_of(&schema);
            let columns = names.iter().map(|(name, &index)| (name, schema.field(index).name().as_str()));
            for (name, column) in columns.filter(|(_, column)| categorical.contains(column)) {
                for (file, reader) in files.iter().zip(&readers) {
                    categories.entry(name.clone()).or_default().learn(file, reader.metadata(), column)?;
                }
            }
            let build = |reader: Reader| reader.with_batch_size(ROWS_AT_ONCE).build();
            let batches =
                Box::new(readers.into_iter().map(build).collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
            Ok(Some(Self {
                names,
                batch: RecordBatch::new_empty(schema.clone()),
                schema,
                categories,
                batches,
                before: 0,
            }))
        };
        guarded(open).map_err(unreadable_copy)
    }

    /// Whether the export's column of this name is one of these.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The type of the export's column of this name, if it is one of these.
    pub fn field(&self, name: &str) -> Option<Field> {
        Some(self.schema.field(*self.names.get(name)?).clone().with_name(name))
    }

    /// What the Hub's `datasets` and pandas recorded of these columns, under their names in the export. From it they
    /// restore class labels, audio, nullable whole numbers and a frame's index.
    pub fn metadata(&self) -> HashMap<String, String> {
        let name_of = |old: &str| {
            self.names.iter().find(|(_, index)| self.schema.field(**index).name() == old).map(|(name, _)| name)
        };
        let recorded = |key: &str| serde_json::from_str::<Value>(self.schema.metadata().get(key)?).ok();
        let hub = recorded("huggingface").and_then(|hub| {
            let features = hub.pointer("/info/features")?.as_object()?.iter();
            let features = features.filter_map(|(old, feature)| Some((name_of(old)?.clone(), feature.clone())));
            Some(json!({ "info": { "features": Map::from_iter(features) } }))
        });
        let pandas = recorded("pandas").and_then(|pandas| {
            let column = |column: &Value| {
                let (mut column, name) = (column.as_object()?.clone(), name_of(column["field_name"].as_str()?)?);
                column.insert("field_name".into(), name.as_str().into());
                if column.get("name").is_some_and(|name| !name.is_null()) {
                    column.insert("name".into(), name.as_str().into());
                }
                Some(Value::from(column))
            };
            let level = |old: &str| name_of(old).cloned().or((old == "id").then(|| old.into()));
            let index = pandas["index_columns"].as_array()?.iter().filter_map(|old| level(old.as_str()?));
            let columns = Value::from_iter(pandas["columns"].as_array()?.iter().filter_map(column));
            Some(json!({ "index_columns": Vec::from_iter(index), "column_indexes": [], "columns": columns }))
        });
        let entries = [("huggingface", hub), ("pandas", pandas)].into_iter();
        entries.filter_map(|(key, value)| Some((key.into(), value?.to_string()))).collect()
    }

    /// Each column's cells in the rows at these positions, which must never go down.
    pub fn take(&mut self, mut positions: &[i64]) -> Result<HashMap<&str, ArrayRef>, ParquetError> {
        let mut parts = Vec::new();
        while !positions.is_empty() {
            let end = self.before + self.batch.num_rows() as i64;
            let (here, later) = positions.split_at(positions.partition_point(|&position| position <= end));
            let rows = UInt64Array::from_iter_values(here.iter().map(|position| (position - self.before - 1) as u64));
            parts.extend((!here.is_empty()).then(|| take_record_batch(&self.batch, &rows)).transpose()?);
            if !later.is_empty() {
                let next =
                    self.batches.next().ok_or_else(|| ParquetError::EOF("the run's copy has too few rows".into()));
                (self.batch, self.before) = (next??, end);
            }
            positions = later;
        }
        let rows = concat_batches(&self.schema, &parts)?;
        Ok(self.names.iter().map(|(name, &index)| (name.as_str(), rows.column(index).clone())).collect())
    }
}

/// Whether the column `id` is of whole numbers, and no row lacks one. An export's ids are otherwise text.
fn has_integer_ids(reader: &Reader) -> bool {
    let chunks = reader.metadata().row_groups().iter().flat_map(|group| group.columns());
    let mut ids = chunks.filter(|chunk| chunk.column_path().parts() == ["id"]);
    reader.schema().field_with_name("id").is_ok_and(|field| field.data_type().is_integer())
        && ids.all(|chunk| chunk.statistics().and_then(|statistics| statistics.null_count_opt()) == Some(0))
}
