//! The entities or slots in a cell, whatever their notation, for holding a model's against the right ones.

use std::fmt;
use std::ops::Range;

use serde_json::Value;

use super::classes::Classes;
use super::lists::Form;
use super::scheme::Scheme;
use super::{brackets, cluener, offsets, tags, values};

#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub label: String,
    pub key: SlotKey,
}

/// What tells a slot from another of its label.
#[derive(Debug, Clone, PartialEq)]
pub enum SlotKey {
    /// In tokens for tags, and otherwise in characters.
    Place(Range<usize>),
    Value(String),
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            SlotKey::Place(place) => write!(f, "{}:{}-{}", self.label, place.start, place.end),
            SlotKey::Value(value) => write!(f, "{}:{value}", self.label),
        }
    }
}

impl Slot {
    /// With the number of tags, if the cell has tags. `None` if it is in no known notation. `scheme` is the corpus's.
    pub fn read(cell: &Value, scheme: Option<&Scheme>) -> Option<(Vec<Self>, Option<usize>)> {
        if let Some(Ok(inner @ (Value::Array(_) | Value::Object(_)))) = cell.as_str().map(serde_json::from_str) {
            return Self::read(&inner, scheme);
        }
        let placed = |label, place| Self { label, key: SlotKey::Place(place) };
        let valued = |label, value| Self { label, key: SlotKey::Value(value) };
        let classes = Classes(scheme.map_or(&[], |scheme| &scheme.classes));
        let names = Form::read(cell).and_then(|(_, tags)| tags.iter().map(|tag| classes.name(tag).ok()).collect());
        if let Some::<Vec<_>>(names) = names.filter(|names: &Vec<_>| !names.is_empty())
            && let Ok(chunks) = tags::chunks(&names)
        {
            return Some((
                chunks.into_iter().map(|chunk| placed(chunk.label(), chunk.tokens)).collect(),
                Some(names.len()),
            ));
        }
        let slots = if cell.is_string() {
            let labels = brackets::read(cell, None).ok()?;
            let slots = labels.names.into_iter().zip(labels.spans);
            slots.map(|(label, bytes)| valued(label, labels.text[bytes].into())).collect()
        } else if let Some(entities) = cluener::entities(cell) {
            entities.into_iter().map(|(label, _, place)| placed(label.clone(), place)).collect()
        } else if offsets::resembles(cell) {
            cell.as_array()?.iter().filter_map(offsets::item).map(|(label, place)| placed(label, place)).collect()
        } else {
            values::list(cell)?.into_iter().map(|slot| valued(slot.name, slot.value)).collect()
        };
        Some((slots, None))
    }
}
