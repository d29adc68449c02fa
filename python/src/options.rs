//! The options that several calls share, as the package sends them.

use std::path::PathBuf;
use std::str::FromStr;

use mishear::{Calibration, Corpus, Error, Pairs, ReadOptions, Result, Scoring};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// An error names the option whose value is of the wrong kind.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|cause| Error::Input(cause.to_string().into()))?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        Error::Input(format!("{}: {}", path.rsplit('.').next().unwrap_or_default(), error.inner()).into())
    })
}

pub fn named<T: FromStr<Err = Error>>(name: Option<String>) -> Result<Option<T>> {
    name.map(|name| name.parse()).transpose()
}

/// Python's `str | Sequence[str]`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "give a string, or a list of strings")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

pub fn list(names: Option<Names>) -> Vec<String> {
    match names {
        Some(Names::One(name)) => vec![name],
        Some(Names::Many(names)) => names,
        None => Vec::new(),
    }
}

/// Files, or the name of a table that comes as bytes.
#[derive(Deserialize)]
pub struct CorpusInput {
    pub paths: Vec<PathBuf>,
    reading: ReadOptions,
}

impl CorpusInput {
    pub fn corpus(self, table: Option<&[u8]>) -> Result<Corpus> {
        match (table, &self.paths[..], self.reading) {
            (Some(table), [path], options) => Corpus::from_bytes(path, table, &options),
            (_, paths, options) => Corpus::read_all(paths, &options),
        }
    }

    pub fn recordings(self, table: Option<&[u8]>) -> Result<Corpus> {
        match (table, &self.paths[..], self.reading) {
            (Some(table), [path], options) => Calibration::read_bytes(path, table, &options),
            (_, paths, options) => Calibration::read(paths, &options),
        }
    }

    pub fn pairs(self, table: Option<&[u8]>) -> Result<Pairs> {
        match (table, &self.paths[..], self.reading) {
            (Some(table), [path], options) => Pairs::from_bytes(path, table, &options),
            (_, paths, options) => Pairs::read_all(paths, &options),
        }
    }
}

pub fn scoring(norm: Option<String>, thresholds: Option<[f64; 3]>) -> Result<Scoring> {
    let mut scoring = Scoring::default();
    scoring.norm = named(norm)?;
    scoring.thresholds = named(thresholds.map(|[a, b, c]| format!("{a},{b},{c}")))?.unwrap_or_default();
    Ok(scoring)
}
