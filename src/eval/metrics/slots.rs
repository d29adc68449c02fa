//! A reply's entities or slots, and the right ones in the same form.

use mishear_base::error::Result;
use mishear_corpus::{Layout, Slot, SlotKey};
use serde_json::Value;

use super::matching::{normalise, shared};
use crate::eval::question::Question;
use crate::eval::side::Side;

pub struct Matched {
    pub given: Vec<Slot>,
    pub right: usize,
    pub expected: usize,
}

/// `sides` are the text that was answered, and the one whose values are right. Places are always those of the first.
/// `None` if the answer lists no slots, or has tags for a text of another length.
pub fn judge(
    answer: &Value,
    question: &Question,
    layout: &Layout,
    column: &str,
    sides: [Side; 2],
) -> Result<Option<Matched>> {
    let read = |cell: &Value| Slot::read(cell, layout.spans.as_ref());
    let Some((given, tags)) = read(answer) else { return Ok(None) };
    let is_placed = tags.is_some() || given.iter().any(|slot| matches!(slot.key, SlotKey::Place(_)));
    let side = sides[usize::from(!is_placed)];
    let cell = question.cells(layout, side)?.get(column).and_then(|cell| serde_json::from_str(cell.json()).ok());
    let (mut expected, mut length) = cell.as_ref().and_then(read).unwrap_or_default();
    let is_alike = tags.is_some() == length.is_some()
        && expected.iter().all(|slot| matches!(slot.key, SlotKey::Place(_)) == is_placed);
    if !is_alike && (tags.is_some() || !given.is_empty()) {
        expected.clear();
        for take in &question.takes {
            for (label, value, place) in take.noisy(layout, side)?.spans.iter().cloned() {
                expected
                    .push(Slot { label, key: if is_placed { SlotKey::Place(place) } else { SlotKey::Value(value) } });
            }
        }
        length = Some(question.texts(layout, side)?.concat().chars().count());
        if layout.spans.is_none() {
            return Ok(None);
        }
    }
    let right = shared(&keys(&given), &keys(&expected));
    Ok(tags.is_none_or(|tags| Some(tags) == length).then_some(Matched { given, right, expected: expected.len() }))
}

fn keys(slots: &[Slot]) -> Vec<String> {
    let key = |slot: &Slot| match &slot.key {
        SlotKey::Value(value) => format!("{}:{}", slot.label, normalise(value)),
        SlotKey::Place(_) => slot.to_string(),
    };
    slots.iter().map(key).collect()
}
