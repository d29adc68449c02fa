//! A text that is rewritten step by step, and remembers where each of its bytes came from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use mishear_base::pattern;
use regex::{Captures, Regex};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::score::Unit;
use crate::score::unit::by_cluster;

#[derive(Default)]
pub struct Traced {
    text: String,
    sources: Vec<Range<usize>>,
}

/// As Python has it.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// What Whisper's normalisers turn into a space.
pub fn is_sign(c: char) -> bool {
    use GeneralCategoryGroup::{Mark, Punctuation, Symbol};
    if c.is_ascii() {
        c.is_ascii_punctuation()
    } else {
        matches!(c.general_category_group(), Mark | Symbol | Punctuation)
    }
}

impl Traced {
    /// As both of Whisper's normalisers begin: in lower case, and without what is in brackets.
    pub fn without_asides(written: &str) -> Self {
        static ASIDES: LazyLock<[Regex; 2]> = LazyLock::new(|| [r"[<\[][^>\]]*[>\]]", r"\([^)]+\)"].map(pattern));
        let (text, mut sources) = (written.to_lowercase(), Vec::with_capacity(written.len()));
        for (at, c) in written.char_indices() {
            let length = if c.is_ascii() { 1 } else { c.to_lowercase().map(char::len_utf8).sum() };
            sources.extend(std::iter::repeat_n(at..at + c.len_utf8(), length));
        }
        ASIDES.iter().fold(Self { text, sources }, |traced, aside| traced.replace(aside, ""))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Adds some bytes of another, as they are.
    pub fn copy(&mut self, from: &Self, bytes: Range<usize>) {
        self.text += &from.text[bytes.clone()];
        self.sources.extend_from_slice(&from.sources[bytes]);
    }

    /// Adds a text that stands for some bytes of another. Only spaces may stand for none.
    pub fn write(&mut self, text: &str, from: &Self, bytes: Range<usize>) {
        if text == &from.text[bytes.clone()] {
            return self.copy(from, bytes);
        }
        let sources = || bytes.clone().filter(|&at| from.text.as_bytes()[at] != b' ').map(|at| &from.sources[at]);
        let source = sources().next().zip(sources().next_back()).map_or(0..0, |(first, last)| first.start..last.end);
        self.text += text;
        self.sources.extend(std::iter::repeat_n(source, text.len()));
    }

    pub fn space(&mut self) {
        self.text.push(' ');
        self.sources.push(0..0);
    }

    /// Replaces each match, or only its first group if it has one.
    pub fn replace(self, pattern: &Regex, with: &str) -> Self {
        self.replace_with(pattern, |_| with.into())
    }

    pub fn replace_with<'a>(self, pattern: &Regex, mut with: impl FnMut(&Captures) -> Cow<'a, str>) -> Self {
        if !pattern.is_match(&self.text) {
            return self;
        }
        let (mut new, mut end) = (Self::default(), 0);
        for found in pattern.captures_iter(&self.text) {
            let bytes = found.get(1).unwrap_or(found.get_match()).range();
            new.copy(&self, end..bytes.start);
            end = bytes.end;
            new.write(&with(&found), &self, bytes);
        }
        new.copy(&self, end..self.text.len());
        new
    }

    /// Rewrites each stretch that Unicode normalises apart from its neighbours.
    pub fn map(self, map: impl Fn(&str, &mut Vec<char>)) -> Self {
        let mut new = Self::default();
        for Unit { c, source } in by_cluster(&self.text, map) {
            new.write(c.encode_utf8(&mut [0; 4]), &self, source);
        }
        new
    }

    /// For a text of ASCII alone, this is quicker than [`map`](Self::map).
    pub fn blank(mut self, is_blanked: impl Fn(char) -> bool) -> Self {
        self.text = self.text.chars().map(|c| if c.is_ascii() && is_blanked(c) { ' ' } else { c }).collect();
        self
    }

    /// The bytes of each word.
    pub fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let place = |word: &str| word.as_ptr().addr() - self.text.as_ptr().addr();
        self.text.split(is_space).filter(|word| !word.is_empty()).map(move |word| place(word)..place(word) + word.len())
    }

    /// With one space between two words, if `has_spaces`.
    pub fn to_units(&self, has_spaces: bool) -> Vec<Unit> {
        let mut units = Vec::<Unit>::with_capacity(self.text.len());
        for word in self.words() {
            if let Some(before) = units.last().filter(|_| has_spaces) {
                let next = self.sources[word.start].clone();
                let source = if before.source.end < next.start { before.source.end..next.start } else { next };
                units.push(Unit { c: ' ', source });
            }
            let unit = |(at, c)| Unit { c, source: Range::clone(&self.sources[word.start + at]) };
            units.extend(self.text[word.clone()].char_indices().map(unit));
        }
        units
    }
}
