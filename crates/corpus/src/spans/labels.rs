//! A text's spans, and how to write them again for its transcript.

use std::ops::Range;

use crate::row::location::Location;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::row::edits::Edit;

/// The key that a marked row, or a marked question, gets.
pub const LOST_SPANS: &str = "lost_spans";

/// What an export does with a row in which nothing was heard of some span. In a SQuAD file a row is one question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LostSpans {
    /// Keep the row, without that span. A question that is left with no answer is left out.
    #[default]
    Keep,
    /// Leave the row out.
    Drop,
    /// Keep every row and question, and give each the number that it lost, as `lost_spans`.
    Mark,
}

/// Moves the labels onto a transcript.
pub type Writer = Box<dyn Fn(&Transcription) -> Carried>;

pub struct Labels {
    /// What is spoken: the text, without any marks of its spans.
    pub text: String,
    /// The bytes of each span in it, and each one's label.
    pub spans: Vec<Range<usize>>,
    pub names: Vec<String>,
    /// The bytes of its tokens, where they must be followed too.
    pub tokens: Vec<Range<usize>>,
    /// What is wrong with each label that misses its text. A noisy copy leaves these out.
    pub faults: Vec<String>,
    /// The labels that have no offset and are not in the text. They stay as they are.
    pub unquoted: usize,
    /// Whether [`write`](Self::write) itself drops or marks what has a lost span, which is then less than a row.
    pub is_by_question: bool,
    pub write: Writer,
}

impl Labels {
    pub fn new(
        text: &str,
        spans: Vec<(Range<usize>, String)>,
        write: impl Fn(&Transcription) -> Carried + 'static,
    ) -> Self {
        let (spans, names) = spans.into_iter().unzip();
        let (tokens, faults, write) = (Vec::new(), Vec::new(), Box::new(write));
        Self { text: text.into(), spans, names, tokens, faults, unquoted: 0, is_by_question: false, write }
    }

    /// The same, for the value that has these labels at `outer`.
    pub fn within(self, outer: Location) -> Self {
        let write = move |heard: &Transcription| (self.write)(heard).within(&outer);
        Self { write: Box::new(write), ..self }
    }
}

/// Labels on a transcript.
#[derive(Default)]
pub struct Carried {
    pub edits: Vec<Edit>,
    /// The questions of a list that are left with no answer.
    pub unanswered: Vec<Location>,
    /// Whether the row itself is such a question, or has nothing left to label.
    pub is_void: bool,
}

impl Carried {
    pub fn within(self, outer: &Location) -> Self {
        let edits = self.edits.into_iter().map(|edit| edit.within(outer)).collect();
        Self { edits, unanswered: self.unanswered.iter().map(|at| outer.join(&at.0)).collect(), ..self }
    }
}

impl From<Vec<Edit>> for Carried {
    fn from(edits: Vec<Edit>) -> Self {
        Self { edits, ..Self::default() }
    }
}

pub struct Transcription<'a> {
    pub transcript: &'a str,
    /// Each span's bytes in it, unless it is lost, and each token's.
    pub spans: Vec<Option<Range<usize>>>,
    pub tokens: Vec<Option<Range<usize>>>,
    /// `None` keeps every question in its place, with any answer that cannot be carried as it was.
    pub lost: Option<LostSpans>,
}

impl Transcription<'_> {
    /// A span's text, with its start and its end in characters.
    pub fn span(&self, index: usize) -> Option<(&str, Range<usize>)> {
        let bytes = self.spans[index].clone()?;
        Some((&self.transcript[bytes.clone()], characters_of(self.transcript, &bytes)))
    }
}

pub fn characters_of(text: &str, bytes: &Range<usize>) -> Range<usize> {
    text[..bytes.start].chars().count()..text[..bytes.end].chars().count()
}

/// `None` if it is empty, or reaches past the text.
pub fn bytes_of(text: &str, characters: Range<usize>) -> Option<Range<usize>> {
    let byte = |index| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(index);
    Some(byte(characters.start)?..byte(characters.end)?).filter(|bytes| !bytes.is_empty())
}

/// The place of `quote` in `text` that is nearest to this offset in characters.
pub fn nearest(text: &str, quote: &str, start: usize) -> Option<Range<usize>> {
    let start = text.char_indices().nth(start).map_or(text.len(), |(at, _)| at);
    let exact = text[start..].starts_with(quote).then_some(start);
    let found = exact.or_else(|| text.match_indices(quote).map(|(at, _)| at).min_by_key(|at| at.abs_diff(start)))?;
    Some(found..found + quote.len()).filter(|bytes| !bytes.is_empty())
}

/// Some files write an offset as `"12"`, or as `12.0`.
pub fn offset(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

/// An offset, written as `old` was.
pub fn offset_like(old: &Value, offset: usize) -> Value {
    match old {
        Value::String(_) => offset.to_string().into(),
        _ if old.is_f64() => (offset as f64).into(),
        _ => offset.into(),
    }
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
