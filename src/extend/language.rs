//! The registry of languages.
