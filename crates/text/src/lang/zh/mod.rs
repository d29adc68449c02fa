//! Mandarin text: its scripts, its numerals, and how it is read aloud.

mod character;
mod dictionary;
pub mod expressions;
mod front_end;
mod language;
mod lexicon;
mod likeness;
pub mod mergers;
mod names;
mod normalisers;
pub mod notation;
pub mod numbers;
pub mod numerals;
mod opencc;
mod phrases;
mod polyphones;
mod prepare;
mod readings;
mod respelling;
mod sandhi;
mod script;
mod search_variants;
mod sentence;
pub mod sound;
mod spellings;
mod syllable;
pub mod tags;
mod taiwan;
mod token;
mod variants;

pub use dictionary::read_word;
pub use front_end::{G2p, polyphone_features};
pub use language::Mandarin;
pub use script::Script;
pub use sentence::JIEBA;
pub use syllable::Syllable;
pub use token::Token;

/// Raise this when any text would be read differently, a change of dictionary included.
pub const VERSION: u32 = 5;
