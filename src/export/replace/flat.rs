//! A file that is written from its stored rows.

use super::file_writer::FileWriter;
use crate::corpus::{Edit, Fields};
use crate::export::stream::Stream;
use crate::export::tables::{Shape, TableWriter};
use crate::util::error::{Error, Result};

pub struct Flat {
    columns: Vec<String>,
    table: Box<dyn TableWriter>,
}

impl Flat {
    pub fn new(out: Stream, shape: Shape) -> Result<Self> {
        Ok(Self { columns: shape.columns.clone(), table: shape.open(out)? })
    }
}

impl FileWriter for Flat {
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()> {
        let unreadable = |cause| Error::Database(format!("the stored row {} cannot be read: {cause}", index + 1));
        let mut row = Fields::from_json(&Edit::apply(&edits, fields).map_err(unreadable)?);
        // It may have columns from other files.
        row.0.retain(|(name, _)| self.columns.contains(name));
        self.table.row(&row)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.table.finish()
    }
}
