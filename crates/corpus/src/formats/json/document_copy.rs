//! Nested JSON, in which every byte stays but those of the edited values and of the rows that are left out.

use std::collections::HashMap;

use mishear_base::error::Result;
use serde_json::Value;

use crate::formats::json::document;
use crate::formats::support::writer::{FileWriter, Original, Shape, unreadable_copy};
use crate::io::stream::Stream;
use crate::io::text_out::TextOut;
use crate::row::edits::Edit;
use crate::row::location::{Location, Step};
use crate::row::non_finite;
use crate::row::paths::parse_paths;
use crate::schema::table::DocumentRow;
use crate::spans::LOST_SPANS;

struct Document {
    out: TextOut,
    json: String,
    value: Value,
    /// Each with whether it has come.
    records: Vec<(DocumentRow, bool)>,
    edits: Vec<Edit>,
}

pub fn open(out: Stream, shape: Shape, Original { copy, layout, .. }: Original) -> Result<Box<dyn FileWriter>> {
    let json = std::io::read_to_string(copy.reader()).map_err(unreadable_copy)?;
    let value = serde_json::from_str(&json).map_err(unreadable_copy)?;
    let paths = parse_paths(&layout.text).map_err(unreadable_copy)?;
    let records = document::records(&value, &paths).into_iter().map(|record| (record, false)).collect();
    Ok(Box::new(Document { out: TextOut::new(out, &shape.charset), json, value, records, edits: Vec::new() }))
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
        let (record, has_come) = self.records.get_mut(index).ok_or_else(|| unreadable_copy("it has too few rows"))?;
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
        for (DocumentRow { at, is_string, .. }, _) in self.records.iter().filter(|(_, has_come)| !has_come) {
            let keeps_place = match at.0.split_last() {
                Some((Step::Index(_), list)) => {
                    *is_string || *keeps_places.entry(list).or_insert_with(|| is_referred_to(list, &self.value))
                }
                _ => false,
            };
            self.edits.push(Edit(at.clone(), keeps_place.then_some(Value::Null)));
        }
        let json = Edit::apply(&self.edits, &self.json).map_err(unreadable_copy)?;
        // Line by line, so that an error can show where.
        json.split_inclusive('\n').try_for_each(|line| self.out.put(&non_finite::restore(line)))?;
        self.out.finish()
    }
}
