//! Parquet, copied a row group at a time. Only the columns that have edits pass through Arrow and JSON.

mod row_group;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema, parquet_to_arrow_schema};
use parquet::basic::{Repetition, Type as Physical};
use parquet::data_type::Int64Type;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::formats::parquet::categories::Categories;
use crate::formats::parquet::file::{guarded, stored_types};
use crate::formats::support::writer::{FileWriter, Original, Shape};
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::row::location::{Location, Step};
use crate::schema::layout::Layout;
use crate::spans::LOST_SPANS;
use row_group::RowGroup;

pub fn patch(out: Stream, _: Shape, Original { copy, layout, marks, .. }: Original) -> Result<Box<dyn FileWriter>> {
    Ok(Box::new(Parquet::new(out, copy, layout, marks)?))
}

struct Parquet {
    name: String,
    copy: Spool,
    input: ArrowReaderMetadata,
    writer: SerializedFileWriter<Stream>,
    marks: bool,
    /// The columns whose dictionaries hold clean texts, and so are never copied.
    texts: Vec<String>,
    categories: HashMap<String, Categories>,
    /// The row group in hand, and the index of its first row.
    group: usize,
    start: usize,
    /// Those of its rows that are to be written.
    rows: Vec<(usize, Vec<Edit>)>,
}

impl Parquet {
    fn new(out: Stream, copy: &Spool, layout: &Layout, marks: bool) -> Result<Self> {
        out.require_no_terminal("a Parquet file")?;
        let name = out.name.display().to_string();
        let texts = Vec::from_iter(layout.text.iter().chain(layout.column("spoken")).cloned());
        let start = || {
            let input = stored_types(copy)?;
            let file = input.metadata().file_metadata();
            let mut metadata = file.key_value_metadata().cloned();
            let typed =
                parquet_to_arrow_schema(file.schema_descr(), metadata.as_ref()).unwrap_or_else(|_| Schema::empty());
            let mut categories = HashMap::<_, Categories>::new();
            for column in Categories::columns_of(&typed) {
                categories.entry(column.into()).or_default().learn(copy, input.metadata(), column)?;
            }
            let mut columns = file.schema().get_fields().to_vec();
            if marks {
                let mark =
                    Type::primitive_type_builder(LOST_SPANS, Physical::INT64).with_repetition(Repetition::REQUIRED);
                columns.push(mark.build()?.into());
                let fields =
                    typed.fields().iter().cloned().chain([Field::new(LOST_SPANS, DataType::Int64, false).into()]);
                let typed = Schema::new_with_metadata(Vec::from_iter(fields), typed.metadata().clone());
                for entry in metadata.iter_mut().flatten().filter(|entry| entry.key == ARROW_SCHEMA_META_KEY) {
                    entry.value = Some(encode_arrow_schema(&typed));
                }
            }
            let mut properties = WriterProperties::builder().set_key_value_metadata(metadata);
            for chunk in input.metadata().row_groups().iter().take(1).flat_map(|group| group.columns()) {
                properties = properties.set_compression(chunk.compression());
            }
            let schema = Type::group_type_builder(file.schema().name()).with_fields(columns).build()?;
            let writer = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
            let (name, copy) = (name.clone(), copy.clone());
            Ok(Self { name, copy, input, writer, marks, texts, categories, group: 0, start: 0, rows: Vec::new() })
        };
        guarded(start).map_err(|cause| Error::Input(message!("cannot write {name}: {cause}")))
    }

    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, ParquetError>) -> Result<T> {
        guarded(|| work(self)).map_err(|cause| {
            Error::Input(message!("cannot write {}, from row {} on: {cause}", self.name, self.start + 1))
        })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() {
            return Ok(());
        }
        let edits = || rows.iter().flat_map(|(_, edits)| edits);
        let source = RowGroup { copy: &self.copy, input: &self.input, index: self.group, rows: &rows };
        let properties = Arc::clone(self.writer.properties());
        let mut group = self.writer.next_row_group()?;
        for (root, column) in self.input.parquet_schema().root_schema().get_fields().iter().enumerate() {
            let (name, categories) = (column.name(), self.categories.get_mut(column.name()));
            let is_edited = edits().any(|Edit(at, _)| matches!(at.0.first(), Some(Step::Key(key)) if key == name));
            match categories {
                _ if is_edited || self.texts.iter().any(|text| text == name) => {
                    source.edit(root, &mut group, &properties)?;
                }
                Some(categories) if !source.is_whole() => source.copy_categories(root, categories, &mut group)?,
                _ => source.copy(root, &mut group)?,
            }
        }
        if self.marks
            && let Some(mut column) = group.next_column()?
        {
            let mark = Location::default().key(LOST_SPANS);
            let count = |edits: &[Edit]| edits.iter().rfind(|edit| edit.0 == mark)?.1.as_ref()?.as_i64();
            let counts = Vec::from_iter(rows.iter().map(|(_, edits)| count(edits).unwrap_or(0)));
            column.typed::<Int64Type>().write_batch(&counts, None, None)?;
            column.close()?;
        }
        group.close().map(drop)
    }
}

impl FileWriter for Parquet {
    fn row(&mut self, index: usize, _: &str, edits: Vec<Edit>) -> Result<()> {
        self.step(|file| {
            loop {
                let group = file.input.metadata().row_groups().get(file.group);
                let group = group.ok_or_else(|| ParquetError::EOF("the run's copy has too few rows".into()))?;
                let end = file.start + group.num_rows() as usize;
                if index < end {
                    file.rows.push((index - file.start, edits));
                    return Ok(());
                }
                file.write_group()?;
                (file.group, file.start) = (file.group + 1, end);
            }
        })
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.step(Self::write_group)?;
        let name = self.name;
        self.writer.into_inner().map_err(|cause| Error::Input(message!("cannot write {name}: {cause}")))?.finish()
    }
}
