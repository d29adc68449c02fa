//! Mandarin text: its scripts, its numerals, and how it is read aloud.

mod front_end;
mod numbers;
pub mod numerals;
mod readings;
mod script;
pub mod sound;
mod syllable;

pub use front_end::{Token, read};
pub use script::Script;
pub use syllable::Syllable;

/// Raise this when any text would be read differently, a change of dictionary included.
pub const VERSION: u32 = 1;

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '〇' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}
