//! Normalised characters that remember where they came from.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// A normalised character, with the bytes of the original text that it came from.
/// Units are equal when their characters are.
#[derive(Debug, Clone)]
pub struct Unit {
    /// The character as it is counted.
    pub c: char,
    /// Its bytes in the original text. Those of later units never start earlier.
    pub source: Range<usize>,
}

/// A reference and a transcript, ready to be aligned.
#[derive(Default)]
pub struct Normalised {
    pub said: Vec<Unit>,
    pub heard: Vec<Unit>,
    /// The reference's length, which no transcript changes. `said` may be another spelling, of another length.
    pub ref_chars: usize,
    /// What each character from `FIRST_WORD` on stands for, where words are counted.
    pub words: BTreeMap<char, String>,
}

impl Normalised {
    /// Two texts that were normalised each alone.
    pub fn new(said: Vec<Unit>, heard: Vec<Unit>) -> Self {
        Self { ref_chars: said.len(), said, heard, words: BTreeMap::new() }
    }
}

pub const FIRST_WORD: char = '\u{F0000}';

impl Unit {
    pub fn join(units: &[Self]) -> String {
        let mut text = String::with_capacity(3 * units.len());
        text.extend(units.iter().map(|unit| unit.c));
        text
    }

    pub fn chars(units: &[Self]) -> Vec<char> {
        units.iter().map(|unit| unit.c).collect()
    }
}

impl PartialEq for Unit {
    fn eq(&self, other: &Self) -> bool {
        self.c == other.c
    }
}

/// Tildes, rules and raised dots are symbols to Unicode, but punctuation in Chinese writing.
pub fn is_content(c: char) -> bool {
    !(matches!(c, '~' | '─' | '⋯')
        || is_invisible(c)
        || matches!(c.general_category_group(), GeneralCategoryGroup::Punctuation | GeneralCategoryGroup::Separator))
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
        || matches!(c.general_category(), GeneralCategory::Control | GeneralCategory::Format)
}

/// Maps each stretch of text that Unicode normalises independently of its neighbours.
pub fn by_cluster(text: &str, map: impl Fn(&str, &mut Vec<char>)) -> Vec<Unit> {
    let (mut units, mut mapped, mut start) = (Vec::with_capacity(text.len() / 3), Vec::new(), 0);
    let starts = text.char_indices().skip(1).filter(|&(_, c)| starts_cluster(c)).map(|(index, _)| index);
    for end in starts.chain([text.len()]) {
        let cluster = &text[start..end];
        match cluster.chars().next() {
            Some(c) if is_plain_han(c) && c.len_utf8() == cluster.len() => units.push(Unit { c, source: start..end }),
            _ => {
                map(cluster, &mut mapped);
                units.extend(mapped.drain(..).map(|c| Unit { c, source: start..end }));
            }
        }
        start = end;
    }
    units
}

/// Most of any text here, and untouched by Unicode normalising.
pub fn is_plain_han(c: char) -> bool {
    ('\u{4E00}'..='\u{9FFF}').contains(&c)
}

fn starts_cluster(c: char) -> bool {
    let stands_alone = |c| canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) != IsNormalized::Maybe;
    c.is_ascii() || is_plain_han(c) || c.nfkd().next().is_some_and(stands_alone)
}
