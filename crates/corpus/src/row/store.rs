//! A table's rows, kept in a spool. Only where each one lies stays in memory.

use std::io::{self, BufReader, Write};
use std::sync::Mutex;

use mishear_base::threads::lock;
use serde::{Deserialize, Serialize};

use crate::io::error::{ReadError, Result};
use crate::io::limits::{self, MOST_TEXTS};
use crate::io::spool::{self, Spool};
use crate::io::text::read_exactly;
use crate::row::fields::Fields;

pub struct Row {
    /// Where the row starts in its file, from 1.
    pub line: usize,
    /// Its [`Fields`] as JSON.
    pub json: String,
    /// How many of the last columns it has no cell for. They are filled with empty strings.
    pub lacking: usize,
    pub fault: Option<Fault>,
}

/// Why a row cannot be read.
#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub cause: String,
    pub raw: String,
}

impl Row {
    pub fn new(line: usize, fields: &Fields) -> Self {
        Self { line, json: fields.to_json(), lacking: 0, fault: None }
    }

    /// Keeps whatever could be read, since that may hold the row's id.
    pub fn faulty(mut self, raw: &str, cause: impl Into<String>) -> Self {
        self.fault = Some(Fault { cause: cause.into(), raw: raw.trim().into() });
        self
    }

    /// A cell's text, or else what there is of a row that could not be read. `fields` are the row's own.
    pub fn text(&self, fields: &Fields, column: &str) -> String {
        match &self.fault {
            Some(fault) if fields.get(column).is_none() => fault.raw.clone(),
            _ => fields.text(column),
        }
    }
}

pub struct RowStore {
    /// For each row, its cells, a line break, and then what it lacks and its fault as JSON.
    reader: Mutex<BufReader<Spool>>,
    /// Each row's line in the file, and its end in the spool.
    index: Vec<(usize, u64)>,
    /// Whether U+FFFD stands for bytes that could not be decoded.
    pub damaged: bool,
}

impl RowStore {
    pub fn collect<E: Into<ReadError>>(rows: impl Iterator<Item = Result<Row, E>>) -> Result<Self> {
        let (mut index, mut end, mut record) = (Vec::new(), 0, Vec::new());
        let spool = Spool::write(|out| -> Result<()> {
            for row in rows {
                let Row { line, json, lacking, fault } = row.map_err(Into::into)?;
                limits::check_row(&json).map_err(|cause| format!("line {line}: {cause}"))?;
                if index.len() == MOST_TEXTS {
                    return Err(limits::too_many("rows").into());
                }
                record.clear();
                writeln!(record, "{json}")?;
                serde_json::to_writer(&mut record, &(lacking, fault)).map_err(io::Error::from)?;
                out.write_all(&record)?;
                end += record.len() as u64;
                index.push((line, end));
            }
            Ok(())
        })?;
        Ok(Self { reader: Mutex::new(spool.reader()), index, damaged: false })
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.index[row].0
    }

    /// Fastest when rows are asked for in order.
    pub fn get(&self, row: usize) -> Result<Row> {
        let (start, (line, end)) = (row.checked_sub(1).map_or(0, |before| self.index[before].1), self.index[row]);
        let mut json = {
            let mut reader = lock(&self.reader);
            spool::seek(&mut reader, start);
            read_exactly(&mut *reader, (end - start) as usize)?
        };
        let length = json.rfind('\n').unwrap_or_default();
        let (lacking, fault) = serde_json::from_str(&json[length..]).map_err(io::Error::from)?;
        json.truncate(length);
        let mut row = Row { line, json, lacking, fault };
        if self.damaged && row.json.contains('\u{FFFD}') {
            let cause = "it has bytes that are not valid in the file's encoding".into();
            row.fault = Some(Fault { cause, raw: row.json.clone() });
        }
        Ok(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_does_not_come_back_whole_is_an_error() {
        let record = b"{}\n[0,null]";
        for (stored, is_whole) in [(&record[..], true), (&record[..5], false), (&[0; 11], false)] {
            let reader = Mutex::new(Spool::write(|out| out.write_all(stored)).unwrap().reader());
            let row = RowStore { reader, index: vec![(1, 11)], damaged: false }.get(0);
            assert_eq!((row.is_ok(), matches!(row, Err(ReadError::Spool(_)))), (is_whole, !is_whole));
        }
    }
}
