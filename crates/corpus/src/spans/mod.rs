//! Labelled stretches of a text, in the ways that data sets write them. Offsets count characters, from 0.

mod bio;
mod brackets;
mod labels;
mod offsets;
mod squad;

use mishear_base::Message;
use mishear_base::Remedy::{ReadSpans, ReadTextColumns};
use mishear_base::message;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::row::edits::Edit;
use crate::row::location::{Location, Step};
use crate::row::names::simplify;
pub use labels::{LOST_SPANS, Labels, LostSpans, Transcription, characters_of};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    kind: Notation,
    /// The labels' key beside the text, if it was named.
    column: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Notation {
    Squad,
    Brackets,
    Bio,
    Offsets,
}

impl Scheme {
    pub const SQUAD_CONTEXTS: &str = "$.data[*].paragraphs[*].context";

    pub fn parse(text: &str) -> Result<Self, Message> {
        let (name, column) = text.split_once(':').map_or((text, None), |(name, column)| (name, Some(column.into())));
        let unknown = |_| message!("{ReadSpans} takes squad, brackets, bio or offsets, not {name:?}");
        Ok(Self { kind: serde_json::from_value(name.into()).map_err(unknown)?, column })
    }

    /// The text column of the data set that it is known from.
    pub fn usual_text(&self) -> Option<&'static str> {
        match self.kind {
            Notation::Squad => Some("context"),
            Notation::Brackets if self.column.is_none() => Some("annot_utt"),
            _ => None,
        }
    }

    /// Whether the labels are marks within the text itself.
    pub fn is_inline(&self) -> bool {
        self.columns().is_empty()
    }

    /// The keys that may hold the labels. Brackets are in the text itself.
    fn columns(&self) -> Vec<&str> {
        match (&self.column, self.kind) {
            (Some(column), _) => vec![column],
            (_, Notation::Squad) => vec!["qas", "answers"],
            (_, Notation::Brackets) => vec![],
            (_, Notation::Bio) => vec!["tags", "ner_tags", "bio", "labels", "label"],
            (_, Notation::Offsets) => vec!["spans", "entities", "annotations", "labels", "label"],
        }
    }

    /// For a corpus in which it finds nothing.
    pub fn advice(&self) -> Message {
        match &self.columns()[..] {
            [] => message!("name the column that has the brackets with {ReadTextColumns}"),
            columns => {
                message!("they are looked for in {columns:?}; name another column after a colon in {ReadSpans}")
            }
        }
    }

    /// The spans of the text at `at` in a row. Labels in a column of their own belong to the `first` text that was named.
    pub fn read(&self, row: &Value, at: &Location, first: &str) -> Result<Option<Labels>, String> {
        let (Some(text), Some((last, outer))) = (at.get(row).and_then(Value::as_str), at.0.split_last()) else {
            return Ok(None);
        };
        let (outer, columns) = (Location(outer.into()), self.columns());
        let beside = |name: &str| {
            let members = outer.get(row)?.as_object()?;
            let like = || members.keys().find(|key| simplify(key) == simplify(name));
            Some(outer.key(members.get_key_value(name).map(|(key, _)| key).or_else(like)?))
        };
        let owns_labels = |key: &str| match self.kind {
            Notation::Squad if let Some(context) = beside("context") => context == *at,
            _ if first.starts_with('$') => first.trim_end_matches([']', '\'', '"']).ends_with(key),
            _ => first == key,
        };
        let place = match last {
            _ if columns.is_empty() => Some(at.clone()),
            Step::Key(key) if owns_labels(key) => columns.into_iter().find_map(beside),
            _ => None,
        };
        let Some((place, value)) = place.and_then(|place| place.get(row).map(|value| (place, value))) else {
            return Ok(None);
        };
        let read = |value: &Value| match self.kind {
            Notation::Squad => squad::read(text, value),
            Notation::Brackets => brackets::read(value, Some(text).filter(|_| place != *at)),
            Notation::Bio => bio::read(text, value),
            Notation::Offsets => offsets::read(text, value),
        };
        let labels = match value {
            Value::Null => return Ok(None),
            Value::String(cell) if self.kind != Notation::Brackets && cell.trim().is_empty() => return Ok(None),
            Value::String(cell) if self.kind != Notation::Brackets && cell.trim_start().starts_with(['[', '{']) => {
                in_a_cell(cell, read)
            }
            value => read(value),
        };
        let labels = labels.map_err(|cause| {
            format!("in {}, {cause}", place.0.last().map(Step::to_string).unwrap_or_default().trim_start_matches('.'))
        })?;
        let write =
            move |heard: &Transcription| (labels.write)(heard).into_iter().map(|edit| edit.within(&place)).collect();
        Ok(Some(Labels { write: Box::new(write), ..labels }))
    }
}

/// For JSON that a table holds as a string.
fn in_a_cell(cell: &str, read: impl Fn(&Value) -> Result<Labels, String>) -> Result<Labels, String> {
    let labels = read(&serde_json::from_str(cell).map_err(|cause| format!("the cell is not JSON: {cause}"))?)?;
    let cell = cell.to_owned();
    let write = move |heard: &Transcription| {
        Vec::from_iter(Edit::apply(&(labels.write)(heard), &cell).map(|cell| Edit::set(Location::default(), cell)))
    };
    Ok(Labels { write: Box::new(write), ..labels })
}
