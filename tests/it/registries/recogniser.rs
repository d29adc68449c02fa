//! A toy recogniser.
