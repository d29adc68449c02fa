//! Text: how a language is read aloud, and how far a transcript is from its reference.

pub mod lang;
pub mod score;
pub mod unicode;
