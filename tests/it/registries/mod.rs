//! A program adds a language, a format and a recogniser through the registries alone.

mod format;
mod language;
mod recogniser;
