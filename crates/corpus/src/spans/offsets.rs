//! Lists of offsets: `[start, end, label]`, or objects with a start and an end. The end is just after the span.

use std::ops::Range;

use serde_json::Value;

use super::labels::{Labels, as_text, bytes_of, offset, offset_like};
use crate::row::edits::Edit;
use crate::row::location::Location;

/// Each role's keys in an object, and its index in a list.
type Role = (&'static [&'static str], usize);

const START: Role = (&["start", "start_offset", "begin", "start_idx"], 0);
const END: Role = (&["end", "end_offset", "end_idx"], 1);
const LABEL: Role = (&["label", "type", "entity_group", "entity", "tag", "labels"], 2);
const TEXT: Role = (&["text", "value", "word", "mention", "entity"], usize::MAX);

/// A member of an item, with its place in that item.
fn find(item: &Value, (keys, index): Role) -> Option<(Location, &Value)> {
    let root = Location::default();
    let mut places = keys.iter().map(|key| root.key(key)).chain([root.index(index)]);
    places.find_map(|at| at.get(item).map(|value| (at, value)))
}

/// An item's label and its characters.
pub fn item(item: &Value) -> Option<(String, Range<usize>)> {
    let [start, end] = [START, END].map(|role| find(item, role).and_then(|(_, value)| offset(value)));
    let label = find(item, LABEL).map_or("span".into(), |(_, label)| as_text(label.get(0).unwrap_or(label)));
    Some((label, start?..end?))
}

pub fn resembles(list: &Value) -> bool {
    let is_labelled = |each: &Value| each.is_object() || each[2].is_string();
    list.as_array().is_some_and(|items| items.iter().any(|each| is_labelled(each) && item(each).is_some()))
}

pub fn read(text: &str, list: &Value) -> Result<Labels, String> {
    let (mut spans, mut places, mut faults, mut removals) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, own) in list.as_array().ok_or("there is no list of spans")?.iter().enumerate() {
        let whole = Location::default().index(index);
        let placed = |role| find(own, role).map(|(at, value)| (whole.join(&at.0), value.clone()));
        let (Some(start), Some(end)) = (placed(START), placed(END)) else {
            return Err(format!("{own} has no start and end"));
        };
        // `entity` is the label in some sets, and the text in those that have another label.
        let label = placed(LABEL).map(|(at, _)| at);
        let written = placed(TEXT).filter(|(at, value)| value.is_string() && label.as_ref() != Some(at));
        let fault = match item(own).and_then(|(label, characters)| Some((bytes_of(text, characters)?, label))) {
            None => format!("{own} is no stretch of the text's {} characters", text.chars().count()),
            Some((bytes, _)) if written.as_ref().is_some_and(|(_, written)| *written != text[bytes.clone()]) => {
                format!("{own} misses its text: those characters are {:?}", &text[bytes])
            }
            Some(span) => {
                spans.push(span);
                places.push((whole, [start, end], written.map(|(at, _)| at)));
                continue;
            }
        };
        faults.push(fault);
        removals.push(Edit(whole, None));
    }
    let labels = Labels::new(text, spans, move |heard| {
        let mut edits = removals.clone();
        for (index, (whole, ends, written)) in places.iter().enumerate() {
            let Some((text, span)) = heard.span(index) else {
                edits.push(Edit(whole.clone(), None));
                continue;
            };
            let ends = ends.iter().zip([span.start, span.end]);
            edits.extend(ends.map(|((at, old), now)| Edit::set(at.clone(), offset_like(old, now))));
            edits.extend(written.iter().map(|at| Edit::set(at.clone(), text)));
        }
        edits.into()
    });
    Ok(Labels { faults, ..labels })
}
