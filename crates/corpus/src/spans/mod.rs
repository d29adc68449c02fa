//! Labelled stretches of a text, in the ways that data sets write them. Offsets count characters, from 0.

mod bio;
mod brackets;
mod classes;
mod cluener;
mod labels;
mod lists;
mod offsets;
mod recognition;
mod scheme;
mod slots;
mod slurp;
mod squad;
pub mod tags;
mod tokens;
mod values;
mod winograd;

pub use bio::TOKEN_COLUMNS;
pub use labels::{Carried, LOST_SPANS, Labels, LostSpans, Transcription, characters_of};
pub use recognition::Sample;
pub use scheme::Scheme;
pub use slots::{Slot, SlotKey};
