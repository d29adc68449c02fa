//! Nested JSON, in which every byte stays but those of the edited values and of the rows that are left out.

use super::file_writer::FileWriter;
use crate::corpus::{Edit, LOST_SPANS, Location, Record, Spool, document};
use crate::export::stream::Stream;
use crate::export::tables::{Shape, write_whole};
use crate::util::error::{Error, Result};

pub struct Document {
    out: Stream,
    shape: Shape,
    json: String,
    /// Each with whether it has come.
    records: Vec<(Record, bool)>,
    edits: Vec<Edit>,
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Database(format!("the run's copy of its corpus cannot be read: {cause}"))
}

impl Document {
    pub fn new(out: Stream, shape: Shape, copy: &Spool, paths: &[String]) -> Result<Self> {
        let json = std::io::read_to_string(copy.reader()).map_err(unreadable)?;
        let (value, paths) =
            (serde_json::from_str(&json).map_err(unreadable)?, document::parse_paths(paths).map_err(unreadable)?);
        let records = document::records(&value, &paths).into_iter().map(|record| (record, false)).collect();
        Ok(Self { out, shape, json, records, edits: Vec::new() })
    }
}

impl FileWriter for Document {
    fn row(&mut self, index: usize, _: &str, edits: Vec<Edit>) -> Result<()> {
        let (record, has_come) = self.records.get_mut(index).ok_or_else(|| unreadable("it has too few rows"))?;
        *has_come = true;
        let mark = Location::default().key(LOST_SPANS);
        for edit in edits {
            match edit {
                // Only a row with lost spans is marked here, since the rows of a document are of several kinds.
                Edit(at, count) if at == mark && (record.is_string || count == Some(0.into())) => {}
                Edit(_, text) if record.is_string => self.edits.push(Edit(record.at.clone(), text)),
                edit => self.edits.push(edit.within(&record.at)),
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.edits.extend(
            self.records.into_iter().filter(|(_, has_come)| !has_come).map(|(record, _)| Edit(record.at, None)),
        );
        write_whole(self.out, self.shape, &Edit::apply(&self.edits, &self.json).map_err(unreadable)?)
    }
}
