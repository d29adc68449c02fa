//! Which notation a corpus's labels are in, where they are, and which text they belong to.

use mishear_base::Message;
use mishear_base::Remedy::{ReadSpans, ReadTextColumns};
use mishear_base::message;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::bio::{self, Tagging};
use super::classes::Classes;
use super::labels::{Carried, Labels, Transcription};
use super::{brackets, cluener, offsets, slurp, squad, values, winograd};
use crate::row::edits::Edit;
use crate::row::location::{Location, Step};
use crate::row::names::is_same_name;

pub const CONTEXTS: [&str; 2] = ["context", "context_text"];
/// An answer is never a span of one of these.
const QUESTIONS: [&str; 4] = ["question", "question_text", "query", "query_text"];

/// As a run stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    pub(super) kind: Notation,
    /// The labels' key beside the text, if it was named.
    pub(super) column: Option<String>,
    /// The key of the text that they belong to, unless that is a SQuAD context or else the first that was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<String>,
    /// The letters of its tags that BIO lacks.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) letters: String,
    /// The names of its tags, where they are numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) classes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    Squad,
    Brackets,
    Bio,
    Offsets,
    Values,
    Slurp,
}

/// The key in `members` that a user means by `name`.
pub fn key_like<'a>(members: &'a Map<String, Value>, name: &str) -> Option<&'a str> {
    let like = || members.keys().find(|key| is_same_name(key, name));
    members.get_key_value(name).map(|(key, _)| key).or_else(like).map(String::as_str)
}

impl Scheme {
    pub const SQUAD_CONTEXTS: &str = "$.data[*].paragraphs[*].context";
    /// What a user gives to have all labels copied as they are.
    pub const NONE: &str = "none";

    pub(super) fn new(kind: Notation) -> Self {
        Self { kind, column: None, text: None, letters: String::new(), classes: Vec::new() }
    }

    /// From `NOTATION`, `NOTATION:COLUMN` or `NOTATION:COLUMN:TEXT`.
    pub fn parse(text: &str) -> Result<Self, Message> {
        let mut parts = text.splitn(3, ':').map(|part| Some(part.to_owned()).filter(|part| !part.is_empty()));
        let name = parts.next().flatten().unwrap_or_default();
        let unknown =
            |_| message!("{ReadSpans} takes squad, brackets, bio, offsets, values, slurp or none, not {name:?}");
        let kind = serde_json::from_value(name.as_str().into()).map_err(unknown)?;
        Ok(Self { column: parts.next().flatten(), text: parts.next().flatten(), ..Self::new(kind) })
    }

