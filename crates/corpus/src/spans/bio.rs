//! One tag for each character: `B-LOC` begins a span, `I-LOC` continues it, and `O` is outside.

use std::ops::Range;

use serde_json::Value;

use super::labels::{Labels, bytes_of};
use crate::row::edits::Edit;
use crate::row::location::Location;

/// `tags` are a list, or one string with spaces between them.
pub fn read(text: &str, tags: &Value) -> Result<Labels, String> {
    let is_list = tags.is_array();
    let tags: Vec<&str> = match tags {
        Value::String(tags) => Some(tags.split_whitespace().collect()),
        _ => tags.as_array().and_then(|tags| tags.iter().map(Value::as_str).collect()),
    }
    .ok_or("the tags must be names such as B-LOC, and not numbers")?;
    if tags.len() != text.chars().count() {
        return Err(format!("there are {} tags for {} characters", tags.len(), text.chars().count()));
    }
    // Each span's characters, its first tag, and its label as it follows the B or the I.
    let mut spans = Vec::<(Range<usize>, String, String)>::new();
    for (index, &tag) in tags.iter().enumerate().filter(|(_, tag)| **tag != "O") {
        let label = tag.strip_prefix(['B', 'I']).filter(|label| label.is_empty() || label.starts_with(['-', '_']));
        let label = label.ok_or_else(|| format!("tag {} is {tag:?}, and not O, B-LABEL or I-LABEL", index + 1))?;
        match spans.last_mut() {
            Some((span, _, open)) if tag.starts_with('I') && span.end == index && open == label => span.end += 1,
            _ => spans.push((index..index + 1, tag.into(), label.into())),
        }
    }
    let named = spans
        .iter()
        .filter_map(|(span, _, label)| Some((bytes_of(text, span.clone())?, label.get(1..).unwrap_or("span").into())));
    Ok(Labels::new(text, named.collect(), move |heard| {
        let mut tags = vec!["O".to_owned(); heard.transcript.chars().count()];
        for ((_, first, label), (_, span)) in
            spans.iter().enumerate().filter_map(|(index, span)| Some((span, heard.span(index)?)))
        {
            tags[span.clone()].fill(format!("I{label}"));
            // A span that began with an I would now join one that ends just before it.
            let follows_its_like =
                span.start.checked_sub(1).is_some_and(|before| tags[before][1..] == **label && tags[before] != "O");
            tags[span.start] = if follows_its_like { format!("B{label}") } else { first.clone() };
        }
        vec![Edit::set(Location::default(), if is_list { Value::from(tags) } else { tags.join(" ").into() })]
    }))
}
