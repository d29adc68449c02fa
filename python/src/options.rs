//! The options that several calls share, as the package sends them.

use std::path::PathBuf;
use std::str::FromStr;

use mishear::{Calibration, Corpus, Error, Filter, Pairs, ReadOptions, Result, Scoring};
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
    reading: Reading,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reading {
    text_column: Option<Names>,
    id_column: Option<String>,
    audio_column: Option<String>,
    asr_column: Option<String>,
    hyp: Option<PathBuf>,
    spans: Option<String>,
    encoding: Option<String>,
    input_format: Option<String>,
    columns: Option<Names>,
    quoted: Option<bool>,
    sheet: Option<String>,
    leave_no_han: Option<bool>,
    leave_shorter: Option<usize>,
    leave_matching: Option<Names>,
}

impl CorpusInput {
    pub fn corpus(self, table: Option<&[u8]>) -> Result<Corpus> {
        match (table, &self.paths[..], self.reading.into()) {
            (Some(table), [path], options) => Corpus::from_bytes(path, table, &options),
            (_, paths, options) => Corpus::read_all(paths, &options),
        }
    }

    pub fn recordings(self, table: Option<&[u8]>) -> Result<Corpus> {
        match (table, &self.paths[..], self.reading.into()) {
            (Some(table), [path], options) => Calibration::read_bytes(path, table, &options),
            (_, paths, options) => Calibration::read(paths, &options),
        }
    }

    pub fn pairs(self, table: Option<&[u8]>) -> Result<Pairs> {
        match (table, &self.paths[..], self.reading.into()) {
            (Some(table), [path], options) => Pairs::from_bytes(path, table, &options),
            (_, paths, options) => Pairs::read_all(paths, &options),
        }
    }
}

impl From<Reading> for ReadOptions {
    fn from(reading: Reading) -> Self {
        let mut options = Self::default();
        options.text_columns = list(reading.text_column);
        options.id_column = reading.id_column;
        options.audio_column = reading.audio_column;
        options.asr_column = reading.asr_column;
        options.hypotheses = reading.hyp;
        options.spans = reading.spans;
        options.encoding = reading.encoding;
        options.format = reading.input_format;
        options.columns = list(reading.columns);
        options.quoted = reading.quoted;
        options.sheet = reading.sheet;
        options.leave_without_han = reading.leave_no_han.unwrap_or_default();
        options.leave_shorter_than = reading.leave_shorter.unwrap_or_default();
        options.leave_matching = list(reading.leave_matching);
        options
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    severity: Option<Names>,
    min_cer: Option<f64>,
    max_cer: Option<f64>,
    voice: Option<Names>,
    condition: Option<Names>,
    r#where: Option<Names>,
}

impl Choice {
    pub fn into_filter(self) -> Result<Filter> {
        let mut filter = Filter::default();
        filter.severities = list(self.severity).iter().map(|name| name.parse()).collect::<Result<_>>()?;
        (filter.min_cer, filter.max_cer) = (self.min_cer, self.max_cer);
        (filter.voices, filter.conditions) = (list(self.voice), list(self.condition));
        filter.columns = list(self.r#where);
        Ok(filter)
    }
}

pub fn scoring(norm: Option<String>, thresholds: Option<[f64; 3]>) -> Result<Scoring> {
    let mut scoring = Scoring::default();
    scoring.norm = named(norm)?;
    scoring.thresholds = named(thresholds.map(|[a, b, c]| format!("{a},{b},{c}")))?.unwrap_or_default();
    Ok(scoring)
}
