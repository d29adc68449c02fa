//! The registry of formats.
