//! A file's rows and columns, before any column is given a role.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::roles::Wanted;
use super::{delimited, encoding, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Txt,
    Csv { delimiter: char },
    Jsonl,
}

pub struct Table {
    pub format: Format,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Where the row starts in its file, from 1.
    pub line: usize,
    /// Its [`Fields`] as JSON, which takes a fraction of the memory.
    pub json: Box<str>,
    pub fault: Option<Box<Fault>>,
}

/// Why a row cannot be read.
pub struct Fault {
    pub cause: String,
    pub raw: String,
}

impl Row {
    pub fn new(line: usize, fields: &Fields) -> Self {
        Self { line, json: fields.to_json().as_str().into(), fault: None }
    }

    /// Keeps whatever could be read, since that may hold the row's id.
    pub fn faulty(mut self, raw: &str, cause: impl Into<String>) -> Self {
        self.fault = Some(Box::new(Fault { cause: cause.into(), raw: raw.trim().into() }));
        self
    }
}

impl Table {
    pub fn new(format: Format) -> Self {
        Self { format, columns: Vec::new(), rows: Vec::new() }
    }

    pub fn parse(bytes: &[u8], path: &Path, encoding: Option<&str>, wanted: &Wanted) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let read: fn(&str, &Wanted) -> Result<Self, String> = match extension.as_str() {
            "txt" => |text, _| Ok(Self::of_lines(lines(text))),
            "csv" => |text, wanted| delimited::read(text, b',', wanted),
            "tsv" => |text, wanted| delimited::read(text, b'\t', wanted),
            "jsonl" | "ndjson" => |text, _| json::read_lines(text),
            _ => return Err("its name does not end in .txt, .csv, .tsv or .jsonl".into()),
        };
        let (text, damaged) = encoding::decode(bytes, encoding, &path.display().to_string())?;
        let mut table = read(&text, wanted)?;
        for row in table.rows.iter_mut().filter(|row| damaged && row.json.contains('\u{FFFD}')) {
            let cause = "it has bytes that are not valid in the file's encoding".into();
            row.fault = Some(Box::new(Fault { cause, raw: row.json.to_string() }));
        }
        Ok(table)
    }

    pub fn of_lines<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let row = |(line, text): (usize, &str)| {
            let mut fields = Fields::default();
            fields.push("text", text);
            Row::new(line, &fields)
        };
        Self { format: Format::Txt, columns: vec!["text".into()], rows: lines.map(row).collect() }
    }
}

/// The lines that are not blank, trimmed, with their numbers. Any of LF, CRLF and CR ends one.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Joining files leaves byte order marks in the middle, and DOS ends a file with Ctrl-Z.
    let blank = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}');
    let lines = text.lines().flat_map(|line| line.split('\r')).map(move |line| line.trim_matches(blank));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}
