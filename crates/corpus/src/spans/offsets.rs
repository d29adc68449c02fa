//! Lists of offsets: `[start, end, label]`, or objects with a start and an end. The end is just after the span.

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

pub fn read(text: &str, list: &Value) -> Result<Labels, String> {
    let (mut spans, mut places) = (Vec::new(), Vec::new());
    for (index, item) in list.as_array().ok_or("there is no list of spans")?.iter().enumerate() {
        let whole = Location::default().index(index);
        let find = |(keys, index): Role| {
            let by_key = keys.iter().map(|key| whole.key(key));
            by_key.chain([whole.index(index)]).find_map(|at| at.get(list).map(|value| (at, value.clone())))
        };
        let (Some(start), Some(end)) = (find(START), find(END)) else {
            return Err(format!("{item} has no start and end"));
        };
        let bytes = offset(&start.1).zip(offset(&end.1)).and_then(|(start, end)| bytes_of(text, start..end));
        let bytes =
            bytes.ok_or_else(|| format!("{item} is no stretch of the text's {} characters", text.chars().count()))?;
        // `entity` is the label in some sets, and the text in those that have another label.
        let label = find(LABEL);
        let written =
            find(TEXT).filter(|(at, value)| value.is_string() && label.as_ref().is_none_or(|label| label.0 != *at));
        if written.as_ref().is_some_and(|(_, written)| *written != text[bytes.clone()]) {
            return Err(format!("{item} misses its text: those characters are {:?}", &text[bytes]));
        }
        spans.push((bytes, label.map_or("span".into(), |(_, label)| as_text(label.get(0).unwrap_or(&label)))));
        places.push((whole, [start, end], written.map(|(at, _)| at)));
    }
    Ok(Labels::new(text, spans, move |heard| {
        let mut edits = Vec::new();
        for (index, (whole, ends, written)) in places.iter().enumerate() {
            let Some((text, span)) = heard.span(index) else {
                edits.push(Edit(whole.clone(), None));
                continue;
            };
            edits.extend(
                ends.iter()
                    .zip([span.start, span.end])
                    .map(|((at, old), now)| Edit::set(at.clone(), offset_like(old, now))),
            );
            edits.extend(written.iter().map(|at| Edit::set(at.clone(), text)));
        }
        edits
    }))
}
