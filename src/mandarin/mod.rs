//! Mandarin text: its scripts, its numerals, and how it is read aloud.

mod context;
mod cues;
mod dictionary;
mod expressions;
mod front_end;
mod lexicon;
mod lexicon_header;
pub mod notation;
pub mod numbers;
pub mod numerals;
mod phrases;
mod prepare;
mod readings;
mod sandhi;
mod script;
pub mod sound;
mod syllable;
pub mod tags;
mod taiwan;

pub use front_end::{G2p, Token};

pub use script::Script;
pub use syllable::Syllable;

/// Raise this when any text would be read differently, a change of dictionary included.
pub const VERSION: u32 = 4;

/// Whose readings the built-in voices use, where Taiwan and the mainland differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accent {
    /// Taiwan's: 垃圾 is lèsè.
    #[default]
    Tw,
    /// The mainland's: 垃圾 is lājī.
    Cn,
}

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '〇' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}
