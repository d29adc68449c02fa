//! Adding a language, a file format or a kind of recogniser: one trait or entry each, and one call that registers it.

pub mod format;
pub mod language;
pub mod recogniser;
