//! A text's spans, and how to write them again for its transcript.

use std::ops::Range;

use serde_json::Value;

use crate::row::edits::Edit;

/// The key that a marked row, or a marked question, gets.
pub const LOST_SPANS: &str = "lost_spans";

/// What an export does with a row in which nothing was heard of some span. In a SQuAD file a row is one question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LostSpans {
    /// Keep the row, without that span.
    #[default]
    Keep,
    /// Leave the row out.
    Drop,
    /// As [`Keep`](Self::Keep), and give each row the number that it lost, as `lost_spans`.
    Mark,
}

/// Gives the edits that move the labels onto a transcript.
pub type Writer = Box<dyn Fn(&Transcription) -> Vec<Edit>>;

pub struct Labels {
    /// What is spoken: the text, without any marks of its spans.
    pub text: String,
    /// The bytes of each span in it, and each one's label.
    pub spans: Vec<Range<usize>>,
    pub names: Vec<String>,
    /// Whether [`write`](Self::write) itself drops or marks what has a lost span, which is then less than a row.
    pub is_by_question: bool,
    pub write: Writer,
}

impl Labels {
    pub fn new(
        text: &str,
        spans: Vec<(Range<usize>, String)>,
        write: impl Fn(&Transcription) -> Vec<Edit> + 'static,
    ) -> Self {
        let (spans, names) = spans.into_iter().unzip();
        Self { text: text.into(), spans, names, is_by_question: false, write: Box::new(write) }
    }
}

pub struct Transcription<'a> {
    pub transcript: &'a str,
    /// Each span's bytes in it, unless it is lost.
    pub spans: Vec<Option<Range<usize>>>,
    pub lost: LostSpans,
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
