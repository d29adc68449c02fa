//! English text: how Whisper's normaliser counts it, how it is read aloud, and how its words sound.

mod abbreviations;
mod analogy;
mod dictionary;
mod expressions;
mod front_end;
mod language;
mod lexicon;
pub mod mergers;
mod normaliser;
mod number_reader;
mod numbers;
pub mod sound;
pub mod words;

pub use dictionary::Dialect;
pub use front_end::{Reader, Reading, Word};
pub use language::English;

/// Raise this when any text would be read differently, a change of dictionary included.
pub const VERSION: u32 = 1;
