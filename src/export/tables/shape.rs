//! What a table is to look like, and what writes one.

use mishear_base::error::Result;
use mishear_corpus::{Charset, Fields, Format};

use super::formulas::Formulas;

pub trait TableWriter: Send {
    /// A column that the row lacks is left out of JSON, and empty elsewhere.
    fn row(&mut self, row: &Fields) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

pub struct Shape {
    pub format: Format,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// In CSV.
    pub formulas: Formulas,
}

impl Shape {
    pub fn new(format: Format, columns: Vec<String>, formulas: Formulas) -> Self {
        Self { format, charset: Charset::default(), columns, formulas }
    }

    /// Whether it is what a spreadsheet opens cell by cell.
    pub fn is_csv(&self) -> bool {
        matches!(self.format, Format::Csv { .. }) && !self.format.is_kaldi()
    }
}
