//! Nested JSON, in which every byte stays but those of the edited values and of the rows that are left out.

use std::collections::HashMap;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Edit, LOST_SPANS, Location, Record, Spool, Step, document};
use serde_json::Value;

use super::file_writer::FileWriter;
use crate::export::stream::Stream;
use crate::export::tables::{Shape, write_whole};

pub struct Document {
    out: Stream,
    shape: Shape,
    json: String,
    value: Value,
    /// Each with whether it has come.
    records: Vec<(Record, bool)>,
    edits: Vec<Edit>,
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Database(message!("the run's copy of its corpus cannot be read: {cause}"))
}

impl Document {
    pub fn new(out: Stream, shape: Shape, copy: &Spool, paths: &[String]) -> Result<Self> {
        let json = std::io::read_to_string(copy.reader()).map_err(unreadable)?;
        let (value, paths) =
            (serde_json::from_str(&json).map_err(unreadable)?, document::parse_paths(paths).map_err(unreadable)?);
        let records = document::records(&value, &paths).into_iter().map(|record| (record, false)).collect();
        Ok(Self { out, shape, json, value, records, edits: Vec::new() })
    }
}

/// Whether something beside this list may name its items by their places: a list of as many labels, or within a
/// question, the number of its answer.
fn is_referred_to(list: &[Step], document: &Value) -> bool {
    let Some((Step::Key(name), outer)) = list.split_last() else { return !list.is_empty() };
    let Some(members) = Location(outer.into()).get(document).and_then(Value::as_object) else { return false };
    let length = members.get(name).and_then(Value::as_array).map(Vec::len);
    let is_inner = outer.iter().any(|step| matches!(step, Step::Index(_)));
    members.iter().filter(|(key, _)| *key != name).any(|(key, member)| match member {
        Value::Array(items) => Some(items.len()) == length && items.len() > 1,
        Value::Number(_) => is_inner && !key.to_lowercase().ends_with("id"),
        _ => is_inner && ["answer", "label", "gold", "correct"].iter().any(|word| key.to_lowercase().contains(word)),
    })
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
        let mut keeps_places = HashMap::new();
        for (Record { at, is_string, .. }, _) in self.records.iter().filter(|(_, has_come)| !has_come) {
            let keeps_place = match at.0.split_last() {
                Some((Step::Index(_), list)) => {
                    *is_string || *keeps_places.entry(list).or_insert_with(|| is_referred_to(list, &self.value))
                }
                _ => false,
            };
            self.edits.push(Edit(at.clone(), keeps_place.then_some(Value::Null)));
        }
        write_whole(self.out, self.shape, &Edit::apply(&self.edits, &self.json).map_err(unreadable)?)
    }
}
