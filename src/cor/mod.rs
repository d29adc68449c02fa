//! COR, the Conversational Orientation Reasoning benchmark.

pub mod published;
