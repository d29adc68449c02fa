//! MASSIVE's slots: `[time : 早上九點] 叫醒我`.

use std::ops::Range;

use serde_json::Value;

use super::labels::{Labels, Transcription};
use crate::row::edits::Edit;
use crate::row::location::Location;

/// The marks of one slot.
struct Slot {
    /// Such as `[time : ` and `]`.
    opening: String,
    closing: String,
    /// Whether a space stands before it, and after it. MASSIVE's readers split at those.
    is_spaced: [bool; 2],
}

/// `plain` is the same text without marks, where another column has that. Only its spaces may differ.
pub fn read(annotated: &Value, plain: Option<&str>) -> Result<Labels, String> {
    let annotated = annotated.as_str().ok_or("there is no text with brackets")?;
    let (mut text, mut spans, mut slots, mut rest) = (String::new(), Vec::new(), Vec::new(), annotated);
    while let Some(at) = rest.find(['[', ']']) {
        let column = || annotated[..annotated.len() - rest.len() + at].chars().count() + 1;
        let malformed = || format!("the bracket at character {} does not begin a [slot : value]", column());
        let (inside, after) =
            rest[at..].strip_prefix('[').and_then(|open| open.split_once(']')).ok_or_else(malformed)?;
        let parts = inside
            .split_once(':')
            .filter(|(name, value)| !inside.contains('[') && ![name, value].iter().any(|part| part.trim().is_empty()));
        let (name, value) = parts.ok_or_else(malformed)?;
        let (opening, closing) =
            (&inside[..inside.len() - value.trim_start().len()], &inside[inside.trim_end().len()..]);
        text += &rest[..at];
        let is_spaced = [text.ends_with(' '), after.starts_with(' ')];
        slots.push(Slot { opening: format!("[{opening}"), closing: format!("{closing}]"), is_spaced });
        spans.push((text.len()..text.len() + value.trim().len(), name.trim().to_owned()));
        text += value.trim();
        rest = after;
    }
    text += rest;
    if let Some(plain) = plain {
        spans = spans.into_iter().map(|(span, name)| (same_span(&text, plain, span), name)).collect();
        if !text.split_whitespace().flat_map(str::chars).eq(plain.split_whitespace().flat_map(str::chars)) {
            return Err(format!("the text without its brackets is {text:?}, and not {plain:?}"));
        }
        text = plain.into();
    }
    let (said, annotated) = (text.clone(), annotated.to_owned());
    Ok(Labels::new(&text, spans, move |heard| {
        let written = if heard.transcript == said { annotated.clone() } else { write(&slots, heard) };
        vec![Edit::set(Location::default(), written)].into()
    }))
}

/// The span in a text that differs only in its spaces.
fn same_span(text: &str, other: &str, span: Range<usize>) -> Range<usize> {
    let solid = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let mut places = other
        .char_indices()
        .filter(|(_, c)| !c.is_whitespace())
        .skip(solid(&text[..span.start]))
        .take(solid(&text[span]));
    let first = places.next().unwrap_or_default();
    let (last, c) = places.last().unwrap_or(first);
    first.0..last + c.len_utf8()
}

/// The transcript, with brackets of these names around its spans.
pub fn annotated(names: impl Iterator<Item = String>, heard: &Transcription) -> String {
    let slot = |name| Slot { opening: format!("[{name} : "), closing: "]".into(), is_spaced: [false; 2] };
    write(&Vec::from_iter(names.map(slot)), heard)
}

fn write(slots: &[Slot], heard: &Transcription) -> String {
    // A bracket that was heard would pass for a slot's.
    let part = |bytes: Range<usize>| heard.transcript[bytes].replace('[', "［").replace(']', "］");
    let (mut out, mut end, mut owes_space) = (String::new(), 0, false);
    let append = |out: &mut String, text: &str, is_spaced: bool| {
        if is_spaced && !text.is_empty() && !out.is_empty() && !out.ends_with(' ') && !text.starts_with(' ') {
            out.push(' ');
        }
        *out += text;
    };
    for (slot, bytes) in slots.iter().zip(&heard.spans).filter_map(|(slot, bytes)| Some((slot, bytes.clone()?))) {
        append(&mut out, &part(end..bytes.start), owes_space);
        append(&mut out, &slot.opening, slot.is_spaced[0] || owes_space && end == bytes.start);
        (end, owes_space) = (bytes.end, slot.is_spaced[1]);
        out += &(part(bytes) + &slot.closing);
    }
    append(&mut out, &part(end..heard.transcript.len()), owes_space);
    out
}
