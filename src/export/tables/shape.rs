//! What a table is to look like, and what writes one.

use crate::corpus::{Charset, Fields, Format};
use crate::util::error::Result;

pub trait TableWriter: Send {
    /// A column that the row lacks is left out of JSON, and empty elsewhere.
    fn row(&mut self, row: &Fields) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

pub struct Shape {
    pub format: Format,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// Make CSV safe to open in a spreadsheet.
    pub guard: bool,
}

impl Shape {
    pub fn new(format: Format, columns: Vec<String>, guard: bool) -> Self {
        Self { format, charset: Charset::default(), columns, guard }
    }
}
