//! A file's rows and columns, before any column is given a role.

use std::io;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::Result;
use super::fields::Fields;
use super::location::Location;
use super::quoting::Quoting;
use super::rows::{Row, Rows};
use super::spool::Spool;

/// A file's kind, with what it takes to write another like it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Txt,
    Csv {
        delimiter: char,
        /// Whatever stands before the header.
        #[serde(default)]
        above: String,
        #[serde(default, skip_serializing_if = "Quoting::writes_quotes")]
        quoting: Quoting,
        #[serde(default, skip_serializing_if = "Not::not")]
        headerless: bool,
    },
    Jsonl,
    Json {
        /// The key that holds the array, where the file is an object.
        key: Option<String>,
    },
    Xlsx {
        sheet: String,
        above: Vec<Vec<String>>,
        /// The columns whose ISO 8601 strings were date cells.
        dates: Vec<String>,
        #[serde(default, skip_serializing_if = "Not::not")]
        headerless: bool,
    },
    /// sclite's: a text, and then its id in parentheses.
    Trn,
    /// These three are written back from a copy of the file, which is stored under this hash.
    Parquet {
        copy: String,
    },
    /// One JSON value, whose texts are found by JSONPath.
    Document {
        copy: String,
    },
    /// A file that has no rows of its own, such as Kaldi's `wav.scp` or an empty shard.
    Companion {
        copy: String,
    },
}

impl Format {
    /// Kaldi's `text` is stored as a table that is separated by spaces.
    pub fn is_kaldi(&self) -> bool {
        matches!(self, Self::Csv { delimiter: ' ', .. })
    }

    pub fn copy(&self) -> Option<&str> {
        match self {
            Self::Parquet { copy } | Self::Document { copy } | Self::Companion { copy } => Some(copy),
            _ => None,
        }
    }
}

/// The hash of an xlsx file, under which its copy is stored. Older runs have none, and their layouts still match.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Workbook(pub Option<String>);

impl Workbook {
    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }
}

impl PartialEq for Workbook {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Where a row of a [`Format::Document`] is.
pub struct Record {
    pub at: Location,
    /// Whether that is one string, which the row holds as its column `text`.
    pub is_string: bool,
    /// Within the row.
    pub texts: Vec<Location>,
}

/// The recordings that a file holds.
pub struct Recordings {
    pub column: String,
    pub bytes: Spool,
    /// Where each row's ends.
    pub ends: Vec<usize>,
}

/// How a file's text was encoded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charset {
    pub name: String,
    pub bom: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self { name: "UTF-8".into(), bom: false }
    }
}

pub struct Table {
    pub format: Format,
    pub charset: Charset,
    pub columns: Vec<String>,
    pub rows: Rows,
    /// How many of the last columns came from other files.
    pub joined: usize,
    /// In a file of plain lines, how many it has, with the blank ones.
    pub lines: usize,
    /// For a document: the paths that it was cut by, and where each row is.
    pub paths: Vec<String>,
    pub records: Vec<Record>,
    /// The columns that the file itself shows to be audio.
    pub audio_columns: Vec<String>,
    pub recordings: Option<Recordings>,
    pub workbook: Workbook,
    pub copy: Option<Spool>,
}

impl Table {
    pub fn new(format: Format, columns: Vec<String>, rows: Rows) -> Self {
        Self {
            format,
            charset: Charset::default(),
            columns,
            rows,
            joined: 0,
            lines: 0,
            paths: Vec::new(),
            records: Vec::new(),
            audio_columns: Vec::new(),
            recordings: None,
            workbook: Workbook::default(),
            copy: None,
        }
    }

    /// The first rows, as far as they are JSON.
    pub fn top(&self) -> impl Iterator<Item = Value> {
        let (rows, mut room) = ((0..self.rows.len().min(1000)).filter_map(|row| self.rows.get(row).ok()), 1 << 20);
        let fits = move |row: &Row| {
            let before: usize = room;
            room = before.saturating_sub(row.json.len());
            before > 0
        };
        rows.take_while(fits).filter_map(|row| serde_json::from_str(&row.json).ok())
    }

    pub fn holds_recordings(&self) -> bool {
        self.recordings.as_ref().is_some_and(|recordings| recordings.bytes.len() > 0)
    }

    pub fn of_lines<T: AsRef<str>>(lines: impl Iterator<Item = io::Result<(usize, T)>>) -> Result<Self> {
        let row = |(line, text): (usize, T)| {
            let mut fields = Fields::default();
            fields.push("text", text.as_ref());
            Row::new(line, &fields)
        };
        Ok(Self::new(Format::Txt, vec!["text".into()], Rows::collect(lines.map(|line| line.map(row)))?))
    }
}
