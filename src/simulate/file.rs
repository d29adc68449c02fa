//! A model's file: one JSON object that says what it is, and holds the model with its hash.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const FORMAT: &str = "mishear-error-model";

/// Raised when a release before could not read what this one writes. Every earlier version must stay readable.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: String,
    version: u64,
    /// Of `model`, byte for byte. A later version may have neither.
    #[serde(default)]
    sha256: String,
    model: Option<Box<RawValue>>,
}

fn is_a_model(path: &Path) -> std::io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(200).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).contains(&format!("{FORMAT:?}")))
}

/// The model, and its hash.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, String)> {
    let refuse = |cause: String| Error::Input(message!("{} {cause}", path.display()));
    let damaged =
        |cause: &dyn std::fmt::Display| refuse(format!("is a damaged error model: {cause}; save or fetch it again"));
    if !is_a_model(path).cannot("read", path)? {
        return Err(refuse("is not an error model; if it holds pairs, score them, and name their run".into()));
    }
    let file = BufReader::new(File::open(path).cannot("read", path)?);
    let Envelope { version, sha256, model, .. } = serde_json::from_reader(file).map_err(|cause| damaged(&cause))?;
    if version > VERSION {
        return Err(refuse(format!("is an error model from a newer mishear (version {version}); upgrade mishear")));
    }
    let model = model.filter(|model| files::sha256(model.get()) == sha256);
    let model = model.ok_or_else(|| damaged(&"its content does not have the hash that it records"))?;
    Ok((serde_json::from_str(model.get()).map_err(|cause| damaged(&cause))?, sha256))
}

fn to_json(model: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(model).unwrap_or_default()
}

pub fn sha256(model: &impl Serialize) -> String {
    files::sha256(to_json(model).get())
}

pub fn to_bytes(model: &impl Serialize, version: u64) -> Vec<u8> {
    let model = to_json(model);
    let envelope = Envelope { format: FORMAT.into(), version, sha256: files::sha256(model.get()), model: Some(model) };
    format!("{}\n", to_json(&envelope)).into()
}
