//! A file's rows and columns, before any column is given a role.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::quoting::Quoting;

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
    pub rows: Vec<Row>,
    /// Warnings of where the file could be read in another way.
    pub doubts: Vec<String>,
}

pub struct Row {
    /// Where the row starts in its file, from 1.
    pub line: usize,
    /// Its [`Fields`] as JSON, which takes a fraction of the memory.
    pub json: Box<str>,
    /// How many of the last columns it has no cell for. They are filled with empty strings.
    pub lacking: usize,
    pub fault: Option<Box<Fault>>,
}

/// Why a row cannot be read.
pub struct Fault {
    pub cause: String,
    pub raw: String,
}

impl Row {
    pub fn new(line: usize, fields: &Fields) -> Self {
        Self { line, json: fields.to_json().as_str().into(), lacking: 0, fault: None }
    }

    /// Keeps whatever could be read, since that may hold the row's id.
    pub fn faulty(mut self, raw: &str, cause: impl Into<String>) -> Self {
        self.fault = Some(Box::new(Fault { cause: cause.into(), raw: raw.trim().into() }));
        self
    }
}

impl Table {
    pub fn new(format: Format) -> Self {
        Self { format, charset: Charset::default(), columns: Vec::new(), rows: Vec::new(), doubts: Vec::new() }
    }

    pub fn of_lines<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let row = |(line, text): (usize, &str)| {
            let mut fields = Fields::default();
            fields.push("text", text);
            Row::new(line, &fields)
        };
        Self { columns: vec!["text".into()], rows: lines.map(row).collect(), ..Self::new(Format::Txt) }
    }
}

/// The lines that are not blank, trimmed, with their numbers. Any of LF, CRLF and CR ends one.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Joining files leaves byte order marks in the middle, and DOS ends a file with Ctrl-Z.
    let blank = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}');
    let lines = text.lines().flat_map(|line| line.split('\r')).map(move |line| line.trim_matches(blank));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}
