//! A Hugging Face audiofolder: `SPLIT/metadata.jsonl` beside its WAV files.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use mishear_base::error::Result;
use mishear_corpus::{Cell, Fields};
use serde_json::Value;

use super::destination::{Destination, copy_file, put_file};
use super::record::Records;
use super::sink::{Export, Sink, audio_of};
use crate::store::Pair;

struct AudioFolder<'a> {
    records: Records<'a>,
    folder: PathBuf,
    rows: Vec<Fields>,
}

pub fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let split = export.options.split.as_deref().unwrap_or(export.format.splits[0]);
    let records = Records::new(export, &["file_name", "file_names", "audio"]);
    Ok(Box::new(AudioFolder { records, folder: destination.folder()?.join(split), rows: Vec::new() }))
}

impl Sink for AudioFolder<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        // Numbered, because an id can be anything.
        let name = format!("{:06}.wav", self.rows.len() + 1);
        copy_file(&self.folder, &name, audio_of(pair)?)?;
        let mut row = Fields::default();
        row.push("file_name", name);
        for (name, cell) in self.records.of(pair)?.0 {
            // The loader takes any column with such an ending for more audio.
            let names_audio = name.ends_with("_file_name") || name.ends_with("_file_names");
            row.0.push((if names_audio { name + "_" } else { name }, cell));
        }
        self.rows.push(row);
        Ok(())
    }

    /// The loader needs one type in each column. One with several becomes text.
    fn finish(mut self: Box<Self>) -> Result<()> {
        let mut kinds = HashMap::<String, HashSet<&str>>::new();
        for (name, cell) in self.rows.iter().flat_map(|row| &row.0) {
            kinds.entry(name.clone()).or_default().extend(kind(cell));
        }
        let mut mixed: Vec<_> = kinds
            .iter()
            .filter(|(_, kinds)| kinds.len() > 1 || kinds.contains("other"))
            .map(|(name, _)| name)
            .collect();
        mixed.sort();
        if !mixed.is_empty() {
            tracing::warn!("the columns {mixed:?} hold objects or values of several types, and are written as text");
        }
        for (_, cell) in self
            .rows
            .iter_mut()
            .flat_map(|row| &mut row.0)
            .filter(|(name, cell)| mixed.contains(&name) && kind(cell).is_some())
        {
            *cell = Cell::new(cell.text());
        }
        put_file(&self.folder, "metadata.jsonl", self.rows.iter().map(|row| row.to_json() + "\n").collect::<String>())
    }
}

fn kind(cell: &Cell) -> Option<&'static str> {
    Some(match serde_json::from_str(cell.json()) {
        Ok(Value::Null) => return None,
        Ok(Value::Bool(_)) => "boolean",
        Ok(Value::Number(_)) => "number",
        Ok(Value::String(_)) => "string",
        Ok(Value::Array(items)) if items.iter().all(Value::is_string) => "strings",
        Ok(Value::Array(items)) if items.iter().all(Value::is_number) => "numbers",
        _ => "other",
    })
}