    pub fn name(&self) -> &'static str {
        ["squad", "brackets", "bio", "offsets", "values", "slurp"][self.kind as usize]
    }

    /// The text columns of the data sets that it is known from.
    pub fn usual_texts(&self) -> &'static [&'static str] {
        match self.kind {
            Notation::Squad => &CONTEXTS,
            Notation::Brackets if self.column.is_none() => &["annot_utt"],
            Notation::Slurp => &["sentence"],
            _ => &[],
        }
    }

    /// Whether the labels are marks within the text itself.
    pub fn is_inline(&self) -> bool {
        self.columns().is_empty()
    }

    /// Whether a text may be a list of tokens.
    pub fn takes_tokens(&self) -> bool {
        self.kind == Notation::Bio
    }

    /// Whether the text of this name is a question about a passage, and so rightly has no span.
    pub fn is_question(&self, name: &str) -> bool {
        self.kind == Notation::Squad && QUESTIONS.iter().any(|question| is_same_name(last_key(name), question))
    }

    /// The keys that may hold the labels. Brackets are in the text itself.
    pub(super) fn columns(&self) -> Vec<&str> {
        match (&self.column, self.kind) {
            (Some(column), _) => vec![column],
            (_, Notation::Squad) => vec!["qas", "answers"],
            (_, Notation::Brackets) => vec![],
            (_, Notation::Bio) => vec!["tags", "ner_tags", "bio", "labels", "label"],
            (_, Notation::Offsets) => vec!["spans", "entities", "annotations", "labels", "label", "target"],
            (_, Notation::Slurp) => vec!["entities"],
            (_, Notation::Values) => vec!["dialog_act", "dialog_acts", "dialogue_act", "dialogue_acts", "slots"],
        }
    }

    /// The key of the labels among the members beside a text.
    pub(super) fn column_in<'a>(&self, members: &'a Map<String, Value>) -> Option<&'a str> {
        self.columns().into_iter().find_map(|name| key_like(members, name))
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

    /// Whether the labels among `members` belong to the text at `key`. `first` is the first text that was named.
    pub(super) fn is_owner(&self, key: &str, members: &Map<String, Value>, first: &str) -> bool {
        let context = || CONTEXTS.iter().find_map(|name| key_like(members, name));
        match &self.text {
            Some(text) => key_like(members, text) == Some(key),
            None if self.kind == Notation::Squad && context().is_some() => context() == Some(key),
            None => last_key(first) == key && !self.is_question(key),
        }
    }

    /// The spans of the text at `at` in a row, with edits that start from that row.
    pub fn read(&self, row: &Value, at: &Location, first: &str) -> Result<Option<Labels>, String> {
        if self.is_inline() {
            let read = |text| brackets::read(text, None).map_err(|cause| in_column(at.0.last(), &cause));
            let labels = at.get(row).filter(|text| text.is_string()).map(read).transpose()?;
            return Ok(labels.map(|labels| labels.within(at.clone())));
        }
        let Some((Step::Key(key), outer)) = at.0.split_last() else { return Ok(None) };
        let outer = Location(outer.into());
        let Some(members) = outer.get(row).and_then(Value::as_object) else { return Ok(None) };
        let column = self.column_in(members).filter(|_| self.is_owner(key, members, first));
        Ok(self.read_beside(members, key, column)?.map(|labels| labels.within(outer)))
    }

    /// The spans in `column` of the text at `key`, with edits that start from the object that has both.
    pub(super) fn read_beside(
        &self,
        members: &Map<String, Value>,
        key: &str,
        column: Option<&str>,
    ) -> Result<Option<Labels>, String> {
        let is_blank = |cell: &Value| cell.is_null() || cell.as_str().is_some_and(|cell| cell.trim().is_empty());
        let (own, column) = (members.get(key).unwrap_or(&Value::Null), column.filter(|key| !is_blank(&members[*key])));
        let labels = match (own.as_str(), column) {
            _ if self.takes_tokens() && (own.is_array() || own.is_string() && column.is_some()) => {
                bio::read(members, key, column, Tagging { letters: &self.letters, classes: Classes(&self.classes) })
            }
            (Some(text), Some(column)) if self.kind == Notation::Slurp => slurp::read(members, text, column),
            (Some(text), Some(column)) => {
                self.read_cell(text, &members[column]).map(|labels| labels.within(Location::default().key(column)))
            }
            _ => return Ok(None),
        };
        let column = Step::Key(column.unwrap_or(key).into());
        labels.map(Some).map_err(|cause| in_column(Some(&column), &cause))
    }

    fn read_cell(&self, text: &str, cell: &Value) -> Result<Labels, String> {
        match (self.kind, cell) {
            (Notation::Brackets, _) => brackets::read(cell, Some(text)),
            (_, Value::String(json)) if json.trim_start().starts_with(['[', '{']) => {
                let value = serde_json::from_str(json).map_err(|cause| format!("the cell is not JSON: {cause}"))?;
                Ok(in_a_string(self.read_cell(text, &value)?, json.clone()))
            }
            (Notation::Squad, _) => squad::read(text, cell),
            (Notation::Values, _) => values::read(text, cell),
            _ if winograd::resembles(cell) => Ok(winograd::read(text, cell)),
            (_, Value::Object(_)) => cluener::read(text, cell),
            _ => offsets::read(text, cell),
        }
    }
}

/// The key that a column's name or a path ends in.
fn last_key(name: &str) -> &str {
    let last = || name.trim_end_matches([']', '\'', '"']).rsplit(['.', '[', '\'', '"']).next();
    Some(name).filter(|name| name.starts_with('$')).and_then(|_| last()).unwrap_or(name)
}

fn in_column(step: Option<&Step>, cause: &str) -> String {
    format!("in {}, {cause}", step.map(Step::to_string).unwrap_or_default().trim_start_matches('.'))
}

/// For JSON that a table holds as a string.
fn in_a_string(labels: Labels, json: String) -> Labels {
    let write = move |heard: &Transcription| {
        let carried = (labels.write)(heard);
        let cell = Edit::apply(&carried.edits, &json).map(|cell| Edit::set(Location::default(), cell));
        Carried { edits: Vec::from_iter(cell), ..carried }
    };
    Labels { write: Box::new(write), ..labels }
}
