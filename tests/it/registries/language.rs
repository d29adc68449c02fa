//! A toy language.
