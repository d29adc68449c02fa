//! How two characters are alike, and so why one was heard as the other.

use std::cell::RefCell;

use mishear_base::error::Result;
use rustc_hash::FxHashMap;

use super::metric::ErrorUnit;
use super::norm::Norm;

/// Why one unit was written for another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// The same word in another script.
    Script,
    /// The same number, written otherwise.
    Numeral,
    /// The same sound.
    Homophone,
    /// The same sound but for its tone.
    ToneOnly,
    /// A sound that listeners often take for it.
    NearSound,
    /// With spaces, case and width: all that `surface` forgives.
    Punctuation,
    /// None of the others.
    Other,
    /// The same sounds, cut into other words.
    WordBoundary,
    /// Another form of the same word.
    Inflection,
    /// An article, a preposition or the like that is dropped, added, or heard as another.
    FunctionWord,
}

impl Cause {
    pub const ALL: [Self; 10] = [
        Self::Script,
        Self::Numeral,
        Self::Homophone,
        Self::ToneOnly,
        Self::NearSound,
        Self::Punctuation,
        Self::Other,
        Self::WordBoundary,
        Self::Inflection,
        Self::FunctionWord,
    ];

    pub fn name(self) -> &'static str {
        [
            "script",
            "numeral",
            "homophone",
            "tone_only",
            "near_sound",
            "punctuation",
            "other",
            "word_boundary",
            "inflection",
            "function_word",
        ][self as usize]
    }

    /// For one character heard as another.
    pub(super) fn of_substitution(said: char, heard: char, norm: Norm) -> Result<Self> {
        /// The two characters, and the normaliser's language and version.
        type Key = (char, char, &'static str, u32);
        thread_local! {
            static KNOWN: RefCell<FxHashMap<Key, Cause>> = RefCell::default();
        }
        let key = (said, heard, norm.language().code(), norm.version());
        if let Some(cause) = KNOWN.with_borrow(|known| known.get(&key).copied()) {
            return Ok(cause);
        }
        let (said, heard) = (said.to_string(), heard.to_string());
        let spelling = if norm.is_spoken() { None } else { Self::of_spelling(&said, &heard, norm)? };
        let cause = match spelling {
            None if norm.unit() == ErrorUnit::Char => norm.language().sound_distance(&said, &heard, norm.version())?,
            cause => cause.unwrap_or(Self::Other),
        };
        KNOWN.with_borrow_mut(|known| known.insert(key, cause));
        Ok(cause)
    }

    /// For texts that differ only in how they are written.
    pub(super) fn of_spelling(said: &str, heard: &str, norm: Norm) -> Result<Option<Self>> {
        let (said, heard, language) = (Norm::Surface.text(said)?, Norm::Surface.text(heard)?, norm.language());
        Ok(if said == heard {
            Some(Self::Punctuation)
        } else if language.fold(&said) == language.fold(&heard) {
            Some(Self::Script)
        } else {
            language.is_same_but_for_numerals(&said, &heard)?.then_some(Self::Numeral)
        })
    }
}

/// How unlikely it is that one character became the other.
pub fn unlikeness(a: char, b: char, norm: Norm) -> u32 {
    match Cause::of_substitution(a, b, norm).unwrap_or(Cause::Other) {
        Cause::ToneOnly => 1,
        Cause::NearSound => 2,
        Cause::Other => 4 + u32::from(a.is_alphanumeric() != b.is_alphanumeric()),
        _ => 0,
    }
}
