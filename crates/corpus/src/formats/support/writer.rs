//! What a writer is given, and what it must do.

use std::fmt::Display;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::formats::support::formulas::Formulas;
use crate::io::encoding::Charset;
use crate::io::spool::Spool;
use crate::row::edits::Edit;
use crate::row::fields::Fields;
use crate::schema::dialect::Dialect;
use crate::schema::layout::{FileLayout, Layout};

/// Writes a table from its rows.
pub trait TableWriter: Send {
    /// A column that the row lacks is left out of JSON, and empty elsewhere.
    fn row(&mut self, row: &Fields) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// Writes one file of a corpus again.
pub trait FileWriter: Send {
    /// Rows come in order, each with its index in the file and its cells as JSON. One that never comes is left out.
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// What a table is to look like.
pub struct Shape {
    pub format: Dialect,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// In CSV.
    pub formulas: Formulas,
}

impl Shape {
    pub fn new(format: Dialect, columns: Vec<String>, formulas: Formulas) -> Self {
        Self { format, charset: Charset::default(), columns, formulas }
    }

    /// Whether it is what a spreadsheet opens cell by cell.
    pub fn is_csv(&self) -> bool {
        matches!(self.format, Dialect::Csv { .. }) && !self.format.is_kaldi()
    }
}

/// How a noisy copy differs from its file, beyond its edits.
#[derive(Clone, Copy)]
pub struct CopyOptions {
    pub utf8: bool,
    pub formulas: Formulas,
    /// Whether each row gets the number of spans that it lost.
    pub marks: bool,
}

/// A file that a run has stored whole.
pub struct Original<'a> {
    pub copy: &'a Spool,
    pub file: &'a FileLayout,
    pub layout: &'a Layout,
    pub marks: bool,
}

/// A stored row after its edits.
pub fn edited(index: usize, fields: &str, edits: &[Edit]) -> Result<Fields> {
    let unreadable = |cause| Error::Database(message!("the stored row {} cannot be read: {cause}", index + 1));
    Ok(Fields::from_json(&Edit::apply(edits, fields).map_err(unreadable)?))
}

pub fn unreadable_copy(cause: impl Display) -> Error {
    Error::Database(message!("the run's copy of its corpus cannot be read: {cause}"))
}
