//! A file of clips, in which a bad row costs only itself.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{self, Path};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::RawTable;
use serde_json::{Value, json};

use super::direction::Level;
use super::values::{clock, optional, seconds, text};

/// The fields that may hold a path, which is relative to the file of clips.
const PATHS: [&str; 4] = ["video", "audio", "audio_evidence", "poses"];

pub const OWN_SPEECH: &str = "a_speaks";

/// Clips, each with what is known of it: its video and audio, or the evidence from them, and perhaps its truth.
///
/// `docs/belief.md` lists a clip's fields.
pub struct Clips(pub(super) Vec<Clip>);

#[derive(Clone)]
pub struct Clip {
    /// Its file and line, for messages.
    pub place: String,
    /// Null if it cannot be read.
    pub id: Value,
    /// An object, or why the row cannot be read.
    pub row: Result<Value, String>,
}

impl Clips {
    /// Reads JSON Lines, or a JSON array. Each row needs an `id`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = path::absolute(files::folder_of(path)).cannot("find", path)?;
        let mut lines = HashMap::new();
        let clip = |(line, row): (usize, Result<Value, String>)| {
            let id = row.as_ref().map_or(Value::Null, |row| row["id"].clone());
            let row = row.and_then(|row| match key(&id).map(|key| *lines.entry(key).or_insert(line)) {
                None => Err("it has no id".into()),
                Some(first) if first != line => Err(format!("its id is also on line {first}")),
                _ => Ok(with_paths_from(row, &folder)),
            });
            Clip { place: format!("{}, line {line}", path.display()), id, row }
        };
        Ok(Self(rows_of(path)?.into_iter().map(clip).collect()))
    }

    /// One clip: a video, or a folder of its frames.
    pub fn of_video(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let video = path.canonicalize().cannot("read", path)?;
        let id = json!(video.file_stem().unwrap_or_default().to_string_lossy());
        let row = Ok(json!({ "id": id, "video": video.to_string_lossy() }));
        Ok(Self(vec![Clip { place: path.display().to_string(), id, row }]))
    }
}

impl Clip {
    /// A message that says where it is.
    pub fn error(&self, cause: &str) -> String {
        if self.id.is_null() {
            format!("{}: {cause}", self.place)
        } else {
            format!("{} (id {}): {cause}", self.place, self.id)
        }
    }
}

pub fn level_of(row: &Value) -> Result<Option<Level>, String> {
    optional(row, "level", |level| text(level)?.parse().map_err(|error: Error| error.to_string()))
}

/// An id as text, so that 7 and "7" are one.
pub fn key(id: &Value) -> Option<String> {
    match id {
        Value::String(id) if !id.trim().is_empty() => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}

/// Each row's line, and its object or why it is none.
pub fn rows_of(path: &Path) -> Result<Vec<(usize, Result<Value, String>)>> {
    let rows = RawTable::read_json(path)?.rows;
    if rows.is_empty() {
        return Err(Error::Input(message!("cannot use {}: it has no rows", path.display())));
    }
    let parse = |json: String| serde_json::from_str(&json).map_err(|cause| cause.to_string());
    Ok(rows.into_iter().map(|(line, row)| (line, row.and_then(|fields| parse(fields.to_json())))).collect())
}

/// A list, or the rows of the file that it names.
pub fn items(list: &Value) -> Result<Vec<Value>, String> {
    match list {
        Value::Array(items) => Ok(items.clone()),
        Value::String(path) => {
            let rows = rows_of(path.as_ref()).map_err(|error| error.to_string())?.into_iter();
            rows.map(|(line, row)| row.map_err(|cause| format!("{path}, line {line}: {cause}"))).collect()
        }
        _ => Err("it must be a list, or the path of a file".into()),
    }
}

/// From a row's `start_time` to its `end_time`. Without them, it has no limit.
pub fn span_of(row: &Value) -> Result<RangeInclusive<f64>, String> {
    let start = optional(row, "start_time", seconds)?.unwrap_or(0.0);
    match optional(row, "end_time", seconds)?.unwrap_or(f64::INFINITY) {
        end if end < start => {
            Err(format!("the times are out of order: it starts at {} and ends at {}", clock(start), clock(end)))
        }
        end => Ok(start..=end),
    }
}

/// When the wearer speaks.
pub fn own_speech(row: &Value) -> Result<Vec<[f64; 2]>, String> {
    let stretch = |stretch: &Value| match stretch.as_array().map(Vec::as_slice) {
        Some([start, end]) => Ok([seconds(start)?, seconds(end)?]),
        _ => Err(format!("{stretch} is not [start, end]")),
    };
    let read = |list: &Value| list.as_array().ok_or("it must be a list")?.iter().map(stretch).collect();
    optional(row, OWN_SPEECH, read).map(Option::unwrap_or_default)
}

fn with_paths_from(mut row: Value, folder: &Path) -> Value {
    for name in PATHS {
        if let Some(Value::String(path)) = row.get_mut(name).filter(|path| *path != "") {
            *path = folder.join(&path).to_string_lossy().into();
        }
    }
    row
}
