//! The things that a voice says.

use super::syllable::Syllable;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    /// A word's characters with their readings. Numbers and signs arrive here spelt out.
    Word(Vec<(char, Syllable)>),
    /// ASCII letters as they were written, with any apostrophes and hyphens between them.
    Latin(String),
    /// One of `, . ! ? ; :`.
    Pause(char),
    /// A character with no reading.
    Unspoken(char),
    /// An expression that has another likely reading. It makes no sound, and comes after all that does.
    Guess(String),
}
