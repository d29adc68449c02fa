//! What the Hugging Face Hub records of a file's columns.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::formats::parquet::file::ParquetFile;

/// As the Hugging Face Hub describes its columns.
pub fn features(source: &ParquetFile) -> Option<Value> {
    let entries = source.metadata().file_metadata().key_value_metadata()?;
    let json = entries.iter().find(|entry| entry.key == "huggingface")?.value.as_ref()?;
    serde_json::from_str::<Value>(json).ok()?.pointer("/info/features").cloned()
}

/// The names of the classes, for each column that is a list of class numbers.
pub fn classes(source: &ParquetFile) -> HashMap<String, Vec<String>> {
    let features = features(source).unwrap_or_default();
    let names = |(column, list): (&String, &Value)| {
        let item = list.get("feature").or(list.get(0))?;
        Some((column.clone(), Vec::deserialize(&item["names"]).ok()?))
    };
    features.as_object().into_iter().flatten().filter_map(names).collect()
}
