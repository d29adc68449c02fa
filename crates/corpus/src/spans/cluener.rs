//! CLUENER's nested offsets: `{"name": {"叶老桂": [[9, 11]]}}`. The end is the span's last character.

use std::ops::Range;

use serde_json::{Value, json};

use super::labels::{Labels, bytes_of, offset};
use crate::row::edits::Edit;
use crate::row::location::Location;

/// Each entity's label, text and characters. `None` if the value has another shape.
pub fn entities(labels: &Value) -> Option<Vec<(&String, &String, Range<usize>)>> {
    let mut all = Vec::new();
    for (label, mentions) in labels.as_object()? {
        for (text, places) in mentions.as_object()? {
            for place in places.as_array()? {
                all.push((label, text, offset(place.get(0)?)?..offset(place.get(1)?)?.saturating_add(1)));
            }
        }
    }
    Some(all)
}

pub fn read(text: &str, labels: &Value) -> Result<Labels, String> {
    let (mut spans, mut faults) = (Vec::new(), Vec::new());
    let shape = r#"the labels are not of the form {"label": {"text": [[start, end]]}}"#;
    for (label, written, characters) in entities(labels).ok_or(shape)? {
        match bytes_of(text, characters.clone()).filter(|bytes| text[bytes.clone()] == **written) {
            Some(bytes) => spans.push((bytes, label.clone())),
            None => faults.push(format!("{written:?} is not at {} to {}", characters.start, characters.end - 1)),
        }
    }
    let names = Vec::from_iter(spans.iter().map(|(_, label)| label.clone()));
    let labels = Labels::new(text, spans, move |heard| {
        let mut labels = json!({});
        for (label, (text, span)) in names.iter().enumerate().filter_map(|(at, label)| Some((label, heard.span(at)?))) {
            match &mut labels[label][text] {
                Value::Array(places) => places.push(json!([span.start, span.end - 1])),
                first => *first = json!([[span.start, span.end - 1]]),
            }
        }
        vec![Edit::set(Location::default(), labels)].into()
    });
    Ok(Labels { faults, ..labels })
}
