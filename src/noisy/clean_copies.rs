//! The other cells of a row that hold its clean text, and so would give a noisy set its own answers.

use mishear_corpus::{Edit, Fields, Layout, Location, SpokenCell, Step};
use serde_json::Value;

use crate::store::Pair;

/// Parts of the names that the plain form of an annotated text goes by.
const PLAIN_NAMES: [&str; 8] = ["utt", "text", "sentence", "query", "plain", "raw", "句", "文本"];

/// The column of what was said in place of the text, even in a run that did not speak it.
pub fn spoken_column(layout: &Layout) -> Option<&String> {
    layout.column("spoken").filter(|column| !layout.text.contains(column) && layout.transcript.as_ref() != Some(column))
}

/// That has no noisy form, so it is emptied.
pub fn of_spoken(pair: &Pair, column: &str) -> Option<Edit> {
    let is_said = |said: &str| said.starts_with('"') && said != r#""""#;
    is_said(Fields::from_json(&pair.fields).get(column)?.json()).then(|| Edit::set(Location::default().key(column), ""))
}

/// Where the text at `at` has its labels in it, the cells beside it that hold it without them get the transcript.
pub fn of_annotated(pair: &Pair, layout: &Layout, cell: &SpokenCell, heard: &str) -> Vec<Edit> {
    let SpokenCell { at, text, labels, .. } = cell;
    let row: Value = serde_json::from_str(&pair.fields).unwrap_or_default();
    let Some((Step::Key(own), outer)) = at.0.split_last() else { return Vec::new() };
    let outer = Location(outer.into());
    let solid = |text: &str| String::from_iter(text.split_whitespace());
    // A label can equal a text that is one slot, or has none. So there the name must tell as well.
    let is_more_than_a_slot = labels.iter().flat_map(|labels| &labels.spans).any(|span| span.len() < text.trim().len());
    let is_plain = |name: &str, cell: &str| {
        let name = name.to_lowercase();
        let is_named_so = PLAIN_NAMES.iter().any(|part| name.contains(part)) || own.to_lowercase().contains(&name);
        // A few of MASSIVE's rows differ in more than their marks.
        name == "utt" || solid(cell) == solid(text) && (is_named_so || is_more_than_a_slot)
    };
    let has_a_role = |name: &String| {
        outer.0.is_empty() && layout.text.iter().chain(&layout.id).chain(&layout.transcript).any(|role| role == name)
    };
    let members = outer.get(&row).and_then(Value::as_object).into_iter().flatten();
    members
        .filter(|(name, cell)| {
            *name != own && !has_a_role(name) && cell.as_str().is_some_and(|cell| is_plain(name, cell))
        })
        .map(|(name, _)| Edit::set(outer.key(name), heard))
        .collect()
}
