//! Mandarin text: its scripts, its numerals, and how it is read aloud.

mod accent;
mod character;
mod dictionary;
pub mod expressions;
mod front_end;
mod han;
mod lexicon;
mod lexicon_header;
mod names;
pub mod notation;
pub mod numbers;
pub mod numerals;
mod opencc;
mod phrases;
mod polyphones;
mod prepare;
mod readings;
mod sandhi;
mod script;
mod sentence;
pub mod sound;
mod syllable;
pub mod tags;
mod taiwan;
mod token;
mod variants;

pub use accent::Accent;
pub use dictionary::read_word;
pub use front_end::{G2p, polyphone_features};
pub use han::is_digit;
pub use han::is_han;
pub use script::Script;
pub use sentence::JIEBA;
pub use syllable::Syllable;
pub use token::Token;

/// Raise this when any text would be read differently, a change of dictionary included.
pub const VERSION: u32 = 5;
