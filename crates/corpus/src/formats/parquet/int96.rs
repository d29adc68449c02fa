//! The old timestamps of Spark and Hive. Arrow reads them as nanoseconds, which wrap round outside 1677 to 2262.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Type;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::Int96Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::io::spool::Spool;

/// The schema with microseconds in each column that needs them, if any does.
pub fn exact_schema(file: &Spool, usual: &ArrowReaderMetadata) -> Result<Option<Schema>, ParquetError> {
    let leaves = usual.parquet_schema().columns().iter().enumerate();
    let far =
        leaves.map(|(index, leaf)| if leaf.physical_type() == Type::INT96 { is_far(file, index) } else { Ok(false) });
    let far = far.collect::<Result<Vec<_>, _>>()?;
    if !far.contains(&true) {
        return Ok(None);
    }
    let (mut far, schema) = (far.into_iter(), usual.schema());
    let fields = Vec::from_iter(schema.fields().iter().map(|field| coarsened(field, &mut far)));
    Ok(Some(Schema::new_with_metadata(fields, schema.metadata().clone())))
}

/// Whether the column has a date that nanoseconds cannot reach.
fn is_far(file: &Spool, leaf: usize) -> Result<bool, ParquetError> {
    let (reader, mut is_far, mut is_fine) = (SerializedFileReader::new(file.clone())?, false, false);
    for group in 0..reader.num_row_groups() {
        let mut column = get_typed_column_reader::<Int96Type>(reader.get_row_group(group)?.get_column_reader(leaf)?);
        loop {
            let (mut definitions, mut repetitions, mut times) = (Vec::new(), Vec::new(), Vec::new());
            if column.read_records(1024, Some(&mut definitions), Some(&mut repetitions), &mut times)?.0 == 0 {
                break;
            }
            is_far |= times.iter().any(|time| time.to_micros().unsigned_abs() >= i64::MAX as u64 / 1000);
            is_fine |= times.iter().any(|time| time.to_nanos() != time.to_micros().wrapping_mul(1000));
        }
    }
    if is_far && is_fine {
        let name = reader.metadata().file_metadata().schema_descr().column(leaf).path().string();
        return Err(ParquetError::General(format!(
            "the column {name:?} has both nanoseconds and dates outside 1677 to 2262; round it to microseconds"
        )));
    }
    Ok(is_far)
}

/// `far` has an item for each leaf, in order.
fn coarsened(field: &FieldRef, far: &mut dyn Iterator<Item = bool>) -> FieldRef {
    let kind = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| coarsened(field, far)).collect()),
        DataType::List(item) => DataType::List(coarsened(item, far)),
        DataType::LargeList(item) => DataType::LargeList(coarsened(item, far)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(coarsened(item, far), *length),
        DataType::Map(entries, is_sorted) => DataType::Map(coarsened(entries, far), *is_sorted),
        leaf => match (far.next(), leaf) {
            (Some(true), DataType::Timestamp(TimeUnit::Nanosecond, zone)) => {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(kind))
}
