//! A file's rows and columns, before any column is given a role.

use std::io;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::error::Result;
use super::fields::Fields;
use super::quoting::Quoting;
use super::rows::{Row, Rows};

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
    pub rows: Rows,
    /// Warnings of where the file could be read in another way.
    pub doubts: Vec<String>,
}

impl Table {
    pub fn new(format: Format, columns: Vec<String>, rows: Rows) -> Self {
        Self { format, charset: Charset::default(), columns, rows, doubts: Vec::new() }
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
