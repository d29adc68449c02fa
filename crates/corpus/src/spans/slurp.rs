//! SLURP's slots: `entities` that point into a list of `tokens`, and the same again in brackets.

use std::ops::Range;

use mishear_text::score::Norm;
use mishear_text::score::spans::Follower;
use serde_json::{Map, Value};

use super::labels::{Carried, Labels, Transcription, as_text, offset};
use super::{brackets, tokens};
use crate::row::edits::Edit;
use crate::row::location::Location;

pub const TOKENS: &str = "tokens";
const SURFACE: &str = "surface";
const ANNOTATED: &str = "sentence_annotation";

pub fn has_tokens(cell: &Value) -> bool {
    cell[0][SURFACE].is_string()
}

/// `members` are those of the row, and its edits start from there.
pub fn read(members: &Map<String, Value>, text: &str, column: &str) -> Result<Labels, String> {
    let list =
        |key: &str| members.get(key).and_then(Value::as_array).cloned().ok_or(format!("there is no list of {key}"));
    let (listed, mut entities) = (list(TOKENS)?, list(column)?);
    let surfaces = listed
        .iter()
        .map(|token| token[SURFACE].as_str().filter(|surface| !surface.is_empty()))
        .collect::<Option<Vec<_>>>();
    let places =
        places(text, &surfaces.filter(|all| !all.is_empty()).ok_or("a token has no surface, or there is none")?)?;

    let (mut spans, mut faults) = (Vec::<(Range<usize>, String)>::new(), Vec::new());
    entities.sort_by_key(|entity| offset(&entity["span"][0]));
    entities.retain(|entity| {
        let own = entity["span"].as_array().into_iter().flatten().map(|index| places.get(offset(index)?));
        let bytes = own
            .collect::<Option<Vec<_>>>()
            .and_then(|own| own.into_iter().flatten().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)));
        let bytes = bytes.filter(|bytes| spans.last().is_none_or(|(before, _)| before.end <= bytes.start));
        faults.extend(bytes.is_none().then(|| format!("{entity} has no words of its own in the text")));
        spans.extend(bytes.clone().map(|bytes| (bytes, as_text(&entity["type"]))));
        bytes.is_some()
    });
    let (listed, places) = listed.into_iter().zip(places).filter_map(|(token, bytes)| Some((token, bytes?))).unzip();
    let row = Row { listed, entities, column: column.into(), is_annotated: members.contains_key(ANNOTATED) };
    Ok(Labels { tokens: places, faults, ..Labels::new(text, spans, move |heard| row.write(heard)) })
}

/// Each token's bytes in the text. A few sentences were corrected after they were cut, so the two are aligned.
fn places(text: &str, surfaces: &[&str]) -> Result<Vec<Option<Range<usize>>>, String> {
    let (joined, mut end) = (surfaces.join(" "), 0);
    let next = |surface: &&str| {
        end += surface.len() + 1;
        end - 1 - surface.len()..end - 1
    };
    let moved = Follower::new(&joined, text, Norm::Surface)
        .map_err(|cause| cause.to_string())?
        .follow(&Vec::from_iter(surfaces.iter().map(next)));
    let mut places = Vec::from_iter(moved.into_iter().map(|moved| moved.bytes));
    // A token that is shorter than its word, as fl is for florida, has the rest of it unless the next token has.
    let mut limit = text.len();
    for bytes in places.iter_mut().rev().flatten() {
        let rest = text.get(bytes.end..limit).unwrap_or_default();
        bytes.end += rest.len() - rest.trim_start_matches(char::is_alphanumeric).len();
        limit = bytes.start;
    }
    Ok(places)
}

struct Row {
    listed: Vec<Value>,
    entities: Vec<Value>,
    column: String,
    is_annotated: bool,
}

impl Row {
    fn write(&self, heard: &Transcription) -> Carried {
        let tokens = tokens::of_transcript(heard, true);
        let token = |(id, (bytes, owner)): (usize, &(Range<usize>, usize))| {
            let surface = &heard.transcript[bytes.clone()];
            let mut token = self.listed.get(*owner).cloned().unwrap_or_default();
            let is_same = token[SURFACE].as_str().is_some_and(|own| own.eq_ignore_ascii_case(surface));
            let lemma = (!is_same).then(|| ("lemma", Value::from(surface.to_lowercase())));
            for (key, value) in lemma.into_iter().chain([("id", id.into())]) {
                token.get_mut(key).into_iter().for_each(|old| *old = value.clone());
            }
            token[SURFACE] = surface.into();
            token
        };
        let index = |byte: usize| tokens.partition_point(|(bytes, _)| bytes.start < byte);
        let entity = |(entity, bytes): (&Value, &Option<Range<usize>>)| {
            let (mut entity, bytes) = (entity.clone(), bytes.as_ref()?);
            entity["span"] = (index(bytes.start)..index(bytes.end)).collect();
            Some(entity)
        };
        let set = |key: &str, value: Value| Edit::set(Location::default().key(key), value);
        let annotated =
            || brackets::annotated(self.entities.iter().map(|entity| as_text(&entity["type"])), heard).into();
        let edits = [
            set(TOKENS, tokens.iter().enumerate().map(token).collect()),
            set(&self.column, self.entities.iter().zip(&heard.spans).filter_map(entity).collect()),
        ];
        Vec::from_iter(edits.into_iter().chain(self.is_annotated.then(|| set(ANNOTATED, annotated())))).into()
    }
}
