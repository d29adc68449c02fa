//! Text: how a language is read aloud, what a recogniser heard, and how far that is from its reference.

pub mod lang;
pub mod score;
pub mod transcript;
pub mod unicode;
