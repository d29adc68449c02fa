//! A table that is not to be spoken, such as a model's predictions.

use std::path::Path;

use mishear_base::error::Result;
use mishear_base::message;

use crate::corpus::open::{read, read_file};
use crate::io::compression::extension;
use crate::io::error::ReadError;
use crate::row::fields::Fields;
use crate::row::names::simplify;
use crate::row::non_finite;
use crate::schema::dialect::Dialect;
use crate::schema::options::{Embedded, ReadOptions};

pub struct RawTable {
    columns: Vec<String>,
    pub id_column: Option<String>,
    pub is_conll: bool,
    /// Each with its line, and its cells or why it cannot be read. A row that stops short lacks the last cells.
    pub rows: Vec<(usize, Result<Fields, String>)>,
}

impl RawTable {
    /// Reads the file at `path`, unless its `bytes` are given. The header is the row that has one of the `expected`
    /// columns. With no such row, there may be no columns.
    pub fn read(path: &Path, bytes: Option<&[u8]>, expected: &'static [Embedded]) -> Result<Self> {
        // A model's replies are full of commas and line breaks. If rows were joined, their questions would lack replies.
        let quoted = (extension(path) == "csv").then_some(true);
        Self::read_with(path, bytes, &ReadOptions { embedded_texts: expected, quoted, ..ReadOptions::default() })
    }

    /// Reads JSON Lines or a JSON array, whatever the file is called.
    pub fn read_json(path: &Path) -> Result<Self> {
        Self::read_with(path, None, &ReadOptions { format: Some("jsonl".into()), ..ReadOptions::default() })
    }

    fn read_with(path: &Path, bytes: Option<&[u8]>, options: &ReadOptions) -> Result<Self> {
        let table = match bytes.map_or_else(|| read_file(path, options), |bytes| read(bytes, path, options)) {
            Err(ReadError::NoTextColumn(_)) => {
                return Ok(Self { columns: Vec::new(), id_column: None, is_conll: false, rows: Vec::new() });
            }
            Err(ReadError::Quotes(doubt)) => {
                return Err(ReadError::Refused(message!("{doubt}; save the file as JSON Lines")).at(path));
            }
            other => other.map_err(|cause| cause.at(path))?.0,
        };
        let row = |index| {
            let row = table.rows.get(index).map_err(|cause| cause.at(path))?;
            let mut fields = Fields::from_json(&row.json);
            fields.0.truncate(fields.0.len().saturating_sub(row.lacking));
            fields.0.retain(|(name, _)| name != non_finite::KEY);
            Ok((row.line, row.fault.map_or(Ok(fields), |fault| Err(fault.cause))))
        };
        let rows = (0..table.rows.len()).map(row).collect::<Result<_>>()?;
        let (id_column, is_conll) =
            (options.id_column_among(&table.columns), matches!(table.format, Dialect::Conll { .. }));
        Ok(Self { id_column, is_conll, columns: table.columns, rows })
    }

    /// The column that a user means by `name`.
    pub fn column(&self, name: &str) -> Option<&String> {
        self.columns.iter().find(|column| simplify(column) == simplify(name))
    }
}
