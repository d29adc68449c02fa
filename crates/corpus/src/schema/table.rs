//! A file's rows and columns, before any column is given a role.

use std::collections::HashMap;
use std::io;

use serde_json::Value;

use crate::io::encoding::Charset;
use crate::io::error::Result;
use crate::io::spool::Spool;
use crate::row::fields::Fields;
use crate::row::location::Location;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;

/// Where a row of a [`Dialect::Document`] is.
pub struct DocumentRow {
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

pub struct Table {
    pub format: Dialect,
    pub charset: Charset,
    pub columns: Vec<String>,
    pub rows: RowStore,
    /// How many of the last columns came from other files.
    pub joined: usize,
    /// In a file of plain lines, how many it has, with the blank ones.
    pub lines: usize,
    /// For a document: the paths that it was cut by, and where each row is.
    pub paths: Vec<String>,
    pub records: Vec<DocumentRow>,
    /// The columns that the file itself shows to be audio.
    pub audio_columns: Vec<String>,
    pub recordings: Option<Recordings>,
    /// The columns of class numbers that the file itself has names for.
    pub classes: HashMap<String, Vec<String>>,
    /// The hash of an xlsx file, under which its copy is stored.
    pub workbook: Option<String>,
    pub copy: Option<Spool>,
}

impl Table {
    pub fn new(format: Dialect, columns: Vec<String>, rows: RowStore) -> Self {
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
            classes: HashMap::new(),
            workbook: None,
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
        Ok(Self::new(Dialect::Txt, vec!["text".into()], RowStore::collect(lines.map(|line| line.map(row)))?))
    }
}
