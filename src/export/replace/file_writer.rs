//! What writes one file of a corpus again.

use crate::corpus::{Cell, Edit, Fields};
use crate::export::stream::Stream;
use crate::util::error::{Error, Result};

pub trait FileWriter: Send {
    /// Rows come in order, each with its index in the file and its cells as JSON. One that never comes is left out.
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A stored row after its edits, and the cells that they changed.
pub fn edited(index: usize, fields: &str, edits: &[Edit]) -> Result<(Fields, Vec<(String, Cell)>)> {
    let unreadable = |cause| Error::Database(format!("the stored row {} cannot be read: {cause}", index + 1));
    let (before, after) = (Fields::from_json(fields), Edit::apply(edits, fields).map_err(unreadable)?);
    let after = Fields::from_json(&after);
    let is_changed = |(name, cell): &&(String, Cell)| before.get(name).is_none_or(|old| old.json() != cell.json());
    let changed = after.0.iter().filter(is_changed).cloned().collect();
    Ok((after, changed))
}

/// A file that has been copied, and has no rows.
impl FileWriter for Stream {
    fn row(&mut self, _: usize, _: &str, _: Vec<Edit>) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Stream::finish(*self)
    }
}
