//! What writes one file of a corpus again.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Edit, Fields};

use crate::export::stream::Stream;

pub trait FileWriter: Send {
    /// Rows come in order, each with its index in the file and its cells as JSON. One that never comes is left out.
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A stored row after its edits.
pub fn edited(index: usize, fields: &str, edits: &[Edit]) -> Result<Fields> {
    let unreadable = |cause| Error::Database(message!("the stored row {} cannot be read: {cause}", index + 1));
    Ok(Fields::from_json(&Edit::apply(edits, fields).map_err(unreadable)?))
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
