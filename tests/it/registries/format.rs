//! A toy format.
