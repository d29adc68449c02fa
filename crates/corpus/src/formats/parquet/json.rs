//! Arrow's rows as JSON.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, MapArray, RecordBatch};
use arrow_json::writer::{LineDelimited, NullableEncoder, make_encoder};
use arrow_json::{Encoder, EncoderFactory, EncoderOptions, WriterBuilder};
use arrow_schema::{ArrowError, DataType, FieldRef};
use parquet::errors::ParquetError;

/// Each row as a JSON object.
pub fn to_json(batch: &RecordBatch) -> Result<Vec<String>, ParquetError> {
    let builder = WriterBuilder::new().with_explicit_nulls(true).with_encoder_factory(Arc::new(AnyKeys));
    let mut writer = builder.build::<_, LineDelimited>(Vec::new());
    writer.write(batch)?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).lines().map(String::from).collect())
}

/// The length of all its strings, which are views.
pub fn text_bytes(batch: &RecordBatch) -> usize {
    batch.columns().iter().map(|column| text_bytes_in(column)).sum()
}

fn text_bytes_in(array: &dyn Array) -> usize {
    let of_items = |items: &dyn Array, offsets: &[i32]| {
        let (start, end) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
        text_bytes_in(&items.slice(start, end - start))
    };
    match array.data_type() {
        DataType::Utf8View => array.as_string_view().lengths().map(|length| length as usize).sum(),
        DataType::BinaryView => array.as_binary_view().lengths().map(|length| length as usize).sum(),
        DataType::Struct(_) => array.as_struct().columns().iter().map(|column| text_bytes_in(column)).sum(),
        DataType::List(_) => of_items(array.as_list::<i32>().values(), array.as_list::<i32>().value_offsets()),
        DataType::Map(..) => of_items(array.as_map().entries(), array.as_map().value_offsets()),
        _ => 0,
    }
}

/// Arrow writes only the maps whose keys are strings. Here any other key becomes a string, as in Python's JSON.
#[derive(Debug)]
struct AnyKeys;

impl EncoderFactory for AnyKeys {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        options: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let Some(map) = array.as_map_opt() else { return Ok(None) };
        let (keys, values) = (make_encoder(field, map.keys(), options)?, make_encoder(field, map.values(), options)?);
        Ok(Some(NullableEncoder::new(Box::new(MapEncoder { map, keys, values }), array.nulls().cloned())))
    }
}

struct MapEncoder<'a> {
    map: &'a MapArray,
    keys: NullableEncoder<'a>,
    values: NullableEncoder<'a>,
}

impl Encoder for MapEncoder<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        let (start, end) = (self.map.value_offsets()[row] as usize, self.map.value_offsets()[row + 1] as usize);
        out.push(b'{');
        for entry in start..end {
            out.extend((entry > start).then_some(b','));
            let mut key = Vec::new();
            self.keys.encode(entry, &mut key);
            if !key.starts_with(b"\"") {
                key = serde_json::Value::from(String::from_utf8_lossy(&key)).to_string().into();
            }
            out.extend(key);
            out.push(b':');
            if self.values.is_null(entry) { out.extend(b"null") } else { self.values.encode(entry, out) }
        }
        out.push(b'}');
    }
}
